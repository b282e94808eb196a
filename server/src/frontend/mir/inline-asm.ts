// LLVM after 22 spells the numbers of INLINEASM in words, as logs always have.
import { ASM_EFFECTS, ASM_KINDS } from '../../target/inline-asm.ts';
import type { Scanner } from './scanner.ts';
import type { Immediate } from '../../mir/operand.ts';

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
