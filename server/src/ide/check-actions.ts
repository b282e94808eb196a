// The actions that write a lit test's CHECK lines.
import type { TextEdit } from '../text/source.ts';
import type { MirDocument, PlacedFunction } from '../workspace/document.ts';
import type { Predictor } from '../workspace/lit/predictor.ts';
import { withOwners } from '../workspace/lit/owners.ts';
import { checksWith } from '../workspace/lit/test.ts';
import { whyNotWritable, writeChecks } from '../workspace/lit/write-checks.ts';

/** The edits count lines within the file. */
export type CheckAction = { readonly title: string } & (
  | { readonly edits: () => TextEdit[] }
  | { readonly whyNot: string }
);

/** Where the file may be from several releases, each has its own, and the one that the checks fit best comes first. */
export function checkActions(document: MirDocument, line: number): CheckAction[] {
  const { functions, runComments } = document.outline;
  if (runComments.length === 0 || functions.length === 0 || document.lit.predictors.length === 0) return [];
  const { lit } = document;
  const checks = withOwners(checksWith([...lit.test.prefixes], lit.checks), functions);
  const placed = checks.find((check) => check.line === line)?.owner ?? document.functionAt(line);
  const best = lit.outcome?.predictor;
  const predictors = lit.predictors
    .filter((each) => each === best || !best || !isRefused(each))
    .sort((a, b) => Number(b === best) - Number(a === best));
  const titled = (what: string, { release }: Predictor): string => `${what}, as llc ${release.major} prints it`;

  function isRefused(predictor: Predictor): boolean {
    return lit.test.waitRuns.some((run) => predictor.predictionOf(placed ?? functions[0]!, run).isRefused);
  }
  function actionOn(own: PlacedFunction, predictor: Predictor): CheckAction {
    const verb = checks.some(({ owner }) => owner === own) ? 'Update' : 'Write';
    const title = titled(`${verb} the CHECK lines of ${own.unit.text.name}`, predictor);
    const reason = whyNotWritable(lit, own, predictor);
    if (reason) return { title, whyNot: `The CHECK lines cannot be written, because ${reason}` };
    return { title, edits: () => writeChecks(lit, [own], predictor) };
  }
  function actionOnAll(predictor: Predictor): CheckAction[] {
    const count = functions.filter((each) => !whyNotWritable(lit, each, predictor)).length;
    const which = count === functions.length ? 'each function' : `${count} of the ${functions.length} functions`;
    const title = titled(`Write the CHECK lines of ${which}`, predictor);
    return count > 0 ? [{ title, edits: () => writeChecks(lit, functions, predictor) }] : [];
  }
  return [
    ...(placed ? predictors.map((predictor) => actionOn(placed, predictor)) : []),
    ...(functions.length > 1 || !placed ? predictors.flatMap(actionOnAll) : []),
  ];
}
