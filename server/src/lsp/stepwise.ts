import {
  LSPErrorCodes,
  ResponseError,
  type CancellationToken,
  type WorkDoneProgressServerReporter,
} from 'vscode-languageserver';
import type { Progress } from '../workspace/document.ts';
import type { Session } from './feature.ts';
import { pausingBy } from '../support/resumable.ts';

/** How long work may keep other messages waiting. Most edits are answered within one slice. */
const SLICE_MS = 8;
const PROGRESS_AFTER_MS = 500;

const now = (): number => performance.now();
let lastTurn = Promise.resolve();
let waiting = 0;

export interface Work<Result> {
  /** Shown with the progress. */
  readonly title: string;
  readonly steps: Generator<Progress, Result>;
  readonly token: CancellationToken;
  /** Whether the result is of no use any more. */
  readonly isStale: () => boolean;
  /** Its first step may be long, so it goes behind the other work. Otherwise it starts at once. */
  readonly startsSlowly?: boolean;
}

/** Runs long work in slices and serves other messages between them. It throws when cancelled or stale. */
export async function runStepwise<Result>(session: Session, work: Work<Result>): Promise<Result> {
  const start = now();
  let bar: ProgressBar | undefined;
  try {
    if (work.startsSlowly && waiting > 0) await takeTurn(session);
    for (;;) {
      if (work.token.isCancellationRequested) throw new ResponseError(LSPErrorCodes.RequestCancelled, 'Cancelled.');
      if (work.isStale()) throw staleError();
      const step = pausingBy(now, () => runSlice(work.steps));
      if (step.done) return step.value;
      if (now() - start > PROGRESS_AFTER_MS) (bar ??= new ProgressBar(session, work.title)).show(step.value);
      await takeTurn(session);
    }
  } finally {
    bar?.end();
  }
}

/** Messages are served after each slice, however much work is waiting. */
async function takeTurn({ host }: Session): Promise<void> {
  waiting++;
  await (lastTurn = lastTurn.then(host.nextTurn));
  waiting--;
}

function runSlice<Result>(steps: Generator<Progress, Result>): IteratorResult<Progress, Result> {
  const end = now() + SLICE_MS;
  let step = steps.next();
  while (!step.done && now() < end) step = steps.next();
  return step;
}

export function staleError(): ResponseError {
  return new ResponseError(LSPErrorCodes.ContentModified, 'The file has changed since; ask again.');
}

/** The work never waits for the client to set the bar up. */
class ProgressBar {
  private readonly reporter: Promise<WorkDoneProgressServerReporter | undefined>;
  private percentage = 0;

  constructor({ connection }: Session, title: string) {
    this.reporter = connection.window.createWorkDoneProgress().catch(() => undefined);
    void this.reporter.then((reporter) => reporter?.begin(title, 0));
  }

  show({ done, total }: Progress): void {
    const percentage = Math.floor((100 * done) / total);
    if (percentage <= this.percentage) return;
    this.percentage = percentage;
    void this.reporter.then((reporter) => reporter?.report(percentage, `${done} of ${total} functions`));
  }

  end(): void {
    void this.reporter.then((reporter) => reporter?.done());
  }
}
