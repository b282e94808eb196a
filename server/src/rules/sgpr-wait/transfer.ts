// What one instruction needs, and what it leaves behind once it has that.
import type { PhysicalOperand } from '../../mir/operand.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import { depctrOf, waitsForDepctr } from '../../mir/waits.ts';
import { opcodeSet } from '../../target/names.ts';
import type { Opcode } from '../../target/opcode.ts';
import type { Register } from '../../target/register.ts';
import { PAIR_COUNT, type Bits, type SgprState } from './state.ts';

export type ScalarField = 'sa_sdst' | 'va_sdst' | 'va_vcc';

export interface Options {
  readonly isLatest: boolean;
  /** This many DS_NOPs in a row unwatch every pair. */
  readonly cullLength: number;
  readonly cullsAtBoundary: boolean;
  /** The number of watched pairs from which a wait for memory gets a cull. */
  readonly memoryWaitThreshold: number | undefined;
}

export interface Needs {
  /** Each with the first operand that needs it; none at a transfer of control. */
  readonly waits: ReadonlyMap<ScalarField, PhysicalOperand | undefined>;
  readonly cull: 'boundary' | 'memory-wait' | undefined;
}

const VCC_NUMBER = 106;
const MEMORY_WAITS = opcodeSet('S_WAIT_LOADCNT S_WAIT_SAMPLECNT S_WAIT_BVHCNT');
const PROGRAM_ENDS = opcodeSet('S_ENDPGM S_ENDPGM_SAVED');

export function transfer(state: SgprState, operation: ParsedInstr, options: Options): Needs | undefined {
  const { opcode } = operation;
  if (opcode.isMeta) return undefined;
  state.dsNops = opcode.isDS && opcode.name === 'DS_NOP' ? Math.min(state.dsNops + 1, options.cullLength) : 0;
  if (state.dsNops === options.cullLength) state.watched.fill(false);
  if (opcode.isFLAT && !opcode.isFlatGlobal) state.hasFlatAccess = true;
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
  if (opcode.isCall && !options.cullsAtBoundary) state.watched.fill(true);
  for (const operand of operation.writes) write(state, operand, opcode);
  return needs;
}

function clear(state: SgprState, field: ScalarField): void {
  if (field === 'va_sdst') state.byValu.fill(false);
  else if (field === 'va_vcc') state.vccByValu = false;
  else {
    state.bySalu.fill(false);
    state.vccBySalu = false;
  }
}

function cullsAtMemoryWait(state: SgprState, operation: ParsedInstr, { memoryWaitThreshold }: Options): boolean {
  if (memoryWaitThreshold === undefined || !MEMORY_WAITS.has(operation.opcode.name) || operation.immediate(0) !== 0)
    return false;
  if (state.watched.countBelow(PAIR_COUNT) < memoryWaitThreshold) return false;
  if (state.hasFlatAccess && operation.opcode.name === 'S_WAIT_LOADCNT') return (state.hasFlatAccess = false);
  state.watched.fill(false);
  return true;
}

/** The code on the other side knows nothing of what is pending here. */
function settleAll(state: SgprState, { cullsAtBoundary }: Options): Needs | undefined {
  const waits = new Map<ScalarField, undefined>();
  if (state.vccBySalu || !state.bySalu.isEmpty) waits.set('sa_sdst', undefined);
  if (!state.byValu.isEmpty) waits.set('va_sdst', undefined);
  if (state.vccByValu) waits.set('va_vcc', undefined);
  const culls = cullsAtBoundary && !state.watched.isEmpty;
  if (culls) state.watched.fill(false);
  return waits.size > 0 || culls ? { waits, cull: culls ? 'boundary' : undefined } : undefined;
}

function readOperands(state: SgprState, { opcode, reads }: ParsedInstr, { isLatest }: Options): Needs | undefined {
  let waits: Map<ScalarField, PhysicalOperand> | undefined;
  for (const operand of reads) {
    const { register } = operand;
    const number = numberOf(operand, opcode);
    if (number < 0 || reads.find((other) => other.register === register && numberOf(other, opcode) >= 0) !== operand)
      continue;
    if (!state.watched.has(number >> 1)) {
      if (opcode.isVALU) state.watched.add(number >> 1);
      continue;
    }
    const isVcc = register.family === 'vcc';
    // An SALU read stalls until the VALU's scalar results are there.
    if (opcode.isSALU && !isVcc) state.byValu.fill(false);
    // LLVM 22 then also forgets an SALU write that is pending on another path.
    if (opcode.isSALU && isVcc && state.vccByValu)
      [state.vccByValu, state.vccBySalu] = [false, isLatest && state.vccBySalu];

    const bySalu = isVcc ? state.vccBySalu : holdsAny(state.bySalu, number, register);
    const byValu = isVcc ? state.vccByValu : opcode.isVALU && holdsAny(state.byValu, number, register);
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

function holdsAny(pending: Bits, number: number, register: Register): boolean {
  for (let part = 0; part < register.bits >> 5; part++) if (pending.has(number + part)) return true;
  return false;
}

function write(state: SgprState, operand: PhysicalOperand, opcode: Opcode): void {
  const number = numberOf(operand, opcode);
  if (number < 0 || !state.watched.has(number >> 1)) return;
  if (operand.register.family === 'vcc') [state.vccBySalu, state.vccByValu] = [opcode.isSALU, !opcode.isSALU];
  else
    for (let part = 0; part < operand.register.bits >> 5; part++)
      (opcode.isSALU ? state.bySalu : state.byValu).add(number + part);
}

/** The register's number in the SGPR file, or -1 if the operand takes no part. */
export function numberOf({ register, isImplicit }: PhysicalOperand, opcode: Opcode): number {
  if (register.family === 'vcc') {
    const isVcc = ({ family }: Register): boolean => family === 'vcc';
    return !isImplicit || opcode.implicitUses.some(isVcc) || opcode.implicitDefs.some(isVcc) ? VCC_NUMBER : -1;
  }
  if (isImplicit) return -1;
  // llc takes these for $sgpr0, and its output is clean only when read that way.
  if (register.family === 'ttmp' || register.family === 'flat_scr') return 0;
  return register.family === 'sgpr' ? register.index : -1;
}
