// A finished fence is only a wait, so a wait may order memory without guarding any register. These are the
// instructions that give such a wait away.
import type { MemoryOperand } from '../../mir/memory-operand.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import { opcodeSet } from '../../target/names.ts';
import type { IrFunction } from '../../ir/module.ts';
import { hasFlag } from './memory.ts';
import type { Role } from '../../target/counter-roles.ts';
import { isPadding } from '../../target/padding.ts';

/** Like those of padding, their side effects have nothing to do with memory or time. */
const HARMLESS = opcodeSet('S_CLAUSE S_SETPRIO S_ENDPGM');

/** Other waves, the host or a timer can tell what had finished before it. */
export function synchronises(operation: ParsedInstr, role: Role): boolean {
  const { opcode, memory } = operation;
  switch (role) {
    case 'meta':
    case 'wait':
    case 'bundle':
    case 'interpolate':
    case 'vccz-branch':
      return false;
    case 'plain':
      return (
        opcode.hasSideEffects && !opcode.isBranch && !opcode.isVALU && !isPadding(opcode) && !HARMLESS.has(opcode.name)
      );
    case 'memory':
      // llc takes a store without memory operands for an atomic one. Cache policy bits mark what was one.
      return (
        opcode.hasSideEffects ||
        (opcode.mayStore && (opcode.mayLoad || memory.length === 0)) ||
        (operation.immediate('cpol') ?? 0) !== 0 ||
        memory.some(isOrdered)
      );
    default:
      return true;
  }
}

function isOrdered(access: MemoryOperand): boolean {
  return access.ordering !== undefined || hasFlag(access, 'volatile');
}

/** Which plain accesses a wait for zero may be holding back, as a fence does. */
export type FencedAccesses = 'none' | 'stores' | 'all';

/** The IR says whether the function has a fence apart from those around its barriers. */
export function fencedAccessesOf(ir: IrFunction | undefined): FencedAccesses {
  if (!ir) return 'stores';
  // Assembly does not show which of its waits stand for a fence.
  return ir.isOfAssembly || ir.body.hasFenceApartFromBarriers ? 'all' : 'none';
}
