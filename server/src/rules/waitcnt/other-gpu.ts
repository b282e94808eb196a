// One wait serves all of a function's GPUs, so its fix asks each what it needs at the same place.
import { groupBy } from '../../support/group-by.ts';
import type { FunctionContext } from '../rule.ts';
import { analyseCounters } from './analysis.ts';
import { entryWaitsOf } from './entry.ts';
import { placeAbove, type Demand } from './mend.ts';
import type { Place } from './model.ts';
import { countsOfNeeds, type Need } from './needs.ts';

interface Lack {
  readonly place: Place;
  readonly needs: readonly Need[];
  readonly ldsWrite?: Need | undefined;
}

export class OtherGpu {
  private readonly context: FunctionContext;
  private lacks: Map<string, Lack[]> | undefined;

  constructor(context: FunctionContext) {
    this.context = context;
  }

  demandAt(place: Place, withLdsWrite: boolean): Demand {
    const needs = (this.lacksByPlace().get(keyOf(place)) ?? []).flatMap(({ needs, ldsWrite }) =>
      withLdsWrite && ldsWrite ? [...needs, ldsWrite] : needs,
    );
    // The last need of a counter is the one that counts.
    return { target: this.context.target, counts: countsOfNeeds(needs.sort((a, b) => b.count - a.count)) };
  }

  demandAtEntry(): Demand {
    const { fn, target } = this.context;
    return { target, counts: entryWaitsOf(analyseCounters(this.context).model.effects, fn.blocks[0]!).missing };
  }

  private lacksByPlace(): Map<string, Lack[]> {
    if (this.lacks) return this.lacks;
    const { shortfalls, hoists } = analyseCounters(this.context);
    const hoisted = Array.from(hoists, ([block, { need }]) => ({
      place: { block, index: block.instructions.length },
      needs: [need],
    }));
    const all: Lack[] = [...shortfalls, ...hoisted];
    return (this.lacks = groupBy(all, ({ place }) => keyOf(placeAbove(place.block, place.index))));
  }
}

/** Another GPU may have its own parse of the function, so places are compared by number. */
function keyOf({ block, index }: Place): string {
  return `${block.index} ${index}`;
}
