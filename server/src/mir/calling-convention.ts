import type { IrFunction } from '../ir/module.ts';
import type { RegisterMask } from '../target/register.ts';
import type { Target } from '../target/target.ts';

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

export function calleeSavedMaskOf(target: Target, ir: IrFunction | undefined): RegisterMask | undefined {
  const convention = callingConventionOf(ir);
  const suffix = target.has('gfx90a-insts') ? '_gfx90ainsts' : '';
  let name = /^(?:c|fast|cold)cc$/.test(convention) ? `csr_amdgpu${suffix}` : 'csr_amdgpu_noregs';
  if (convention.startsWith('amdgpu_gfx')) name = `csr_amdgpu_si_gfx${suffix}`;
  else if (convention === 'amdgpu_cs_chain_preserve') name = 'csr_amdgpu_cs_chainpreserve';
  return target.isa.registerMask(name);
}
