import { describeFields } from '../../model/hazards/fixes.ts';
import { HazardContext } from '../../model/hazards/hazard.ts';
import { describePath, nameOfRegister } from '../../model/hazards/phrases.ts';
import { PlannedFix } from '../../model/hazards/planned-fix.ts';
import { Timeline } from '../../model/hazards/timeline.ts';
import { rulesOf } from '../../release/lifetime.ts';
import { offerPlannedFix } from '../planned-fix.ts';
import type { MachineInstr } from '../../mir/machine-function.ts';
import type { Finding, FunctionCheck, FunctionContext, Rule } from '../rule.ts';
import { cullLength, missingSgprWaits } from '../../model/sgpr-wait/analysis.ts';
import { nearestWrite } from '../../model/sgpr-wait/producers.ts';
import { pendingAtTransfer, RULE_OF_CULL, RULE_OF_FIELD } from './rules.ts';
import { sgprNumber, type SgprWait } from '../../model/sgpr-wait/transfer.ts';
import { fixOfSgprWait } from '../../model/sgpr-wait/fix.ts';

export const sgprWaitCheck: FunctionCheck = {
  rules: [...Object.values(RULE_OF_FIELD), pendingAtTransfer, ...Object.values(RULE_OF_CULL)],
  run(context) {
    const { target } = context;
    const missing = missingSgprWaits(context);
    if (missing.size === 0) return;
    const byLlc = missingSgprWaits(context, { major: target.isa.major });
    const hazards = new HazardContext(context, new Timeline(target), rulesOf(context.settings));
    for (const [instruction, needs] of missing) {
      for (const [rule, finding] of findingsOf(instruction, needs, byLlc.get(instruction), hazards, context)) {
        context.report(rule, finding);
      }
    }
  },
};

function* findingsOf(
  instruction: MachineInstr,
  needs: SgprWait,
  byLlc: SgprWait | undefined,
  hazards: HazardContext,
  context: FunctionContext,
): Generator<[Rule, Finding]> {
  const step = hazards.timeline.stepOf(instruction);
  const [fix, planned] = [fixOfSgprWait(step, needs, hazards), new PlannedFix(instruction, 'sgpr-wait')];
  planned.title = fix.title;
  planned.apply(fix, step, hazards);
  const { fixes, noFix } = offerPlannedFix(planned, context);
  const common = { range: instruction.range(), identity: `${instruction.index}`, fixes };
  const { name } = instruction.opcode;

  if (needs.cull) {
    const message = (gpus: string): string =>
      `${name} needs ${cullLength(context.target)} DS_NOPs before it on ${gpus}, as the function's attribute asks, to clear SGPR hazard tracking (cull)${noFix}`;
    yield [RULE_OF_CULL[needs.cull], { ...common, message }];
  }
  for (const [field, operand] of needs.waits) {
    const hit = nearestWrite(step, field, operand, hazards);
    const written =
      operand ?? hit?.producer.operation.writes.find((write) => sgprNumber(write, hit.producer.opcode) >= 0);
    const cause = `${field === 'sa_sdst' ? 'an SALU' : 'a VALU'} write of ${written ? nameOfRegister(written.register) : 'an SGPR'}`;
    const fields = describeFields(operand ? [field] : [...needs.waits.keys()]);
    const isMissedByLlc = !byLlc?.waits.has(field);
    const remark = isMissedByLlc ? `. llc ${context.target.isa.major} misses this hazard` : '';
    const finding: Finding = {
      ...common,
      range: instruction.range(operand?.nameSpan),
      isMissedByLlc,
      message: (gpus) =>
        `${name} needs a wait for ${fields} after ${cause}${hit ? ` (${hit.producer.opcode.name})` : ''} on ${gpus}; ` +
        `there is none${describePath(hit?.path ?? [])}${remark}${noFix}`,
      related: hit ? [{ range: hit.producer.anchor.range(), message: 'The producer' }] : [],
      path: hit?.path.map(({ number }) => number),
    };
    yield [operand ? RULE_OF_FIELD[field] : pendingAtTransfer, finding];
  }
}
