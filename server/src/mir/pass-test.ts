import type { Subtarget } from './subtargets.ts';

interface HasSubtargets {
  readonly subtargets: readonly Subtarget[];
}

/**
 * A RUN line hands the function to a pass. Such a test leaves out what the pass does not look at, such as
 * definitions, live-ins and the return, so those gaps are worth no warning.
 */
export function isPassTest(context: HasSubtargets): boolean {
  return context.subtargets.some(({ runsPass, resumes }) => runsPass || resumes);
}

/** A RUN line names passes to run, as opposed to resuming the pipeline. */
export function hasRunPass({ subtargets }: HasSubtargets): boolean {
  return subtargets.some(({ runsPass }) => runsPass);
}
