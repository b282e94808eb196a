import type { IrFunction } from '../ir/module.ts';

const ENTRY_CONVENTIONS = new Set([
  ...['kernel', 'ps', 'vs', 'gs', 'hs', 'es', 'ls', 'cs'].map((kind) => `amdgpu_${kind}`),
  'spir_kernel',
]);

/** A function without IR is a plain callable one. */
export function callingConventionOf(ir: IrFunction | undefined): string {
  return ir?.callingConvention ?? 'ccc';
}

/** The hardware starts it; no code runs before it. The IR decides, not the header's `isEntryFunction`. */
export function isEntryFunction(ir: IrFunction | undefined): boolean {
  return ENTRY_CONVENTIONS.has(callingConventionOf(ir));
}
