// The `tgt` operand of an export. Follows AMDGPU::Exp.
import type { Target } from './target.ts';

export type ExportKind = 'pixel' | 'position' | 'primitive' | 'parameter';

export interface ExportTargets {
  readonly first: number;
  readonly last: number;
  readonly name: string;
  /** In assembly. Where the range has several, their place in it follows. */
  readonly mnemonic: string;
  readonly kind: ExportKind;
  /** The generations that have them. */
  readonly since?: number;
  readonly until?: number;
}

const TARGETS: readonly ExportTargets[] = [
  { first: 0, last: 7, name: 'colour', mnemonic: 'mrt', kind: 'pixel' },
  { first: 8, last: 8, name: 'depth', mnemonic: 'mrtz', kind: 'pixel' },
  { first: 9, last: 9, name: 'null', mnemonic: 'null', kind: 'pixel', until: 10 },
  { first: 12, last: 15, name: 'position', mnemonic: 'pos', kind: 'position' },
  { first: 16, last: 16, name: 'fifth position', mnemonic: 'pos4', kind: 'position', since: 10 },
  { first: 20, last: 20, name: 'primitive', mnemonic: 'prim', kind: 'primitive', since: 10 },
  { first: 21, last: 22, name: 'dual-source blend', mnemonic: 'dual_src_blend', kind: 'pixel', since: 11 },
  { first: 32, last: 63, name: 'parameter', mnemonic: 'param', kind: 'parameter', until: 10 },
];

/** Undefined for a target that no GPU has. */
export function exportTargetsAt(value: number): ExportTargets | undefined {
  return TARGETS.find(({ first, last }) => first <= value && value <= last);
}

export function hasExportTargets({ generation }: Target, { since = 0, until = Infinity }: ExportTargets): boolean {
  return since <= generation && generation <= until;
}

/** Undefined for a target that this GPU lacks. */
export function formatExportTarget(target: Target, value: number): string | undefined {
  const targets = exportTargetsAt(value);
  if (!targets || !hasExportTargets(target, targets)) return undefined;
  return targets.mnemonic + (targets.first < targets.last ? value - targets.first : '');
}
