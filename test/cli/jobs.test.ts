import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, symlinkSync } from 'node:fs';
import { concurrencyFor } from '../../server/src/cli/jobs.ts';
import { WorkerPool } from '../../server/src/cli/worker-pool.ts';
import { CLI, cli, folderWith } from '../support/cli.ts';
import { mir } from '../support/mir-file.ts';
import { DPP, WRITE } from '../support/samples.ts';

const [MIB, GIB] = [2 ** 20, 2 ** 30];
const HAZARD = mir(`${WRITE}\n${DPP}\nS_ENDPGM 0`);
/** Enough input for a second worker, which takes no time to check. */
const PADDED = `${mir('S_ENDPGM 0')}#${' '.repeat(MIB / 2)}\n`;
const PADDING = { 'x.mir': PADDED, 'y.mir': PADDED };
const outputOf = ({ stdout, stderr, status }) => ({ stdout, stderr, status });

describe('the number of workers', () => {
  const machine = (cores, memory) => () => ({ cores, memory });
  const files = (count, size) => Array(count).fill(size);

  it('is one for one file, or for a few small ones beside a large one', () => {
    assert.equal(concurrencyFor([100 * MIB], 8, assert.fail), 1);
    assert.equal(concurrencyFor([...files(20, 5000), 9 * MIB], undefined, assert.fail), 1);
  });

  it('is that of the cores, or of --jobs', () => {
    assert.equal(concurrencyFor(files(1000, MIB), undefined, machine(16, 64 * GIB)), 16);
    assert.equal(concurrencyFor(files(1000, MIB), 3, machine(16, 64 * GIB)), 3);
  });

  it('lets the largest files fit into memory together', () => {
    assert.equal(concurrencyFor(files(10_000, 20_000), undefined, machine(128, 4 * GIB)), 13);
    assert.equal(concurrencyFor([...files(500, 1000), ...files(500, 100 * MIB)], 128, machine(128, 64 * GIB)), 5);
    assert.equal(concurrencyFor(files(9, 200 * MIB), undefined, machine(128, GIB)), 1);
  });
});

describe('a pool of workers', () => {
  it('fails only the job of a worker that exits, throws or is out of memory', async () => {
    const { path } = folderWith({
      'worker.cjs': `const { parentPort } = require('node:worker_threads');
        parentPort.on('message', (word) => {
          if (word === 'exit') process.exit(0);
          if (word === 'throw') throw new Error('broken');
          if (word === 'fill') throw Object.assign(new Error(), { code: 'ERR_WORKER_OUT_OF_MEMORY' });
          parentPort.postMessage(word);
        });`,
    });
    const pool = new WorkerPool(path('worker.cjs'), undefined, 2);
    const words = ['a', 'exit', 'throw', 'fill', 'b'];
    const replies = await Promise.all(words.map((word) => pool.run(word).catch(({ message }) => message)));
    pool.close();
    assert.deepEqual(
      replies.map((reply) => reply.split(';')[0]),
      ['a', 'its worker thread failed (exit code 0)', 'its worker thread failed (broken)', 'out of memory', 'b'],
    );
  });
});

describe('--jobs', () => {
  it('refuses what is not a number of threads', () => {
    const { stderr, status } = cli(['check', '-j0', '.']);
    assert.match(stderr, /--jobs: '0' is not a whole number from 1/);
    assert.equal(status, 2);
  });

  it('changes nothing that check prints, with failures, notes and standard input', () => {
    const { cwd } = folderWith({
      '.amdgpu-mir.json': '{"severity": {"no-such-rule": "off"}}',
      'a.mir': HAZARD,
      'b.mir': '',
      'c.mir': 'fn main() {}\n',
      'd.mir': Uint8Array.of(0x1f, 0x8b, 0xff),
      'e.mir': HAZARD,
      ...PADDING,
    });
    const [one, two] = ['-j1', '-j2'].map((jobs) =>
      outputOf(cli(['check', jobs, 'e.mir', '-', 'missing.mir', '.'], { cwd, input: HAZARD })),
    );
    assert.deepEqual(two, one);
    assert.equal(one.stderr.match(/is ignored/g).length, 1);
    assert.match(one.stdout, /3 warnings, 1 info in 6 files\. 3 could not be checked/);
  });

  it('lets fix see its own writes, by another path and through an include', () => {
    const target = '.amdgcn_target "amdgcn-amd-amdhsa--gfx942"\n';
    const [one, two] = ['-j1', '-j2'].map((jobs) => {
      const { path, run } = folderWith({
        'a.mir': HAZARD,
        'c.s': `${target}f:\n  v_mov_b32 v1, 0\n  v_mov_b32_dpp v0, v1 row_shr:1\n`,
        'd.s': `${target}.include "c.s"\n  s_endpgm\n`,
        ...PADDING,
      });
      symlinkSync('a.mir', path('b.mir'));
      const output = outputOf(run('fix', jobs, '.'));
      return { ...output, texts: ['a.mir', 'c.s', 'd.s'].map((name) => readFileSync(path(name), 'utf8')) };
    });
    assert.deepEqual(two, one);
    assert.match(
      one.stderr,
      /^a.mir: applied 1 fix.*\nb.mir: no fix.*\nc.s: applied 1 fix.*\nd.s: no fix applied; nothing/,
    );
  });

  it('ends quietly when nobody reads on', async () => {
    const { cwd } = folderWith({ 'a.mir': HAZARD, ...PADDING });
    const child = spawn(process.execPath, [CLI, 'check', '-j2', '.'], { cwd });
    child.stdout.destroy();
    const [errors, [status]] = await Promise.all([child.stderr.toArray(), once(child, 'exit')]);
    assert.deepEqual([errors.join(''), status], ['', 1]);
  });

  it('names a file that does not fit into the heap, and checks the others', () => {
    const { cwd } = folderWith({
      'a.mir': mir('S_NOP 0\n'.repeat(300_000)),
      'b.mir': mir('S_ENDPGM 0'),
      'c.mir': new Uint8Array(100 * MIB),
    });
    const env = { NODE_OPTIONS: '--max-old-space-size=32' };
    const { stdout, stderr, status } = cli(['check', '.'], { cwd, env });
    assert.match(stderr, /^(?:amdgpu-mir: [ac].mir: out of memory; .*--max-old-space-size=\d+\n){2}$/);
    assert.match(stdout, /2 could not be checked/);
    assert.equal(status, 2);
  });
});
