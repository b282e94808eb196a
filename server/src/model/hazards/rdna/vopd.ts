// Dual instructions that read a source wrongly.
import { perFunction } from '../../../mir/machine-function.ts';
import type { PhysicalOperand } from '../../../mir/operand.ts';
import type { ParsedInstr } from '../../../mir/parsed-instr.ts';
import { LATEST } from '../../../release/lifetime.ts';
import { distanceRule, VALUS, type Query } from '../distance-rule.ts';
import { fixedByWait } from '../fixes.ts';
import { hazardRule } from '../hazard.ts';
import { isGfx125x, isValu, isVgpr } from '../predicates.ts';
import { finishesValus } from './forwarding.ts';

/** A result is under way for this many VALUs: S_DELAY_ALU names none further back. */
const VALUS_UNDER_WAY = 4;
const SOURCES = ['src0', 'vsrc1'];

distanceRule({
  name: 'vopd-same-parity',
  explanation:
    'Where the two src0 or the two src1 of a dual instruction are different VGPRs, both even or both odd, it can fail ' +
    'to wait for the result in one of them. It is reported when the last 4 VALUs wrote both. Change one of the two registers, or wait for va_vdst.',
  source: 'LLVM pull request 220348; ROCm/aotriton issue 183',
  since: LATEST,
  unconfirmed: { why: 'LLVM after 23 avoids such pairs, but no source says how recent the writes must be' },
  gpus: (target) => target.generation === 11 && target.waveSize === 32 && !target.has('gfx11-7-insts'),
  consumer: 'A dual instruction whose X and Y sources are both even or both odd',
  isConsumer: (opcode) => opcode.isVOPD,
  consumerOperands: (dual) => SOURCES.flatMap((name) => pairOfOneParity(dual, name)),
  producer: 'a VALU write of',
  updateState: (operation, query, isWritten) => Number(isWritten === 1 || writesOtherSource(operation, query)),
  isProducer: (operation, query, isWritten) =>
    isValu(operation) && (isWritten === 1 || writesOtherSource(operation, query)),
  needs: VALUS_UNDER_WAY,
  measure: VALUS,
  isExpired: finishesValus,
  ...fixedByWait('va_vdst'),
});

function writesOtherSource(operation: ParsedInstr, { consumer, use }: Query): boolean {
  if (!isValu(operation)) return false;
  return SOURCES.some((name) => {
    const [x, y] = [consumer.physical(`${name}X`), consumer.physical(`${name}Y`)];
    const other = use === x ? y : use === y ? x : undefined;
    return other !== undefined && operation.writesRegister(other.register);
  });
}

function pairOfOneParity(dual: ParsedInstr, name: string): PhysicalOperand[] {
  const [x, y] = [dual.physical(`${name}X`), dual.physical(`${name}Y`)];
  if (!x || !y || !isVgpr(x) || !isVgpr(y) || x.register === y.register) return [];
  return (x.register.index - y.register.index) % 2 === 0 ? [x, y] : [];
}

hazardRule({
  name: 'vopd3-last-vgpr',
  explanation:
    'In a dual instruction whose X has 64 bits, Y misreads the last VGPR that the wave owns. That is the last of a ' +
    'group of 16 when the function uses no later one. Use another register, or two instructions.',
  source: 'LLVM pull request 224741',
  since: LATEST,
  unconfirmed: { why: 'The wave may own more VGPRs than the function uses' },
  gpus: isGfx125x,
  isConsumer: (opcode) => opcode.isVOPD3,
  find({ operation }, { fn, target }) {
    if (operation.physical('vdstX')?.register.bits !== 64) return undefined;
    const { vgprGranule } = target.limits;
    const isLast = ({ register: { index } }: PhysicalOperand): boolean =>
      (index + 1) % vgprGranule === 0 && highestVgpr(fn) === index;
    const operand = ['src0Y', 'vsrc1Y', 'vsrc2Y']
      .flatMap((name) => operation.physical(name) ?? [])
      .filter(isVgpr)
      .find(isLast);
    return (
      operand && {
        operand,
        missing: 1,
        message: (gpus) =>
          `Beside a 64-bit X, Y misreads ${operand.register.toString()} on ${gpus} if that is the last VGPR of the wave`,
      }
    );
  },
});

const highestVgpr = perFunction(({ instructions }) => {
  let highest = -1;
  for (const { operation, opcode } of instructions) {
    for (const { register } of opcode.isDebug ? [] : [...operation.reads, ...operation.writes])
      if (register.file === 'vgpr') highest = Math.max(highest, register.index + Math.ceil(register.bits / 32) - 1);
  }
  return highest;
});
