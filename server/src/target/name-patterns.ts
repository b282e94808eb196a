// Facts that only an opcode's name tells: LLVM has neither a table nor a list of them. The compiler cannot check a
// pattern, so a test holds that each one here matches in every shipped release.
import type { Opcode } from './opcode.ts';

function named(pattern: RegExp): (opcode: Opcode) => boolean {
  return ({ name }) => pattern.test(name);
}

/** For counters, ALU results or events. */
export const isAnyWait = named(/^S_WAIT/);
/** As gfx12 spells its waits. */
export const isGfx12Wait = named(/^S_WAIT_/);
export const isCndmask = named(/^V_CNDMASK/);
export const isRelativeMove = named(/^[SV]_MOVREL/);
export const is64BitShift = named(/^V_(?:LSH[LR]|ASHR)(?:REV)?_[BI]64_/);
/** Of VGPRs or AGPRs, for the active lanes only. */
export const isVectorSpill = named(/^SI_SPILL_A?V?\d/);

/** Of a transfer between LDS and memory, which both loads and stores: it goes to memory. */
export const copiesFromLds = named(/STORE/);
/** A DS instruction whose two offsets count in 64 elements. */
export const hasStride64 = named(/^DS_\w+2ST64/);
/** gfx7's scalar load with a 32-bit offset. */
export const hasLiteralOffset = named(/_ci$/);
/** A memory instruction's form for data in AGPRs. */
export const isAgprForm = named(/_agpr$/);

export const isRealTrue16 = named(/_t16/);
export const isFakeTrue16 = named(/_fake16/);
export const isGfx1250Encoding = named(/_gfx1250$/);

/** Operands choose the formats of its inputs. */
export const isF8F6F4 = named(/_F8F6F4/);
export const isWmmaWithK128 = named(/^V_WMMA_\w+X128/);
export const hasIu4Inputs = named(/_IU4/);
export const hasNarrowInputs = named(/_(?:IU[48]|[FB][PF]8)/);

export const isTargetGeneric = named(/^G_(?:AMDGPU|SI)_/);
export const isGenericAtomicRmw = named(/^G_ATOMICRMW_/);
export const isGenericReduction = named(/^G_VECREDUCE_/);

/** What each lane moves in an asynchronous copy to or from LDS. */
export function bytesCopiedBy({ name }: Opcode): number | undefined {
  const bits = /_LDS_B(\d+)/.exec(name)?.[1];
  return bits === undefined ? undefined : Number(bits) / 8;
}

/** LLVM has several opcodes for an instruction whose operands differ between generations. Not all of these exist. */
export function spellingsOf({ name }: Opcode): string[] {
  const [, stem, encoding = ''] = /^(.*?)(_e32|_e64|_OFFSET|_OFFEN|_IDXEN|_BOTHEN)?(?:_RTN)?$/.exec(name)!;
  const plain = stem!.replace(/_(?:gfx9|fake16|t16|opsel|pseudo|VBUFFER)$/, '');
  const rest = name.slice(stem!.length + encoding.length);
  return [encoding, ...(encoding === '_e32' ? ['_e64'] : [])].flatMap((suffix) =>
    ['', '_gfx9', '_fake16', '_opsel', '_pseudo', '_VBUFFER'].map((variant) => plain + variant + suffix + rest),
  );
}
