import { pausingBy } from '../support/resumable.ts';

/** Runs stepwise work to its end. */
export function finish<Result>(steps: Generator<unknown, Result>): Result {
  return pausingBy(undefined, () => {
    for (;;) {
      const step = steps.next();
      if (step.done) return step.value;
    }
  });
}
