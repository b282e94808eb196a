import { instructionsWith, perFunction } from '../mir/machine-function.ts';
import type { ParsedInstr } from '../mir/parsed-instr.ts';

export type ExportKind = 'pixel' | 'position' | 'primitive' | 'parameter';

interface ExportTargets {
  readonly first: number;
  readonly last: number;
  readonly name: string;
  readonly kind: ExportKind;
  /** The generations that have them. */
  readonly since?: number;
  readonly until?: number;
}

const TARGETS: readonly ExportTargets[] = [
  { first: 0, last: 7, name: 'colour', kind: 'pixel' },
  { first: 8, last: 8, name: 'depth', kind: 'pixel' },
  { first: 9, last: 9, name: 'null', kind: 'pixel', until: 10 },
  { first: 12, last: 15, name: 'position', kind: 'position' },
  { first: 16, last: 16, name: 'fifth position', kind: 'position', since: 10 },
  { first: 20, last: 20, name: 'primitive', kind: 'primitive', since: 10 },
  { first: 21, last: 22, name: 'dual-source blend', kind: 'pixel', since: 11 },
  { first: 32, last: 63, name: 'parameter', kind: 'parameter', until: 10 },
];

/** Undefined for any other instruction, and for a target that no GPU has. */
export function exportTargetOf(operation: ParsedInstr): ExportTargets | undefined {
  const target = operation.opcode.isEXP ? operation.immediate('tgt') : undefined;
  return target === undefined ? undefined : TARGETS.find(({ first, last }) => first <= target && target <= last);
}

export function isPositionExport(operation: ParsedInstr): boolean {
  return exportTargetOf(operation)?.kind === 'position';
}

/** In the order of the text. */
export const exportsOf = perFunction((fn) => instructionsWith(fn, ({ isEXP }) => isEXP));
