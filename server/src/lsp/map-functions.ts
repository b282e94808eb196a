import type { CancellationToken } from 'vscode-languageserver';
import type { LineRange } from '../text/source.ts';
import type { PlacedFunction, Progress } from '../workspace/document.ts';
import type { Session } from './feature.ts';
import type { OpenDocument } from './open-document.ts';
import { runStepwise } from './stepwise.ts';

/** Gathers something from each function that has some of `lines`, and serves other requests in between. */
export function mapFunctions<Item>(
  session: Session,
  document: OpenDocument,
  token: CancellationToken,
  itemsOf: (placed: PlacedFunction) => readonly Item[],
  lines: LineRange = { start: 0, end: Infinity },
): Promise<Item[]> {
  const { source, outline } = document.mir;
  const functions = outline.functions.filter(({ start, end }) => start < lines.end && lines.start < end);
  function* steps(): Generator<Progress, Item[]> {
    const results: (readonly Item[])[] = [];
    for (const placed of functions) {
      if (results.length > 0) yield { done: results.length, total: functions.length };
      results.push(itemsOf(placed));
    }
    return results.flat();
  }
  const isStale = (): boolean => document.isClosed || document.mir.source !== source;
  return runStepwise(session, { title: `Reading ${document.name}`, steps: steps(), token, isStale });
}
