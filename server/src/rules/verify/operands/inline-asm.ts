import { inlineAsmGroups } from '../../../mir/inline-asm.ts';
import { isRegisterOperand } from '../../../mir/operand.ts';
import { defineRule } from '../../define.ts';
import { counted } from '../../../support/wording.ts';

export const inlineAsm = defineRule({
  code: 'verify/inline-asm-operands',
  explanation:
    'INLINEASM takes its text, a number of at most 6 bits for its effects, and then groups: a flag word that counts the operands after it. ' +
    'Only implicit registers may follow the last group.',
  concerns: ({ isInlineAsm }) => isInlineAsm,
  checkInstr(verifier) {
    const { operands, opcodeWord } = verifier.operation;
    const [text, effects] = operands;
    if (text?.kind !== 'symbol')
      return verifier.report(text ?? opcodeWord, 'Inline assembly starts with its text, as in &"s_nop 0"');
    if (effects?.kind !== 'immediate' || effects.value < 0 || effects.value > 63) {
      return verifier.report(effects ?? opcodeWord, 'The text is followed by its effects, a number from 0 to 63');
    }
    const last = inlineAsmGroups(operands).at(-1);
    if (last && last.end > operands.length) {
      const announced = counted(last.end - last.start, 'operand');
      return verifier.report(last.flag, `This flag word declares ${announced}, and fewer follow`);
    }
    let position = last?.end ?? 2;
    if (operands[position]?.kind === 'metadata') position++;
    const stray = operands.slice(position).find((operand) => !isRegisterOperand(operand) || !operand.isImplicit);
    if (stray)
      verifier.report(stray, `No flag word covers ${verifier.nameOf(stray)}, so it must be an implicit register`);
  },
});
