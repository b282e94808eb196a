import type { Target } from '../target.ts';

export interface DppControl {
  readonly first: number;
  readonly last: number;
  readonly name: string;
  /** Without it, every GPU that has DPP. */
  readonly isOn?: (target: Target) => boolean;
  /** What follows the colon, unless that is the value's low four bits. */
  readonly argument?: (value: number) => string | number | undefined;
}

const beforeGfx10 = ({ generation }: Target): boolean => generation < 10;
const fromGfx10 = ({ generation }: Target): boolean => generation >= 10;
const wave = (value: number, name: string): DppControl => ({
  first: value,
  last: value,
  name,
  isOn: beforeGfx10,
  argument: () => 1,
});

export const ROW_SHARE = 0x150;

/** The values of `dpp_ctrl`, as DppCtrl in SIDefines.h. */
export const DPP_CONTROLS: readonly DppControl[] = [
  { first: 0, last: 0xff, name: 'quad_perm', argument: (value) => lanesOf(value, 4, 2) },
  { first: 0x101, last: 0x10f, name: 'row_shl' },
  { first: 0x111, last: 0x11f, name: 'row_shr' },
  { first: 0x121, last: 0x12f, name: 'row_ror' },
  wave(0x130, 'wave_shl'),
  wave(0x134, 'wave_rol'),
  wave(0x138, 'wave_shr'),
  wave(0x13c, 'wave_ror'),
  { first: 0x140, last: 0x140, name: 'row_mirror', argument: () => undefined },
  { first: 0x141, last: 0x141, name: 'row_half_mirror', argument: () => undefined },
  { first: 0x142, last: 0x143, name: 'row_bcast', isOn: beforeGfx10, argument: (value) => (value & 1 ? 31 : 15) },
  { first: ROW_SHARE, last: 0x15f, name: 'row_share', isOn: fromGfx10 },
  { first: ROW_SHARE, last: 0x15f, name: 'row_newbcast', isOn: (target) => target.has('gfx90a-insts') },
  { first: 0x160, last: 0x16f, name: 'row_xmask', isOn: fromGfx10 },
];

/** What the value means on any GPU. */
export function dppControlsAt(value: number): DppControl[] {
  return DPP_CONTROLS.filter(({ first, last }) => first <= value && value <= last);
}

/** Undefined for a control that this GPU lacks. */
export function formatDppControl(target: Target, value: number): string | undefined {
  const control = dppControlsAt(value).find(({ isOn }) => isOn?.(target) ?? true);
  const argument = control?.argument ? control.argument(value) : value & 15;
  return control && (argument === undefined ? control.name : `${control.name}:${argument}`);
}

export function formatDpp8(value: number): string {
  return `dpp8:${lanesOf(value, 8, 3)}`;
}

function lanesOf(value: number, count: number, bits: number): string {
  return `[${Array.from({ length: count }, (_, lane) => (value >> (lane * bits)) & ((1 << bits) - 1)).join(',')}]`;
}
