import { SegmentCache } from '../../analysis/check-cache.ts';
import type { Opcode } from '../../target/opcode.ts';
import type { Target } from '../../target/target.ts';
import { perSubtarget, type ModelContext } from '../context.ts';
import type { HazardRule } from './hazard.ts';

export interface Consumers {
  readonly ofWaitStates: readonly HazardRule[];
  readonly others: readonly HazardRule[];
}

/** Finds, once for each opcode, the rules that take it as their consumer. */
export class RulesByOpcode {
  /** A segment that is clean under these rules need not be under others. */
  readonly cacheOf = perSubtarget(() => new SegmentCache());
  readonly rules: readonly HazardRule[];
  private readonly target: Target;
  private readonly byOpcode: (Consumers | undefined)[] = [];

  private constructor(rules: readonly HazardRule[], target: Target) {
    this.rules = rules;
    this.target = target;
  }

  private static readonly shared = new WeakMap<Target, Map<string, RulesByOpcode>>();

  /** The functions of a file nearly always have the same rules, and share the work. */
  static of(wanted: readonly HazardRule[], { fn, target }: ModelContext): RulesByOpcode {
    const rules = wanted.filter((rule) => !rule.onlyWith || fn.opcodes.some(rule.onlyWith));
    const known = RulesByOpcode.shared.get(target) ?? new Map<string, RulesByOpcode>();
    const key = rules.map(({ name }) => name).join();
    if (!known.has(key)) RulesByOpcode.shared.set(target, known.set(key, new RulesByOpcode(rules, target)));
    return known.get(key)!;
  }

  rulesFor(opcode: Opcode): Consumers {
    return (this.byOpcode[opcode.id] ??= this.select(opcode));
  }

  private select(opcode: Opcode): Consumers {
    const isInstruction = !opcode.isBundle && opcode !== this.target.isa.unknownOpcode;
    const rules = isInstruction ? this.rules.filter((rule) => rule.isConsumer(opcode, this.target)) : [];
    return {
      ofWaitStates: rules.filter((rule) => rule.needsWaitStates),
      others: rules.filter((rule) => !rule.needsWaitStates),
    };
  }
}
