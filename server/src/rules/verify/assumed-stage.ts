import { WAIT_PASSES, type Stage, type WaitGroup } from '../../mir/stage.ts';
import { defineRule } from '../define.ts';

export const assumedStage = defineRule({
  code: 'verify/assumed-stage',
  severity: 'info',
  explanation:
    'A function that llc printed lacks a wait, and nothing records whether the pass that inserts it has run. ' +
    'The note says which was assumed. A RUN line with `-start-after`, or `--stage=final`, settles it.',
  source: 'amdgpu-mir',
  certainty: 'heuristic',
  isOncePerFile: true,
});

/** For a function that lacks a wait of `group`, whose maturity is assumed. */
export function messageOfAssumedStage({ waits, reason }: Stage, group: WaitGroup): string {
  const pass = WAIT_PASSES[group];
  return waits[group] === 'due'
    ? `Assumed to be after ${pass}, because ${reason}. If llc resumes before that pass, say where with a RUN line's -start-after`
    : `Assumed to be before ${pass}, because ${reason}, so missing waits are hints. If the code is finished, set the stage to 'final'`;
}
