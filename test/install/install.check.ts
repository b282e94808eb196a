// Installs the package as users do, outside the checkout, and runs it. The git installs take the last commit.
import assert from 'node:assert/strict';
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { createProtocolConnection } from 'vscode-languageserver/node';
import { assertExampleRuns } from '../support/library-example.ts';
import { linksIn } from './links.ts';

const EXAMPLE = resolve('test/editor/files/dpp.mir');
const HAZARD = 'hazard/dpp-after-vgpr-write';

// `npm run` hands this checkout's settings and programs down, which a user's shell would not have.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_config_(local_|global_)?prefix$/.test(name)),
);
env.PATH = env
  .PATH!.split(delimiter)
  .filter((folder) => !folder.includes('node_modules'))
  .join(delimiter);
const npm = (cwd: string, ...args: string[]) =>
  execFileSync('npm', args, { cwd, env, encoding: 'utf8', stdio: 'pipe' });

describe('installing', () => {
  const home = mkdtempSync(join(tmpdir(), 'mir-install-'));
  after(() => rmSync(home, { recursive: true, force: true }));

  const sources = {
    'the tarball': () => [join(home, npm('.', 'pack', '--silent', '--pack-destination', home).trim())],
    // Without the flag, a global install from git leaves a link to a deleted folder.
    'a git URL': () => ['--install-links', `git+${pathToFileURL(process.cwd()).href}`],
  };
  const places = { 'in a project': ['node_modules/.bin'], globally: ['bin', '--global'] };

  for (const [source, sourceArgs] of Object.entries(sources)) {
    for (const [place, [binFolder, ...placeArgs]] of Object.entries(places)) {
      it(`${source} ${place} gives a working check, lsp, library and docs`, async () => {
        const prefix = mkdtempSync(join(home, 'prefix-'));
        npm(prefix, 'install', '--no-audit', '--no-fund', '--prefix', prefix, ...placeArgs, ...sourceArgs());
        const program = join(prefix, binFolder, 'amdgpu-mir');

        assert.deepEqual(codesFromCheck(program, prefix), [HAZARD]);
        assert.deepEqual(codesFromCheck(program, prefix, ['--jobs=2', ...filesForWorkers(prefix)]), [HAZARD]);
        assert.deepEqual(await codesFromServer(program, prefix), [HAZARD]);
        assert.match(readFileSync(join(dirname(realpathSync(program)), 'cli.licenses.txt'), 'utf8'), /^js-yaml /m);
        if (place === 'in a project') assertExampleRuns(prefix);
        assertDocsAreWhole(dirname(dirname(realpathSync(program))));
      });
    }
  }
});

function assertDocsAreWhole(installed: string) {
  const links = linksIn(installed);
  assert.ok(links.some(({ page, link }) => page === 'README.md' && link === 'docs/library.md'));
  assert.deepEqual(
    links.filter(({ isDead }) => isDead),
    [],
  );
  assert.ok(existsSync(join(installed, 'CHANGELOG.md')));
}

/** Large enough that the check starts worker threads. */
function filesForWorkers(folder: string) {
  const paths = ['a.mir', 'b.mir'].map((name) => join(folder, name));
  for (const path of paths) writeFileSync(path, `${readFileSync(EXAMPLE, 'utf8')}#${' '.repeat(2 ** 20)}\n`);
  return paths;
}

function codesFromCheck(program: string, cwd: string, args = [EXAMPLE]) {
  const { status, stdout, stderr } = spawnSync(program, ['check', '--format=json', ...args], {
    cwd,
    env,
    encoding: 'utf8',
  });
  assert.equal(status, 1, stderr);
  return JSON.parse(stdout).files[0].diagnostics.map(({ code }) => code);
}

async function codesFromServer(program: string, cwd: string) {
  const server = spawn(program, ['lsp', '--stdio'], { cwd, env, stdio: ['pipe', 'pipe', 'inherit'] });
  const exited = once(server, 'exit');
  const connection = createProtocolConnection(server.stdout, server.stdin);
  // Fails the requests that a dead server would leave waiting.
  server.on('close', () => connection.dispose());
  connection.listen();
  try {
    const uri = pathToFileURL(EXAMPLE).href;
    const capabilities = { textDocument: { diagnostic: {} } };
    await connection.sendRequest('initialize', { processId: null, rootUri: null, capabilities });
    await connection.sendNotification('initialized', {});
    await connection.sendNotification('textDocument/didOpen', {
      textDocument: { uri, languageId: 'amdgpu-mir', version: 1, text: readFileSync(EXAMPLE, 'utf8') },
    });
    const report = await connection.sendRequest<{ items: { code: string }[] }>('textDocument/diagnostic', {
      textDocument: { uri },
    });
    return report.items.map(({ code }) => code);
  } finally {
    server.kill();
    await exited;
  }
}
