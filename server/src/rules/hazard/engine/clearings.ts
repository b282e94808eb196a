import type { Register } from '../../../target/register.ts';
import type { Scene } from './hazard.ts';
import { ENDED, type Hit, type Probe } from './search.ts';
import type { Step } from './timeline.ts';

/** A shorter search is cheap to repeat, and its verdict can be kept across edits. */
const LONG_SEARCH = 200;

/** Where a rule's long searches found nothing. The next one for that register stops there, which keeps them linear. */
export class Clearings {
  private readonly byRegister = new Map<Register, { readonly step: Step; readonly version: number }>();

  search(consumer: Step, register: Register, probe: Probe, scene: Scene): Hit | undefined {
    const { version } = scene.timeline;
    const known = this.byRegister.get(register);
    const clear = known?.version === version ? known.step : undefined;
    let steps = 0;
    const hit = scene.search.worstBefore(consumer, {
      start: probe.start,
      limit: probe.limit,
      needs: (step, state) => probe.needs(step, state),
      length: (step) => probe.length(step),
      advance(step, state) {
        steps++;
        if (step !== clear) return probe.advance(step, state);
        scene.looksFarAway();
        return ENDED;
      },
    });
    if (!hit && steps > LONG_SEARCH) this.byRegister.set(register, { step: consumer, version });
    return hit;
  }
}
