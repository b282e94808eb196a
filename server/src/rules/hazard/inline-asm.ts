// The hazard check, on the function with its inline assembly expanded.
import { ExpandedFunction } from '../../mir/expanded-function.ts';
import { instructionsWith } from '../../mir/machine-function.ts';
import { agprAfterMfmaRules } from '../../model/hazards/cdna/gfx908.ts';
import { mfmaAfterMfmaRules } from '../../model/hazards/cdna/mfma-inputs.ts';
import { afterMfmaRules } from '../../model/hazards/cdna/mfma-results.ts';
import { LATEST } from '../../release/lifetime.ts';
import type { Range } from '../../text/source.ts';
import { defineRule } from '../define.ts';
import { expandedContext } from '../inline-asm.ts';
import type { FunctionCheck } from '../rule.ts';
import { hazardCheck } from './index.ts';

const mfmaInInlineAsm = defineRule({
  code: 'hazard/mfma-in-inline-asm',
  explanation:
    'An MFMA written in inline assembly needs the same wait states after it as an ordinary one, and llc inserts ' +
    'none. Every hazard that such an MFMA causes has this code.',
  source: 'The MFMA checks of GCNHazardRecognizer.cpp, applied to the assembly text',
  certainty: 'documented',
  since: LATEST,
  appliesTo: (target) => target.has('mai-insts'),
});

const AFTER_MFMA = new Set(
  [...mfmaAfterMfmaRules, ...afterMfmaRules, ...agprAfterMfmaRules].map(({ name }) => `hazard/${name}`),
);

export const expandedHazardCheck: FunctionCheck = {
  rules: [...hazardCheck.rules, mfmaInInlineAsm],
  run(written) {
    const context = expandedContext(written);
    const { fn, target } = context;
    if (!(fn instanceof ExpandedFunction)) return hazardCheck.run(context);
    const keyOf = ({ start }: Range): string => `${start.line} ${start.character}`;
    const mfmas = instructionsWith(fn, ({ isMFMA }) => isMFMA).filter((each) => fn.isInString(each));
    const places = new Set(mfmas.map((each) => keyOf(each.range())));
    const isWanted = places.size > 0 && context.isEnabled(mfmaInInlineAsm);
    hazardCheck.run({
      ...context,
      isEnabled: (rule) =>
        context.isEnabled(rule) || (isWanted && AFTER_MFMA.has(rule.code) && rule.appliesTo!(target)),
      report(rule, finding) {
        const [producer] = finding.related ?? [];
        context.report(producer && places.has(keyOf(producer.range)) ? mfmaInInlineAsm : rule, finding);
      },
    });
  },
};
