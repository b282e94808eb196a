import type { Target } from '../target.ts';

const WAVE_CONTROLS: Readonly<Record<number, string>> = {
  0x130: 'wave_shl:1',
  0x134: 'wave_rol:1',
  0x138: 'wave_shr:1',
  0x13c: 'wave_ror:1',
  0x142: 'row_bcast:15',
  0x143: 'row_bcast:31',
};

/** Undefined for a control that this GPU lacks. */
export function formatDppControl(target: Target, value: number): string | undefined {
  if (value >= 0 && value <= 0xff) return `quad_perm:${lanesOf(value, 4, 2)}`;
  const [group, amount] = [value >> 4, value & 15];
  const shift = ['row_shl', 'row_shr', 'row_ror'][group - 0x10];
  if (shift) return amount > 0 ? `${shift}:${amount}` : undefined;
  if (value === 0x140) return 'row_mirror';
  if (value === 0x141) return 'row_half_mirror';
  if (target.generation < 10) {
    return group === 0x15 && target.has('gfx90a-insts') ? `row_newbcast:${amount}` : WAVE_CONTROLS[value];
  }
  const share = ['row_share', 'row_xmask'][group - 0x15];
  return share && `${share}:${amount}`;
}

export function formatDpp8(value: number): string {
  return `dpp8:${lanesOf(value, 8, 3)}`;
}

function lanesOf(value: number, count: number, bits: number): string {
  return `[${Array.from({ length: count }, (_, lane) => (value >> (lane * bits)) & ((1 << bits) - 1)).join(',')}]`;
}
