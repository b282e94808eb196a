// How long gfx90a, gfx942 and gfx950 need after a matrix instruction. XDL is the matrix core proper; SGEMM
// (f32 inputs, from gfx942) and DGEMM (f64) run on the VALU's own multipliers.
import type { ParsedInstr } from '../../../mir/parsed-instr.ts';
import { LATEST } from '../../../release/lifetime.ts';
import { isF8F6F4 } from '../../../target/name-patterns.ts';
import type { Register } from '../../../target/register.ts';
import type { Target } from '../../../target/target.ts';
import type { HazardContext } from '../hazard.ts';

/** The longest that anything waits for a result: a 16-pass XDL on gfx950. */
export const LONGEST_MFMA_WAIT = 20;

/** Formats 0 and 1 have 8 bits; narrower ones halve the passes. */
const WIDEST_FORMAT = 1;

export function passesOf(mfma: ParsedInstr, target: Target): number {
  const passes = target.latency(mfma.opcode);
  if (!target.has('gfx950-insts') || !isF8F6F4(mfma.opcode)) return passes;
  const isNarrow = (mfma.immediate('cbsz') ?? 0) > WIDEST_FORMAT && (mfma.immediate('blgp') ?? 0) > WIDEST_FORMAT;
  return isNarrow ? passes / 2 : passes;
}

export function isXdl({ opcode }: ParsedInstr, target: Target): boolean {
  return opcode.isMFMA && !opcode.isDGEMM && (opcode.isGfx940XDL || !target.has('gfx940-insts'));
}

/** Before the result may be read, as anything but an accumulator. */
export function untilResultRead(mfma: ParsedInstr, target: Target, byMemory: boolean): number {
  const passes = passesOf(mfma, target);
  if (mfma.opcode.isDGEMM && byMemory) return passes === 4 ? 9 : 18;
  if (mfma.opcode.isDGEMM) return passes === 4 ? 6 : passes + 3;
  return isXdl(mfma, target) ? passes + 3 + gfx950Extra(passes, target) : passes + 2;
}

/** llc keeps gfx942's number for gfx950's longer DGEMM, where the manual gives a VALU's write that of its read. */
export function untilResultOverwrite(mfma: ParsedInstr, byValu: boolean, { target, rules }: HazardContext): number {
  if (mfma.opcode.isDGEMM && !(byValu && rules >= LATEST)) return passesOf(mfma, target) === 4 ? 6 : 11;
  return untilResultRead(mfma, target, false);
}

/** Before another MFMA may take `accumulator`, which overlaps the result, as its srcC. */
export function untilAccumulated(
  mfma: ParsedInstr,
  consumer: ParsedInstr,
  accumulator: Register,
  context: HazardContext,
): number {
  const { target } = context;
  const overlapping = untilOverlapAccumulated(mfma, consumer, target);
  const isSameTuple = mfma.results[0]?.register === accumulator;
  const isGfx942 = target.has('gfx940-insts');
  // llc has gfx950's number, 0, on gfx942 too.
  const isSgemmIntoXdl = isGfx942 && !mfma.opcode.isDGEMM && !isXdl(mfma, target) && isXdl(consumer, target);
  if (isSgemmIntoXdl && context.rules >= LATEST && !target.has('gfx950-insts')) {
    const passes = passesOf(mfma, target);
    if (!isSameTuple || passes !== passesOf(consumer, target)) return passes;
  }
  if (!isSameTuple) return overlapping;
  const isSmallDgemm = (operation: ParsedInstr): boolean =>
    operation.opcode.isDGEMM && passesOf(operation, target) === 4;
  const forwarded = isSmallDgemm(mfma) && isSmallDgemm(consumer) ? 4 : isGfx942 && passesOf(mfma, target) === 2 ? 2 : 0;
  // Forwarding works only along a chain of one MFMA.
  const breaksChain = context.rules >= LATEST && isGfx942 && chainOf(mfma) !== chainOf(consumer);
  return breaksChain ? Math.max(forwarded, overlapping) : forwarded;
}

function chainOf({ opcode }: ParsedInstr): string {
  return opcode.mfmaBase ?? opcode.name;
}

function untilOverlapAccumulated(mfma: ParsedInstr, consumer: ParsedInstr, target: Target): number {
  const passes = passesOf(mfma, target);
  const intoXdl = isXdl(consumer, target);
  if (mfma.opcode.isDGEMM) return intoXdl ? 0 : passes === 4 ? 4 : passes + 1;
  if (!target.has('gfx940-insts')) return intoXdl ? passes : passes + 1;
  if (!isXdl(mfma, target)) return intoXdl ? 0 : passes;
  return passes + 1 + (intoXdl ? Number(target.has('gfx950-insts')) : gfx950Extra(passes, target));
}

function gfx950Extra(passes: number, target: Target): number {
  return passes > 2 && target.has('gfx950-insts') ? 1 : 0;
}
