// The registers that a function takes, as AMDGPUResourceUsageAnalysis counts them: up to the highest that it names.
import type { MachineFunction } from '../mir/machine-function.ts';
import { perSegment } from '../mir/per-segment.ts';
import type { Register } from '../target/register.ts';
import type { Target } from '../target/target.ts';

/** The return address is in s[30:31]. */
const RETURN_ADDRESS_END = 32;

export class ResourceUsage {
  vgpr = 0;
  agpr = 0;
  /** The numbered ones. */
  sgpr = 0;
  usesVcc = false;
  usesFlatScratch = false;
  /** By name; undefined stands for an indirect call. */
  readonly callees = new Set<string | undefined>();

  addRegister({ family, index, bits }: Register): void {
    if (family === 'vgpr' || family === 'agpr' || family === 'sgpr')
      this[family] = Math.max(this[family], index + Math.ceil(bits / 32));
    else if (family === 'vcc') this.usesVcc = true;
  }

  add(other: ResourceUsage): this {
    this.vgpr = Math.max(this.vgpr, other.vgpr);
    this.agpr = Math.max(this.agpr, other.agpr);
    this.sgpr = Math.max(this.sgpr, other.sgpr);
    this.usesVcc ||= other.usesVcc;
    this.usesFlatScratch ||= other.usesFlatScratch;
    for (const callee of other.callees) this.callees.add(callee);
    return this;
  }

  /** VCC, XNACK_MASK and FLAT_SCRATCH lie above the numbered SGPRs, and each needs room for those before it. */
  extraSgprs(target: Target): number {
    const vcc = this.usesVcc ? 2 : 0;
    if (target.generation >= 10) return vcc;
    if (target.generation < 8) return this.usesFlatScratch ? 4 : vcc;
    return this.usesFlatScratch || target.has('architected-flat-scratch') ? 6 : target.xnack ? 4 : vcc;
  }
}

/** Of its own physical registers, without those of its callees. */
export function resourceUsageOf(fn: MachineFunction): ResourceUsage {
  const usage = new ResourceUsage();
  for (const block of fn.blocks) for (const segment of block.segments) usage.add(usageOfSegment(block, segment));
  return usage;
}

const usageOfSegment = perSegment((operations) => {
  const usage = new ResourceUsage();
  for (const operation of operations) {
    const { opcode } = operation;
    if (opcode.isDebug) continue;
    for (const operand of operation.operands) {
      if (operand.kind !== 'physical') continue;
      usage.addRegister(operand.register);
      // Every flat instruction names FLAT_SCRATCH, which alone does not count.
      if (operand.register.family === 'flat_scr' && !(operand.isImplicit && opcode.isFLAT))
        usage.usesFlatScratch = true;
    }
    // It will read the return address.
    if (opcode.name === 'SI_RETURN') usage.sgpr = Math.max(usage.sgpr, RETURN_ADDRESS_END);
    if (opcode.isCall)
      usage.callees.add(operation.explicit.flatMap((each) => (each.kind === 'global' ? each.name.text : []))[0]);
  }
  return usage;
});
