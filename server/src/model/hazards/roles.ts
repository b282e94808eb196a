import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import { rulesOf } from '../../release/lifetime.ts';
import type { ModelContext } from '../context.ts';
import { HazardContext, type HazardRule } from './hazard.ts';
import { hazardRulesFor } from './index.ts';
import { Timeline } from './timeline.ts';

/** The GPU's hazards in which an instruction like this one can be the consumer or the producer. */
export function hazardsOfOperation(
  operation: ParsedInstr,
  scope: ModelContext,
): { asConsumer: HazardRule[]; asProducer: HazardRule[] } {
  const { target, settings } = scope;
  const rules = operation.isBroken ? [] : hazardRulesFor(scope);
  const context = new HazardContext(scope, new Timeline(target), rulesOf(settings));
  return {
    asConsumer: rules.filter(
      (rule) => rule.isConsumer(operation.opcode, target) && (rule.mayConsume?.(operation, context) ?? true),
    ),
    asProducer: rules.filter((rule) => rule.mayProduce?.(operation, context)),
  };
}
