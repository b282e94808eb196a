import { dropFlag } from '../../../fixes/flags.ts';
import { groupBy } from '../../../support/group-by.ts';
import { defineRule } from '../../define.ts';
import type { FunctionContext } from '../../rule.ts';
import { counted } from '../../../support/wording.ts';
import { reservedRegistersOf, type PhysicalPlace } from './physical-scan.ts';

export const renamableReserved = defineRule({
  code: 'verify/renamable-reserved',
  explanation:
    'A reserved register cannot be `renamable`. Reserved are the special registers, those that ' +
    "`machineFunctionInfo` names, and all beyond the function's register budget. The fix drops the flag.",
  source: 'SIRegisterInfo::getReservedRegs',
  needs: ['verifier'],
});

/** Once for each reason: a kernel pasted without its IR has a smaller budget, and thousands of such operands. */
export function reportRenamable(context: FunctionContext, all: readonly PhysicalPlace[]): void {
  const byReason = groupBy(all, ({ operand }) => reservedRegistersOf(context).reasonFor(operand.register)!);
  for (const [reason, places] of byReason) {
    const { instruction, operand } = places[0]!;
    const more = places.length > 1 ? ` (and ${counted(places.length - 1, 'more place')} in this function)` : '';
    context.report(renamableReserved, {
      range: instruction.range(operand),
      message: (gpus) =>
        `${operand.register.toString()} cannot be renamable: on ${gpus} it is reserved, being ${reason}${more}`,
      fixes: [{ title: "Drop 'renamable'", edits: () => places.map((place) => dropFlag(place, 'renamable')) }],
    });
  }
}
