import { RegisterAssigner, type Assignment } from '../../analysis/register-assignment.ts';
import type { Stage } from '../../mir/stage.ts';
import type { Release } from '../../release/release.ts';
import type { Steps } from '../../support/in-steps.ts';
import { perSubtarget, type ModelContext } from '../context.ts';

export interface CostContext extends ModelContext {
  readonly release: Release;
  readonly stage: Stage;
}

/** In instructions. Beyond it, a pass over the whole function after each edit would be felt. */
export const LARGE_FUNCTION = 8000;

const assignerOf = perSubtarget(({ target, ir }) => new RegisterAssigner(target, ir));

/** Empty after allocation. */
export function assignmentOf(context: CostContext): Steps<Assignment> {
  return assignerOf(context).assignmentOf(context.fn);
}
