// What a function costs in registers and wait states: the text of its code lens.
import { wavesAllowed } from '../analysis/occupancy.ts';
import { allocatedRegisters, FAMILIES, pressureOf } from '../analysis/pressure.ts';
import type { MachineFunction } from '../mir/machine-function.ts';
import type { Target } from '../target/target.ts';
import { isNop, nopCapacity } from '../model/hazards/timeline.ts';
import { isVectorNop } from '../model/hazards/predicates.ts';
import { counted } from '../support/wording.ts';
import { rangeOn, type Range } from '../text/source.ts';
import type { MirDocument, PlacedFunction } from '../workspace/document.ts';

export interface Cost {
  readonly summary: string;
  /** Within the file. Undefined when the function has no block. */
  readonly peak: Range | undefined;
}

export function costOf(document: MirDocument, placed: PlacedFunction): Cost {
  const { fn, target, hasGpu, subtargets } = document.contextOf(placed);
  const { peak, peakLine } = pressureOf(fn);
  const registers = FAMILIES.filter((family) => family !== 'agpr' || peak.agpr > 0);
  const parts = [
    `Peak: ${registers.map((family) => counted(peak[family], family.toUpperCase())).join(', ')}`,
    ...new Set(hasGpu ? subtargets.map((each) => describeOccupancy(fn, each.target)) : []),
    !fn.hasVirtualRegisters && `${counted(waitStatesOfNops(fn, hasGpu ? target : undefined), 'wait state')} in NOPs`,
    fn.blocks.some(({ isBroken }) => isBroken) && 'broken lines left out',
  ];
  const text = peakLine === undefined ? undefined : fn.lines[peakLine]!;
  const column = Math.max(0, text?.search(/\S/) ?? 0);
  return {
    summary: parts.filter(Boolean).join(' · '),
    peak: peakLine === undefined ? undefined : rangeOn(placed.start + peakLine, { start: column, end: column }),
  };
}

function describeOccupancy(fn: MachineFunction, target: Target): string {
  const { vcc } = target.isa.special;
  const usesVcc = fn.instructions.some(({ operation }) => operation.writesRegister(vcc));
  const byPeak = wavesAllowed(target, pressureOf(fn).peak, usesVcc);
  if (byPeak === 0) return `more than a wave has on ${target.name}`;
  const asAllocated = fn.hasVirtualRegisters ? byPeak : wavesAllowed(target, allocatedRegisters(fn), usesVcc);
  const gap = asAllocated < byPeak ? ` (${asAllocated} as allocated)` : '';
  return `occupancy ${byPeak} of ${target.limits.maxWavesPerEU} on ${target.name}${gap}`;
}

function waitStatesOfNops(fn: MachineFunction, target: Target | undefined): number {
  const capacity = target ? nopCapacity(target) : 16;
  let total = 0;
  for (const { opcode, operation } of fn.instructions) {
    if (isNop(opcode)) total += ((operation.immediate(0) ?? 0) & (capacity - 1)) + 1;
    else if (isVectorNop(opcode)) total++;
  }
  return total;
}
