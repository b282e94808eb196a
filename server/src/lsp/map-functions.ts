import type { CancellationToken, TextDocumentIdentifier } from 'vscode-languageserver';
import type { Steps } from '../support/in-steps.ts';
import type { LineRange } from '../text/source.ts';
import type { MirDocument, PlacedFunction, Progress } from '../workspace/document.ts';
import type { Session } from './feature.ts';
import type { OpenDocument } from './open-document.ts';
import { runStepwise } from './stepwise.ts';

/**
 * The file, with the function at `line` built, so that a question about that line takes little time. Undefined when it
 * is not open. It throws if an edit comes first, since that may move the line.
 */
export async function documentAt(
  session: Session,
  file: TextDocumentIdentifier,
  line: number | undefined,
  token: CancellationToken,
): Promise<OpenDocument | undefined> {
  const document = await session.documents.get(file);
  if (!document) return undefined;
  return readInSteps(session, document, token, function* (mir) {
    const placed = line === undefined ? undefined : mir.functionAt(line);
    if (placed) yield* mir.contextInSteps(placed);
    return document;
  });
}

/** Gathers something from each function that has some of `lines`, and serves other requests in between. */
export function mapFunctions<Item>(
  session: Session,
  document: OpenDocument,
  token: CancellationToken,
  itemsOf: (placed: PlacedFunction) => readonly Item[] | Steps<readonly Item[]>,
  lines: LineRange = { start: 0, end: Infinity },
): Promise<Item[]> {
  let progress = { done: 0, total: 1 };
  function* steps(mir: MirDocument): Steps<Item[]> {
    const functions = functionsOn(mir, lines);
    const results: (readonly Item[])[] = [];
    for (const placed of functions) {
      progress = { done: results.length, total: functions.length };
      if (results.length > 0) yield;
      yield* mir.contextInSteps(placed);
      const items = itemsOf(placed);
      results.push('next' in items ? yield* items : items);
    }
    return results.flat();
  }
  return readInSteps(session, document, token, steps, () => progress);
}

export function functionsOn({ outline }: MirDocument, lines: LineRange): PlacedFunction[] {
  return outline.functions.filter(({ start, end }) => start < lines.end && lines.start < end);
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
      const { mir } = document;
      for (const _ of mir.outlineInSteps()) yield progress();
      const [{ outline }, own] = [mir, work(mir)];
      while (document.mir.outline === outline) {
        const step = own.next();
        if (step.done) return step.value;
        yield progress();
      }
    }
  }
  const isStale = (): boolean => document.isClosed || document.mir.source !== source;
  return runStepwise(session, {
    title: `Reading ${document.name}`,
    steps: steps(),
    token,
    isStale,
    startsSlowly: !document.mir.hasOutline,
  });
}
