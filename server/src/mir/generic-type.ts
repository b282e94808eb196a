import { getOrCreate } from '../support/get-or-create.ts';

/** A GlobalISel type: `s32`, `f32`, `p1` or `<2 x s16>`. */
export interface GenericType {
  /** In llc's spelling, so that equal types have equal texts. */
  readonly text: string;
  readonly bits: number;
  /** Undefined unless it is a vector. */
  readonly count: number | undefined;
  /** The type itself unless it is a vector. */
  readonly elementText: string;
  readonly elementBits: number;
  /** Set for a pointer, and for a vector of them. */
  readonly addressSpace: number | undefined;
}

/** AMDGPU's data layout, by address space; all others have 64 bits. */
const POINTER_BITS: Readonly<Record<number, number>> = { 2: 32, 3: 32, 5: 32, 6: 32, 7: 160, 8: 128, 9: 192 };
const TYPE = /^(?:<\s*(\d+)\s*x\s*)?([spif]|bf)(\d+)\s*>?$/;
const MOST_REMEMBERED = 4096;
const known = new Map<string, GenericType | undefined>();

/** Undefined for what AMDGPU has no use for, such as a scalable vector. */
export function parseType(text: string): GenericType | undefined {
  if (known.size > MOST_REMEMBERED) known.clear();
  return getOrCreate(known, text, () => readType(text.trim()));
}

/** As LLT's `==`: `s32` is any scalar of 32 bits, and so equals `i32` and `f32`, which differ from each other. */
export function isSameType(a: GenericType, b: GenericType): boolean {
  return a.count === b.count && isSameElement(a, b);
}

export function isSameElement(a: GenericType, b: GenericType): boolean {
  if (a.elementText === b.elementText) return true;
  const isAny = a.elementText.startsWith('s') || b.elementText.startsWith('s');
  return isAny && a.elementBits === b.elementBits && a.addressSpace === b.addressSpace;
}

/** The width of a type such as `s32` or `<2 x p3>`, or of an IR type such as `i32`. */
export function bitsOfType(type: string): number | undefined {
  const parts = /^(?:<\s*(\d+)\s*x\s*)?([a-z]+)(\d+)/.exec(type);
  if (!parts) return undefined;
  const element = parts[2] === 'p' ? (POINTER_BITS[Number(parts[3])] ?? 64) : Number(parts[3]);
  return element * Number(parts[1] ?? 1);
}

/** The width of an offset that is added to a pointer. */
export function indexBitsOf(addressSpace: number): number {
  return addressSpace === 7 || addressSpace === 9 ? 32 : addressSpace === 8 ? 48 : (POINTER_BITS[addressSpace] ?? 64);
}

function readType(text: string): GenericType | undefined {
  const [, length, kind, digits] = TYPE.exec(text) ?? [];
  if (!kind) return undefined;
  const count = length === undefined ? undefined : Number(length);
  const addressSpace = kind === 'p' ? Number(digits) : undefined;
  const elementBits = addressSpace === undefined ? Number(digits) : (POINTER_BITS[addressSpace] ?? 64);
  const elementText = kind + Number(digits);
  return {
    text: count === undefined ? elementText : `<${count} x ${elementText}>`,
    bits: elementBits * (count ?? 1),
    count,
    elementText,
    elementBits,
    addressSpace,
  };
}
