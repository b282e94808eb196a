// Checks the decoded immediates against LLVM: `npm run compare:immediates [-- GPU...]`.
// llc encodes an instruction from MIR, and llvm-mc encodes it from our words. The bytes must be the same, and where
// the assembler prints such words, they must be ours. Where we have no words, llc must have none either.
import { readFileSync } from 'node:fs';
import { LineReader } from '../../../server/src/frontend/mir/line-reader.ts';
import { decodeImmediate } from '../../../server/src/target/immediates/index.ts';
import { shippedReleases } from '../../../server/src/release/release.ts';
import { Target } from '../../../server/src/target/target.ts';
import { llcOnMir, llvmMc } from '../../llvm.mjs';
import { casesFor, type Case } from './cases.ts';

const GPUS = 'gfx600 gfx700 gfx803 gfx900 gfx908 gfx90a gfx942 gfx950 gfx1010 gfx1030 gfx1100 gfx1150 gfx1200 gfx1250';
const ENCODED = /^\s*(\S.*?)\s*; encoding: (\[.*\])/gm;
/** How llc prints a value that has no meaning. */
const MEANINGLESS = /invalid|not supported|only supported|requires/i;

interface Probe {
  readonly mir: string;
  readonly assembly: string;
  readonly words: string;
}

interface Output {
  readonly encoded: RegExpExecArray[];
  readonly errors: string;
}

const release = shippedReleases((name) =>
  readFileSync(new URL(`../../../server/tables/${name}`, import.meta.url), 'latin1'),
).find(({ major }) => major === 22)!;
const { isa } = release;
const reader = new LineReader(release, { waveSize: 64, percentRegisters: false });
const gpus = process.argv.length > 2 ? process.argv.slice(2) : GPUS.split(' ');
let [total, wrong] = [0, 0];
for (const mcpu of gpus) {
  const target = Target.get(isa, { mcpu });
  if (!target) throw new Error(`There is no GPU ${mcpu}`);
  for (const each of casesFor(target)) {
    const probes = probesOf(target, each);
    const gaps = probes.filter(({ words }) => each.hasGaps && words === '');
    const decoded = probes.filter((probe) => !gaps.includes(probe));
    const faults = [...compareWords(mcpu, decoded, each.isPrinted ?? false), ...compareGaps(mcpu, gaps)];
    for (const fault of faults) console.log(`${mcpu}: ${fault}`);
    total += probes.length;
    wrong += faults.length;
  }
}
console.log(`${total - wrong} of ${total} immediates agree on ${gpus.length} GPUs`);
process.exitCode = wrong > 0 ? 1 : 0;

function probesOf(target: Target, { mir, assembly, values }: Case): Probe[] {
  if (values.length === 0) return [];
  const operation = reader.operation(mir.replace('#', '0'));
  const { opcode, explicit } = operation;
  if (!opcode.name) throw new Error(`Not an instruction: ${mir}`);
  if (!target.supports(opcode)) return [];
  const position = explicit.findIndex((operand) => operation.spanOf(operand).start === mir.indexOf('#'));
  return values.map((value) => {
    const asParsed = Number.isSafeInteger(Number(value)) ? Number(value) : value;
    const words = decodeImmediate(target, opcode, position, asParsed)?.text ?? '';
    const text = typeof assembly === 'string' ? assembly.replace('#', words) : assembly(words);
    return { mir: mir.replace('#', String(value)), assembly: text, words };
  });
}

function compareWords(mcpu: string, probes: readonly Probe[], isPrinted: boolean): string[] {
  if (probes.length === 0) return [];
  const llc = compile(mcpu, probes);
  if (llc.encoded.length !== probes.length) {
    throw new Error(`llc failed for ${mcpu}:\n${llc.errors.replace(/^[^]*End machine code/, '').slice(0, 2000)}`);
  }
  const source = probes.map(({ assembly }) => `${assembly}\n`).join('');
  const mc = encodings(llvmMc(['-triple=amdgcn', `-mcpu=${mcpu}`, '-show-encoding'], source));
  const refused = new Set(Array.from(mc.errors.matchAll(/^<stdin>:(\d+):\d+: error/gm), ([, line]) => Number(line)));
  return probes.flatMap(({ mir, assembly, words }, index) => {
    const [, printed = '', bytes] = llc.encoded[index]!;
    const ours = refused.has(index + 1) ? undefined : mc.encoded.shift();
    // The assembler refuses a few things that llc prints, such as a hint that has only a number.
    const agrees = ours
      ? ours[2] === bytes && (!isPrinted || ours[1]!.includes(words))
      : isPrinted && printed.endsWith(` ${words}`);
    return agrees ? [] : [`${mir} is ${printed}, not ${assembly}`];
  });
}

/** llc must refuse each of these, or print it as meaningless. */
function compareGaps(mcpu: string, probes: readonly Probe[]): string[] {
  if (probes.length === 0) return [];
  const { encoded, errors } = compile(mcpu, probes);
  const complaints = errors.replaceAll(/\(tied-def \d+\)/g, '');
  return probes
    .filter(
      ({ mir }, index) => !MEANINGLESS.test(encoded[index]?.[1] ?? '') && !complaints.includes(`instruction: ${mir}`),
    )
    .map(({ mir }) => `no words for ${mir}`);
}

function compile(mcpu: string, probes: readonly Probe[]): Output {
  const flags = ['-mtriple=amdgcn', `-mcpu=${mcpu}`, '-start-after=branch-relaxation', '-show-mc-encoding'];
  return encodings(
    llcOnMir(flags, `---\nname: f\nbody: |\n  bb.0:\n${probes.map(({ mir }) => `    ${mir}\n`).join('')}...\n`),
  );
}

function encodings({ stdout, stderr }): Output {
  return { encoded: [...stdout.matchAll(ENCODED)], errors: stderr };
}
