// What one instruction needs, and what it leaves behind once it has that.
import type { PhysicalOperand } from '../../mir/operand.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import { depctrOf, waitsForDepctr } from '../../mir/waits.ts';
import { opcodeSet } from '../../target/names.ts';
import type { Opcode } from '../../target/opcode.ts';
import type { RegUnitRange } from '../../target/reg-units.ts';
import type { Register } from '../../target/register.ts';
import type { HazardState } from './state.ts';

export type ScalarField = 'sa_sdst' | 'va_sdst' | 'va_vcc';

export interface Options {
  readonly forgetsSaluVccWrite: boolean;
  /** This many DS_NOPs in a row stop the tracking of every pair. */
  readonly cullLength: number;
  readonly cullsAtBoundary: boolean;
  /** The number of tracked pairs from which a wait for memory gets a cull. */
  readonly memoryWaitThreshold: number | undefined;
}

export interface SgprWait {
  /** Each with the first operand that needs it; none at a transfer of control. */
  readonly waits: ReadonlyMap<ScalarField, PhysicalOperand | undefined>;
  readonly cull: 'boundary' | 'memory-wait' | undefined;
}

const VCC_NUMBER = 106;
const MEMORY_WAITS = opcodeSet('S_WAIT_LOADCNT S_WAIT_SAMPLECNT S_WAIT_BVHCNT');
const PROGRAM_ENDS = opcodeSet('S_ENDPGM S_ENDPGM_SAVED');

export function transfer(state: HazardState, operation: ParsedInstr, options: Options): SgprWait | undefined {
  const { opcode } = operation;
  if (opcode.isMeta) return undefined;
  state.dsNops = opcode.isDS && opcode.name === 'DS_NOP' ? Math.min(state.dsNops + 1, options.cullLength) : 0;
  if (state.dsNops === options.cullLength) state.tracked.fill(false);
  if (opcode.isFLAT && !opcode.isFlatGlobal) state.activeFlat = true;
  // These wait for every SGPR write before they issue; a broken instruction may be one of them.
  const waitsForAll = opcode.isSMEM || (opcode.isVMEM && !opcode.isFLAT) || operation.isBroken;
  if (waitsForAll || depctrOf(operation) !== undefined) {
    for (const field of ['sa_sdst', 'va_sdst', 'va_vcc'] as const)
      if (waitsForAll || waitsForDepctr(operation, field)) clear(state, field);
    return undefined;
  }
  if (cullsAtMemoryWait(state, operation, options)) return { waits: new Map(), cull: 'memory-wait' };
  if (!opcode.isSALU && !opcode.isVALU) return undefined;

  const isTransfer = (opcode.isCall || opcode.isReturn || opcode.isIndirectBranch) && !PROGRAM_ENDS.has(opcode.name);
  const needs = isTransfer ? settleAll(state, options) : readOperands(state, operation, options);
  for (const field of needs?.waits.keys() ?? []) clear(state, field);
  if (opcode.isCall && !options.cullsAtBoundary) state.tracked.fill(true);
  for (const operand of operation.writes) write(state, operand, opcode);
  return needs;
}

function clear(state: HazardState, field: ScalarField): void {
  if (field === 'va_sdst') state.valuHazards.fill(false);
  else if (field === 'va_vcc') state.vccValuHazard = false;
  else {
    state.saluHazards.fill(false);
    state.vccSaluHazard = false;
  }
}

function cullsAtMemoryWait(state: HazardState, operation: ParsedInstr, { memoryWaitThreshold }: Options): boolean {
  if (memoryWaitThreshold === undefined || !MEMORY_WAITS.has(operation.opcode.name) || operation.immediate(0) !== 0)
    return false;
  if (state.trackedCount < memoryWaitThreshold) return false;
  if (state.activeFlat && operation.opcode.name === 'S_WAIT_LOADCNT') return (state.activeFlat = false);
  state.tracked.fill(false);
  return true;
}

/** The code on the other side knows nothing of what is pending here. */
function settleAll(state: HazardState, { cullsAtBoundary }: Options): SgprWait | undefined {
  const waits = new Map<ScalarField, undefined>();
  if (state.vccSaluHazard || !state.saluHazards.isEmpty) waits.set('sa_sdst', undefined);
  if (!state.valuHazards.isEmpty) waits.set('va_sdst', undefined);
  if (state.vccValuHazard) waits.set('va_vcc', undefined);
  const culls = cullsAtBoundary && !state.tracked.isEmpty;
  if (culls) state.tracked.fill(false);
  return waits.size > 0 || culls ? { waits, cull: culls ? 'boundary' : undefined } : undefined;
}

function readOperands(
  state: HazardState,
  { opcode, reads }: ParsedInstr,
  { forgetsSaluVccWrite }: Options,
): SgprWait | undefined {
  let waits: Map<ScalarField, PhysicalOperand> | undefined;
  for (const operand of reads) {
    const { register } = operand;
    const number = sgprNumber(operand, opcode);
    if (number < 0 || reads.find((other) => other.register === register && sgprNumber(other, opcode) >= 0) !== operand)
      continue;
    if (!state.tracked.has(number >> 1)) {
      if (opcode.isVALU) state.tracked.addUnit(number >> 1);
      continue;
    }
    const isVcc = register.family === 'vcc';
    // An SALU read stalls until the VALU's scalar results are there.
    if (opcode.isSALU && !isVcc) state.valuHazards.fill(false);
    if (opcode.isSALU && isVcc && state.vccValuHazard)
      [state.vccValuHazard, state.vccSaluHazard] = [false, !forgetsSaluVccWrite && state.vccSaluHazard];

    const parts = partsOf(number, register);
    const bySalu = isVcc ? state.vccSaluHazard : state.saluHazards.overlaps(parts);
    const byValu = isVcc ? state.vccValuHazard : opcode.isVALU && state.valuHazards.overlaps(parts);
    if (bySalu) waits = withNeed(waits, 'sa_sdst', operand);
    if (byValu) waits = withNeed(waits, isVcc ? 'va_vcc' : 'va_sdst', operand);
  }
  return waits && { waits, cull: undefined };
}

function withNeed(
  waits: Map<ScalarField, PhysicalOperand> | undefined,
  field: ScalarField,
  operand: PhysicalOperand,
): Map<ScalarField, PhysicalOperand> {
  return waits?.has(field) ? waits : (waits ?? new Map<ScalarField, PhysicalOperand>()).set(field, operand);
}

function partsOf(number: number, { bits }: Register): RegUnitRange {
  return { firstUnit: number, endUnit: number + (bits >> 5) };
}

function write(state: HazardState, operand: PhysicalOperand, opcode: Opcode): void {
  const number = sgprNumber(operand, opcode);
  if (number < 0 || !state.tracked.has(number >> 1)) return;
  if (operand.register.family === 'vcc') [state.vccSaluHazard, state.vccValuHazard] = [opcode.isSALU, !opcode.isSALU];
  else (opcode.isSALU ? state.saluHazards : state.valuHazards).add(partsOf(number, operand.register));
}

/** The register's number in the SGPR file, or -1 if the operand takes no part. */
export function sgprNumber({ register, isImplicit }: PhysicalOperand, opcode: Opcode): number {
  if (register.family === 'vcc') {
    const isVcc = ({ family }: Register): boolean => family === 'vcc';
    return !isImplicit || opcode.implicitUses.some(isVcc) || opcode.implicitDefs.some(isVcc) ? VCC_NUMBER : -1;
  }
  if (isImplicit) return -1;
  // llc takes these for $sgpr0, and its output is clean only when read that way.
  if (register.family === 'ttmp' || register.family === 'flat_scr') return 0;
  return register.family === 'sgpr' ? register.index : -1;
}
