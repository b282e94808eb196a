// Runs a rule with the faults of release/llc-faults.ts. It finds no hazard: it tells when llc would insert too little.
import { oncePerBlock, startAt, walkPaths } from '../../analysis/path-walk.ts';
import { ExpandedFunction } from '../../mir/expanded-function.ts';
import { perFunction } from '../../mir/machine-function.ts';
import { isIn } from '../../release/lifetime.ts';
import { HAZARD_FAULTS, type HazardFault } from '../../release/llc-faults.ts';
import type { Opcode } from '../../target/opcode.ts';
import { HazardContext, type HazardRule, type RegisterProbe } from './hazard.ts';
import { isMaskRegister, isMemoryConsumerOfM0, memoryKindOf, readsMaskRegister } from './predicates.ts';
import { EXPIRED, type Hit, type Probe, Search } from './search.ts';
import { isNop, Timeline, type Step } from './timeline.ts';

type FaultName = keyof typeof HAZARD_FAULTS;
const FAULTS = Object.entries(HAZARD_FAULTS) as [FaultName, HazardFault][];

/** How much the file's own llc finds missing, in the rule's unit. */
export function missingForLlc(rule: HazardRule, consumer: Step, real: HazardContext): number {
  const { fn, target, timeline } = real;
  const { major } = target.isa;
  if (!isIn(major, rule)) return 0;
  if (fn instanceof ExpandedFunction) {
    // llc sees one INLINEASM for all the instructions of a string.
    const written = new Timeline(target);
    const host = written.stepOf(fn.hostOf(consumer.anchor));
    const unexpanded = new HazardContext({ fn: fn.written, ir: real.ir, target }, written, real.rules);
    return rule.isConsumer(host.opcode, target) ? missingForLlc(rule, host, unexpanded) : 0;
  }
  const faults = FAULTS.filter(
    ([, fault]) =>
      isIn(major, fault) &&
      (fault.hazards?.includes(rule.name) ?? !fault.except?.includes(rule.name)) &&
      (!fault.feature || target.has(fault.feature)),
  );
  const search = new LlcSearch(fn, timeline, major);
  search.faults = new Set(faults.map(([name]) => name));
  search.window = faults.reduce<number | undefined>(
    (window, [, { windows }]) => windows?.[rule.name] ?? window,
    undefined,
  );
  const context = new HazardContext(real, timeline, major, search);
  if (faults.some(([name]) => SKIPS[name]?.(consumer, rule, context))) return 0;
  if (!rule.probes || !search.faults.has('enters-block-once')) return rule.find(consumer, context)?.missing ?? 0;

  const probes = rule.probes(consumer.operation, context);
  if (search.faults.has('takes-nearest-wmma')) {
    const hits = probes.flatMap((probe) => search.nearestBefore(consumer, probe) ?? []);
    const [nearest] = hits.sort((a, b) => a.distance - b.distance);
    return nearest ? Math.max(0, nearest.needed - nearest.distance) : 0;
  }
  const takesFirstClass = search.faults.has('takes-first-wmma-class');
  let [missing, needed] = [0, 0];
  for (const probe of probes) {
    const hit = search.worstBefore(consumer, probe);
    if (!hit) continue;
    const byClass = takesFirstClass && missing > 0 ? needed - hit.needed : 0;
    if (byClass < 0 || (byClass === 0 && hit.needed - hit.distance <= missing)) continue;
    [missing, needed] = [hit.needed - hit.distance, hit.needed];
    if (!takesFirstClass && missing === (search.window ?? probe.limit)) break;
  }
  return missing;
}

/** The faults by which llc does not check a consumer, or drops its fix. */
const SKIPS: Partial<Record<FaultName, (consumer: Step, rule: HazardRule, context: HazardContext) => boolean>> = {
  'skips-headerless-bundle': ({ anchor: { bundle } }) => bundle !== undefined && !bundle.opcode.isBundle,
  'skips-m0-consumer': ({ operation }) => isMemoryConsumerOfM0(operation),
  'skips-bundled-memory': (_consumer, _rule, { fn }) => !hasBothKindsUnbundled(fn),
  'merges-past-inline-asm'(consumer, rule, context) {
    let passesReader = false;
    for (let step = consumer.next; step && (step.opcode.isInlineAsm || !readsMaskRegister(step)); step = step.next) {
      if (step.opcode.isInlineAsm) passesReader ||= readsMaskRegister(step);
      else if (step.operation.writes.some(isMaskRegister))
        return passesReader && missingForLlc(rule, step, context) > 0;
    }
    return false;
  },
};

class LlcSearch extends Search {
  faults: ReadonlySet<FaultName> = new Set();
  window: number | undefined;

  override worstBefore(consumer: Step, probe: Probe): Hit | undefined {
    if (!this.faults.has('enters-block-once')) return super.worstBefore(consumer, probe);
    const hit = this.nearestBefore(consumer, probe);
    return hit && hit.needed > hit.distance ? hit : undefined;
  }

  /** Depth first. A path ends at its first producer, and the shortest distance is paired with the need seen last. */
  nearestBefore(consumer: Step, probe: Probe & Partial<RegisterProbe>): Hit | undefined {
    let nearest: Omit<Hit, 'needed'> | undefined;
    let needed = 0;
    walkPaths([startAt(consumer.anchor, { distance: 0, state: probe.start })], {
      direction: 'backward',
      isDepthFirst: true,
      visited: oncePerBlock(),
      through: ({ block, from, state: { distance, state } }) => {
        for (let step = from ? this.timeline.last(block) : consumer.previous; step; step = step.previous) {
          if (step.opcode.isBundle) continue;
          if (this.faults.has('takes-last-mfma')) needed = probe.needsIfRelated?.(step, state) ?? needed;
          if (probe.isProducer?.(step, state) ?? probe.needs(step, state) > 0) {
            needed = probe.needs(step, state);
            if (distance < (nearest?.distance ?? Infinity))
              nearest = { producer: step, distance, planned: 0, path: [] };
            return undefined;
          }
          const length = probe.length(step);
          distance += length > 0 && isNop(step.opcode) ? (step.operation.immediate(0) ?? 0) + 1 : length;
          state = probe.advance(step, state);
          if (state === EXPIRED || distance >= (this.window ?? probe.limit)) return undefined;
        }
        return { distance, state };
      },
    });
    return nearest && { ...nearest, needed };
  }

  override emittedRun(last: Step, isMember: (opcode: Opcode) => boolean): Step[] {
    const { shortest, longest } = HAZARD_FAULTS['short-clause-window'];
    if (!this.faults.has('short-clause-window')) return super.emittedRun(last, isMember);
    const run = super.emittedRun(last, isMember, longest);
    // Few runs are long enough to need the search of the whole function.
    return run.length <= shortest || usesFirstAgpr(this.fn) ? run : run.slice(-shortest);
  }

  protected override isEmitted(step: Step): boolean {
    const { opcode, anchor } = step;
    const endsClause = opcode.isInlineAsm || (opcode.isMeta && anchor.bundle !== undefined);
    return (endsClause && this.faults.has('short-clause-window')) || super.isEmitted(step);
  }
}

const hasBothKindsUnbundled = perFunction((fn) => {
  const kinds = new Set(fn.instructions.map(({ opcode, bundle }) => (bundle ? undefined : memoryKindOf(opcode))));
  return kinds.has('lds') && kinds.has('vmem');
});

const usesFirstAgpr = perFunction((fn): boolean => {
  const agpr = fn.isa.register('agpr0')!;
  return fn.instructions.some(({ operation }) => operation.readsRegister(agpr) || operation.writesRegister(agpr));
});
