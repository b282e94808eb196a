// Bundles the command line, the library, the language server and the extension into dist/, with the files that they read.
import { isAscii } from 'node:buffer';
import { execFileSync } from 'node:child_process';
import { copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { readExamples } from '../../test/fixtures/format.mjs';
import { writeBundledLicenses } from './licenses.mjs';
import { settingsSchema } from './settings-schema.mjs';
import { buildLibrary } from './library.mjs';
import { splitRulePages } from './split-rule-pages.mjs';

/** Keeps the server and its protocol library out of the command line's bundle, which must start fast. */
const separateServer = {
  name: 'separate-server',
  setup: (bundler) =>
    bundler.onResolve({ filter: /\/lsp\/node\.ts$/ }, ({ kind }) =>
      kind === 'dynamic-import' ? { path: './lsp.cjs', external: true } : undefined,
    ),
};

// Bytecode of an earlier build must not outlive its source.
rmSync('dist', { recursive: true, force: true });

const library = buildLibrary();
const { metafile } = await build({
  entryPoints: {
    cli: 'server/src/cli/launch.ts',
    'cli.main': 'server/src/cli/main.ts',
    lsp: 'server/src/lsp/node.ts',
    extension: 'client/src/node.ts',
  },
  outdir: 'dist',
  outExtension: { '.js': '.cjs' },
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  supported: { 'dynamic-import': false },
  define: { 'import.meta.dirname': '__dirname' },
  external: ['vscode'],
  plugins: [separateServer],
  logLevel: 'warning',
  metafile: true,
});
if (!isAscii(readFileSync('dist/cli.main.cjs')))
  throw new Error('The launcher reads cli.main.cjs as ASCII: write other characters in patterns as \\u escapes');
const page = await build({
  entryPoints: ['graph.ts', 'graph.css', 'timeline.ts', 'timeline.css'].map((name) => `client/webview/src/${name}`),
  outdir: 'dist',
  bundle: true,
  logLevel: 'warning',
  metafile: true,
});
writeBundledLicenses(metafile);
writeBundledLicenses(page.metafile);
for (const name of readdirSync('server/tables'))
  if (name.endsWith('.txt')) copyFileSync(`server/tables/${name}`, `dist/${name}`);
writeFileSync('dist/settings.schema.json', `${JSON.stringify(settingsSchema, null, 2)}\n`);
splitRulePages('docs/rules', 'dist/rules');
writeFileSync('dist/rules/examples.json', JSON.stringify(readExamples()));
await library;
execFileSync(process.execPath, ['tools/build/save-bytecode.mjs', 'check', 'tools/build/warm-up.mir']);
