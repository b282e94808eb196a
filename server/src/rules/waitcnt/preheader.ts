// A wait inside a loop for a load from before it also drains the loop's own accesses, on every trip. llc then
// waits once, before the loop, and so does the fix.
import { loopsOf, type Loop } from '../../analysis/loops.ts';
import type { Block, MachineFunction } from '../../ir/machine-function.ts';
import { COUNTERS, type Counts } from '../../isa/waitcnt.ts';
import { isVector, type Effects } from './effects.ts';
import { BVH, LOAD, SAMPLE } from './events.ts';
import type { Flow } from './flow.ts';
import type { Hold } from './holds.ts';
import type { Need } from './needs.ts';
import type { Outstanding } from './outstanding.ts';

export interface Hoist {
  /** The first need that it meets. */
  readonly need: Need;
  readonly counts: Counts;
}

const VMEM_COUNTERS: readonly number[] = [LOAD, SAMPLE, BVH];

/** By the block at whose end the wait belongs. */
export function findHoists(fn: MachineFunction, effects: Effects, flow: Flow): Map<Block, Hoist> {
  const hoists = new Map<Block, Hoist>();
  const verdicts = new Map<Loop, boolean>();
  const paysOff = (loop: Loop, above: Outstanding): boolean => {
    if (!verdicts.has(loop)) verdicts.set(loop, isWorthHoisting(fn, effects, loop, above));
    return verdicts.get(loop)!;
  };
  for (const need of flow.shortfalls.flatMap(({ needs }) => needs)) {
    if (!need.hold || !isVmemResult(need.hold)) continue;
    let outermost: Block | undefined;
    for (let loop = loopsOf(fn).get(need.consumer.block); loop; loop = loop.parent) {
      const preheader = preheaderOf(loop);
      const above = preheader && flow.exits[preheader.index];
      if (above?.holds.includes(need.hold) && paysOff(loop, above)) outermost = preheader;
    }
    if (!outermost || hoists.has(outermost)) continue;
    const { events } = flow.exits[outermost.index]!;
    const pending = VMEM_COUNTERS.filter((counter) => events & effects.eventsOf[counter]!);
    hoists.set(outermost, { need, counts: Object.fromEntries(pending.map((counter) => [COUNTERS[counter], 0])) });
  }
  return hoists;
}

function preheaderOf({ header, latches }: Loop): Block | undefined {
  if (header.predecessors.length !== latches.length + 1) return undefined;
  const outside = header.predecessors.find((block) => !latches.includes(block))!;
  return outside.successors.length === 1 ? outside : undefined;
}

function isVmemResult({ reason, counter }: Hold): boolean {
  return reason === 'result' && VMEM_COUNTERS.includes(counter);
}

/** Whether the loop reads a result from above it, and puts accesses on the load counter that it never waits for. */
function isWorthHoisting(fn: MachineFunction, effects: Effects, loop: Loop, above: Outstanding): boolean {
  const { target } = effects;
  const [READ, LOADED] = [1, 2];
  const uses = new Uint8Array(target.isa.unitCount);
  let [hasLoad, hasStore] = [false, false];
  for (const [block, innermost] of loopsOf(fn)) {
    let around: Loop | undefined = innermost;
    while (around && around.depth > loop.depth) around = around.parent;
    if (around !== loop) continue;
    for (const { operation, opcode } of block.instructions) {
      const isVmem = effects.accessesVmem(operation);
      hasLoad ||= isVmem && opcode.mayLoad;
      hasStore ||= isVmem && opcode.mayStore;
      for (const { register, isDef } of [...operation.reads, ...(isVmem && opcode.mayLoad ? operation.writes : [])]) {
        for (let unit = register.firstUnit; unit < register.endUnit && isVector(register); unit++) {
          if ((uses[unit]! |= isDef ? LOADED : READ) === (READ | LOADED)) return false;
        }
      }
    }
  }
  if (!above.holds.some((hold) => isVmemResult(hold) && uses.subarray(hold.firstUnit, hold.endUnit).includes(READ))) {
    return false;
  }
  return hasLoad ? target.has('vmem-write-vgpr-in-order') : hasStore && !target.has('vscnt');
}
