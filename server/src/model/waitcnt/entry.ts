// A caller does not wait before a call, so a callable function starts by waiting for everything but stores.
import { isEntryFunction } from '../../mir/calling-convention.ts';
import type { MachineBasicBlock, MachineInstr } from '../../mir/machine-function.ts';
import { isIn, rulesOf, type Lifetime } from '../../release/lifetime.ts';
import { hasFault } from '../../release/llc-faults.ts';
import { oneOf } from '../../target/names.ts';
import { isEndpgm, RETURNS_TO_CALLER } from '../../target/opcode-lists.ts';
import type { Target } from '../../target/target.ts';
import type { Counter, Waitcnt } from '../../target/waitcnt.ts';
import type { ModelContext } from '../context.ts';
import type { WaitcntInfo } from '../../analysis/counters/waitcnt-info.ts';

const SKIPS_NAKED_FUNCTIONS: Lifetime = { since: 23 };

/** llc's counter pass goes by the header alone, even for a kernel. */
export function isCallableForLlc({ fn, ir, target }: ModelContext): boolean {
  return (
    fn.info.isEntryFunction !== true && !(isIn(target.isa.major, SKIPS_NAKED_FUNCTIONS) && ir?.attributes.has('naked'))
  );
}

const returnsToCaller = oneOf(RETURNS_TO_CALLER);

/** A hand-written function often has neither header nor IR; then only a return shows that it has a caller. */
export function isCallable(context: ModelContext): boolean {
  const { fn, ir, settings } = context;
  if (!isCallableForLlc(context) || fn.info.isBroken) return false;
  if (hasFault(rulesOf(settings), 'waitcnt-entry-by-header')) return true;
  if (isEntryFunction(ir)) return false;
  return fn.opcodes.some(returnsToCaller) || (ir !== undefined && !fn.opcodes.some(isEndpgm));
}

/** In the order of llc's waits. */
export function entryCounters(target: Target): Counter[] {
  if (target.generation < 12) return ['load', 'exp', 'ds'];
  return target.has('image-insts') ? ['load', 'ds', 'exp', 'sample', 'bvh', 'km'] : ['load', 'ds', 'km'];
}

export interface EntryWaits {
  /** The waits that come before any register is touched. */
  readonly waits: readonly MachineInstr[];
  readonly missing: Waitcnt;
}

export function entryWaitsOf(info: WaitcntInfo, entry: MachineBasicBlock): EntryWaits {
  const waits: MachineInstr[] = [];
  const missing = new Set(entryCounters(info.target));
  for (const instruction of entry.instructions) {
    const { operation, opcode } = instruction;
    const role = info.roles.of(opcode);
    if (operation.isBroken || role === 'wait-idle') return { waits, missing: {} };
    if (role === 'wait') waits.push(instruction);
    else if (!opcode.isMeta && (role !== 'plain' || opcode.isTerminator || touchesRegisters(instruction))) break;
    const counts = info.countsOf(operation);
    for (const counter of missing) if (counts[counter] === 0) missing.delete(counter);
  }
  return { waits, missing: Object.fromEntries(Array.from(missing, (counter) => [counter, 0])) };
}

/** Later passes put mode switches and priorities ahead of the wait. */
function touchesRegisters({ operation: { reads, writes } }: MachineInstr): boolean {
  return [...reads, ...writes].some(({ register }) => register.file !== 'other');
}

/** Whether it is one of the waits with which a callable function must start. */
export function isEntryWait(context: ModelContext, info: WaitcntInfo, wait: MachineInstr): boolean {
  const counts = info.countsOf(wait.operation);
  const isFirst = entryWaitsOf(info, context.fn.blocks[0]!).waits.includes(wait);
  return isFirst && isCallable(context) && entryCounters(context.target).some((counter) => counts[counter] === 0);
}
