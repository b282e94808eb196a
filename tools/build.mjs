// Bundles the command line and the extension into dist/.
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
