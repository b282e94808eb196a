// In wave64, gfx11 can hand a later reader the old value of an SGPR that a VALU once read as its lane mask.
import type { PhysicalOperand } from '../../../mir/operand.ts';
import type { ParsedInstr } from '../../../mir/parsed-instr.ts';
import { depctrMask, depctrNoWait, encodeDepctr, type DepctrField } from '../../../target/depctr.ts';
import type { Register } from '../../../target/register.ts';
import { partsOfRegister } from '../engine/distance-rule.ts';
import { hazardRule, type HazardRule, type Remedy, type Scene } from '../engine/hazard.ts';
import { describePath, nameOfRegister } from '../engine/phrases.ts';
import { ENDED } from '../engine/search.ts';
import type { Step } from '../engine/timeline.ts';
import { isDivFmas, oneOf } from '../facts.ts';
import { depctrOf, describeFields, shiftPcOffsets, waitsFor } from './remedies.ts';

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
const UNCOUNTED = new Set(['exec', 'm0', 'sgpr_null', 'scc']);
const SCALAR_FIELDS: readonly DepctrField[] = ['sa_sdst', 'va_sdst', 'va_vcc'];

export const maskReadThenSgprWrite: HazardRule = hazardRule({
  name: 'mask-read-then-sgpr-write',
  explanation:
    'In wave64, the first write of an SGPR after a VALU has read it as a lane mask or carry must be followed by a ' +
    'wait, before any SGPR is read: for sa_sdst after an SALU, for va_vcc or va_sdst after a VALU.',
  source: 'fixVALUMaskWriteHazard; pull request 169213',
  gpus: (target) => target.generation === 11 && target.waveSize === 64,
  onlyWith: (opcode) => readsVccAsMask(opcode) || readsSrc2AsMask(opcode) || isDivFmas(opcode),
  consumes: (opcode) => opcode.isSALU || opcode.isVALU,
  mayProduce: ({ opcode }) => readsVccAsMask(opcode) || readsSrc2AsMask(opcode) || isDivFmas(opcode),
  find(consumer, scene) {
    const result = consumer.operation.writes.find(isCounted);
    if (!result) return undefined;
    const { register } = result;
    const hit = scene.search.worstBefore(consumer, {
      start: partsOfRegister(register, register),
      limit: 1,
      needs: ({ operation }) => Number(readsAsMask(operation, register)),
      length: () => 0,
      advance: (step, parts) =>
        step.waitStates === 0 ? parts : (parts & ~partsWritten(step.operation, register)) >>> 0 || ENDED,
    });
    const field = consumer.opcode.isSALU ? 'sa_sdst' : register.family === 'vcc' ? 'va_vcc' : 'va_sdst';
    if (!hit || isMended(consumer, field) || (scene.asLlc && losesWaitInLlc(consumer, scene))) return undefined;
    const cause = `${hit.producer.opcode.name} read ${nameOfRegister(register)} as a lane mask${describePath(hit.path)}`;
    return {
      span: result.nameSpan,
      lack: 1,
      hit,
      remedy: waitAfter(consumer, field, scene),
      message: (gpus) =>
        `This write must be followed by a wait for ${describeFields([field])} on ${gpus}, since ${cause}`,
    };
  },
});

function isCounted({ register, isImplicit }: PhysicalOperand): boolean {
  return register.family === 'vcc' || (!isImplicit && register.file === 'scalar' && !UNCOUNTED.has(register.family));
}

function readsAsMask(operation: ParsedInstr, register: Register): boolean {
  const { opcode } = operation;
  if (!opcode.isVALU) return false;
  if (readsSrc2AsMask(opcode)) return operation.physical('src2')?.register.overlaps(register) ?? false;
  return register.family === 'vcc' && (readsVccAsMask(opcode) || isDivFmas(opcode));
}

function partsWritten({ writes }: ParsedInstr, register: Register): number {
  return writes.reduce(
    (parts, write) => (isCounted(write) ? parts | partsOfRegister(register, write.register) : parts),
    0,
  );
}

/** Unlike llc 22, this counts the operands of inline assembly. */
function readsScalar({ operation, opcode }: Step): boolean {
  return !opcode.isMeta && !opcode.isBundle && operation.reads.some(isCounted);
}

/** The wait need not follow at once, since llc merges waits where no SGPR is read between them. */
function isMended(consumer: Step, field: DepctrField): boolean {
  let step = consumer.next;
  while (step && !readsScalar(step) && !waitsFor(step.operation, field) && !step.operation.isBroken) step = step.next;
  return step !== undefined && !readsScalar(step);
}

/** llc 22 merges the wait into that of a later write, even past inline assembly that reads an SGPR. */
function losesWaitInLlc(consumer: Step, scene: Scene): boolean {
  let passesReader = false;
  for (let step = consumer.next; step && (step.opcode.isInlineAsm || !readsScalar(step)); step = step.next) {
    if (step.opcode.isInlineAsm) passesReader ||= readsScalar(step);
    else if (step.operation.writes.some(isCounted))
      return passesReader && maskReadThenSgprWrite.find(step, scene) !== undefined;
  }
  return false;
}

function waitAfter(consumer: Step, field: DepctrField, scene: Scene): Remedy {
  // Later LLVM leaves the merging to another pass.
  const replaces = scene.isLatest ? [] : mergeableWaits(consumer, scene);
  let value = encodeDepctr(scene.target, [field]);
  for (const { operation } of replaces) {
    for (const mask of SCALAR_FIELDS.map(depctrMask))
      value = (value & ~mask) | Math.min(value & mask, depctrOf(operation)! & mask);
  }
  const wait = `S_WAITCNT_DEPCTR ${value}`;
  return { title: `Insert ${wait} after it`, after: [wait], replaces, rewrites: shiftPcOffsets(consumer.next) };
}

/** The waits for scalar results between the consumer and the last SGPR read above it. */
function mergeableWaits(consumer: Step, { target }: Scene): Step[] {
  const otherBits = SCALAR_FIELDS.reduce((bits, field) => bits & ~depctrMask(field), depctrNoWait(target));
  const waits: Step[] = [];
  for (let step: Step | undefined = consumer; step && !readsScalar(step); step = step.previous) {
    const value = depctrOf(step.operation);
    const isBundled = step.side === 'after' ? step.anchor.next?.bundle : step.anchor.bundle;
    if (value !== undefined && !isBundled && (value & otherBits) === otherBits) waits.push(step);
  }
  return waits;
}
