import { BlockCache } from '../analysis/check-cache.ts';
import type { MachineBasicBlock } from '../mir/machine-function.ts';
import type { Finding, FunctionCheck, FunctionContext, Rule } from './rule.ts';

/** A check of each block. After an edit it skips those that were clean, unless it read something that changed. */
export function blockCheck(
  rules: readonly Rule[],
  check: (context: FunctionContext, block: MachineBasicBlock) => void,
  isWorthRunning: (context: FunctionContext) => boolean = () => true,
): FunctionCheck {
  const createCache = (): BlockCache<boolean> => new BlockCache((isClean) => isClean);
  return {
    rules,
    run(context) {
      if (!isWorthRunning(context)) return;
      const cache = context.memo(createCache);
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
    },
  };
}

export function blockRule(
  rule: Rule & { check(context: FunctionContext, block: MachineBasicBlock, report: (finding: Finding) => void): void },
  isWorthRunning?: (context: FunctionContext) => boolean,
): FunctionCheck {
  return blockCheck(
    [rule],
    (context, block) => rule.check(context, block, (finding) => context.report(rule, finding)),
    isWorthRunning,
  );
}
