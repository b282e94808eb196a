import { RegisterFlag } from '../../mir/operand.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';

/** What few instructions have. A check that names some skips all other instructions. */
export const Trait = {
  virtual: 1,
  /** A register flag or tie beyond `implicit`, `renamable`, a killed use and a dead definition. */
  rareFlag: 2,
  /** An operand that is neither a register nor a number. */
  reference: 4,
  memory: 8,
  noRegister: 16,
  instructionFlag: 32,
  /** A memory operand with a flag, or one that points at anything but an IR value. */
  memoryName: 64,
  /** A virtual register that has a type, lacks a class that can be allocated, or is given another class here. */
  rareRegister: 128,
  /** The opcode is generic. */
  generic: 256,
} as const;

const ALWAYS_RARE = RegisterFlag.internal | RegisterFlag.earlyClobber | RegisterFlag.debugUse;
const RARE_ON_DEF = ALWAYS_RARE | RegisterFlag.killed | RegisterFlag.undef;
const RARE_ON_USE = ALWAYS_RARE | RegisterFlag.dead;

export function traitsOf({ opcode, operands, memory, flags }: ParsedInstr): number {
  let traits = (memory.length > 0 ? Trait.memory : 0) | (flags.length > 0 ? Trait.instructionFlag : 0);
  if (opcode.isGeneric) traits |= Trait.generic;
  for (let index = 0; index < operands.length; index++) {
    const operand = operands[index]!;
    const { kind } = operand;
    if (kind === 'physical' || kind === 'virtual' || kind === 'no-register') {
      if (kind !== 'physical') traits |= kind === 'virtual' ? Trait.virtual : Trait.noRegister;
      const rare = operand.flags & RegisterFlag.def ? RARE_ON_DEF : RARE_ON_USE;
      if (operand.flags & rare || operand.suffixes?.tiedDef !== undefined) traits |= Trait.rareFlag;
    } else if (kind !== 'immediate' || operand.targetFlags) traits |= Trait.reference;
  }
  for (let index = 0; index < memory.length; index++) {
    const access = memory[index]!;
    if (access.flags.length > 0 || (access.pointer && access.pointer.kind !== 'ir')) traits |= Trait.memoryName;
  }
  return traits;
}
