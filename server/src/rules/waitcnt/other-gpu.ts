// One wait serves all of a function's GPUs, so its fix asks each what it needs at the same place.
import type { Point } from '../../analysis/path-walk.ts';
import { groupBy } from '../../support/group-by.ts';
import type { FunctionContext } from '../rule.ts';
import { analyzeWaitcnt } from '../../model/waitcnt/analysis.ts';
import { entryWaitsOf } from '../../model/waitcnt/entry.ts';
import { placeAbove, type Demand } from '../../fixes/waitcnt-generator.ts';
import { countsOfNeeds, type RequiredWait } from '../../model/waitcnt/required-waits.ts';

interface Missing {
  readonly place: Point;
  readonly needs: readonly RequiredWait[];
  readonly ldsWrite?: RequiredWait | undefined;
}

export class OtherGpu {
  private readonly context: FunctionContext;
  private missing: Map<string, Missing[]> | undefined;

  constructor(context: FunctionContext) {
    this.context = context;
  }

  demandAt(place: Point, withLdsWrite: boolean): Demand {
    const needs = (this.missingByPlace().get(keyOf(place)) ?? []).flatMap(({ needs, ldsWrite }) =>
      withLdsWrite && ldsWrite ? [...needs, ldsWrite] : needs,
    );
    // The last need of a counter is the one that counts.
    return { target: this.context.target, counts: countsOfNeeds(needs.sort((a, b) => b.count - a.count)) };
  }

  demandAtEntry(): Demand {
    const { fn, target } = this.context;
    return { target, counts: entryWaitsOf(analyzeWaitcnt(this.context).model.info, fn.blocks[0]!).missing };
  }

  private missingByPlace(): Map<string, Missing[]> {
    if (this.missing) return this.missing;
    const { missingWaits, flushes } = analyzeWaitcnt(this.context);
    const flushed = Array.from(flushes, ([block, { need }]) => ({
      place: { block, index: block.instructions.length },
      needs: [need],
    }));
    const all: Missing[] = [...missingWaits, ...flushed];
    return (this.missing = groupBy(all, ({ place }) => keyOf(placeAbove(place.block, place.index))));
  }
}

/** Another GPU may have its own parse of the function, so places are compared by number. */
function keyOf({ block, index }: Point): string {
  return `${block.index} ${index}`;
}
