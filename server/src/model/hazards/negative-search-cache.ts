import { Recorded } from '../../mir/reads.ts';
import type { Register } from '../../target/register.ts';
import { Notes, type HazardContext } from './hazard.ts';
import { EXPIRED, type Hit, type Probe } from './search.ts';
import type { Step } from './timeline.ts';

/** A shorter search is cheap to repeat, and its verdict can be kept across edits. */
const LONG_SEARCH = 200;

/** Where a rule's long searches found nothing. The next one for that register stops there, which keeps them linear. */
export class NegativeSearchCache {
  private readonly notes = new Notes<{ readonly registers: readonly Register[]; readonly version: number }>();

  search(consumer: Step, register: Register, probe: Probe, context: HazardContext): Hit | undefined {
    const { version } = context.timeline;
    const notes = this.notes.of(context);
    const clearAbove = (step: Step): readonly Register[] | undefined => {
      const note = notes.size > 0 ? notes.get(step)?.value : undefined;
      return note?.version === version ? note.registers : undefined;
    };
    let steps = 0;
    const hit = context.search.worstBefore(consumer, {
      start: probe.start,
      limit: probe.limit,
      needs: (step, state) => probe.needs(step, state),
      length: (step) => probe.length(step),
      advance(step, state) {
        steps++;
        return clearAbove(step)?.includes(register) ? EXPIRED : probe.advance(step, state);
      },
    });
    if (!hit && steps > LONG_SEARCH)
      notes.set(consumer, new Recorded({ registers: [...(clearAbove(consumer) ?? []), register], version }));
    return hit;
  }
}
