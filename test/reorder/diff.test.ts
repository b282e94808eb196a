import assert from 'node:assert/strict';
import { SourceText } from '../../server/src/text/source.ts';
import { Baseline } from '../../server/src/workspace/baseline.ts';
import { open } from '../support/analyse.ts';
import { cli, folderWith } from '../support/cli.ts';
import { compare, done, dsRead, dsWrite, exp, file, globalLoad, globalStore, valu } from './support.ts';

const found = (before: string[], after: string[]) =>
  compare(file(before), file(after)).map(({ severity, code, message }) => `${severity} ${code.slice(6)}: ${message}`);
const reordered = (lines: string[], ...order: number[]) =>
  found(
    lines,
    order.map((index) => lines[index]!),
  );
const codes = (findings: string[]) => findings.map((each) => each.split(':')[0]);
const silenceComment = (code: string) => `; amdgpu-mir: ignore ${code}`;
const add = (to: string) => `${to} = S_ADD_U32 $sgpr8, 1, implicit-def $scc`;
const select = (to: string) => `${to} = S_CSELECT_B32 0, 1, implicit $scc`;

describe('comparing two versions', () => {
  it('names the register and both instructions of each kind of edge', () => {
    const prefix =
      'warning register-dependence: V_MOV_B32_e32 now comes before V_MOV_B32_e32 on line 7, but this instruction';
    assert.deepEqual(reordered([valu('%0'), valu('%1', '%0')], 1, 0), [`${prefix} reads %0, which line 7 writes`]);
    assert.deepEqual(reordered([valu('%1', '%0'), valu('%0')], 1, 0), [`${prefix} overwrites %0, which line 7 reads`]);
    assert.deepEqual(reordered([valu('%0', '1'), valu('%0', '2')], 1, 0), [
      `${prefix} overwrites %0, which line 7 also writes`,
    ]);
  });

  it('follows lanes', () => {
    const lines = [valu('undef %0.sub0'), valu('%0.sub1'), valu('%1', '%0.sub0'), '%2 = COPY %0'];
    assert.deepEqual(reordered(lines, 0, 2, 1, 3), []);
    assert.equal(reordered(lines, 0, 2, 3, 1).length, 1);
  });

  it('lets SCC be written in any order that gives each reader its value', () => {
    const lines = [add('$sgpr0'), select('$sgpr1'), add('$sgpr2'), select('$sgpr3')];
    assert.deepEqual(reordered(lines, 2, 3, 0, 1), []);
    assert.deepEqual(codes(reordered(lines, 0, 2, 1, 3)), ['warning register-dependence']);
    assert.deepEqual(codes(reordered([...lines, select('$sgpr4')], 2, 3, 0, 1, 4)), ['warning register-dependence']);
  });

  it('finds a load above its store across any number of exports', () => {
    const lines = [globalStore('%0', '%1', 0), exp(32), exp(33), exp(34), globalLoad('%2', '%0', 0), done(12)];
    assert.deepEqual(reordered(lines, 0, 4, 5, 1, 2, 3), []);
    assert.match(
      reordered(lines, 4, 0, 5, 1, 2, 3).join(),
      /^warning memory-dependence: GLOBAL_LOAD_DWORD .* GLOBAL_STORE_DWORD/,
    );
  });

  it('does not trust offsets from a base that was rewritten', () => {
    const lines = [
      valu('$vgpr0', '4'),
      dsWrite('$vgpr0', '%1', 0),
      valu('$vgpr0', '0'),
      dsRead('%2', '$vgpr0', 4),
      valu('$vgpr0', '9'),
    ];
    assert.deepEqual(codes(reordered(lines, 2, 3, 0, 1, 4)), ['warning memory-dependence']);
  });

  it('says "may alias" as an info only where the IR could know better', () => {
    assert.match(
      reordered([dsWrite('%0', '%1', 0, '%ir.a'), dsRead('%2', '%3', 0, '%ir.b')], 1, 0).join(),
      /^info may-alias: .* may alias/,
    );
    assert.deepEqual(codes(reordered([dsWrite('%0', '%1', 0), dsRead('%2', '%3', 0)], 1, 0)), [
      'warning memory-dependence',
    ]);
  });

  it('reports barriers and unknown opcodes, but no scheduling hint', () => {
    assert.deepEqual(codes(reordered([dsWrite('%0', '%1', 0), 'S_BARRIER'], 1, 0)), ['warning barrier-crossed']);
    assert.deepEqual(codes(reordered([valu('%0'), 'S_ENDPGM 0'], 1, 0)), ['warning barrier-crossed']);
    assert.deepEqual(codes(reordered([valu('%0'), 'SCHED_BARRIER 0'], 1, 0)), []);
    assert.deepEqual(codes(reordered([valu('%0'), 'V_FUTURE 1'], 1, 0)), ['warning barrier-crossed']);
    const accesses = [dsWrite('%0', '%1', 0), dsRead('%2', '%0', 0)];
    for (const hint of ['SCHED_BARRIER 0', 'SCHED_GROUP_BARRIER 8, 1, 0', 'IGLP_OPT 0', 'S_SETPRIO 1']) {
      assert.deepEqual(found([hint, ...accesses], accesses), []);
      assert.deepEqual(found(accesses, [...accesses, hint]), []);
      assert.deepEqual(reordered([...accesses, hint], 2, 0, 1), []);
    }
  });

  it('ignores flags, NOPs, waits, bundles, comments and spacing', () => {
    const before = [valu('%0:vgpr_32'), 'S_NOP 0', valu('dead %1', 'killed %0'), 'S_WAITCNT 0'];
    const after = [
      'S_WAITCNT .Lgkmcnt_0',
      'BUNDLE implicit-def %0 {',
      '%0 = V_MOV_B32_e32  0,implicit $exec ; x',
      '}',
      'S_NOP 3',
      valu('%1', '%0'),
    ];
    assert.deepEqual(found(before, after), []);
  });

  it('is not silenced by an undef flag on a use that rose above its definition', () => {
    assert.deepEqual(codes(found([valu('%0'), valu('%1', '%0')], [valu('%1', 'undef %0'), valu('%0')])), [
      'warning register-dependence',
      'warning undef-discards-value',
    ]);
  });

  it('follows the lanes that an undef write discards', () => {
    const part = (name: string, flag = '') => valu(`${flag}%0.${name}`);
    const [low, high, whole] = [part('sub0', 'undef '), part('sub1'), '%2 = COPY %0'];
    const discards = ['warning undef-discards-value'];
    assert.deepEqual(codes(reordered([low, high, whole], 1, 0, 2)), discards);
    assert.deepEqual(found([low, high, whole], [part('sub1', 'undef '), part('sub0'), whole]), []);
    assert.deepEqual(found([part('sub0'), high, whole], [low, high, whole]), []);
    const inBlocks = (second: string, read: string) => ['bb.0:', low, 'bb.1:', second, 'bb.2:', read];
    assert.deepEqual(codes(found(inBlocks(high, whole), inBlocks(part('sub1', 'undef '), whole))), discards);
    const own = valu('%2', '%0.sub1');
    assert.deepEqual(found(inBlocks(high, own), inBlocks(part('sub1', 'undef '), own)), []);
    const other = valu('%2', '%0.sub0');
    assert.deepEqual(codes(reordered([low, other, part('sub1', 'undef ')], 0, 2, 1)), discards);
    assert.deepEqual(found(['%0 = IMPLICIT_DEF', valu('%1', '%0')], ['%0 = IMPLICIT_DEF', valu('%1', 'undef %0')]), []);
  });

  it('lets undef be handed over where another path, or an earlier write, defines the whole register', () => {
    const part = (name: string, flag = '') => valu(`${flag}%0.${name}:vreg_96`);
    const [all, read] = ['%0:vreg_96 = COPY %1', '%2 = COPY %0'];
    const loop = (...parts: string[]) => ['bb.0:', ...parts, 'bb.1:', read, all, 'S_BRANCH %bb.1'];
    assert.deepEqual(found(loop(part('sub0', 'undef '), part('sub1')), loop(part('sub1', 'undef '), part('sub0'))), []);
    const rest = [part('sub1'), part('sub2'), read];
    assert.deepEqual(found([all, part('sub0'), ...rest], [all, part('sub0', 'undef '), ...rest]), []);
  });

  it('counts every instruction between S_GETPC and a relocation', () => {
    const offset = '$sgpr0 = S_ADD_U32 $sgpr0, target-flags(amdgpu-rel32-lo) @example + 4, implicit-def $scc';
    const lines = ['BUNDLE {', '$sgpr0_sgpr1 = S_GETPC_B64', offset, '}', valu('$vgpr0')];
    assert.deepEqual(reordered(lines, 4, 0, 1, 2, 3), []);
    assert.deepEqual(reordered(lines, 0, 1, 2, 4, 3), []);
    assert.deepEqual(codes(reordered(lines, 0, 1, 4, 2, 3)), ['warning pc-relative-offset']);
    assert.deepEqual(codes(found(lines.toSpliced(2, 0, 'S_NOP 0'), lines)), ['warning pc-relative-offset']);
  });

  it('obeys severities and silencing comments', () => {
    const [write, read] = [valu('%0'), valu('%1', '%0')];
    const baseline = new Baseline(SourceText.of(file([write, read])));
    const severities = (lines: string[], severity = {}) =>
      baseline.compare(open(file(lines), { severity })).map((each) => each.severity);
    assert.deepEqual(severities([read, write], { order: 'error' }), ['error']);
    assert.deepEqual(severities([read, write], { 'order/register-dependence': 'off' }), []);
    assert.deepEqual(severities([silenceComment('order/register-dependence'), read, write]), []);
    assert.deepEqual(severities([silenceComment('order/may-alias'), read, write]), ['warning']);
  });

  it("sees through llc's renumbering, and speaks of the new names", () => {
    const before = ['bb.0:', valu('%7'), valu('%3', '%7'), 'S_BRANCH %bb.5', 'bb.5:', valu('%9', '%3')];
    const after = (first: string, second: string) => [
      'bb.0:',
      first,
      second,
      'S_BRANCH %bb.1',
      'bb.1:',
      valu('%2', '%1'),
    ];
    assert.deepEqual(found(before, after(valu('%0'), valu('%1', '%0'))), []);
    assert.match(
      found(before, after(valu('%1', '%0'), valu('%0'))).join(),
      /^warning register-dependence: .* reads %0,[^,]*$/,
    );
  });

  it('sees through any renaming of registers', () => {
    const before = [valu('%0'), valu('%1'), dsWrite('%0', '%1', 0)];
    assert.deepEqual(found(before, [valu('%data'), valu('%address'), dsWrite('%address', '%data', 0)]), []);
  });

  it('reports what was lost, added, changed or taken to another block', () => {
    assert.deepEqual(found([valu('%0'), valu('%1', '%0')], [valu('%0')]), [
      'warning instruction-lost: Lost after this: %1 = V_MOV_B32_e32 %0, implicit $exec (line 7 of the baseline)',
    ]);
    assert.deepEqual(codes(found([valu('%0', '1')], [valu('%0', '2')])), [
      'warning instruction-lost',
      'warning instruction-added',
    ]);
    assert.deepEqual(codes(found(['bb.0:', valu('%0'), 'bb.1:'], ['bb.0:', 'bb.1:', valu('%0')])), [
      'warning moved-between-blocks',
    ]);
  });

  it('reports instructions in a row that changed blocks once', () => {
    const [a, b, c, d] = ['%0', '%1', '%2', '%3'].map((name) => valu(name));
    assert.deepEqual(
      found(['bb.0:', a, b, 'S_NOP 0', c, 'bb.1:', d], ['bb.0:', a, 'bb.1:', 'bb.2:', b, 'S_NOP 0', c, d]),
      [
        'warning moved-between-blocks: The 2 instructions from here to line 11 were in bb.0, from line 7 of the baseline; moves between blocks are not checked',
        'warning moved-between-blocks: V_MOV_B32_e32 was in bb.1, on line 11 of the baseline; moves between blocks are not checked',
      ],
    );
  });

  it('judges a swap alike whatever else has moved', () => {
    const narrow = '$exec = S_AND_B64 $exec, $sgpr0_sgpr1, implicit-def $scc';
    const writes = [1, 2].map((value) => valu('$vgpr0', String(value)));
    const lines = [...writes, narrow, valu('$vgpr0', '3'), valu('$vgpr1'), valu('$vgpr2')];
    assert.deepEqual(codes(reordered(lines, 1, 0, 2, 3, 4, 5)), ['warning register-dependence']);
    assert.deepEqual(reordered(lines, 1, 0, 2, 3, 5, 4), reordered(lines, 1, 0, 2, 3, 4, 5));
    const pair = (value: number) => `$sgpr0_sgpr1 = S_MOV_B64 ${value}`;
    const halves = [pair(1), pair(2), '$sgpr0 = S_MOV_B32 0', '$sgpr1 = S_MOV_B32 0', '$vcc = COPY $sgpr0_sgpr1'];
    assert.deepEqual(reordered(halves, 1, 0, 2, 3, 4), []);
    assert.deepEqual(codes(reordered(halves.toSpliced(3, 1), 1, 0, 2, 3)), ['warning register-dependence']);
  });

  describe('in a long function', () => {
    const chain = (name: (at: number) => string) =>
      Array.from({ length: 1200 }, (_, at) =>
        at ? `${name(at)} = S_NOT_B32 ${name(at - 1)}` : `${name(0)} = COPY $m0`,
      );
    const lines = chain((at) => `%${at}`);

    it('sees through a new name of one register, of all, and of a block', () => {
      assert.deepEqual(
        found(
          lines,
          chain((at) => (at === 600 ? '%sum' : `%${at}`)),
        ),
        [],
      );
      assert.deepEqual(
        found(
          lines,
          chain((at) => `%${at === 5 ? 900 : at === 900 ? 5 : at}`),
        ),
        [],
      );
      assert.deepEqual(
        found(
          lines,
          chain((at) => `%${at + 1}`),
        ),
        [],
      );
      assert.deepEqual(
        found(
          chain((at) => `%${2 * at}`),
          lines,
        ),
        [],
      );
      assert.deepEqual(
        found(
          lines,
          chain((at) => `%r${1200 - at}`),
        ),
        [],
      );
      const loop = (number: number) => ['bb.0:', `bb.${number}:`, ...lines, `S_BRANCH %bb.${number}`];
      assert.deepEqual(found(loop(4), loop(7)), []);
    });

    it('tells a changed operand from a new name', () => {
      const renamed = chain((at) => (at === 600 ? '%sum' : `%${at}`));
      for (const after of [lines, renamed]) {
        assert.deepEqual(codes(found(lines, after.with(100, '%100 = S_NOT_B32 %98'))), [
          'warning instruction-lost',
          'warning instruction-added',
        ]);
      }
    });
  });

  it('tells which of several equal instructions was lost', () => {
    const lines = [
      valu('%8'),
      valu('%9'),
      'S_BARRIER',
      dsRead('%1', '%0', 0),
      'S_BARRIER',
      dsRead('%2', '%0', 4),
      'S_BARRIER',
      valu('%6'),
      valu('%7'),
    ];
    assert.deepEqual(codes(reordered(lines, 1, 0, 3, 4, 5, 6, 8, 7)), ['warning instruction-lost']);
  });

  it('follows the registers of an opcode that it does not know', () => {
    assert.deepEqual(codes(reordered(['%0 = V_FUTURE 1', valu('%1', '%0')], 1, 0)), ['warning register-dependence']);
  });

  it('says so where it cannot compare', () => {
    assert.deepEqual(codes(found([valu('%0'), valu('%1')], [valu('%0'), '%1 = V_MOV'])), ['warning not-compared']);
    const renamed = compare(file([valu('%0')]), file([valu('%0')]).replace('example', 'other'));
    assert.deepEqual(
      renamed.map(({ message }) => message),
      ["The baseline's function 'example' is missing", "The baseline has no function 'other'"],
    );
  });
});

describe('amdgpu-mir diff', () => {
  const [write, read, other] = [valu('%0'), valu('%1', '%0'), valu('%2')];
  const files = {
    'a.mir': file([write, read, other]),
    'good.mir': file([other, write, read]),
    'bad.mir': file([read, write, other]),
    'empty.mir': '',
  };

  it('exits as check does, and reports on the second file', () => {
    const { run } = folderWith(files);
    assert.equal(run('diff', 'a.mir', 'good.mir').status, 0);
    const { status, stdout } = run('diff', '--format=json', 'a.mir', 'bad.mir');
    const [{ path, diagnostics }] = JSON.parse(stdout).files;
    assert.deepEqual(
      [status, path, diagnostics[0].code, diagnostics[0].line],
      [1, 'bad.mir', 'order/register-dependence', 6],
    );
    assert.equal(run('diff', '--only=may-alias', 'a.mir', 'bad.mir').status, 0);
  });

  it('reads standard input, with CRLF and no GPU', () => {
    const input = files['bad.mir'].replace(/^# RUN.*\n/, '').replaceAll('\n', '\r\n');
    assert.match(cli(['diff', folderWith(files).path('a.mir'), '-'], { input }).stdout, /reads %0/);
  });

  it('exits with 2 and the cause when it cannot run', () => {
    const { run } = folderWith(files);
    for (const [args, cause] of [
      [['a.mir'], /two files/],
      [['a.mir', 'none.mir'], /none\.mir: no such file/],
      [['empty.mir', 'a.mir'], /empty\.mir: it is empty, and holds no machine function/],
    ] as const) {
      const { status, stderr } = run('diff', ...args);
      assert.equal(status, 2);
      assert.match(stderr, cause);
    }
  });
});
