import { buildFix, type FixOptions } from '../../fixes/fix.ts';
import { countsForAll, WaitcntGenerator, type Demand } from '../../fixes/waitcnt-generator.ts';
import type { WaitcntInfo } from '../../analysis/counters/waitcnt-info.ts';
import { buildWaits } from '../../mir/waits.ts';
import type { Waitcnt } from '../../target/waitcnt.ts';
import { noFixBecause, whyUnavailable } from '../availability.ts';
import { withNote, type Finding, type FunctionContext } from '../rule.ts';

export interface WaitOffer {
  readonly title: string;
  readonly info: WaitcntInfo;
  readonly counts: Waitcnt;
  readonly others: readonly Demand[];
  readonly generate: (generator: WaitcntGenerator) => void;
}

/** The finding with its fix, or with why no wait gives this GPU its counts and the others their demands. */
export function withWait(context: FunctionContext, finding: Finding, offer: WaitOffer, options: FixOptions): Finding {
  const { fn, target } = context;
  const { title, info, counts, others, generate } = offer;
  const waits = others.length > 0 ? buildWaits(target, countsForAll(counts, others)) : [];
  const isMixed = waits.length > 0 && others.some((other) => other.target.generation < 12 !== target.generation < 12);
  const obstacle = isMixed ? 'gfx12 and earlier GPUs have no counter wait in common' : whyUnavailable(context, waits);
  if (obstacle) return withNote(finding, noFixBecause(obstacle));
  const fix = buildFix(title, (builder) => generate(new WaitcntGenerator(builder, fn, info, others)), options);
  return { ...finding, fixes: [fix] };
}
