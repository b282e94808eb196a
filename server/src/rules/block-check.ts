import type { MachineBasicBlock } from '../mir/machine-function.ts';
import type { Finding, FunctionCheck, FunctionContext, Rule } from './rule.ts';

/**
 * A check whose verdict on a block rests only on that block, the labels, the edges and the other blocks' terminators.
 * After an edit it passes over the blocks that were clean and have kept their stamp.
 */
export function blockCheck(
  rules: readonly Rule[],
  check: (context: FunctionContext, block: MachineBasicBlock) => void,
  isWorthRunning: (context: FunctionContext) => boolean = () => true,
): FunctionCheck {
  const createCleanStamps = (): (object | undefined)[] => [];
  return {
    rules,
    run(context) {
      if (!isWorthRunning(context)) return;
      const clean = context.memo(createCleanStamps);
      let isClean = true;
      const watched: FunctionContext = {
        ...context,
        report: (rule, finding) => {
          isClean = false;
          context.report(rule, finding);
        },
      };
      const { blocks } = context.fn;
      for (let index = 0; index < blocks.length; index++) {
        const block = blocks[index]!;
        if (clean[index] === block.stamp) continue;
        isClean = true;
        check(watched, block);
        clean[index] = isClean ? block.stamp : undefined;
      }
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
