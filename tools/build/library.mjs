import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import { writeBundledLicenses } from './licenses.mjs';

/** Writes dist/library.js and its type declarations. */
export async function buildLibrary() {
  const [{ metafile }] = await Promise.all([
    build({
      entryPoints: ['server/src/library.ts'],
      outdir: 'dist',
      bundle: true,
      platform: 'node',
      target: 'node20',
      format: 'esm',
      logLevel: 'warning',
      metafile: true,
    }),
    // The interface imports nothing of the analyzer, so this reads three small files.
    promisify(execFile)(process.execPath, [
      'node_modules/typescript/bin/tsc',
      ...'--ignoreConfig --noCheck --declaration --emitDeclarationOnly --lib es5 --outDir dist/library'.split(' '),
      'shared/src/library.ts',
    ]),
  ]);
  writeBundledLicenses(metafile);
  const lines = [
    "import type { Library } from './library/library.js';",
    "export type * from './library/library.js';",
    "export type * from './library/cost.js';",
    ...metafile.outputs['dist/library.js'].exports.map((name) => `export declare const ${name}: Library['${name}'];`),
  ];
  writeFileSync('dist/library.d.ts', `${lines.join('\n')}\n`);
}
