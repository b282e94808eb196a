// Fixes are built with numbers. This gives their waits the spelling of a function that has them in words.
import type { MachineFunction } from '../mir/machine-function.ts';
import type { Target } from '../target/target.ts';
import { waitInWords } from '../target/wait-words.ts';
import type { TextEdit } from '../text/source.ts';

const WAIT = /^([ \t]*(S_WAIT\w+)[ \t]+)(\d+)\b/gm;

export function withWaitsInWords(edits: readonly TextEdit[], { lines }: MachineFunction, target: Target): TextEdit[] {
  return edits.map(({ range, newText }) => {
    // An edit may replace only the count, so the opcode is in the text before it.
    const before = lines[range.start.line]?.slice(0, range.start.character) ?? '';
    const text = (before + newText).replace(WAIT, (whole, head: string, name: string, value: string, at: number) => {
      const opcode = at + head.length >= before.length && target.isa.opcode(name);
      const words = opcode && waitInWords(target, opcode, Number(value));
      return words ? head + words : whole;
    });
    return { range, newText: text.slice(before.length) };
  });
}
