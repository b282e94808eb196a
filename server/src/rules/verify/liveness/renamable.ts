import { dropFlag } from '../../../edits/flags.ts';
import { isVerified } from '../../../ir/properties.ts';
import type { Register } from '../../../isa/register.ts';
import { RegisterFlag } from '../../../syntax/tree.ts';
import { functionRule } from '../../rule.ts';
import { counted } from '../../wording.ts';
import { reservedRegistersOf, type PhysicalPlace } from './physical-scan.ts';

/** The runs and the registers that were found in order. */
const createCleared = (): { runs: WeakSet<object>; registers: Set<Register> } => ({
  runs: new WeakSet(),
  registers: new Set(),
});

export const renamableReserved = functionRule({
  code: 'verify/renamable-reserved',
  severity: 'error',
  explanation:
    'A reserved register cannot be `renamable`. Reserved are the special registers, those that ' +
    "`machineFunctionInfo` names, and all beyond the function's register budget. The fix drops the flag.",
  source: 'SIRegisterInfo::getReservedRegs',
  certainty: 'llc',
  example: { body: 'renamable $exec = S_MOV_B64 -1\nS_ENDPGM 0' },
  isPerGpu: true,
  check(context, report) {
    if (!isVerified(context.fn)) return;
    const reserved = reservedRegistersOf(context);
    const cleared = context.memo(createCleared);
    const byReason = new Map<string, PhysicalPlace[]>();
    for (const { runs, instructions } of context.fn.blocks) {
      for (const { identity, start, end } of runs) {
        if (cleared.runs.has(identity)) continue;
        cleared.runs.add(identity);
        for (let index = start; index < end; index++) {
          const instruction = instructions[index]!;
          for (const operand of instruction.operation.operands) {
            if (operand.kind !== 'physical' || !(operand.flags & RegisterFlag.renamable)) continue;
            if (cleared.registers.has(operand.register)) continue;
            const reason = reserved.reasonFor(operand.register);
            if (reason === undefined) cleared.registers.add(operand.register);
            else {
              cleared.runs.delete(identity);
              (byReason.get(reason) ?? byReason.set(reason, []).get(reason)!).push({ instruction, operand });
            }
          }
        }
      }
    }
    for (const [reason, places] of byReason) {
      const { instruction, operand } = places[0]!;
      const more = places.length > 1 ? ` (and ${counted(places.length - 1, 'more place')} in this function)` : '';
      report({
        range: instruction.range(operand),
        message: (gpus) =>
          `${operand.register.toString()} cannot be renamable: on ${gpus} it is reserved, being ${reason}${more}`,
        fixes: [{ title: "Drop 'renamable'", edits: () => places.map((place) => dropFlag(place, 'renamable')) }],
      });
    }
  },
});
