// In wave64, gfx11 can hand a later reader the old value of an SGPR that a VALU once read as its lane mask.
import type { ParsedInstr } from '../../../mir/parsed-instr.ts';
import { depctrOf, waitsForDepctr } from '../../../mir/waits.ts';
import { LATEST } from '../../../release/lifetime.ts';
import { depctrMask, depctrNoWait, encodeDepctr, type DepctrField } from '../../../target/depctr.ts';
import { coveredDwords } from '../../../target/lane-bitmask.ts';
import { oneOf } from '../../../target/names.ts';
import type { Register } from '../../../target/register.ts';
import { depctrWait, describeFields, shiftPcOffsets } from '../fixes.ts';
import { hazardRule, type HazardContext, type HazardFix } from '../hazard.ts';
import { describePath, nameOfRegister } from '../phrases.ts';
import { isDivFmas, isMaskRegister, readsMaskRegister } from '../predicates.ts';
import { EXPIRED } from '../search.ts';
import type { Step } from '../timeline.ts';

const MASK_READERS = [
  'V_CNDMASK_B32',
  'V_CNDMASK_B16_t16',
  'V_CNDMASK_B16_fake16',
  'V_ADDC_U32',
  'V_SUBB_U32',
  'V_SUBBREV_U32',
] as const;
const readsVccAsMask = oneOf(MASK_READERS.flatMap((name) => [`${name}_e32`, `${name}_dpp`] as const));
const readsSrc2AsMask = oneOf(MASK_READERS.flatMap((name) => [`${name}_e64`, `${name}_e64_dpp`] as const));
const SCALAR_FIELDS: readonly DepctrField[] = ['sa_sdst', 'va_sdst', 'va_vcc'];

hazardRule({
  name: 'mask-read-then-sgpr-write',
  explanation:
    'In wave64, the first write of an SGPR after a VALU has read it as a lane mask or carry must be followed by a ' +
    'wait, before any SGPR is read: for sa_sdst after an SALU, for va_vcc or va_sdst after a VALU.',
  recognizer: 'fixVALUMaskWriteHazard',
  source: 'LLVM pull request 169213',
  gpus: (target) => target.generation === 11 && target.waveSize === 64,
  onlyWith: (opcode) => readsVccAsMask(opcode) || readsSrc2AsMask(opcode) || isDivFmas(opcode),
  isConsumer: (opcode) => opcode.isSALU || opcode.isVALU,
  mayProduce: ({ opcode }) => readsVccAsMask(opcode) || readsSrc2AsMask(opcode) || isDivFmas(opcode),
  find(consumer, context) {
    const result = consumer.operation.writes.find(isMaskRegister);
    if (!result) return undefined;
    const { register } = result;
    const hit = context.search.worstBefore(consumer, {
      start: coveredDwords(register, register),
      limit: 1,
      needs: ({ operation }) => Number(readsAsMask(operation, register)),
      length: () => 0,
      advance: (step, parts) =>
        step.waitStates === 0 ? parts : (parts & ~partsWritten(step.operation, register)) >>> 0 || EXPIRED,
    });
    const field = consumer.opcode.isSALU ? 'sa_sdst' : register.family === 'vcc' ? 'va_vcc' : 'va_sdst';
    if (!hit || isWaitedFor(consumer, field)) return undefined;
    const cause = `${hit.producer.opcode.name} read ${nameOfRegister(register)} as a lane mask${describePath(hit.path)}`;
    return {
      operand: result,
      missing: 1,
      hit,
      fix: waitAfter(consumer, field, context),
      message: (gpus) =>
        `This write must be followed by a wait for ${describeFields([field])} on ${gpus}, since ${cause}`,
    };
  },
});

function readsAsMask(operation: ParsedInstr, register: Register): boolean {
  const { opcode } = operation;
  if (!opcode.isVALU) return false;
  if (readsSrc2AsMask(opcode)) return operation.physical('src2')?.register.overlaps(register) ?? false;
  return register.family === 'vcc' && (readsVccAsMask(opcode) || isDivFmas(opcode));
}

function partsWritten({ writes }: ParsedInstr, register: Register): number {
  return writes.reduce(
    (parts, write) => (isMaskRegister(write) ? parts | coveredDwords(register, write.register) : parts),
    0,
  );
}

/** The wait need not follow at once, since llc merges waits where no SGPR is read between them. */
function isWaitedFor(consumer: Step, field: DepctrField): boolean {
  let step = consumer.next;
  while (step && !readsMaskRegister(step) && !waitsForDepctr(step.operation, field) && !step.operation.isBroken)
    step = step.next;
  return step !== undefined && !readsMaskRegister(step);
}

function waitAfter(consumer: Step, field: DepctrField, context: HazardContext): HazardFix {
  // Later LLVM leaves the merging to another pass.
  const replaces = context.rules >= LATEST ? [] : mergeableWaits(consumer, context);
  let value = encodeDepctr(context.target, [field]);
  for (const { operation } of replaces) {
    for (const mask of SCALAR_FIELDS.map(depctrMask))
      value = (value & ~mask) | Math.min(value & mask, depctrOf(operation)! & mask);
  }
  const after = [depctrWait(context.target, value)];
  return {
    title: `Insert S_WAITCNT_DEPCTR ${value} after it`,
    after,
    replaces,
    changes: shiftPcOffsets(consumer.next),
  };
}

/** The waits for scalar results between the consumer and the last SGPR read above it. */
function mergeableWaits(consumer: Step, { target }: HazardContext): Step[] {
  const otherBits = SCALAR_FIELDS.reduce((bits, field) => bits & ~depctrMask(field), depctrNoWait(target));
  const waits: Step[] = [];
  for (let step: Step | undefined = consumer; step && !readsMaskRegister(step); step = step.previous) {
    const value = depctrOf(step.operation);
    const isBundled = step.side === 'after' ? step.anchor.next?.bundle : step.anchor.bundle;
    if (value !== undefined && !isBundled && (value & otherBits) === otherBits) waits.push(step);
  }
  return waits;
}
