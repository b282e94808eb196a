import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import type { FunctionContext } from '../rule.ts';
import { Scene, type HazardRule } from './engine/hazard.ts';
import { Timeline } from './engine/timeline.ts';
import { HAZARD_RULES } from './index.ts';

/** The GPU's hazards in which an instruction like this one can be the later or the earlier of the pair. */
export function hazardsOfOperation(
  operation: ParsedInstr,
  context: FunctionContext,
): { asConsumer: HazardRule[]; asProducer: HazardRule[] } {
  const { fn, target, hasGpu, settings } = context;
  const rules = hasGpu && !operation.isBroken ? HAZARD_RULES.filter((rule) => rule.appliesTo!(target)) : [];
  const scene = new Scene(context, new Timeline(fn, target), settings.rules);
  return {
    asConsumer: rules.filter(
      (rule) => rule.consumes(operation.opcode, target) && (rule.mayConsume?.(operation, scene) ?? true),
    ),
    asProducer: rules.filter((rule) => rule.mayProduce?.(operation, scene)),
  };
}
