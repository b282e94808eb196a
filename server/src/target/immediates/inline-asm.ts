// The flags of INLINEASM, in the words of the comments that llc prints after them.
import { ASM_EFFECTS, ASM_KINDS } from '../inline-asm.ts';
import type { Isa } from '../isa.ts';

const MEMORY_CONSTRAINTS = ['?', 'es', 'i', 'k', 'm', 'o', 'v'];

/** The operand after the string. */
export function formatAsmEffects(value: number): string {
  return Object.keys(ASM_EFFECTS)
    .filter((word) => value & ASM_EFFECTS[word]!)
    .join(' ');
}

/** How many operands a flag describes. The next flag follows them. */
export function asmOperandCount(flag: number): number {
  return (flag >> 3) & 0x1fff;
}

export function formatAsmFlag(isa: Isa, flag: number): string | undefined {
  const kind = ASM_KINDS[flag & 7];
  const data = (flag >>> 16) & 0x7fff;
  if (!kind || kind === 'imm' || kind === 'func') return kind;
  if (flag >>> 31) return `${kind} tiedto:$${data}`;
  if (kind === 'mem') return `mem:${MEMORY_CONSTRAINTS[data] ?? data}`;
  const classId = (data & 0x3fff) - 1;
  const registerClass = classId < 0 ? '' : `:${isa.registerClassById(classId)?.name ?? `RC${classId}`}`;
  return `${kind}${registerClass}${data & 0x4000 ? ' foldable' : ''}`;
}
