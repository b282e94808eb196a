// Bundles the command line and the extension into dist/.
import { copyFileSync } from 'node:fs';
import { build } from 'esbuild';
import { writeBundledLicenses } from './licenses.mjs';

const { metafile } = await build({
  entryPoints: { cli: 'server/src/cli/main.ts', extension: 'client/src/extension.ts' },
  outdir: 'dist',
  outExtension: { '.js': '.cjs' },
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  external: ['vscode'],
  logLevel: 'warning',
  metafile: true,
});
writeBundledLicenses(metafile);
copyFileSync('server/tables/llvm-22.txt', 'dist/llvm-22.txt');
