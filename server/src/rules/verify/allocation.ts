import type { Register } from '../../target/register.ts';
import type { Range } from '../../text/source.ts';
import { anyKnownGpu } from '../availability.ts';
import { defineRule } from '../define.ts';

const alignUp = (value: number, step: number): number => Math.ceil(Math.max(1, value) / step) * step;
/** VCC, FLAT_SCRATCH and XNACK_MASK. */
const MOST_SPECIAL_SGPRS = 6;

export const registerBeyondDescriptor = defineRule({
  code: 'verify/register-beyond-descriptor',
  severity: 'warning',
  explanation:
    'A kernel uses a register beyond what its descriptor allocates. The assembler accepts that; on the GPU a write ' +
    'is dropped, or lands in an AGPR. It is only a note where rounding up to the allocation granule covers the register.',
  source: 'AMDGPUUsage, "Kernel Descriptor"',
  certainty: 'documented',
  appliesTo: anyKnownGpu,
  appliesToAssembly: true,
  checkFunction({ fn, target }, report) {
    const { vgpr: vgprs, sgpr: sgprs, accumOffset } = fn.info.declaredRegisters ?? {};
    if (vgprs === undefined && sgprs === undefined) return;
    const { vgprGranule, sgprGranule } = target.limits;
    const highest = new Map<string, { end: number; register: Register; range: () => Range }>();
    for (const instruction of fn.instructions) {
      for (const operand of instruction.operation.explicit) {
        if (operand.kind !== 'physical') continue;
        const { register } = operand;
        const end = register.index + Math.ceil(register.bits / 32);
        if (end > (highest.get(register.family)?.end ?? 0))
          highest.set(register.family, { end, register, range: () => instruction.range(operand) });
      }
    }
    const check = (
      family: string,
      field: string,
      declared: number | undefined,
      allocated: number,
      base = 0,
    ): boolean => {
      const { end = 0, register, range } = highest.get(family) ?? {};
      if (declared === undefined || !range || base + end <= declared) return false;
      const isCovered = base + end <= allocated;
      const needs = `${register!.shortName} needs .amdhsa_${field} to be at least ${base + end}, but it is ${declared}`;
      const message = isCovered ? `${needs}; only rounding up to ${allocated} covers it` : needs;
      report({ range: range(), message, severity: isCovered ? 'info' : 'warning' });
      return true;
    };
    const allocated = alignUp(vgprs ?? 0, vgprGranule);
    const meetsAgprs = highest.has('agpr') && check('vgpr', 'accum_offset', accumOffset, 0);
    if (!meetsAgprs) check('vgpr', 'next_free_vgpr', vgprs, allocated);
    check('agpr', 'next_free_vgpr', vgprs, allocated, accumOffset);
    // Since gfx10 every wave has all SGPRs.
    if (target.generation < 10)
      check(
        'sgpr',
        'next_free_sgpr',
        sgprs,
        alignUp((sgprs ?? 0) + MOST_SPECIAL_SGPRS, sgprGranule) - MOST_SPECIAL_SGPRS,
      );
  },
});
