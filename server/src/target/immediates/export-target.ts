import type { Target } from '../target.ts';

/** Undefined for a target that this GPU lacks. */
export function formatExportTarget({ generation }: Target, value: number): string | undefined {
  if (value >= 0 && value <= 7) return `mrt${value}`;
  if (value === 8) return 'mrtz';
  if (value === 9 && generation < 11) return 'null';
  if (value >= 12 && value <= (generation >= 10 ? 16 : 15)) return `pos${value - 12}`;
  if (value === 20 && generation >= 10) return 'prim';
  if ((value === 21 || value === 22) && generation >= 11) return `dual_src_blend${value - 21}`;
  return value >= 32 && value <= 63 && generation < 11 ? `param${value - 32}` : undefined;
}
