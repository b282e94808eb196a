// What llc will still insert along one path: the counter model's waits, then the hazard model's NOPs.
import type { Settings } from '@amdgpu-mir/shared';
import type { WaitcntInfo } from '../../analysis/counters/waitcnt-info.ts';
import { FunctionBuilder } from '../../mir/function-builder.ts';
import { NO_INFO } from '../../mir/function-info.ts';
import { MachineFunction, MachineInstr } from '../../mir/machine-function.ts';
import { valueKeyOf } from '../../mir/operand.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import type { Label } from '../../mir/statements.ts';
import { buildWaits } from '../../mir/waits.ts';
import { getOrCreate } from '../../support/get-or-create.ts';
import { groupBy } from '../../support/group-by.ts';
import type { Waitcnt } from '../../target/waitcnt.ts';
import type { ModelContext } from '../context.ts';
import { LONGEST_MFMA_WAIT } from '../hazards/cdna/mfma-timing.ts';
import type { HazardRule } from '../hazards/hazard.ts';
import { hazardRulesFor } from '../hazards/index.ts';
import { findHazards, type FoundHazard } from '../hazards/recognizer.ts';
import { nopCapacity } from '../hazards/timeline.ts';
import type { WaitcntBrackets } from '../waitcnt/brackets.ts';
import { WaitcntModel } from '../waitcnt/model.ts';
import { countsOfNeeds } from '../waitcnt/required-waits.ts';
import type { CostContext } from './context.ts';
import { scalarNops } from '../hazards/fixes.ts';

/** One instruction that the GPU will run. */
export interface Emitted {
  readonly operation: ParsedInstr;
  /** That of the instruction of the text that it comes from or serves, within its segment. */
  readonly offset: number;
  /** llc will insert it: `waitcnt`, or the name of a hazard rule. */
  readonly insertedFor: string | undefined;
}

export interface PreviewState {
  readonly brackets: WaitcntBrackets;
  /** The last instructions, as far back as wait states count. */
  recent: readonly ParsedInstr[];
}

/** No branch names it. */
const SCRATCH_LABEL: Label = {
  kind: 'label',
  number: 2 ** 31,
  irName: undefined,
  attributes: undefined,
  start: 0,
  end: 0,
};
const SYSTEM_SCOPE = 1;

export class Preview {
  private readonly counters: WaitcntModel;
  private readonly scope: Omit<ModelContext, 'fn' | 'caches'>;
  private readonly rules: readonly HazardRule[];
  /** Equal ones are one object, so that states can be compared. */
  private readonly inserted = new Map<string, ParsedInstr>();

  /** It follows the file's own llc, whatever `--rules` says. */
  constructor(context: CostContext, info: WaitcntInfo) {
    const { release, target, hasGpu, ir, attributes } = context;
    const settings = { ...context.settings, rules: `llvm-${release.major}` as Settings['rules'] };
    this.counters = new WaitcntModel(info, release.major);
    this.scope = { target, hasGpu, ir, attributes, settings };
    this.rules = hazardRulesFor({ ...context, settings }).filter((rule) => !rule.needsWholeFunction);
  }

  withWaits(state: PreviewState, code: readonly Emitted[], anchor: MachineInstr): Emitted[] {
    const { target } = this.scope;
    const result: Emitted[] = [];
    for (const each of code) {
      const { operation, offset } = each;
      const isFence = operation.opcode.name === 'ATOMIC_FENCE';
      const step = new MachineInstr(operation, anchor.block, anchor.origin, anchor.line, undefined);
      const needs = this.counters.step(state.brackets, step)?.needs;
      const counts = isFence ? this.countsOfFence(operation) : needs && countsOfNeeds(needs);
      if (isFence) this.counters.applyWaitcnt(state.brackets, counts!);
      const waits = counts ? buildWaits(target, counts) : [];
      for (const wait of waits) result.push({ operation: this.intern(wait), offset, insertedFor: 'waitcnt' });
      if (!isFence) result.push(each);
    }
    return result;
  }

  withNops(state: PreviewState, code: readonly Emitted[], anchor: MachineInstr): Emitted[] {
    const { recent } = state;
    const builder = new FunctionBuilder(anchor.origin);
    builder.addBlock(SCRATCH_LABEL, 0);
    for (const operation of recent) builder.addInstruction(operation, 0);
    for (const { operation } of code) builder.addInstruction(operation, 0);
    const { target } = this.scope;
    const fn = new MachineFunction({ name: '', info: NO_INFO, lines: [] }, target.isa, builder.finish());
    const found = findHazards({ ...this.scope, fn, caches: new Map() }, this.rules, [target]).filter(
      ({ byLlc }) => byLlc > 0,
    );
    const byConsumer = groupBy(found, ({ consumer }) => consumer.anchor.index - recent.length);
    const result = code.flatMap((each, at) => {
      const hazards = byConsumer.get(at);
      return hazards ? this.around(each, hazards) : each;
    });
    state.recent = [...recent, ...result.map(({ operation }) => operation)].slice(-LONGEST_MFMA_WAIT);
    return result;
  }

  private around(consumer: Emitted, hazards: readonly FoundHazard[]): Emitted[] {
    const { target } = this.scope;
    const emit = (operation: ParsedInstr, { rule }: FoundHazard): Emitted => ({
      operation: this.intern(operation),
      offset: consumer.offset,
      insertedFor: rule.name,
    });
    const on = (side: string): Emitted[] =>
      hazards.flatMap((hazard) =>
        hazard.rule.needsWaitStates
          ? []
          : hazard.fix.inserted.filter((step) => step.side === side).map((step) => emit(step.operation, hazard)),
      );
    const [worst] = hazards
      .filter(({ rule }) => rule.needsWaitStates)
      .sort((a, b) => b.hazard.missing - a.hazard.missing);
    const nops = scalarNops(target, worst?.byLlc ?? 0, nopCapacity(target)).map((nop) => emit(nop, worst!));
    return [...on('before'), ...nops, consumer, ...on('after')];
  }

  /** Roughly SIMemoryLegalizer's: before gfx10, the waves of a work-group share a cache and need not wait for it. */
  private countsOfFence(fence: ParsedInstr): Waitcnt {
    const { target } = this.scope;
    if (target.generation < 10 && fence.immediate(1) !== SYSTEM_SCOPE) return { ds: 0 };
    return target.has('vscnt') ? { ds: 0, load: 0, store: 0 } : { ds: 0, load: 0 };
  }

  private intern(operation: ParsedInstr): ParsedInstr {
    const key = [operation.opcode.name, ...operation.explicit.map(valueKeyOf)].join();
    return getOrCreate(this.inserted, key, () => operation);
  }
}
