// Runs a task on each file, on several threads where that pays. All output and all writes happen on the main thread, in
// the order of the files, so they are the same for any number of threads.
import type { Stats } from 'node:fs';
import { reasonOf, Refusal } from './command.ts';
import { mayFillHeap } from './heap.ts';
import { listInputs, readContents, statsOfRegularFile, type Failure, type InputFile } from './inputs.ts';
import { LAUNCHER } from './installation.ts';
import { concurrencyFor } from './jobs.ts';
import type { Options } from './options.ts';
import { perform, type Outcome, type Results, type Task } from './tasks.ts';
import { complain, showStatus, tell } from './terminal.ts';
import { tuneForWorkers } from './tuning.ts';
import type { WorkerPool } from './worker-pool.ts';

/** How many bytes of input may be done or waiting while an earlier file, or the reader of our output, is slow. */
const MOST_READ_AHEAD = 16 * 2 ** 20;

export interface Work<T extends Task> {
  readonly task: T;
  readonly paths: readonly string[];
  readonly chosen: Options;
  /** By default one for each core. */
  readonly jobs: number | undefined;
}

/** `stats` are those of the file when it was read, and undefined for standard input. It says when it `wrote` the file. */
type Use<T extends Task> = (result: Results[T], stats: Stats | undefined) => Promise<'stop' | 'wrote' | undefined>;

type Done<T extends Task> = Outcome<T> & { readonly stats?: Stats | undefined };

/** A file that fails is reported, and the rest go on. */
export async function forEachInput<T extends Task>(work: Work<T>, use: Use<T>): Promise<Failure[]> {
  const failures: Failure[] = [];
  const fail = (error: unknown, path: string): void => {
    complain(error, path);
    failures.push({ path, message: reasonOf(error) });
  };
  const files = listInputs(work.paths, work.chosen.isExcluded, fail);
  const queue = new FileQueue(work, files);
  for (const [index, { path }] of files.entries()) {
    if (files.length > 1) showStatus(`[${index + 1}/${files.length}] ${path}`);
    try {
      const done = await queue.take(index);
      for (const note of done.notes ?? []) tell(...note);
      if ('failure' in done) throw new Refusal(done.failure);
      const answer = await use(done.result, done.stats);
      if (answer === 'stop') break;
      queue.hasWritten ||= answer === 'wrote';
    } catch (error) {
      fail(error, path);
    }
  }
  await queue.close();
  showStatus('');
  return failures;
}

/** Gives each file's outcome in turn, and meanwhile keeps the workers busy with those after it. */
class FileQueue<T extends Task> {
  hasWritten = false;
  private readonly work: Work<T>;
  private readonly files: readonly InputFile[];
  /** Undefined for a stream, which is read only in its turn. */
  private readonly sizes: readonly (number | undefined)[];
  private readonly concurrency: number;
  private readonly ahead = new Map<number, Promise<Done<T>>>();
  private bytesAhead = 0;
  private next = 0;
  private pool: Promise<WorkerPool> | undefined;

  constructor(work: Work<T>, files: readonly InputFile[]) {
    this.work = work;
    this.files = files;
    this.sizes = files.map(({ path }) => statsOfRegularFile(path)?.size);
    const known = this.sizes.filter((size) => size !== undefined);
    this.concurrency = concurrencyFor(known, work.jobs);
    if (this.concurrency > 1) tuneForWorkers(known, this.concurrency);
  }

  async take(index: number): Promise<Done<T>> {
    if (this.concurrency > 1) this.readAhead();
    const [file, early] = [this.files[index]!, await this.ahead.get(index)];
    if (this.ahead.delete(index)) this.bytesAhead -= this.sizes[index]!;
    return early && !this.isOutdated(file, early) ? early : this.start(file);
  }

  async close(): Promise<void> {
    (await this.pool)?.close();
  }

  private readAhead(): void {
    for (; this.next < this.files.length; this.next++) {
      if (this.ahead.size >= this.concurrency && this.bytesAhead >= MOST_READ_AHEAD) return;
      const size = this.sizes[this.next];
      if (size === undefined) continue;
      this.bytesAhead += size;
      this.ahead.set(this.next, this.start(this.files[this.next]!));
    }
  }

  /** An earlier file that was written may be this one by another path, or one that it includes. A write gives a new inode. */
  private isOutdated({ path }: InputFile, { hasIncludes, stats }: Done<T>): boolean {
    if (!this.hasWritten) return false;
    const now = statsOfRegularFile(path);
    return hasIncludes === true || now?.ino !== stats?.ino || now?.mtimeMs !== stats?.mtimeMs;
  }

  /** It never rejects, since nothing waits for it before its turn. */
  private async start(file: InputFile): Promise<Done<T>> {
    const { task, chosen } = this.work;
    let stats: Stats | undefined;
    try {
      const contents = await readContents(file.path);
      ({ stats } = contents);
      const request = { ...file, task, bytes: contents.bytes };
      if (this.concurrency === 1 && !mayFillHeap(request.bytes.length)) return { ...perform(request, chosen), stats };
      this.pool ??= import('./worker-pool.ts').then(
        ({ WorkerPool }) => new WorkerPool(LAUNCHER, chosen.args, this.concurrency),
      );
      return { ...(await (await this.pool).run<Outcome<T>>(request)), stats };
    } catch (error) {
      return { failure: reasonOf(error), stats };
    }
  }
}
