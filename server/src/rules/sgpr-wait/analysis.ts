import type { ScanCache } from '../../analysis/check-cache.ts';
import type { MachineInstr, MachineFunction } from '../../mir/machine-function.ts';
import { SGPR_STATES, SgprState } from './state.ts';
import { transfer, type Needs, type Options } from './transfer.ts';

/**
 * The waits and culls that a function lacks. A wait clears more than its own register, so the result can
 * depend on the order in which blocks are visited; this is llc's order.
 */
export function missingWaits(
  fn: MachineFunction,
  options: Options,
  watchesAllAtEntry: boolean,
  memo: ScanCache<SgprState>,
): Map<MachineInstr, Needs> {
  const entries = fn.blocks.map(() => new SgprState());
  const exits = fn.blocks.map(() => new SgprState());
  if (watchesAllAtEntry) entries[0]?.watched.fill(true);
  const stack = fn.blocks.toReversed();
  const isStacked = fn.blocks.map(() => true);
  const visits = fn.blocks.map(() => 0);
  for (let block = stack.pop(); block; block = stack.pop()) {
    isStacked[block.index] = false;
    const exit = memo.scan(
      fn,
      block,
      entries[block.index]!,
      (state, { operation }) => transfer(state, operation, options) !== undefined,
    );
    exit.dsNops = 0;
    if (SGPR_STATES.equals(exit, exits[block.index]!)) continue;
    exits[block.index] = exit;
    visits[block.index]!++;
    for (const successor of block.successors) {
      const old = entries[successor.index]!;
      // An unreachable cycle of such blocks could swing between two states for ever, unless it too accumulates.
      const takesCopy =
        successor.index > 0 && successor.predecessors.length === 1 && visits[block.index]! < MOST_COPIES;
      entries[successor.index] = takesCopy ? exit : SGPR_STATES.copy(old).add(exit);
      if (isStacked[successor.index] || SGPR_STATES.equals(old, entries[successor.index]!)) continue;
      isStacked[successor.index] = true;
      stack.push(successor);
    }
  }

  const missing = new Map<MachineInstr, Needs>();
  for (const block of fn.blocks) {
    memo.scan(fn, block, entries[block.index]!, (state, instruction) => {
      const needs = transfer(state, instruction.operation, options);
      if (needs) missing.set(instruction, needs);
      return needs !== undefined;
    });
  }
  return missing;
}

const MOST_COPIES = 200;
