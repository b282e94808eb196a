import type { FunctionContext } from './rule.ts';

/**
 * A RUN line hands the function to a pass. Such a test leaves out what the pass does not look at, such as
 * definitions, live-ins and the return, so those gaps are worth no warning.
 */
export function isPassTest({ subtargets }: FunctionContext): boolean {
  return subtargets.some(({ commands }) =>
    commands.some(({ passes, startAfter }) => startAfter !== undefined || passes.some((pass) => pass !== 'none')),
  );
}
