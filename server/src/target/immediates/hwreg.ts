// The immediate of S_GETREG and S_SETREG: a register in bits 0-5, an offset in 6-10, a width less one in 11-15.
import type { Target } from '../target.ts';
import { availableOn, isGfx1250, isGfx940, nameOf, type NamedNumber } from './named-numbers.ts';

const REGISTERS: readonly NamedNumber[] = [
  [1, 'MODE', [6, 11]],
  [2, 'STATUS', [6, 11]],
  [3, 'TRAPSTS', [6, 11]],
  [4, 'HW_ID', [6, 9]],
  [5, 'GPR_ALLOC', [6, 11]],
  [6, 'LDS_ALLOC', [6, 11]],
  [7, 'IB_STS'],
  [15, 'SH_MEM_BASES', [9, 11]],
  [16, 'TBA_LO', [9, 10]],
  [17, 'TBA_HI', [9, 10]],
  [18, 'TMA_LO', [9, 10]],
  [19, 'TMA_HI', [9, 10]],
  [20, 'XCC_ID', isGfx940],
  [21, 'SQ_PERF_SNAPSHOT_DATA', isGfx940],
  [22, 'SQ_PERF_SNAPSHOT_DATA1', isGfx940],
  [23, 'SQ_PERF_SNAPSHOT_PC_LO', isGfx940],
  [24, 'SQ_PERF_SNAPSHOT_PC_HI', isGfx940],

  [18, 'PERF_SNAPSHOT_PC_LO', [11, 11]],
  [19, 'PERF_SNAPSHOT_PC_HI', [11, 11]],
  [20, 'FLAT_SCR_LO', [10, 11]],
  [21, 'FLAT_SCR_HI', [10, 11]],
  [22, 'XNACK_MASK', (target) => target.generation === 10 && !target.has('gfx10_b-encoding')],
  [23, 'HW_ID1', [10, 11]],
  [24, 'HW_ID2', [10, 11]],
  [25, 'POPS_PACKER', [10, 10]],
  [27, 'PERF_SNAPSHOT_DATA', [11, 11]],
  [29, 'SHADER_CYCLES', (target) => target.generation < 12 && target.has('gfx10_b-encoding')],

  [1, 'WAVE_MODE', [12, 12]],
  [2, 'WAVE_STATUS', [12, 12]],
  [4, 'WAVE_STATE_PRIV', [12, 12]],
  [5, 'WAVE_GPR_ALLOC', [12, 12]],
  [6, 'WAVE_LDS_ALLOC', [12, 12]],
  [10, 'PERF_SNAPSHOT_DATA', [12, 12]],
  [11, 'PERF_SNAPSHOT_PC_LO', [12, 12]],
  [12, 'PERF_SNAPSHOT_PC_HI', [12, 12]],
  [15, 'PERF_SNAPSHOT_DATA1', [12, 12]],
  [16, 'PERF_SNAPSHOT_DATA2', [12, 12]],
  [17, 'WAVE_EXCP_FLAG_PRIV', [12, 12]],
  [18, 'WAVE_EXCP_FLAG_USER', [12, 12]],
  [19, 'WAVE_TRAP_CTRL', [12, 12]],
  [20, 'WAVE_SCRATCH_BASE_LO', [12, 12]],
  [21, 'WAVE_SCRATCH_BASE_HI', [12, 12]],
  [23, 'WAVE_HW_ID1', [12, 12]],
  [24, 'WAVE_HW_ID2', [12, 12]],
  [26, 'WAVE_SCHED_MODE', [12, 12]],
  [28, 'IB_STS2', isGfx1250],
  [29, 'SHADER_CYCLES_LO', [12, 12]],
  [30, 'SHADER_CYCLES_HI', [12, 12]],
  [31, 'WAVE_DVGPR_ALLOC_LO', [12, 12]],
  [32, 'WAVE_DVGPR_ALLOC_HI', [12, 12]],
  [33, 'XNACK_STATE_PRIV', isGfx1250],
  [34, 'XNACK_MASK', isGfx1250],
];

export function decodeHwreg(value: number): { id: number; offset: number; width: number } {
  return { id: value & 63, offset: (value >> 6) & 31, width: ((value >> 11) & 31) + 1 };
}

export function formatHwreg(target: Target, value: number): string {
  const { id, offset, width } = decodeHwreg(value);
  const name = nameOf(target, REGISTERS, id);
  return `hwreg(${name ? `HW_REG_${name}` : id}${width === 32 && offset === 0 ? '' : `, ${offset}, ${width}`})`;
}

export function hwregNames(target: Target): string[] {
  return availableOn(target, REGISTERS).map(([id]) => formatHwreg(target, id | (31 << 11)));
}

/** Reads `hwreg(HW_REG_MODE, 0, 4)`. Case does not matter, nor do the prefixes `HW_REG_` and `WAVE_`. */
export function parseHwreg(target: Target, text: string): number | undefined {
  const parts = /^\s*hwreg\s*\(\s*(\w+)\s*(?:,\s*(\w+)\s*,\s*(\w+)\s*)?\)\s*$/i.exec(text);
  if (!parts) return undefined;
  const bare = (name: string): string => name.toUpperCase().replace(/^(?:HW_REG_)?(?:WAVE_)?/, '');
  const id = availableOn(target, REGISTERS).find(([, name]) => bare(name) === bare(parts[1]!))?.[0] ?? Number(parts[1]);
  const [offset, width] = [Number(parts[2] ?? 0), Number(parts[3] ?? 32)];
  return id < 64 && offset < 32 && width >= 1 && width <= 32 ? id | (offset << 6) | ((width - 1) << 11) : undefined;
}
