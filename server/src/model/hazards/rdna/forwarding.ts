// VALU results that gfx11 and gfx12.5 forward wrongly, or too late.
import type { ParsedInstr } from '../../../mir/parsed-instr.ts';
import { waitsForDepctr } from '../../../mir/waits.ts';
import { LATEST } from '../../../release/lifetime.ts';
import type { Register } from '../../../target/register.ts';
import { distanceRule, VALUS, type DistanceDeclaration } from '../distance-rule.ts';
import { fixedBy, fixedByWait, vectorNop, waitBefore } from '../fixes.ts';
import { hazardRule } from '../hazard.ts';
import { describePath, nameOfRegister } from '../phrases.ts';
import { isGfx125x, isResult, isValu, isVgpr, operandNamed, waitsForAllValus, withFeature } from '../predicates.ts';
import { EXPIRED, type Probe } from '../search.ts';
import type { Step } from '../timeline.ts';

export const finishesValus = (operation: ParsedInstr): boolean =>
  waitsForAllValus(operation) || waitsForDepctr(operation, 'va_vdst');

hazardRule({
  name: 'valu-partial-forwarding',
  explanation:
    'In wave64, a VALU needs a wait for va_vdst when one source was written before an SALU write of EXEC and another ' +
    'after it, with at most 2 VALUs between those writes and at most 4 after the second.',
  recognizer: 'fixVALUPartialForwardingHazard',
  gpus: (target) => target.generation === 11 && target.waveSize === 64,
  isConsumer: (opcode) => opcode.isVALU,
  mayProduce: isValu,
  find(consumer, { search, target }) {
    const vgprs = consumer.operation.sources.filter(isVgpr);
    const sources = [...new Set(vgprs.map(({ register }) => register))].slice(0, MOST_SOURCES);
    const hit =
      sources.length > 1 ? search.worstBefore(consumer, new SplitWrites(sources, target.isa.special.exec)) : undefined;
    if (!hit) return undefined;
    const early = vgprs.find(({ register }) => hit.producer.operation.writesRegister(register))!;
    const cause = `${nameOfRegister(early.register)} was written before an SALU write of $exec (by ${hit.producer.opcode.name}) and another source after it`;
    return {
      operand: early,
      missing: 1,
      hit,
      fix: waitBefore(target, ['va_vdst']),
      message: (gpus) =>
        `${consumer.opcode.name} needs a wait for va_vdst(0) on ${gpus}: ${cause}${describePath(hit.path)}`,
    };
  },
});

// The state: a count of VALUs in the low bits, then the flag, then a bit for each source whose latest write was met.
const COUNT = 7;
const PAST_EXEC_WRITE = 8;
const FIRST_SOURCE = 16;
const MOST_SOURCES = 16;
const MOST_VALUS_AFTER = 4;
const MOST_VALUS_BETWEEN = 2;

/** The count is of the VALUs since the consumer until a source's write is met, and from that write on afterwards. */
class SplitWrites implements Probe {
  readonly start = 0;
  readonly limit = 1;
  private readonly sources: readonly Register[];
  private readonly exec: Register;

  constructor(sources: readonly Register[], exec: Register) {
    this.sources = sources;
    this.exec = exec;
  }

  needs({ operation }: Step, state: number): number {
    return state & PAST_EXEC_WRITE && !finishesValus(operation) && this.writtenBy(operation) & ~state ? 1 : 0;
  }

  length(): number {
    return 0;
  }

  advance({ operation, opcode }: Step, state: number): number {
    if (finishesValus(operation)) return EXPIRED;
    const hasWrite = state >= FIRST_SOURCE;
    if (!opcode.isVALU)
      return hasWrite && opcode.isSALU && operation.writesRegister(this.exec) ? state | PAST_EXEC_WRITE : state;
    const written = this.writtenBy(operation);
    if (!hasWrite && written) return written;
    return (state & COUNT) < (hasWrite ? MOST_VALUS_BETWEEN : MOST_VALUS_AFTER) ? (state | written) + 1 : EXPIRED;
  }

  private writtenBy(operation: ParsedInstr): number {
    if (!isValu(operation)) return 0;
    return this.sources.reduce(
      (bits, source, index) => (operation.writesRegister(source) ? bits | (FIRST_SOURCE << index) : bits),
      0,
    );
  }
}

export const transResult = {
  gpus: withFeature('valu-trans-use-hazard'),
  onlyWith: (opcode) => opcode.isTRANS,
  isProducer: ({ opcode }) => opcode.isTRANS,
  needs: 6,
  measure: VALUS,
  updateState: ({ opcode }, _, passed) => (opcode.isTRANS ? passed + 1 : passed),
  isExpired: (operation, _, passed) => finishesValus(operation) || (operation.opcode.isTRANS && passed > 0),
  ...fixedByWait('va_vdst'),
} satisfies Partial<DistanceDeclaration>;

distanceRule({
  ...transResult,
  name: 'trans-result-use',
  explanation:
    'A VALU that reads a transcendental result needs a wait for va_vdst, unless 6 VALUs, 2 transcendentals, or a ' +
    'memory instruction or export lie between.',
  recognizer: 'fixVALUTransUseHazard',
  isConsumer: (opcode) => opcode.isVALU,
  consumerOperands: (consumer) => consumer.sources.filter(isVgpr),
  producer: 'a transcendental write of',
});

const vdst = operandNamed('vdst');

distanceRule({
  name: 'trans-coexecution',
  explanation:
    "A VALU that is not transcendental needs another VALU before it reads a transcendental's result or overwrites its " +
    "source. For a dual instruction's results the hazard is only inferred, so it is an info.",
  recognizer: 'fixVALUTransCoexecutionHazards',
  gpus: (target) => target.hasOr('trans-coexecution-hazard', isGfx125x(target)),
  onlyWith: (opcode) => opcode.isTRANS,
  isConsumer: (opcode) => opcode.isVALU && !opcode.isTRANS,
  consumerOperands: (consumer, { rules }) => [
    ...consumer.sources,
    ...(rules >= LATEST && consumer.opcode.isVOPD ? consumer.results : vdst(consumer)),
  ],
  isInferred: (use, consumer) => consumer.opcode.isVOPD && isResult(use, consumer),
  producer: "a transcendental's use of",
  isProducer: ({ opcode }) => opcode.isTRANS,
  producerOperands(trans, { use, consumer }) {
    if (!isResult(use, consumer)) return vdst(trans);
    // The `vdst` of an LDS transfer is a source as well.
    return consumer.sources.some((source) => source === use) ? [...trans.sources, ...vdst(trans)] : trans.sources;
  },
  isExpired: isValu,
  ...fixedBy('a VALU instruction', vectorNop),
});
