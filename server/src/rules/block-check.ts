import { BlockCache } from '../analysis/check-cache.ts';
import type { MachineBasicBlock } from '../mir/machine-function.ts';
import { perSubtarget } from '../model/context.ts';
import type { FunctionCheck, FunctionContext } from './rule.ts';

/** A check of each block. After an edit it skips those that were clean, unless it read something that changed. */
export function eachBlock(check: (context: FunctionContext, block: MachineBasicBlock) => void): FunctionCheck['run'] {
  const cacheOf = perSubtarget(() => new BlockCache<boolean>((isClean) => isClean));
  return (context) => {
    const cache = cacheOf(context);
    let isClean = true;
    const watched: FunctionContext = {
      ...context,
      report: (rule, finding) => {
        isClean = false;
        context.report(rule, finding);
      },
    };
    const checkBlock = (block: MachineBasicBlock): boolean => {
      isClean = true;
      check(watched, block);
      return isClean;
    };
    for (const block of context.fn.blocks) cache.get(context.fn, block, checkBlock);
  };
}
