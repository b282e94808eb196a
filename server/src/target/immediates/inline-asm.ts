// The flags of INLINEASM, in the words of the comments that llc prints after them.
import { ASM_EFFECTS, decodeAsmFlag } from '../inline-asm.ts';
import type { Isa } from '../isa.ts';

const MEMORY_CONSTRAINTS = ['?', 'es', 'i', 'k', 'm', 'o', 'v'];

/** The operand after the string. */
export function formatAsmEffects(value: number): string {
  return Object.entries(ASM_EFFECTS)
    .flatMap(([word, bit]) => (value & bit ? word : []))
    .join(' ');
}

export function formatAsmFlag(isa: Isa, flag: number): string | undefined {
  const { kind, isTied, data } = decodeAsmFlag(flag);
  if (!kind || kind === 'imm' || kind === 'func') return kind;
  if (isTied) return `${kind} tiedto:$${data}`;
  if (kind === 'mem') return `mem:${MEMORY_CONSTRAINTS[data] ?? data}`;
  const classId = (data & 0x3fff) - 1;
  const registerClass = classId < 0 ? '' : `:${isa.registerClassById(classId)?.name ?? `RC${classId}`}`;
  return `${kind}${registerClass}${data & 0x4000 ? ' foldable' : ''}`;
}
