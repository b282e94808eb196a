// Assembly does not say whether a FLAT address is in LDS, and before gfx9 every access to global memory is FLAT.
import { counted } from '../../support/wording.ts';
import type { TextEdit } from '../../text/source.ts';
import { type Finding, type FunctionContext, type Rule, messageFor } from '../rule.ts';

const MOST_RELATED = 20;

/** What is missing wherever the addresses point is reported as usual. The rest is one note for the function. */
export function reportWithFlat(
  context: FunctionContext,
  find: (context: FunctionContext, isFlatGlobal: boolean) => void,
): void {
  const collect = (isFlatGlobal: boolean): [Rule, Finding][] => {
    const found: [Rule, Finding][] = [];
    find({ ...context, report: (rule, finding) => found.push([rule, finding]) }, isFlatGlobal);
    return found;
  };
  const certain = collect(true);
  for (const [rule, finding] of certain) context.report(rule, finding);
  const lines = new Set(certain.map(([, { range }]) => range.start.line));
  const [first, ...rest] = collect(false).filter(([, { range }]) => !lines.has(range.start.line));
  if (!first) return;
  const [rule, finding] = first;
  const { related = [], fixes: [fix] = [] } = finding;
  const fixes = [first, ...rest]
    .flatMap(([, each]) => each.fixes?.[0] ?? [])
    .filter((each) => each === fix || each.isIndependent);
  const edits = (): TextEdit[] => fixes.flatMap((each) => each.edits());
  const more = rest.length > 0 ? ` (and ${counted(rest.length, 'more place')} in this function)` : '';
  context.report(rule, {
    ...finding,
    severity: 'info',
    message: (gpus) => `If a flat address is in LDS: ${messageFor(finding, gpus)}${more}`,
    related: [...related, ...rest.slice(0, MOST_RELATED).map(([, { range }]) => ({ range, message: 'Here too' }))],
    fixes: fix ? [{ ...fix, edits, isSafe: false, isIndependent: false }] : [],
  });
}
