// The job of si-insert-waitcnts: reports what the analysis finds missing.
import type { Point } from '../../analysis/path-walk.ts';
import type { FixOptions } from '../../fixes/fix.ts';
import { buildMI } from '../../mir/build-mi.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import { describeCounts, type Waitcnt } from '../../target/waitcnt.ts';
import { type Finding, type FunctionCheck, type FunctionContext, type Related, type Rule, withNote } from '../rule.ts';
import { listOf } from '../../support/wording.ts';
import { analyzeWaitcnt, missingBehindBarriers, type WaitcntAnalysis } from '../../model/waitcnt/analysis.ts';
import { entryWaitsOf, isCallable } from '../../model/waitcnt/entry.ts';
import { type WaitcntGenerator, placeAbove } from '../../fixes/waitcnt-generator.ts';
import type { MissingWait } from '../../model/waitcnt/model.ts';
import { countsOfNeeds, type Cause, type RequiredWait } from '../../model/waitcnt/required-waits.ts';
import { VA_VDST } from '../../target/counter-events.ts';
import { AUTHORS_WAIT_CHECKS } from './authors.ts';
import { reportWithFlat } from './flat.ts';
import { initialVmem } from './initial-vmem.ts';
import { OtherGpu } from './other-gpu.ts';
import { ProducerFinder } from '../../model/waitcnt/producers.ts';
import * as rules from './rules.ts';
import { describeBriefly, describeNeed, describeProducer } from './wording.ts';
import { withWait, type WaitOffer } from './offer.ts';

const RULE_OF_CAUSE: Readonly<Record<Cause, Rule>> = {
  'result-read': rules.resultRead,
  'result-overwritten': rules.resultOverwritten,
  'source-overwritten': rules.sourceOverwritten,
  'exec-overwritten': rules.sourceOverwritten,
  'lds-dma': rules.ldsDma,
  'async-mark': rules.asyncMark,
  'scalar-read': rules.storeAfterScalarLoad,
  return: rules.functionReturn,
  barrier: rules.barrier,
  invalidate: rules.requiredWait,
  'gs-done': rules.requiredWait,
  gds: rules.requiredWait,
  forced: rules.requiredWait,
  vccz: rules.staleVccz,
  'lds-write-at-barrier': rules.ldsWriteAtBarrier,
};

export const waitcntChecks: readonly FunctionCheck[] = [
  initialVmem,
  {
    rules: [...new Set(Object.values(RULE_OF_CAUSE)), rules.functionEntry, rules.expertScheduling],
    run(context) {
      const { fn } = context;
      if (fn.blocks.length === 0) return;
      const isUndecided = fn.info.isAssembly && fn.opcodes.some((opcode) => opcode.isFLAT && opcode.usesLgkmCnt);
      if (isUndecided) reportWithFlat(context, (each, isFlatGlobal) => new Reporter(each, isFlatGlobal).reportAll());
      else new Reporter(context, false).reportAll();
    },
  },
  ...AUTHORS_WAIT_CHECKS,
];

const ruleOf = ({ counter, cause }: RequiredWait): Rule =>
  counter >= VA_VDST ? rules.expertScheduling : RULE_OF_CAUSE[cause];

class Reporter {
  private readonly context: FunctionContext;
  private readonly analysis: WaitcntAnalysis;
  private readonly producers: ProducerFinder;
  private readonly isDue: boolean;
  private readonly others: readonly OtherGpu[];

  constructor(context: FunctionContext, isFlatGlobal: boolean) {
    this.context = context;
    this.analysis = analyzeWaitcnt(context, isFlatGlobal);
    this.producers = new ProducerFinder(context.fn, this.analysis.model);
    this.isDue = context.stage.waits.waitcnt === 'due';
    this.others = context.subtargets
      .filter(({ target }) => target !== context.target)
      .map((other) => new OtherGpu(context.on(other)));
  }

  reportAll(): void {
    if (isCallable(this.context)) this.reportEntry();
    for (const [block, { need, counts }] of this.analysis.flushes) {
      const fix = this.fixAt(
        placeAbove(block, block.instructions.length),
        counts,
        [],
        ` before the loop, in ${block.name}`,
      );
      this.report(RULE_OF_CAUSE[need.cause], { ...this.describe([need], need.consumer), identity: 'before-loop' }, fix);
    }
    for (const missingWait of this.analysis.missingWaits) this.reportMissingWait(missingWait);
    if (this.context.fn.info.isAssembly) this.reportBehindBarriers();
  }

  /** Handwritten kernels load across barriers on purpose and silence that, which must not hide a read that is too early. */
  private reportBehindBarriers(): void {
    for (const { place, needs } of missingBehindBarriers(this.context, this.analysis)) {
      const offer = this.fixAt(placeAbove(place.block, place.index), countsOfNeeds(needs), []);
      // The barrier's fix comes first, and makes this one needless.
      this.report(ruleOf(needs[0]!), this.describe(needs, place), offer, { isIndependent: false });
    }
  }

  private reportEntry(): void {
    const { fn, target } = this.context;
    const { info } = this.analysis.model;
    const entry = fn.blocks[0]!;
    const { waits, missing } = entryWaitsOf(info, entry);
    const counts = describeCounts(target, missing);
    if (counts === '') return;
    const others = this.others.map((other) => other.demandAtEntry());
    const generate = (generator: WaitcntGenerator): void => generator.atEntry(waits, missing);
    this.report(
      rules.functionEntry,
      {
        range: entry.instructions.find(({ opcode }) => !opcode.isMeta)?.range() ?? entry.range,
        message: (gpus) =>
          `The caller's loads may be outstanding: a callable function must start with ${counts} on ${gpus}`,
      },
      { title: `Wait for ${counts}`, info, counts: missing, others, generate },
    );
  }

  private reportMissingWait({ place: below, needs, needsFreshVccz, ldsWrite }: MissingWait): void {
    const place = placeAbove(below.block, below.index);
    const { target } = this.context;
    const { vcc } = target.isa.special;
    const fix = this.fixAt(
      place,
      countsOfNeeds(needs),
      needsFreshVccz ? [buildMI(target, 'S_MOV_B64', [vcc, vcc])] : [],
    );
    if (needs.length > 0) this.report(ruleOf(needs[0]!), this.describe(needs, below), fix);
    else if (needsFreshVccz) {
      const cause = `a write of half of VCC${target.generation < 8 ? ' or a scalar load' : ''}`;
      const message = (gpus: string): string =>
        `VCCZ may not match VCC after ${cause} on ${gpus}; write all of VCC again`;
      this.report(rules.staleVccz, { range: below.block.instructions[below.index]!.range(), message }, fix);
    }
    // Before the waits are due, the fence that supplies this one may not be expanded yet.
    if (ldsWrite && this.isDue) {
      const offer = this.fixAt(place, countsOfNeeds([ldsWrite]), [], '', true);
      const [finding, isIndependent] = [this.describe([ldsWrite], below), needs.length === 0];
      if (ldsWrite.cause !== 'lds-dma') return this.report(rules.ldsWriteAtBarrier, finding, offer, { isIndependent });
      // A plain `fix` must not serialize a kernel that fills one buffer while it reads another.
      const doubted = withNote(finding, ', unless it is to other bytes of LDS');
      this.report(rules.ldsDma, { ...doubted, severity: 'info' }, offer, { isIndependent, isSafe: false });
    }
  }

  private describe(needs: readonly RequiredWait[], below: Point): Finding {
    const { target } = this.context;
    const origins = needs.map((need) => this.producers.find(need, below));
    const [first, ...rest] = needs as [RequiredWait, ...RequiredWait[]];
    const further = rest.map((need, index) => describeBriefly(target, need, origins[index + 1]));
    const related = origins.flatMap((origin, index): Related[] => [
      ...(origin ? [{ range: origin.producer.range(), message: describeProducer(needs[index]!) }] : []),
      ...(origin?.wait ? [{ range: origin.wait.instruction.range(), message: 'This wait is too loose' }] : []),
    ]);
    const path = origins[0]?.path.map(({ number }) => number) ?? [];
    const isDoubted = needs.every(({ hasOverflowed }) => hasOverflowed);
    const doubt = isDoubted ? '. A full counter has probably stalled for it already, but llc waits' : '';
    return {
      ...(isDoubted && { severity: 'info' }),
      range: first.consumer.range(first.operand),
      message: (gpus) =>
        describeNeed(target, first, origins[0], gpus) +
        (rest.length > 0 ? `. It also needs ${listOf(further)}` : doubt),
      related,
      identity: 'wait',
      ...(path.length > 1 && { path }),
    };
  }

  private fixAt(
    place: Point,
    counts: Waitcnt,
    extra: readonly ParsedInstr[],
    where = '',
    isForLdsWrite = false,
  ): WaitOffer {
    const { context } = this;
    const { info } = this.analysis.model;
    const wait = describeCounts(context.target, counts);
    const title =
      wait === '' ? 'Write VCC again' : `Wait for ${wait}${where}${extra.length > 0 ? ' and write VCC again' : ''}`;
    const others = this.others.map((other) => other.demandAt(place, isForLdsWrite));
    return { title, info, counts, others, generate: (generator) => generator.at(place, counts, extra) };
  }

  private report(rule: Rule, finding: Finding, offer: WaitOffer, options?: FixOptions): void {
    this.context.report(
      rule,
      withWait(this.context, finding, offer, { isSafe: true, isIndependent: true, ...options }),
    );
  }
}
