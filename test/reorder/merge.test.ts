import assert from 'node:assert/strict';
import { diagnose, fixed } from '../support/analyse.ts';
import { bodyOf, dsRead, dsWrite, file, globalLoad, globalStore, valu } from './support.ts';

const only = ['merge'];
const BASES = [
  '%0:vgpr_32 = IMPLICIT_DEF',
  '%1:vreg_64 = IMPLICIT_DEF',
  '%2:sgpr_64 = IMPLICIT_DEF',
  '%3:sgpr_128 = IMPLICIT_DEF',
];
const merged = (lines: string[], rest = {}) =>
  bodyOf(fixed(file([...BASES, ...lines], rest), { only })).slice(BASES.length);
const opcodes = (lines: string[], rest = {}) =>
  merged(lines, rest).flatMap((line) => /\w*(?:LOAD|STORE|DS_)\w+/.exec(line) ?? []);
const reads = (first: number, second: number) => [
  dsRead('%4:vgpr_32', '%0', first),
  dsRead('%5:vgpr_32', '%0', second),
];
const scalar = (to: number, offset: number, align = 4) =>
  `%${to}:sreg_32_xm0_xexec = S_LOAD_DWORD_IMM %2, ${offset}, 0 :: (invariant load (s32), align ${align}, addrspace 4)`;
const buffer = (to: number, offset: number, tail = '0, 0') =>
  `%${to}:vgpr_32 = BUFFER_LOAD_DWORD_OFFSET %3, 0, ${offset}, ${tail}, implicit $exec :: (load (s32), addrspace 8)`;

describe('merging', () => {
  for (const [first, second, expected, rebase] of [
    [40, 8, 'DS_READ2_B32_gfx9 %0, 2, 10,'],
    [0, 1020, 'DS_READ2_B32_gfx9 %0, 0, 255,'],
    [256, 65280, 'DS_READ2ST64_B32_gfx9 %0, 1, 255,'],
    [4, 4100, 'DS_READ2ST64_B32_gfx9 %7, 0, 16,', 4],
    [4000, 4004, 'DS_READ2_B32_gfx9 %7, 0, 1,', 4000],
  ] as const) {
    it(`pairs the LDS offsets ${first} and ${second}`, () => {
      const text = merged(reads(first, second)).join('\n');
      assert.ok(text.includes(expected), text);
      assert.equal(/S_MOV_B32 (\d+)/.exec(text)?.[1], rebase?.toString());
    });
  }

  it('adds with a carry, and keeps M0, before gfx9', () => {
    const lines = reads(4000, 4004).map((line) =>
      line.replace('_gfx9', '').replace('implicit', 'implicit $m0, implicit'),
    );
    const text = merged(lines, { mcpu: 'gfx803' }).join('\n');
    assert.match(text, /dead %\d+:sreg_64 = V_ADD_CO_U32_e64/);
    assert.match(text, /DS_READ2_B32 .*implicit \$m0, implicit \$exec/);
  });

  it('copies AGPR data for a paired store, in aligned classes', () => {
    const write = (offset: number) =>
      `DS_WRITE_B64_gfx9 %0, %4, ${offset}, 0, implicit $exec :: (store (s64), addrspace 3)`;
    const lines = merged(['%4:areg_64_align2 = IMPLICIT_DEF', write(0), write(8)], { mcpu: 'gfx90a' });
    assert.deepEqual(lines.slice(1, 3), ['%5:vreg_64_align2 = COPY %4', '%6:vreg_64_align2 = COPY %4']);
    assert.match(lines[3]!, /^DS_WRITE2_B64_gfx9 %0, %5, %6, 0, 1, 0,/);
  });

  it('merges pairs that do not interleave in one round, each into registers of its own', () => {
    const lines = [0, 4, 4000, 4004, 8000, 8004].map((offset, at) => dsRead(`%${4 + at}:vgpr_32`, '%0', offset));
    const independence = (body) =>
      diagnose(file([...BASES, ...body]), { only }).map(({ fixes }) => fixes[0].isIndependent);
    assert.deepEqual(independence(lines), [true, true, true]);
    assert.deepEqual(independence([0, 2, 1, 3, 4, 5].map((at) => lines[at])), [true, false, true]);
    const defined = merged(lines).map((line) => Number(/^%(\d+)/.exec(line)![1]));
    assert.deepEqual(defined, [10, 4, 5, 11, 12, 13, 6, 7, 14, 15, 16, 8, 9]);
  });

  it('grows scalar loads into one tuple, whatever their order', () => {
    assert.deepEqual(opcodes([scalar(4, 4), scalar(5, 8), scalar(6, 0), scalar(7, 12)]), ['S_LOAD_DWORDX4_IMM_ec']);
  });

  it('takes the early-clobber form only with XNACK and a weak alignment', () => {
    assert.deepEqual(opcodes([scalar(4, 0, 8), scalar(5, 4)]), ['S_LOAD_DWORDX2_IMM']);
    assert.deepEqual(opcodes([scalar(4, 0), scalar(5, 4)], { mattr: '-xnack' }), ['S_LOAD_DWORDX2_IMM']);
  });

  it('counts scalar offsets in dwords before gfx8', () => {
    assert.equal(opcodes([scalar(4, 1), scalar(5, 2)], { mcpu: 'gfx700' }).length, 1);
    assert.equal(opcodes([scalar(4, 0), scalar(5, 4)], { mcpu: 'gfx700' }).length, 2);
  });

  it('makes three dwords only where the GPU has them', () => {
    const scalars = [scalar(4, 0), scalar(5, 4), scalar(6, 8)];
    assert.deepEqual(opcodes(scalars, { mcpu: 'gfx1200' }), ['S_LOAD_DWORDX3_IMM']);
    assert.equal(opcodes(scalars, { mcpu: 'gfx1100' }).length, 2);
    const buffers = [buffer(4, 0), buffer(5, 4), buffer(6, 8)];
    assert.deepEqual(opcodes(buffers), ['BUFFER_LOAD_DWORDX3_OFFSET']);
    assert.equal(opcodes(buffers, { mcpu: 'gfx600' }).length, 2);
  });

  it('keeps a negative offset, and the pointer and alignment of the lower address', () => {
    const low = globalLoad('%5:vgpr_32', '%1', -4).replace('(s32)', '(s32) from %ir.p + 4, basealign 16, !tbaa !3');
    assert.equal(
      merged([globalLoad('%4:vgpr_32', '%1', 0, 'invariant '), low])[0],
      '%6:vreg_64 = GLOBAL_LOAD_DWORDX2 %1, -4, 0, implicit $exec :: (load (s64) from %ir.p + 4, align 4, addrspace 1)',
    );
  });

  it('makes a flat access of a flat and a global one', () => {
    const flat = '%5:vgpr_32 = FLAT_LOAD_DWORD %1, 4, 0, implicit $exec, implicit $flat_scr :: (load (s32))';
    assert.equal(
      merged([globalLoad('%4:vgpr_32', '%1', 0), flat])[0],
      '%6:vreg_64 = FLAT_LOAD_DWORDX2 %1, 0, 0, implicit $exec, implicit $flat_scr :: (load (s64), align 4)',
    );
  });

  it('writes no REG_SEQUENCE once the function has left SSA form', () => {
    const lines = merged([globalStore('%1', '%0', 0), globalStore('%1', '%0', 4)], { header: 'isSSA: false' });
    assert.deepEqual(lines.slice(0, 2), ['undef %4.sub0:vreg_64 = COPY %0', '%4.sub1:vreg_64 = COPY %0']);
  });

  it('keeps a class that only a use gives', () => {
    assert.match(
      merged([globalStore('%1', 'undef %4:vgpr_32', 0), globalStore('%1', '%0', 4)])[0]!,
      /undef %4:vgpr_32, %subreg.sub0/,
    );
  });

  it('keeps comments and line ends, and drops a killed flag that a sunken store outlives', () => {
    const lines = [
      ...BASES,
      valu('%4:vgpr_32'),
      `${dsWrite('%0', '%4', 0)} ; one`,
      valu('%5:vgpr_32', 'killed %4'),
      `${dsWrite('%0', '%5', 4)} ; two`,
    ];
    const text = fixed(file(lines).replaceAll('\n', '\r\n'), { only });
    assert.doesNotMatch(text, /[^\r]\n|killed/);
    assert.match(text, /; one\r\n.*V_MOV.*\r\n {4}DS_WRITE2_B32_gfx9 .* ; two\r\n/);
  });

  it('works on a last line without a line end', () => {
    const text = fixed(file([...BASES, ...reads(0, 4)]).replace('\n...\n', ''), { only });
    assert.deepEqual(bodyOf(text).slice(-2), ['%4:vgpr_32 = COPY %6.sub0', '%5:vgpr_32 = COPY %6.sub1']);
  });

  it('drops a pair that an earlier merge has reordered', () => {
    const lines = [
      dsWrite('%0', '%0', 0),
      dsRead('%4:vgpr_32', '%0', 16),
      dsWrite('%0', '%0', 4),
      dsRead('%5:vgpr_32', '%0', 0),
    ];
    assert.equal(diagnose(file([...BASES, ...lines]), { only }).length, 2);
    assert.deepEqual(opcodes(lines), ['DS_READ_B32_gfx9', 'DS_WRITE2_B32_gfx9', 'DS_READ_B32_gfx9']);
  });

  it('is left out of a plain fix', () => {
    assert.match(fixed(file([...BASES, ...reads(0, 4)])), /DS_READ_B32[^]*DS_READ_B32/);
  });

  it('suits every GPU of the file', () => {
    const text = `# RUN: llc -mtriple=amdgcn -mcpu=gfx1030 %s\n${file([...BASES, scalar(4, 0), scalar(5, 4)])}`;
    assert.match(fixed(text, { only }), /S_LOAD_DWORDX2_IMM_ec/);
  });

  const around = (line: string) => reads(0, 4).toSpliced(1, 0, line);
  for (const [name, lines] of Object.entries({
    'equal offsets': reads(8, 8),
    'offsets too far apart': reads(0, 1028),
    'a misaligned offset': reads(0, 6),
    'GDS reads': reads(0, 4).map((line) => line.replace('0, implicit', '1, implicit')),
    'a physical base': reads(0, 4).map((line) => line.replace('%0', '$vgpr0')),
    'reads without memory operands': reads(0, 4).map((line) => line.split(' ::')[0]!),
    'a NOP in between': around('S_NOP 0'),
    'half of EXEC written in between': around('$exec_lo = S_MOV_B32 1'),
    'the base written in between': around(valu('%0')),
    'the result read in between': around(valu('%6:vgpr_32', '%5')),
    'a store to the second address in between': around(dsWrite('%0', '%0', 4)),
    'a volatile access in between': around(globalLoad('%6:vgpr_32', '%1', 0, 'volatile ')),
    'a first load that overwrites the base': [dsRead('%0', '%0', 0), dsRead('%5:vgpr_32', '%0', 4)],
    'different cache bits': [buffer(4, 0), buffer(5, 4, '1, 0')],
    'swizzled buffers': [buffer(4, 0, '0, 1'), buffer(5, 4, '0, 1')],
  })) {
    it(`is not offered for ${name}`, () => assert.deepEqual(diagnose(file([...BASES, ...lines]), { only }), []));
  }
});
