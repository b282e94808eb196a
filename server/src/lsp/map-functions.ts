import type { CancellationToken } from 'vscode-languageserver';
import type { Steps } from '../support/in-steps.ts';
import type { LineRange } from '../text/source.ts';
import type { MirDocument, PlacedFunction, Progress } from '../workspace/document.ts';
import type { Session } from './feature.ts';
import type { OpenDocument } from './open-document.ts';
import { runStepwise } from './stepwise.ts';

/** Gathers something from each function that has some of `lines`, and serves other requests in between. */
export function mapFunctions<Item>(
  session: Session,
  document: OpenDocument,
  token: CancellationToken,
  itemsOf: (placed: PlacedFunction) => readonly Item[] | Steps<readonly Item[]>,
  lines: LineRange = { start: 0, end: Infinity },
): Promise<Item[]> {
  let progress = { done: 0, total: 1 };
  function* steps({ outline }: MirDocument): Steps<Item[]> {
    const functions = outline.functions.filter(({ start, end }) => start < lines.end && lines.start < end);
    const results: (readonly Item[])[] = [];
    for (const placed of functions) {
      progress = { done: results.length, total: functions.length };
      if (results.length > 0) yield;
      const items = itemsOf(placed);
      results.push('next' in items ? yield* items : items);
    }
    return results.flat();
  }
  return readInSteps(session, document, token, steps, () => progress);
}

/** Serves other requests between the steps. It throws after an edit, and starts over after other changes, as of settings. */
export function readInSteps<Result>(
  session: Session,
  document: OpenDocument,
  token: CancellationToken,
  work: (mir: MirDocument) => Steps<Result>,
  progress = (): Progress => ({ done: 0, total: 1 }),
): Promise<Result> {
  const { source } = document.mir;
  function* steps(): Generator<Progress, Result> {
    for (;;) {
      const [{ outline }, own] = [document.mir, work(document.mir)];
      while (document.mir.outline === outline) {
        const step = own.next();
        if (step.done) return step.value;
        yield progress();
      }
    }
  }
  const isStale = (): boolean => document.isClosed || document.mir.source !== source;
  return runStepwise(session, { title: `Reading ${document.name}`, steps: steps(), token, isStale });
}
