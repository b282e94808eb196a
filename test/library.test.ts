import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createLibrary } from '../server/src/api.ts';
import { folderWith } from './support/cli.ts';
import { assertExampleRuns } from './support/library-example.ts';

const { check, fix, diff, cost, open } = createLibrary((name) => readFileSync(`server/tables/${name}`, 'latin1'));
const MIR = readFileSync('examples/row-sum.mir', 'utf8');
const ASSEMBLY = readFileSync('examples/row-sum.s', 'utf8');
const at = (line: number, column: number, endLine: number, endColumn: number, text = '') => ({
  line,
  column,
  endLine,
  endColumn,
  text,
});
const codesOf = ({ diagnostics }) => diagnostics.map(({ code }) => code);

describe('the library', () => {
  it('runs the example of its page, with its types', () => {
    const { cwd, path } = folderWith({});
    mkdirSync(path('node_modules'));
    symlinkSync(process.cwd(), path('node_modules/amdgpu-mir'), 'junction');
    assertExampleRuns(cwd);
  });

  it("gives the command line's results", () => {
    const fixed = fix(MIR);
    const { run } = folderWith({ 'a.mir': MIR, 'b.mir': fixed.text, 'a.s': ASSEMBLY });
    const json = (...args: string[]) => JSON.parse(run(...args, '--format=json').stdout);
    assert.deepEqual(json('check', 'a.mir', 'a.s').files, [
      { path: 'a.mir', ...check(MIR) },
      { path: 'a.s', ...check(ASSEMBLY) },
    ]);
    assert.deepEqual([fixed.text, fixed.applied, fixed.diagnostics], [run('fix', '--stdout', 'a.mir').stdout, 2, []]);
    assert.ok(codesOf(diff(fixed.text, MIR)).includes('hazard/dpp-after-vgpr-write'));
    assert.deepEqual(json('diff', 'b.mir', 'a.mir').files, [{ path: 'a.mir', ...diff(fixed.text, MIR) }]);
    const { latencies, functions } = cost(fixed.text, { ldsLatency: 200 });
    assert.deepEqual(json('cost', '--lds-latency=200', 'b.mir'), { latencies, files: [{ path: 'b.mir', functions }] });
  });

  it('keeps a byte order mark and line ends', () => {
    const saved = (text: string) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
    assert.deepEqual(check(saved(MIR)), check(MIR));
    assert.equal(fix(saved(MIR)).text, saved(fix(MIR).text));
    assert.deepEqual(diff(saved(MIR), MIR).diagnostics, []);
  });

  it('leaves a lit test alone unless told what to fix', () => {
    const test = MIR.replace('-o -', '-o - | FileCheck %s');
    assert.match(fix(test).leftAlone!, /FileCheck/);
    assert.equal(fix(test).text, test);
    assert.equal(fix(test, { only: ['hazard'] }).applied, 1);
  });

  it('reads the includes that it is given, and reports others', () => {
    const including = '.include "k.s"\n';
    const options = { mcpu: 'gfx900' };
    const text = `${including}k:\n  v_mov_b32 v0, ONE\n  s_endpgm\n`;
    assert.deepEqual(check(text, { ...options, includes: { 'k.s': '.set ONE, 1\n' } }).diagnostics, []);
    assert.match(check(text, options).diagnostics[0].message, /its text was not given/);
  });

  it('answers after each edit as it does on fresh text, and refuses an outdated fix', () => {
    const document = open(MIR);
    for (const left of [1, 0]) {
      const [first] = document.check().diagnostics;
      assert.throws(() => document.editsOfFix(first, 9), { code: 'ERR_BAD_EDIT' });
      document.edit(document.editsOfFix(first));
      assert.throws(() => document.editsOfFix(first), { code: 'ERR_BAD_EDIT' });
      assert.equal(document.check().diagnostics.length, left);
      assert.deepEqual(document.check(), check(document.text));
      assert.deepEqual(document.cost(), cost(document.text));
      assert.deepEqual(document.diff(MIR), diff(MIR, document.text));
    }
    assert.equal(document.text, fix(MIR).text);
    document.text = MIR;
    assert.deepEqual(codesOf(document.check()), codesOf(check(MIR)));
  });

  it('refuses bad options with the cause', () => {
    const cases = [
      [{ mcpu: 'gfx9999' }, /^mcpu: unknown GPU 'gfx9999'/],
      [{ mcpuu: 'gfx900' }, /unknown option 'mcpuu'.*mcpu/],
      [{ tables: 'mine.txt' }, /unknown option 'tables'/],
      [{ only: 'hazard' }, /is not a list/],
      [{ severity: { hazrd: 'off' } }, /^severity\["hazrd"\]/],
      [{ includes: { a: 1 } }, /^includes/],
      ['gfx900', /not an object/],
    ] as const;
    for (const [options, message] of cases)
      assert.throws(() => check(MIR, options as never), { code: 'ERR_BAD_OPTION', message });
  });

  it('refuses text of which nothing was understood', () => {
    const calls = [check, fix, cost, (text) => diff(MIR, text), (text) => diff(text, MIR)];
    const cases = [
      ['', /is empty/],
      ['kernel.mir', /is not LLVM's Machine IR/],
      ['# A comment\n', /holds no machine function/],
      [Buffer.from(MIR), /not a string/],
      [undefined, /not a string/],
    ] as const;
    for (const call of calls)
      for (const [text, message] of cases) assert.throws(() => call(text as never), { code: 'ERR_BAD_TEXT', message });
    assert.throws(() => cost(MIR.replace(/^.*\n/, '')), { code: 'ERR_BAD_TEXT', message: /nothing names its GPU/ });
  });

  it('refuses bad edits, and stays as it was', () => {
    const document = open(MIR);
    const cases = [
      [at(0, 1, 1, 1)],
      [at(1, 1, 99, 1)],
      [at(3, 1, 3, 5)],
      [at(2, 1, 1, 1)],
      [at(1, 1.5, 1, 2)],
      [at(2, 1, 2, 3), at(1, 1, 2, 2)],
      [{ ...at(1, 1, 1, 1), text: undefined }],
      at(1, 1, 1, 1),
    ];
    for (const edits of cases) assert.throws(() => document.edit(edits as never), { code: 'ERR_BAD_EDIT' });
    assert.equal(document.text, MIR);
  });
});
