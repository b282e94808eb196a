import { findTemporalDivergence } from '../../analysis/temporal-divergence.ts';
import type { PhysicalOperand, VirtualOperand } from '../../mir/operand.ts';
import { LATEST } from '../../release/lifetime.ts';
import { defineRule } from '../define.ts';

const nameOf = (operand: PhysicalOperand | VirtualOperand): string =>
  operand.kind === 'virtual' ? `%${operand.name}` : operand.register.shortName;

export const temporalDivergence = defineRule({
  code: 'flow/temporal-divergence',
  severity: 'info',
  explanation:
    'A vector instruction after a divergent or waterfall loop uses a scalar that the loop changes. Every lane gets the ' +
    'value of the last iteration, also those that left earlier. Move the use into the loop, or copy the scalar to a ' +
    'VGPR there. The code is right if the last value is the one that you want.',
  source: 'LLVM pull requests 203256 and 218969',
  certainty: 'heuristic',
  since: LATEST,
  appliesToAssembly: true,
  checkFunction({ fn }, report) {
    for (const { def, use, exit } of findTemporalDivergence(fn)) {
      const [changed, used] = [nameOf(def.operand), nameOf(use.operand)];
      const subject = changed === used ? changed : `${used} comes from ${changed}, which`;
      report({
        range: use.instruction.range(use.operand),
        message: `${subject} changes in a loop that lanes leave on different iterations, and only its last value is left here`,
        related: [
          { range: def.instruction.range(def.operand), message: `${changed} changes here` },
          { range: exit.range(), message: 'Lanes leave the loop here' },
        ],
      });
    }
  },
});
