// A wait inside a loop for a load from before it also drains the loop's own accesses, on every trip. llc then
// waits once, before the loop, and so does the fix.
import { blocksOfLoop, loopsOf, type Loop } from '../../analysis/loops.ts';
import type { MachineBasicBlock, MachineFunction } from '../../mir/machine-function.ts';
import type { PhysicalOperand } from '../../mir/operand.ts';
import { RegUnitSet } from '../../target/reg-units.ts';
import { COUNTERS, type Waitcnt } from '../../target/waitcnt.ts';
import { isVector, type WaitcntInfo } from '../../analysis/counters/waitcnt-info.ts';
import { BVH_CNT, DS_CNT, LOAD_CNT, SAMPLE_CNT } from '../../target/counter-events.ts';
import type { Flow } from './flow.ts';
import type { RequiredWait } from './required-waits.ts';
import type { WaitcntBrackets } from './brackets.ts';

export interface PreheaderFlush {
  /** The first need that it meets. */
  readonly need: RequiredWait;
  readonly counts: Waitcnt;
}

const VMEM_COUNTERS: readonly number[] = [LOAD_CNT, SAMPLE_CNT, BVH_CNT];

/** By the block at whose end the wait belongs. */
export function findPreheaderFlushes(
  fn: MachineFunction,
  info: WaitcntInfo,
  flow: Flow,
): Map<MachineBasicBlock, PreheaderFlush> {
  const flushes = new Map<MachineBasicBlock, PreheaderFlush>();
  const countsByLoop = new Map<Loop, Waitcnt>();
  for (const need of flow.missingWaits.flatMap(({ needs }) => needs)) {
    if (need.event?.reason !== 'result') continue;
    let outermost: [MachineBasicBlock, PreheaderFlush] | undefined;
    for (let loop = loopsOf(fn).get(need.consumer.block); loop; loop = loop.parent) {
      const preheader = preheaderOf(loop);
      const above = preheader && flow.exits[preheader.index];
      if (!preheader || !above?.pending.includes(need.event)) continue;
      const counts = countsByLoop.get(loop) ?? countsWorthFlushing(info, blocksOfLoop(fn, loop), above);
      countsByLoop.set(loop, counts);
      if (COUNTERS[need.counter]! in counts) outermost = [preheader, { need, counts }];
    }
    if (outermost && !flushes.has(outermost[0])) flushes.set(...outermost);
  }
  return flushes;
}

function preheaderOf({ header, latches }: Loop): MachineBasicBlock | undefined {
  if (header.predecessors.length !== latches.length + 1) return undefined;
  const outside = header.predecessors.find((block) => !latches.includes(block))!;
  return outside.successors.length === 1 ? outside : undefined;
}

const isVectorOperand = ({ register }: PhysicalOperand): boolean => isVector(register);

/** The counters on which the loop reads a result from above it, and need not wait for its own accesses. */
function countsWorthFlushing(info: WaitcntInfo, blocks: readonly MachineBasicBlock[], above: WaitcntBrackets): Waitcnt {
  const { target } = info;
  const newSet = (): RegUnitSet => RegUnitSet.empty(target.isa.unitCount);
  const [read, fromVmem, fromLds] = [newSet(), newSet(), newSet()];
  let [hasLoad, hasStore, waitsForVmem, waitsForLds] = [false, false, false, target.generation < 12];
  for (const { operation, opcode } of blocks.flatMap(({ instructions }) => instructions)) {
    const isVmem = info.accessesVmem(operation);
    hasLoad ||= isVmem && opcode.mayLoad;
    hasStore ||= isVmem && opcode.mayStore;
    for (const { register } of operation.reads.filter(isVectorOperand)) {
      read.add(register);
      waitsForVmem ||= fromVmem.overlaps(register);
      waitsForLds ||= fromLds.overlaps(register);
    }
    for (const { register } of opcode.mayLoad ? operation.writes.filter(isVectorOperand) : []) {
      if (isVmem) fromVmem.add(register);
      if (opcode.isDS) fromLds.add(register);
      waitsForVmem ||= isVmem && read.overlaps(register);
    }
    waitsForLds ||= opcode.isDS && opcode.mayStore;
    if (waitsForVmem && waitsForLds) return {};
  }

  const readsFrom = (counters: readonly number[]): boolean =>
    above.pending.some(({ counter, register }) => counters.includes(counter) && register && read.overlaps(register));
  const keepsVmemBusy = hasLoad ? target.has('vmem-write-vgpr-in-order') : hasStore && !target.has('vscnt');
  const counters = [
    ...(!waitsForVmem && keepsVmemBusy && readsFrom(VMEM_COUNTERS) ? VMEM_COUNTERS : []),
    ...(!waitsForLds && readsFrom([DS_CNT]) ? [DS_CNT] : []),
  ];
  const pending = counters.filter((counter) => above.eventTypes & info.eventMasks[counter]!);
  return Object.fromEntries(pending.map((counter) => [COUNTERS[counter], 0]));
}
