// Questions about GPUs and instructions that several rules ask.
import type { PhysicalOperand } from '../../mir/operand.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import { decodeHwreg } from '../../target/immediates/hwreg.ts';
import { oneOf, type FeatureName } from '../../target/names.ts';
import { isAlwaysGds, isEndpgm } from '../../target/opcode-lists.ts';
import type { Opcode } from '../../target/opcode.ts';
import type { Register } from '../../target/register.ts';
import type { Target } from '../../target/target.ts';
import type { RegisterUse } from './hazard.ts';
import type { Step } from './timeline.ts';

export const withFeature =
  (feature: FeatureName) =>
  (target: Target): boolean =>
    target.has(feature);

/** Up to gfx9 the hardware does not wait for a result by itself. */
export const isGcn = (target: Target): boolean => !target.has('no-data-dep-hazard');
export const isGfx8Or9 = (target: Target): boolean => isGcn(target) && target.generation >= 8;
export const isGfx9 = (target: Target): boolean => isGcn(target) && target.generation === 9;
/** gfx13 has these instructions too, but few of their hazards. */
export const isGfx125x = (target: Target): boolean => target.generation === 12 && target.has('gfx1250-insts');

export const isDivFmas = oneOf('V_DIV_FMAS_F32_e64 V_DIV_FMAS_F64_e64');
export const isLaneRead = oneOf('V_READLANE_B32 V_READFIRSTLANE_B32');
export const isPermlane = oneOf(`
  V_PERMLANE16_B32_e64 V_PERMLANEX16_B32_e64 V_PERMLANE16_VAR_B32_e64 V_PERMLANEX16_VAR_B32_e64 V_PERMLANE64_B32
  V_PERMLANE16_SWAP_B32_e32 V_PERMLANE16_SWAP_B32_e64 V_PERMLANE32_SWAP_B32_e32 V_PERMLANE32_SWAP_B32_e64
  V_PERMLANE_BCAST_B32_e64 V_PERMLANE_UP_B32_e64 V_PERMLANE_DOWN_B32_e64 V_PERMLANE_XOR_B32_e64
  V_PERMLANE_IDX_GEN_B32_e64`);

/** A return to a caller, or a call. */
export const leavesFunction = (opcode: Opcode): boolean => opcode.isCall || (opcode.isReturn && !isEndpgm(opcode));

export const isValu = ({ opcode }: ParsedInstr): boolean => opcode.isVALU;
export const isSalu = ({ opcode }: ParsedInstr): boolean => opcode.isSALU;

/** With a write of EXEC, this is V_CMPX, or V_CMP into `$exec`. */
export function isVectorCompare({ opcode }: ParsedInstr): boolean {
  return opcode.isVOPC || (opcode.isCompare && (opcode.isVOP3 || opcode.isSDWA));
}

/** The id of the register that a getreg or setreg names. */
export function hardwareRegisterOf(operation: ParsedInstr): number | undefined {
  const immediate = operation.immediate('simm16');
  return immediate === undefined ? undefined : decodeHwreg(immediate).id;
}

export const isVgpr = ({ register }: RegisterUse): boolean => register.file === 'vgpr';
export const isAgpr = ({ register }: RegisterUse): boolean => register.file === 'agpr';
export const isVector = (use: RegisterUse): boolean => isVgpr(use) || isAgpr(use);
export const isScalar = ({ register }: RegisterUse): boolean => register.file === 'scalar';

/** Explicit operands only. */
export const sources = (operation: ParsedInstr): readonly PhysicalOperand[] => operation.sources;
export const results = (operation: ParsedInstr): readonly PhysicalOperand[] => operation.results;
export const reads = (operation: ParsedInstr): readonly PhysicalOperand[] => operation.reads;

/** Like llc, this takes in the `vdst` of an LDS transfer, which is an address. */
export function isResult(use: RegisterUse | undefined, consumer: ParsedInstr): boolean {
  return consumer.results.some((result) => result === use) || (use !== undefined && consumer.physical('vdst') === use);
}

const NONE: readonly PhysicalOperand[] = [];

/** As `filter`, for every instruction of a function: all or none pass in most, and nothing is then allocated. */
export function only(
  operands: readonly PhysicalOperand[],
  isWanted: (operand: PhysicalOperand) => boolean,
): readonly PhysicalOperand[] {
  let count = 0;
  for (let index = 0; index < operands.length; index++) if (isWanted(operands[index]!)) count++;
  return count === operands.length ? operands : count === 0 ? NONE : operands.filter(isWanted);
}

export function operandNamed(name: string): (operation: ParsedInstr) => readonly PhysicalOperand[] {
  return (operation) => {
    const operand = operation.physical(name);
    return operand ? [operand] : NONE;
  };
}

/** A register that the consumer depends on, whether or not the text names it. */
export function useOf(operation: ParsedInstr, register: Register): RegisterUse {
  const { reads: all } = operation;
  let index = 0;
  while (index < all.length && !all[index]!.register.overlaps(register)) index++;
  return { register, operand: index < all.length ? all[index] : undefined };
}

/** These wait for all VALU results before they issue. */
export function waitsForAllValus({ opcode }: ParsedInstr): boolean {
  return opcode.isVMEM || opcode.isDS || opcode.isEXP;
}

export function memoryKindOf(opcode: Opcode): 'lds' | 'vmem' | undefined {
  return opcode.isDS || opcode.isLdsDma ? 'lds' : opcode.isVMEM ? 'vmem' : undefined;
}

export const isIndexedByM0 = oneOf(`
  S_MOVRELS_B32 S_MOVRELS_B64 S_MOVRELD_B32 S_MOVRELD_B64 DS_READ_ADDTID_B32 DS_WRITE_ADDTID_B32`);

export function usesGds(operation: ParsedInstr): boolean {
  const { opcode } = operation;
  return opcode.isDS && (isAlwaysGds(opcode) || (operation.immediate('gds') ?? 0) !== 0);
}

export function isMemoryConsumerOfM0(operation: ParsedInstr): boolean {
  return operation.opcode.isLdsDma || isIndexedByM0(operation.opcode) || usesGds(operation);
}

const NEVER_MASKS = new Set(['exec', 'm0', 'sgpr_null', 'scc']);

/** VCC or an explicit SGPR: what can hold a lane mask. */
export function isMaskRegister({ register, isImplicit }: PhysicalOperand): boolean {
  return register.family === 'vcc' || (!isImplicit && register.file === 'scalar' && !NEVER_MASKS.has(register.family));
}

export function readsMaskRegister({ operation, opcode }: Step): boolean {
  return !opcode.isMeta && !opcode.isBundle && operation.reads.some(isMaskRegister);
}
