// Reports what model/hazards finds.
import { whyUnconfirmed, type HazardRule } from '../../model/hazards/hazard.ts';
import { HAZARD_RULES } from '../../model/hazards/index.ts';
import { findHazards, type FoundHazard } from '../../model/hazards/recognizer.ts';
import type { Step } from '../../model/hazards/timeline.ts';
import { defineRule } from '../define.ts';
import { offerPlannedFix } from '../planned-fix.ts';
import type { Finding, FunctionCheck, FunctionContext, Rule } from '../rule.ts';

const RULES = new Map(HAZARD_RULES.map((hazard) => [hazard, ruleOf(hazard)]));

export const hazardCheck: FunctionCheck = {
  rules: [...RULES.values()],
  run(context) {
    const rules = HAZARD_RULES.filter((hazard) => context.isEnabled(RULES.get(hazard)!));
    const targets = context.subtargets.map(({ target }) => target);
    for (const found of findHazards(context, rules, targets))
      context.report(RULES.get(found.rule)!, findingOf(found, context));
  },
};

function ruleOf(hazard: HazardRule): Rule {
  const { name, explanation, recognizer, source, since, until, unconfirmed, gpus, needsWholeFunction } = hazard;
  return defineRule({
    code: `hazard/${name}`,
    explanation: unconfirmed ? `${explanation} ${unconfirmed.why}.` : explanation,
    severity: unconfirmed && !unconfirmed.gpus ? 'info' : 'warning',
    source: [recognizer && `GCNHazardRecognizer.cpp: ${recognizer}`, source].filter(Boolean).join('; '),
    certainty: since === undefined ? 'llc' : 'documented',
    since,
    until,
    appliesTo: gpus,
    needs: needsWholeFunction ? ['whole-function'] : [],
  });
}

function findingOf(found: FoundHazard, context: FunctionContext): Finding {
  const { consumer, hazard } = found;
  const { hit, operand } = hazard;
  const doubt = whyUnconfirmed(found.rule, context.target);
  const { fixes, noFix } = offerPlannedFix(found.fix, context, doubt === undefined);
  const onLlc = doubt ? '' : remarkOnLlc(found, context);
  const remark = (doubt ? `. ${doubt}` : onLlc) + noFix;
  return {
    range: consumer.anchor.range(operand?.kind === 'physical' ? operand.nameSpan : operand),
    identity: `${consumer.anchor.index}`,
    message: (gpus) => hazard.message(gpus) + remark,
    severity: doubt || hazard.isInferred ? 'info' : undefined,
    isMissedByLlc: onLlc !== '',
    weight: hazard.missing,
    fixes,
    related: hit ? [{ range: hit.producer.anchor.range(), message: describeProducer(hit.producer) }] : [],
    path: hit?.path.map(({ number }) => number),
  };
}

function remarkOnLlc({ rule, hazard, fix, byLlc }: FoundHazard, { target }: FunctionContext): string {
  if (!rule.isLlcKnown || (byLlc >= hazard.missing && !fix.exceedsLlc)) return '';
  const remark = `. llc ${target.isa.major} ${byLlc === 0 ? 'misses this hazard' : 'inserts too little here'}`;
  return hazard.isInferred ? `${remark}, which is inferred from its own rule and not confirmed` : remark;
}

function describeProducer({ isPlanned, opcode }: Step): string {
  return isPlanned ? `The producer is the ${opcode.name} that fixes a hazard here` : 'The producer';
}
