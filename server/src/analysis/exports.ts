import { instructionsWith, perFunction } from '../mir/machine-function.ts';
import type { ParsedInstr } from '../mir/parsed-instr.ts';
import { exportTargetsAt, type ExportTargets } from '../target/export-targets.ts';

/** Undefined for any other instruction, and for a target that no GPU has. */
export function exportTargetOf(operation: ParsedInstr): ExportTargets | undefined {
  const target = operation.opcode.isEXP ? operation.immediate('tgt') : undefined;
  return target === undefined ? undefined : exportTargetsAt(target);
}

export function isPositionExport(operation: ParsedInstr): boolean {
  return exportTargetOf(operation)?.kind === 'position';
}

/** In the order of the text. */
export const exportsOf = perFunction((fn) => instructionsWith(fn, ({ isEXP }) => isEXP));
