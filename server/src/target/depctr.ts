// The immediate of S_WAITCNT_DEPCTR, which gfx12 calls s_wait_alu. A field of all ones waits for nothing.
import type { Target } from './target.ts';

export const DEPCTR_FIELDS = {
  sa_sdst: { shift: 0, width: 1 },
  va_vcc: { shift: 1, width: 1 },
  vm_vsrc: { shift: 2, width: 3 },
  hold_cnt: { shift: 7, width: 1 },
  va_ssrc: { shift: 8, width: 1 },
  va_sdst: { shift: 9, width: 3 },
  va_vdst: { shift: 12, width: 4 },
} as const;

export type DepctrField = keyof typeof DEPCTR_FIELDS;

export function depctrMask(field: DepctrField): number {
  const { shift, width } = DEPCTR_FIELDS[field];
  return ((1 << width) - 1) << shift;
}

export function decodeDepctrField(value: number, field: DepctrField): number {
  return (value & depctrMask(field)) >> DEPCTR_FIELDS[field].shift;
}

/** `value` with another count in one field. */
export function encodeDepctrField(value: number, field: DepctrField, count: number): number {
  return (value & ~depctrMask(field)) | ((count << DEPCTR_FIELDS[field].shift) & depctrMask(field));
}

/** The value that waits for nothing. Unused bits are 0, as llc writes them; gfx10.1 has no hold_cnt. */
export function depctrNoWait(target: Target): number {
  return target.has('gfx10_b-encoding') ? 0xff9f : 0xff1f;
}

/** The value that waits until the given counters are 0. */
export function encodeDepctr(target: Target, fields: readonly DepctrField[]): number {
  return fields.reduce((value, field) => value & ~depctrMask(field), depctrNoWait(target));
}

/** Later releases write `.VaVdst_0_VmVsrc_1`, and `.AllOff` for no wait. */
export function depctrOfMnemonic(mnemonic: string): number {
  let value = 0xff9f;
  for (const [, name, count] of mnemonic.matchAll(/([A-Za-z]+)_(\d+)/g)) {
    const field = name!.replace(/(?<=.)[A-Z]/, '_$&').toLowerCase() as DepctrField;
    if (!Object.hasOwn(DEPCTR_FIELDS, field)) continue;
    value = encodeDepctrField(value, field, Number(count));
  }
  return value;
}
