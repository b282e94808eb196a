// LLVM after 22 spells the numbers of INLINEASM in words, as logs always have.
import type { Scanner } from './scanner.ts';
import type { Immediate } from './tree.ts';

export const ASM_EFFECTS: Readonly<Record<string, number>> = {
  sideeffect: 1,
  mayload: 8,
  maystore: 16,
  isconvergent: 32,
  alignstack: 2,
  unwind: 64,
  attdialect: 0,
  inteldialect: 4,
};

/** By the low three bits of a flag word. */
export const ASM_KINDS = [undefined, 'reguse', 'regdef', 'regdef-ec', 'clobber', 'imm', 'mem', 'func'];

const EFFECT = `(?:${Object.keys(ASM_EFFECTS).join('|')})\\b`;
const EFFECTS = new RegExp(`${EFFECT}(?: +${EFFECT})*`, 'y');
const FLAG = /(?:reguse|regdef-ec|regdef|clobber|imm|mem|func)\b(?::\w+)?(?: tiedto:\$\d+)?(?: foldable)?/y;
const ONE_OPERAND = 1 << 3;
const IS_TIED = 2 ** 31;

/** The number that the words stand for. A register class is left out: its number differs between versions. */
export function parseAsmWords(scanner: Scanner): Immediate | undefined {
  const effects = scanner.word(EFFECTS);
  const word = effects ?? scanner.word(FLAG);
  if (!word) return undefined;
  const { text, start, end } = word;
  const tiedTo = /tiedto:\$(\d+)/.exec(text)?.[1];
  const value = effects
    ? text.split(/ +/).reduce((bits, name) => bits | ASM_EFFECTS[name]!, 0)
    : ASM_KINDS.indexOf(text.split(/[: ]/)[0]) + ONE_OPERAND + (tiedTo ? IS_TIED + Number(tiedTo) * 2 ** 16 : 0);
  return { kind: 'immediate', start, end, value, isInWords: true };
}
