// The numbers of INLINEASM in words, as later releases and all logs spell them.
import type { Scanner } from './scanner.ts';
import type { Immediate } from '../../mir/operand.ts';
import { ASM_EFFECTS, encodeAsmFlag, type AsmEffect } from '../../target/inline-asm.ts';

const EFFECT = `(?:${Object.keys(ASM_EFFECTS).join('|')})\\b`;
const EFFECTS = new RegExp(`${EFFECT}(?: +${EFFECT})*`, 'y');
const FLAG = /(?:reguse|regdef-ec|regdef|clobber|imm|mem|func)\b(?::\w+)?(?: tiedto:\$\d+)?(?: foldable)?/y;

/** The number that the words stand for. A register class is left out: its number differs between versions. */
export function parseAsmWords(scanner: Scanner): Immediate | undefined {
  const effects = scanner.word(EFFECTS);
  const word = effects ?? scanner.word(FLAG);
  if (!word) return undefined;
  const { text, start, end } = word;
  const tiedTo = /tiedto:\$(\d+)/.exec(text)?.[1];
  const value = effects
    ? text.split(/ +/).reduce((bits, name) => bits | ASM_EFFECTS[name as AsmEffect], 0)
    : encodeAsmFlag({
        kind: text.split(/[: ]/)[0],
        operandCount: 1,
        isTied: tiedTo !== undefined,
        data: Number(tiedTo ?? 0),
      });
  return { kind: 'immediate', from: start, to: end, value, isInWords: true };
}
