import { perObject } from '../../support/memoize.ts';
import { partitionPoint } from '../../support/partition-point.ts';
import type { Isa } from '../../target/isa.ts';
import { isAgprForm } from '../../target/name-patterns.ts';
import type { Opcode, OperandInfo } from '../../target/opcode.ts';
import type { Target } from '../../target/target.ts';
import type { Cursor } from '../cursor.ts';
import { signatureOf } from '../signature.ts';
import type { Typing } from '../typing.ts';
import { firstFew, type Suggestion } from './suggestion.ts';
import { Templates } from './template.ts';

/** There are tens of thousands. The client asks again with each letter. */
const MOST_OPCODES = 100;

export function suggestOpcodes({ context, line, block }: Cursor, { prefix, before, after }: Typing): Suggestion[] {
  const { target, hasGpu, subtargets } = context;
  const { isa } = target;
  const written = before.includes('=') ? (before.match(/[$%]\w+/g) ?? []) : undefined;
  const ownType = /\(([^()]+)\)/.exec(before)?.[1];
  const targets = hasGpu ? subtargets.map((each) => each.target) : [];
  const isOffered = (name: string): boolean => {
    const opcode = isa.opcode(name)!;
    return isWrittenInMir(opcode, targets) && (!written || opcode.defCount > 0 || opcode.isVariadic);
  };
  // Where operands follow already, only the name is being changed.
  const templates = after.trim() === '' ? new Templates(context, line, block) : undefined;
  return firstFew(namesLike(prefix, isa), MOST_OPCODES, isOffered).flatMap((name): Suggestion[] => {
    const opcode = isa.opcode(name)!;
    const expansion = templates ? templates.of(opcode, written, ownType) : {};
    return expansion ? [{ label: name, kind: 'opcode', documentation: signatureOf(opcode), ...expansion }] : [];
  });
}

/** The tables also list each instruction's encodings, such as `S_NOP_vi`, which only the assembler uses. */
export function isWrittenInMir(opcode: Opcode, targets: readonly Target[]): boolean {
  const isEncoding = !opcode.isPseudo && !opcode.isImage && !opcode.isVOPD;
  return !isEncoding && (targets.length === 0 || targets.some((target) => canRun(opcode, target)));
}

/** LLVM defines memory and SDWA forms that no GPU encodes, which `supports` cannot tell from pseudo instructions. */
function canRun(opcode: Opcode, target: Target): boolean {
  const needsEncoding = opcode.isSDWA || opcode.isVMEM || opcode.isDS;
  if (opcode.isSDWA && !target.has('sdwa')) return false;
  // The encoding goes by the family alone, and these forms have one on GPUs that lack them.
  if (target.generation >= 8 && opcode.forms.buffer?.addressing === 'addr64') return false;
  if (isAgprForm(opcode) && !target.has('gfx90a-insts')) return false;
  if (opcode.operands.some((slot) => isTiedAcrossClasses(opcode, slot, target))) return false;
  return target.supports(opcode) && (!needsEncoding || target.encoding(opcode) !== undefined);
}

/** No register can be both operands, as in the DPP forms of `V_MOVRELD_B32`. */
function isTiedAcrossClasses({ operands }: Opcode, slot: OperandInfo, target: Target): boolean {
  if (slot.tiedTo < 0) return false;
  const [use, result] = [target.classOf(slot), target.classOf(operands[slot.tiedTo]!)];
  return !!use && !!result && (use.bits !== result.bits || (result.hasVGPRs && !use.hasVGPRs && !use.hasAGPRs));
}

/** Those that start with the text, then those that hold its parts in order: `mfma16x16` finds `V_MFMA_F32_16X16X4F32`. */
function* namesLike(text: string, isa: Isa): Generator<string> {
  const names = sortedNames(isa);
  const start = text.toUpperCase();
  let first = partitionPoint(names, ({ upper }) => upper < start);
  for (; names[first]?.upper.startsWith(start); first++) yield names[first]!.name;
  // Each part takes the first place that it fits, so a long text costs no backtracking.
  const parts = start.match(/[A-Z]+|\d+/g) ?? [];
  for (const { name, upper } of names) {
    let end = 0;
    for (let index = 0; index < parts.length && end >= 0; index++) {
      const at = upper.indexOf(parts[index]!, end);
      end = at < 0 ? -1 : at + parts[index]!.length;
    }
    if (end > 0 && !upper.startsWith(start)) yield name;
  }
}

const sortedNames = perObject((isa: Isa) =>
  isa
    .opcodeNames()
    .map((name) => ({ name, upper: name.toUpperCase() }))
    .sort((a, b) => (a.upper < b.upper ? -1 : 1)),
);
