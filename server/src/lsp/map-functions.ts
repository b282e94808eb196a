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
  if (document) await readInSteps(session, document, token, (mir) => readFunctionAt(mir, line, false));
  return document;
}

export function* readFunctionAt(mir: MirDocument, line: number | undefined, needsFindings: boolean): Steps {
  const placed = line === undefined ? undefined : mir.functionAt(line);
  if (placed) yield* needsFindings ? mir.analyseFunction(placed) : mir.contextInSteps(placed);
}

type ItemsOf<Item> = (placed: PlacedFunction) => readonly Item[] | Steps<readonly Item[]>;

/** Gathers something from each function that has some of `lines`, and serves other requests in between. */
export function mapFunctions<Item>(
  session: Session,
  document: OpenDocument,
  token: CancellationToken,
  itemsOf: ItemsOf<Item>,
  lines: LineRange = { start: 0, end: Infinity },
): Promise<Item[]> {
  const progress = { done: 0, total: 1 };
  const work = (mir: MirDocument): Steps<Item[]> => gather(mir, functionsOn(mir, lines), itemsOf, progress);
  return readInSteps(session, document, token, work, progress);
}

function* gather<Item>(
  mir: MirDocument,
  functions: readonly PlacedFunction[],
  itemsOf: ItemsOf<Item>,
  progress: { done: number; total: number },
): Steps<Item[]> {
  const results: (readonly Item[])[] = [];
  for (const placed of functions) {
    [progress.done, progress.total] = [results.length, functions.length];
    if (results.length > 0) yield;
    yield* mir.contextInSteps(placed);
    const items = itemsOf(placed);
    results.push('next' in items ? yield* items : items);
  }
  return results.flat();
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
  progress: Progress = { done: 0, total: 1 },
): Promise<Result> {
  const { source } = document.mir;
  const steps = onCurrentOutline(document, work, progress);
  const isStale = (): boolean => document.isClosed || document.mir.source !== source;
  return runStepwise(session, {
    title: `Reading ${document.name}`,
    steps,
    token,
    isStale,
    startsSlowly: !document.mir.hasOutline,
  });
}

function* onCurrentOutline<Result>(
  document: OpenDocument,
  work: (mir: MirDocument) => Steps<Result>,
  progress: Progress,
): Generator<Progress, Result> {
  for (;;) {
    const { mir } = document;
    for (const _ of mir.outlineInSteps()) yield progress;
    const [{ outline }, own] = [mir, work(mir)];
    while (document.mir.outline === outline) {
      const step = own.next();
      if (step.done) return step.value;
      yield progress;
    }
  }
}
