// Builds the static page as one file, out/web/index.html, so that its policy can forbid every request.
import { hash } from 'node:crypto';
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { writeBundledLicenses } from './licenses.mjs';

const FOLDER = 'out/web';
const read = (path) => readFileSync(path, 'utf8');

async function bundle(entry, constants = {}) {
  const { outputFiles, metafile } = await build({
    entryPoints: [entry],
    outdir: FOLDER,
    write: false,
    bundle: true,
    minify: true,
    define: Object.fromEntries(Object.entries(constants).map(([name, value]) => [name, JSON.stringify(value)])),
    logLevel: 'warning',
    metafile: true,
  });
  writeBundledLicenses(metafile);
  return outputFiles[0].text;
}

rmSync(FOLDER, { recursive: true, force: true });
mkdirSync(FOLDER, { recursive: true });

const tables = readdirSync('server/tables')
  .filter((name) => name.endsWith('.txt'))
  .map((name) => [name, gzipSync(readFileSync(`server/tables/${name}`)).toString('base64')]);
const script = await bundle('web/src/page.ts', {
  WORKER_SOURCE: await bundle('web/src/worker.ts', { TABLES: Object.fromEntries(tables) }),
  EXAMPLES: {
    MIR: read('examples/row-sum.mir'),
    Assembly: read('examples/row-sum.s'),
    GEMM: read('examples/gemm.mir'),
  },
});
// CodeMirror writes its own styles, and draws its marks with data: images.
const policy = [
  "default-src 'none'",
  `script-src 'sha256-${hash('sha256', script, 'base64')}'`,
  'worker-src blob:',
  "style-src 'unsafe-inline'",
  'img-src data:',
  "base-uri 'none'",
  "form-action 'none'",
];
const parts = {
  policy: `<meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}" />`,
  style: `<style>${await bundle('web/page.css')}</style>`,
  script: `<script>${script}</script>`,
};
writeFileSync(
  `${FOLDER}/index.html`,
  read('web/index.html').replace(/<!-- (\w+) -->/g, (_, name) => parts[name]),
);
for (const name of ['LICENSE', 'NOTICE']) copyFileSync(name, `${FOLDER}/${name}`);
