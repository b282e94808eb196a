// Reports what reading an assembly file found.
import { AsmFunction } from '../../frontend/asm/build.ts';
import { EXPANDED_AT } from '../../frontend/asm/origin.ts';
import { rangeAt, shownPlaceOf, shownRangeOf, type AsmProblem, type Place } from '../../frontend/asm/statement.ts';
import { shiftRange } from '../../text/source.ts';
import { defineRule } from '../define.ts';
import type { FileCheck, Finding, FunctionCheck, Related, Reporter } from '../rule.ts';

const invalidAssembly = defineRule({
  code: 'syntax/invalid-assembly',
  explanation:
    'The assembler refuses this line: the GPU lacks its mnemonic or modifier, an operand does not fit, or a directive ' +
    'is incomplete. Nothing is concluded from it; the rest is still checked.',
  source: 'AMDGPUAsmParser.cpp',
  needs: [],
  appliesToAssembly: true,
});

const notEvaluated = defineRule({
  code: 'syntax/not-evaluated',
  severity: 'warning',
  explanation:
    'Part of an assembly file could not be evaluated, so it is not checked: a C preprocessor directive, an include ' +
    'that is not read, a symbol without a value, code written as data, or a jump to an unknown place.',
  source: 'amdgpu-mir',
  needs: [],
  appliesToAssembly: true,
});

const rules = [invalidAssembly, notEvaluated];
const MOST_CALLS_SHOWN = 5;

export const assemblyErrors: FunctionCheck = {
  rules,
  isPerGpu: true,
  run(context) {
    const { fn, hasGpu } = context;
    if (fn instanceof AsmFunction && hasGpu)
      for (const problem of fn.problems) report(context, problem, fn.asmOrigin.start);
  },
};

export const expansionErrors: FileCheck = {
  rules,
  run(context) {
    for (const problem of context.assembly?.problems ?? []) report(context, problem, 0);
  },
};

function report(reporter: Reporter, { kind, message, place, span }: AsmProblem, start: number): void {
  const range = shiftRange(shownRangeOf(place, span), -start);
  reporter.report(
    kind === 'unevaluated' ? notEvaluated : invalidAssembly,
    withExpansions({ range, message }, place, start),
  );
}

/** Adds the bodies behind the calls that a finding points at. `place` is behind its own range; lines count from `start`. */
export function withExpansions(finding: Finding, place: Place | undefined, start: number): Finding {
  const relatedTo = (inner: Place, message: string): Related => {
    const isHere = inner.source.file === undefined;
    const shown = isHere ? inner : shownPlaceOf(inner);
    const where = isHere ? '' : ` (${inner.source.file!.split(/[/\\]/).at(-1)}:${inner.source.line + 1})`;
    return {
      range: shiftRange(rangeAt(shown, shown), -start),
      message: `${message}${where}: ${inner.text.slice(inner.start, inner.start + 200)}`,
    };
  };
  const bodies: Related[] = [];
  const isHidden = (inner: Place | undefined): inner is Place => inner !== undefined && shownPlaceOf(inner) !== inner;
  for (let inner = place; isHidden(inner) && bodies.length < MOST_CALLS_SHOWN; inner = inner.expansion!.site) {
    const { kind, name } = inner.expansion!;
    if (kind !== 'repeat' || inner === place)
      bodies.push(relatedTo(inner, `In ${kind === 'macro' ? 'macro ' : ''}${name}`));
  }
  const related = (finding.related ?? []).flatMap((each) => {
    const inner = EXPANDED_AT.get(each.range);
    return isHidden(inner) ? [each, relatedTo(inner, `${each.message}, expanded`)] : [each];
  });
  // Each line of a body is its own finding, and all rounds of a repeat are one.
  const identity = place?.expansion ? `${place.source.file} ${place.source.line}` : finding.identity;
  return { ...finding, related: [...bodies, ...related], ...(identity !== undefined && { identity }) };
}
