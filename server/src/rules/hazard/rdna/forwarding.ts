// VALU results that gfx11 forwards wrongly, or too late.
import type { ParsedInstr } from '../../../mir/parsed-instr.ts';
import type { Register } from '../../../target/register.ts';
import { distanceRule, VALUS } from '../engine/distance-rule.ts';
import { hazardRule } from '../engine/hazard.ts';
import { describePath, nameOfRegister } from '../engine/phrases.ts';
import { ENDED, type Probe } from '../engine/search.ts';
import type { Step } from '../engine/timeline.ts';
import { isValu, isVgpr, withFeature } from '../facts.ts';
import { curedByWait, isDrain, waitBefore, waitsFor } from './remedies.ts';

const finishesValus = (operation: ParsedInstr): boolean => isDrain(operation) || waitsFor(operation, 'va_vdst');

export const valuPartialForwarding = hazardRule({
  name: 'valu-partial-forwarding',
  explanation:
    'In wave64, a VALU needs a wait for va_vdst when one source was written before an SALU write of EXEC and another ' +
    'after it, with at most 2 VALUs between those writes and at most 4 after the second.',
  source: 'fixVALUPartialForwardingHazard',
  gpus: (target) => target.generation === 11 && target.waveSize === 64,
  consumes: (opcode) => opcode.isVALU,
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
      span: early.nameSpan,
      lack: 1,
      hit,
      remedy: waitBefore(target, ['va_vdst']),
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
    if (finishesValus(operation)) return ENDED;
    const hasWrite = state >= FIRST_SOURCE;
    if (!opcode.isVALU)
      return hasWrite && opcode.isSALU && operation.writesRegister(this.exec) ? state | PAST_EXEC_WRITE : state;
    const written = this.writtenBy(operation);
    if (!hasWrite && written) return written;
    return (state & COUNT) < (hasWrite ? MOST_VALUS_BETWEEN : MOST_VALUS_AFTER) ? (state | written) + 1 : ENDED;
  }

  private writtenBy(operation: ParsedInstr): number {
    if (!isValu(operation)) return 0;
    return this.sources.reduce(
      (bits, source, index) => (operation.writesRegister(source) ? bits | (FIRST_SOURCE << index) : bits),
      0,
    );
  }
}

export const transResultUse = distanceRule({
  name: 'trans-result-use',
  explanation:
    'A VALU that reads a transcendental result needs a wait for va_vdst, unless 6 VALUs, 2 transcendentals, or a ' +
    'memory instruction or export lie between.',
  source: 'fixVALUTransUseHazard',
  gpus: withFeature('valu-trans-use-hazard'),
  onlyWith: (opcode) => opcode.isTRANS,
  consumes: (opcode) => opcode.isVALU,
  subjects: (consumer) => consumer.sources.filter(isVgpr),
  producer: 'a transcendental write of',
  produces: ({ opcode }) => opcode.isTRANS,
  needs: 6,
  measure: VALUS,
  carry: ({ opcode }, _, passed) => (opcode.isTRANS ? passed + 1 : passed),
  endsAt: (operation, _, passed) => finishesValus(operation) || (operation.opcode.isTRANS && passed > 0),
  ...curedByWait('va_vdst'),
  llc: { isExact: true },
});
