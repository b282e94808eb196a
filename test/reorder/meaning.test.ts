// Runs random programs on a small model of one lane, before and after we change or judge them.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { fixed } from '../support/analyse.ts';
import { bodyOf, compare, dsRead, dsWrite, file, globalLoad, globalStore } from './support.ts';

const DATA = ['%4', '%5', '%6', '%7'];
/** The two bases of each memory are 4 bytes apart, so accesses through them do overlap. */
const PROLOGUE = [
  '%0:vgpr_32 = COPY 0',
  '%1:vgpr_32 = COPY 4',
  '%2:vreg_64 = COPY 100000',
  '%3:vreg_64 = COPY 100004',
  ...DATA.map((name, index) => `${name}:vgpr_32 = COPY ${1000 * (index + 1)}`),
];

const instruction = fc
  .tuple(
    fc.nat(4),
    fc.nat(2),
    fc.constantFrom(...DATA),
    fc.constantFrom(...DATA),
    fc.constantFrom(0, 4, 8, 12, 256, 4000, 4004, 4100),
  )
  .map(([kind, base, a, b, offset]) => {
    const [local, global] = base === 2 ? ['%1', '%3'] : ['%0', '%2'];
    return [
      dsRead(`${a}:vgpr_32`, local, offset),
      dsWrite(local, a, offset),
      globalLoad(`${a}:vgpr_32`, global, offset % 16),
      globalStore(global, a, offset % 16),
      `${a}:vgpr_32 = V_ADD_U32_e64 ${b}, ${offset + 1}, 0, implicit $exec`,
    ][kind]!;
  });
const programs = fc.array(instruction, { minLength: 4, maxLength: 10 });

/** The data registers and memory at the end. What was never written holds a value of its own. */
function run(lines: string[]) {
  const registers = new Map<string, number>();
  const memory = new Map<number, number>();
  const cell = (operand: string, dword: number) => {
    const [, name, first = 0] = /(%\d+)(?:\.sub(\d))?/.exec(operand)!;
    return `${name}.${Number(first) + dword}`;
  };
  const read = (operand: string, dword = 0) =>
    operand.includes('%') ? registers.get(cell(operand, dword))! : Number(operand);
  for (const line of lines) {
    const [, result, opcode, rest] = /^(?:(.*) = )?(\w+) (.*?)(?:, implicit.*)?$/.exec(line)!;
    const [base, ...others] = rest!.split(', ');
    const [data, numbers] = [
      others.filter((each) => each.includes('%')),
      others.filter((each) => !each.includes('%')).map(Number),
    ];
    const dwords = Array.from({ length: Number(/X(\d)/.exec(opcode!)?.[1] ?? 1) }, (_, dword) => dword);
    const isPaired = /(READ|WRITE)2/.test(opcode!);
    const offsets = isPaired
      ? numbers.slice(0, 2).map((offset) => offset * (opcode!.includes('ST64') ? 256 : 4))
      : dwords.map((dword) => numbers[0]! + 4 * dword);
    let values: number[];
    if (/WRITE|STORE/.test(opcode!)) {
      offsets.forEach((offset, at) =>
        memory.set(read(base!) + offset, isPaired ? read(data[at]!) : read(data[0]!, at)),
      );
      continue;
    } else if (/READ|LOAD/.test(opcode!))
      values = offsets.map((offset) => memory.get(read(base!) + offset) ?? -1 - read(base!) - offset);
    else if (opcode === 'V_ADD_U32_e64') values = [read(base!) + read(others[0]!)];
    else {
      const parts = /\.((?:sub\d_?)+)/.exec(`${result} ${base}`)?.[1]!.split('_') ?? [0];
      values = parts.map((_, dword) => read(base!, dword));
    }
    values.forEach((value, dword) => registers.set(cell(result!, dword), value));
  }
  return { data: DATA.map((name) => read(name)), memory };
}

describe('the meaning of a random program', () => {
  it('survives all merges', () => {
    let changed = 0;
    const property = fc.property(programs, (lines) => {
      const text = file([...PROLOGUE, ...lines], { header: 'isSSA: false' });
      const after = fixed(text, { only: ['merge'] });
      if (after !== text) changed++;
      assert.deepEqual(run(bodyOf(after)), run(bodyOf(text)));
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
    assert.ok(changed > 100, `only ${changed} programs had a merge`);
  });

  it('survives every reordering on which diff is silent', () => {
    const verdicts = { silent: 0, loud: 0 };
    const property = fc.property(programs, fc.nat(), fc.nat(), (lines, from, to) => {
      const before = [...PROLOGUE, ...lines];
      const after = [
        ...PROLOGUE,
        ...lines.toSpliced(from % lines.length, 1).toSpliced(to % lines.length, 0, lines[from % lines.length]!),
      ];
      const isSilent = compare(file(before), file(after)).length === 0;
      verdicts[isSilent ? 'silent' : 'loud']++;
      if (isSilent) assert.deepEqual(run(after), run(before));
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
    assert.ok(verdicts.silent > 200 && verdicts.loud > 200, JSON.stringify(verdicts));
  });
});
