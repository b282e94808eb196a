import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Writes NAME.licenses.txt beside each bundle of an esbuild metafile, with the terms of the packages in it. */
export function writeBundledLicenses({ outputs }) {
  for (const [bundle, { inputs }] of Object.entries(outputs)) {
    const folders = Object.keys(inputs).flatMap((file) => file.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []);
    if (folders.length === 0) continue;
    const texts = [...new Set(folders)].map(licenseOf);
    writeFileSync(bundle.replace(/\.[\w.]+$/, '.licenses.txt'), texts.join(`\n${'-'.repeat(80)}\n\n`));
  }
}

function licenseOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice|thirdpartynotices)/i.test(file));
  if (files.length === 0) throw new Error(`${name} is bundled, but has no licence text to ship with it`);
  const texts = files.map((file) => readFileSync(join(folder, file), 'utf8').trim());
  return `${name} ${version} (${license})\n\n${texts.join('\n\n')}\n`;
}
