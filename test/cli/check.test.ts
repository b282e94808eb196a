import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, truncateSync } from 'node:fs';
import { text as readAll } from 'node:stream/consumers';
import schema from '@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json' with { type: 'json' };
import Ajv from 'ajv';
import { excerptOf } from '../../server/src/cli/reporters/excerpt.ts';
import { GROUPS } from '../../server/src/rules/rule.ts';
import { MAX_FILE_SIZE } from '../../server/src/workspace/limits.ts';
import { CLI, cli, folderWith } from '../support/cli.ts';
import { CLEAN, DPP, DPP_CODE, HAZARD, hazards, NO_GPU, PENDING, WRITE } from '../support/samples.ts';

const check = (input: string, ...flags: string[]) => cli(['check', ...flags, '-'], { input });
const found = (input: string, ...flags: string[]) =>
  JSON.parse(check(input, '--format=json', ...flags).stdout).files[0].diagnostics;

describe('check', () => {
  it('shows the line with a caret, the producer as a note, the fix and a summary', () => {
    const { stdout, stderr, status } = folderWith({ 'a.mir': HAZARD }).run('check', 'a.mir');
    const [head, source, caret, note, producer] = stdout.split('\n');
    const column = Number(/^a\.mir:7:(\d+): warning: .*gfx900.* \[hazard\/dpp-after-vgpr-write\]$/.exec(head!)![1]);
    assert.equal(source, `    7 |     ${DPP}`);
    assert.equal(caret!.indexOf('^'), '    7 | '.length + column - 1);
    assert.match(note!, /^a\.mir:6:\d+: note: /);
    assert.equal(producer, `    6 |     ${WRITE}`);
    assert.match(stdout, /\n {2}fix: .*S_NOP.*\n\n1 warning in 1 file\.\n$/);
    assert.deepEqual([stderr, status], ['', 1]);
  });

  it('counts hints, and shows them when --only asks', () => {
    const { stdout, status } = check(PENDING);
    assert.deepEqual([stdout, status], ['1 hint in 1 file. --only=hazard shows the hints.\n', 0]);
    assert.match(check(PENDING, '--only=hazard').stdout, /^-:7:\d+: hint: /);
    assert.equal(check(PENDING, '--stage=final').status, 1);
  });

  it('takes the GPU from --mcpu before the RUN line, and from --default-mcpu after it', () => {
    assert.deepEqual(found(HAZARD, '--mcpu=gfx90a')[0].gpus, ['gfx90a']);
    assert.deepEqual(found(HAZARD, '--default-mcpu=gfx90a')[0].gpus, ['gfx900']);
    assert.deepEqual(found(NO_GPU, '--default-mcpu=gfx90a')[0].gpus, ['gfx90a']);
  });

  it('gives the same JSON for a file with a byte order mark and CRLF', () => {
    const [{ code, severity, line, function: name, related }] = found(HAZARD);
    assert.deepEqual([code, severity, line, name, related[0].line], [DPP_CODE, 'warning', 7, 'example', 6]);
    assert.deepEqual(found(`\uFEFF${HAZARD.replaceAll('\n', '\r\n')}`), found(HAZARD));
  });

  it('walks a folder in order, and checks a file once', () => {
    const files = { 'd/z.mir': CLEAN, 'd/sub/a.mir': CLEAN, 'd/notes.txt': '', 'd/.git/x.mir': HAZARD };
    const { stdout, status } = folderWith(files).run('check', '--format=json', 'd', 'd/z.mir');
    const paths = JSON.parse(stdout).files.map(({ path }) => path.replaceAll('\\', '/'));
    assert.deepEqual([paths, status], [['d/sub/a.mir', 'd/z.mir'], 0]);
  });

  it('names each file that it cannot read, and checks the others', () => {
    const { run, path } = folderWith({
      'wide.mir': Buffer.from(`\uFEFF${HAZARD}`, 'utf16le'),
      'huge.mir': '',
      'empty/notes.txt': '',
      'a.mir': HAZARD,
    });
    truncateSync(path('huge.mir'), MAX_FILE_SIZE + 1);
    const { stdout, stderr, status } = run('check', 'gone.mir', 'empty', 'wide.mir', 'huge.mir', 'a.mir');
    assert.match(
      stderr,
      /gone.mir: no such file.*\n.*empty: no .mir.*\n.*wide.mir: .*not UTF-8.*\n.*huge.mir: .*256 MiB/,
    );
    assert.match(stdout, /1 warning in 1 file\. 4 could not be checked/);
    assert.equal(status, 2);
    assert.deepEqual(JSON.parse(run('check', '--format=json', 'gone.mir').stdout), {
      files: [],
      failures: [{ path: 'gone.mir', message: 'no such file or directory' }],
    });
  });

  for (const [flag, message] of Object.entries({
    '--mcpu=gfx9000': /--mcpu: unknown GPU 'gfx9000'.*gfx900, /,
    '--default-mcpu=x': /--default-mcpu: unknown GPU 'x'/,
    '--mattr=+xnack,+warp': /--mattr: unknown feature 'warp'/,
    '--stage=late': /--stage: 'late' is not auto or final/,
    '--rules=23': /--rules: '23' is not latest, llvm-22 or llvm-23/,
    '--only=hazard,hazzard': /--only: unknown group or code 'hazzard'/,
    '--format=xml': /--format: 'xml' is not text, json or sarif/,
    '-mcpu=gfx900': /write --mcpu=gfx900, with two dashes/,
    '--fast': /Unknown option '--fast'; see --help/,
  })) {
    it(`refuses ${flag}`, () => {
      const { stdout, stderr, status } = check(HAZARD, flag);
      assert.match(stderr, message);
      assert.deepEqual([stdout, status], ['', 2]);
    });
  }

  it('refuses a file that holds no function', () => {
    const { stderr, status } = check('');
    assert.deepEqual([stderr, status], ['amdgpu-mir: -: it is empty, and holds no machine function\n', 2]);
  });

  it('takes every group in --only', () => {
    assert.equal(check(CLEAN, `--only=${GROUPS.join()}`).status, 0);
  });

  it('shows the worst 200 in text, and all in JSON', () => {
    const many = hazards(3000).replace('S_ENDPGM 0', 'S_NO_SUCH');
    const { stdout } = check(many);
    assert.equal(stdout.match(/: warning: /g)!.length, 199);
    assert.match(stdout, /error: .*S_NO_SUCH[^]*2801 more left out/);
    assert.equal(found(many).length, 3001);
  });

  it("spells out a file's control characters", () => {
    const { stdout } = check(HAZARD.replace(DPP, `${DPP} ; \x1b[2J\u202e`));
    assert.ok(stdout.includes('; <U+001B>[2J<U+202E>\n'));
    assert.ok(!stdout.includes('\x1b'));
  });

  it('ends quietly, with its verdict, when the pipe closes', async () => {
    const { cwd } = folderWith({ 'a.mir': CLEAN, 'b.mir': hazards(2000) });
    const child = spawn(process.execPath, [CLI, 'check', '--format=json', '.'], { cwd });
    child.stdout.destroy();
    const [stderr, [status]] = await Promise.all([readAll(child.stderr), once(child, 'exit')]);
    assert.deepEqual([stderr, status], ['', 1]);
  });

  it('writes SARIF that its schema accepts', () => {
    const validate = new Ajv({ schemaId: 'id', meta: false, validateSchema: false, format: 'full' }).compile(schema);
    const { run, path } = folderWith({ 'a #1.mir': HAZARD, 'b.mir': NO_GPU, 'clean.mir': CLEAN });
    const sarif = (...files: string[]) => {
      const log = JSON.parse(run('check', '--format=sarif', ...files).stdout);
      assert.ok(validate(log), JSON.stringify(validate.errors));
      return log.runs[0];
    };
    assert.deepEqual(sarif('clean.mir').results, []);
    const { results, tool, invocations } = sarif('a #1.mir', path('b.mir'), 'gone.mir');
    const { artifactLocation, region } = results[0].locations[0].physicalLocation;
    assert.deepEqual([results[0].level, artifactLocation.uri, region.startLine], ['warning', 'a%20%231.mir', 7]);
    assert.deepEqual(
      tool.driver.rules.map(({ id }) => id),
      [DPP_CODE, 'verify/no-gpu'],
    );
    assert.equal(invocations[0].executionSuccessful, false);
  });

  it('has no protocol library in its bundle', () => {
    assert.ok(!readFileSync('dist/cli.main.cjs', 'utf8').includes('Content-Length'));
  });
});

describe('a source excerpt', () => {
  it('counts tabs, wide and combining characters as a terminal does', () => {
    assert.deepEqual(excerptOf('a\t漢e\u0301 字x', { start: 6, end: 8 }), {
      text: 'a       漢e\u0301 字x',
      indent: 12,
      width: 3,
    });
  });

  it('is a window on a long line', () => {
    const { text, indent, width } = excerptOf(`${'a'.repeat(1e6)}HERE${'b'.repeat(1e6)}`, { start: 1e6, end: 1e6 + 4 });
    assert.match(text, /^\.\.\.a{40}HEREb{116}\.\.\.$/);
    assert.equal(text.slice(indent, indent + width), 'HERE');
  });
});
