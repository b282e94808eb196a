// Lays the built extension out in out/extension/, adds its bundles for a browser, and packs that as amdgpu-mir.vsix.
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { createVSIX } from '@vscode/vsce';
import { build } from 'esbuild';
import { writeBundledLicenses } from './licenses.mjs';

const STAGE = 'out/extension';
const readJson = (file) => JSON.parse(readFileSync(file, 'utf8'));

const { name, version, files } = readJson('package.json');
// The rule pages in dist and the changelog link to the docs, and those to the other pages of the npm package.
const manual = files.filter((file) => /^(?:docs|examples)$|\.md$/.test(file));
const CONTENTS = {
  ...Object.fromEntries(manual.map((file) => [file, file])),
  dist: 'dist',
  'icon.png': 'client/icon.png',
  syntaxes: 'syntaxes',
  LICENSE: 'LICENSE',
  NOTICE: 'NOTICE',
  'README.md': 'client/README.md',
};

rmSync(STAGE, { recursive: true, force: true });
// Saved bytecode fits only the Node.js that made it, and VS Code brings its own. The library is npm's alone.
const filter = (file) => !file.endsWith('.cache') && !resolve(file).startsWith(resolve('dist/library'));
for (const [target, source] of Object.entries(CONTENTS))
  cpSync(source, join(STAGE, target), { recursive: true, filter });

const forBrowser = (entryPoints, options) =>
  build({
    entryPoints,
    outdir: join(STAGE, 'dist/web'),
    bundle: true,
    minify: true,
    logLevel: 'warning',
    metafile: true,
    ...options,
  });
const tableFiles = readdirSync('server/tables').filter((file) => file.endsWith('.txt'));
const bundles = await Promise.all([
  forBrowser({ lsp: 'server/src/lsp/worker.ts' }),
  forBrowser(
    { extension: 'client/src/browser.ts' },
    { format: 'cjs', external: ['vscode'], define: { TABLE_FILES: JSON.stringify(tableFiles) } },
  ),
]);
for (const { metafile } of bundles) writeBundledLicenses(metafile);

// The workspace cannot share the root package's name. Its dependencies are in the bundles.
const manifest = { ...readJson('client/package.json'), name, version, files: Object.keys(CONTENTS) };
for (const key of ['private', 'type', 'dependencies', 'devDependencies']) delete manifest[key];
writeFileSync(join(STAGE, 'package.json'), JSON.stringify(manifest, null, 2));

await createVSIX({
  cwd: resolve(STAGE),
  packagePath: resolve(`${name}.vsix`),
  dependencies: false,
  allowMissingRepository: true,
  // There is no repository address to rewrite them to.
  rewriteRelativeLinks: false,
});
