import type { Instruction } from '../../ir/machine-function.ts';
import { isRegisterOperand, type Operand } from '../../ir/operand.ts';

/**
 * Whether ordinary instructions can move above the terminators of `tail` that they follow, with no register
 * changing its value for either. An early exit always belongs above them.
 */
export function canRiseAbove(ordinary: readonly Instruction[], tail: readonly Instruction[]): boolean {
  const terminators = tail.filter(({ opcode }) => opcode.isTerminator);
  return ordinary.every(
    (moved) =>
      moved.opcode.isDebug ||
      moved.opcode.name === 'SI_EARLY_TERMINATE_SCC0' ||
      terminators.every((passed) => passed.index > moved.index || !shareWrittenRegister(moved, passed)),
  );
}

/** Apart from the virtual register named `ignored`. */
export function shareWrittenRegister(a: Instruction, b: Instruction, ignored?: string): boolean {
  const operands = a.operation.operands.filter((each) => each.kind !== 'virtual' || each.name !== ignored);
  return operands.some((mine) => b.operation.operands.some((theirs) => conflict(mine, theirs)));
}

function conflict(a: Operand, b: Operand): boolean {
  if (!isRegisterOperand(a) || !isRegisterOperand(b) || (!a.isDef && !b.isDef)) return false;
  if (a.kind === 'virtual') return b.kind === 'virtual' && a.name === b.name;
  return a.kind === 'physical' && b.kind === 'physical' && a.register.overlaps(b.register);
}
