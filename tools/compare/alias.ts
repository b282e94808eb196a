// Holds the alias analysis against LLVM's on random pointers into one object, and against running their arithmetic.
// Usage: tsx tools/compare/alias.ts [--seed N] [--functions N]
import { parseArgs } from 'node:util';
import { BasicAA } from '../../server/src/analysis/alias/basic-aa.ts';
import { parseModule } from '../../server/src/ir/module.ts';
import { seeded } from '../../test/meaning/mutations.ts';
import { OPT, run } from '../llvm.mjs';

/** NaN is poison. */
type Run = (inputs: readonly number[]) => number;
interface Defined {
  readonly name: string;
  readonly run: Run;
}

const POINTERS = 8;
const RUNS = 200;
const SIZE = 4;
const POINTER = 'ptr addrspace(3)';

const { values } = parseArgs({
  options: { seed: { type: 'string', default: '1' }, functions: { type: 'string', default: '300' } },
});
const random = seeded(Number(values.seed));
const pick = <T>(...choices: T[]): T => choices[random(choices.length)]!;
const constant = (value: number): Defined => ({ name: String(value), run: () => value });
const signed = (value: number): number => ((value | 0) === value ? value : NaN);

const OPERATORS: Record<string, (a: number, b: number) => number> = {
  add: (a, b) => (a + b) | 0,
  'add nsw': (a, b) => signed(a + b),
  'add nuw': (a, b) => ((a >>> 0) + (b >>> 0) < 2 ** 32 ? (a + b) | 0 : NaN),
  'sub nsw': (a, b) => signed(a - b),
  mul: Math.imul,
  'mul nsw': (a, b) => signed(a * b),
  shl: (a, b) => (b >>> 0 < 32 ? a << b : NaN),
  lshr: (a, b) => (b >>> 0 < 32 ? (a >>> b) | 0 : NaN),
  ashr: (a, b) => (b >>> 0 < 32 ? a >> b : NaN),
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  'or disjoint': (a, b) => ((a & b) === 0 ? a | b : NaN),
  xor: (a, b) => a ^ b,
  urem: (a, b) => (b === 0 ? NaN : ((a >>> 0) % (b >>> 0)) | 0),
};

function generate(name: string): { text: string; pointers: Defined[] } {
  const lines: string[] = [];
  const integers = ['%a', '%b'].map((each, at): Defined => ({ name: each, run: (inputs) => inputs[at]! }));
  for (let at = 0; at < 6; at++) {
    const opcode = pick(...Object.keys(OPERATORS));
    const [a, b] = [pick(...integers), random(4) ? constant(pick(1, 2, 3, 4, 8, 12, 15, 28)) : pick(...integers)];
    lines.push(`%i${at} = ${opcode} i32 ${a.name}, ${b.name}`);
    const run: Run = (inputs) => {
      const [x, y] = [a.run(inputs), b.run(inputs)];
      return Number.isNaN(x + y) ? NaN : OPERATORS[opcode]!(x, y);
    };
    integers.push({ name: `%i${at}`, run });
  }
  const pointers: Defined[] = [];
  for (let at = 0; at < POINTERS; at++) {
    const earlier = (): Defined => pick({ name: '%base', run: () => 0 }, ...pointers.slice(-3));
    const [from, other, index] = [
      earlier(),
      earlier(),
      random(3) ? pick(...integers) : constant(pick(1, 2, 4, 64, -1)),
    ];
    const [type, size] = pick(['i8', 1], ['i32', 4], ['i32', 4], ['i64', 8], ['[3 x i32]', 12]);
    const flags = pick('', 'inbounds ', 'inbounds nuw ');
    const isSelect = random(8) === 0;
    const operands = `${POINTER} ${from.name}, ${isSelect ? `${POINTER} ${other.name}` : `i32 ${index.name}`}`;
    lines.push(
      `%p${at} = ${isSelect ? 'select i1 %c' : `getelementptr ${flags}${type}`}, ${operands}`,
      `store i32 0, ${POINTER} %p${at}`,
    );
    const run: Run = (inputs) => {
      if (isSelect) return (inputs[2]! & 1 ? from : other).run(inputs);
      const [start, step] = [from.run(inputs), index.run(inputs) * Number(size)];
      if (Number.isNaN(start + step) || (flags.includes('nuw') && step < 0)) return NaN;
      return flags === '' ? (start + step) | 0 : Math.abs(start) + Math.abs(step) < 2 ** 30 ? start + step : NaN;
    };
    pointers.push({ name: `%p${at}`, run });
  }
  const text = [`define void @${name}(${POINTER} %base, i32 %a, i32 %b, i1 %c) {`, ...lines, 'ret void', '}\n'].join(
    '\n',
  );
  return { text, pointers };
}

const functions = Array.from({ length: Number(values.functions) }, (_, at) => generate(`f${at}`));
const module = functions.map(({ text }) => text).join('');
const options = ['-mtriple=amdgcn-amd-amdhsa', '-passes=aa-eval', '-print-no-aliases', '-disable-output'];
const opt = run(OPT, options, module);
if (opt.status !== 0) throw new Error(opt.stderr);
const reports = opt.stderr.split(/^Function: /m);
const parsed = parseModule(module.split('\n')).functions;
const input = (): number =>
  pick(random(16), random(16), random(300) - 150, random(2 ** 32) | 0, 2 ** 31 - 1 - random(4));
const counts = {
  pairs: 0,
  'NoAlias for LLVM': 0,
  'for LLVM alone': 0,
  'for us alone': 0,
  'for us, and overlapping': 0,
};

for (const [number, { text, pointers }] of functions.entries()) {
  const aa = new BasicAA(parsed.get(`f${number}`)!);
  const runs = Array.from({ length: RUNS }, () => [input(), input(), random(2)]).map((inputs) =>
    pointers.map(({ run }) => run(inputs)),
  );
  const bytesAt = (at: number): Parameters<BasicAA['areDisjoint']>[0] => ({
    pointer: `%p${at}`,
    offset: 0n,
    size: BigInt(SIZE),
  });
  for (let b = 0; b < POINTERS; b++) {
    for (let a = 0; a < b; a++) {
      const ours = aa.areDisjoint(bytesAt(a), bytesAt(b), 32);
      const theirs = new RegExp(`NoAlias:.*%p${a},.*%p${b}$`, 'm').test(reports[number + 1]!);
      const overlaps = runs.some((run) => !Number.isNaN(run[a]! + run[b]!) && Math.abs((run[a]! - run[b]!) | 0) < SIZE);
      counts.pairs++;
      if (theirs) counts['NoAlias for LLVM']++;
      if (ours && !theirs) counts['for us alone']++;
      const fault =
        ours && overlaps ? 'for us, and overlapping' : theirs && !ours && !overlaps ? 'for LLVM alone' : undefined;
      if (fault && counts[fault]++ < 3)
        console.log(`%p${a} and %p${b} are NoAlias ${fault}:\n${text.replace(/^store.*\n/gm, '')}`);
    }
  }
}
for (const [name, count] of Object.entries(counts)) console.log(`${name}: ${count}`);
if (counts['for us, and overlapping'] > 0 || counts['NoAlias for LLVM'] === 0) process.exitCode = 1;
