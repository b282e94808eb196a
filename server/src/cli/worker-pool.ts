import { Worker } from 'node:worker_threads';
import { Refusal } from './command.ts';
import { outOfMemory } from './heap.ts';

interface Job {
  readonly request: unknown;
  resolve(reply: unknown): void;
  reject(error: Refusal): void;
}

/** Threads that answer each message with one message. They start when needed, and one that dies fails only its own job. */
export class WorkerPool {
  private readonly script: string;
  private readonly workerData: unknown;
  private readonly size: number;
  /** The living workers, and what each is doing. */
  private readonly workers = new Map<Worker, Job | undefined>();
  private readonly waiting: Job[] = [];

  constructor(script: string, workerData: unknown, size: number) {
    this.script = script;
    this.workerData = workerData;
    this.size = size;
  }

  run<Reply>(request: unknown): Promise<Reply> {
    return new Promise((resolve, reject) => {
      this.waiting.push({ request, resolve, reject });
      this.dispatch();
    });
  }

  /** Unfinished jobs are dropped. */
  close(): void {
    for (const worker of this.workers.keys()) void worker.terminate();
    this.workers.clear();
    this.waiting.length = 0;
  }

  private dispatch(): void {
    while (this.waiting.length > 0) {
      const [idle] = [...this.workers].find(([, job]) => !job) ?? [];
      if (!idle && this.workers.size >= this.size) return;
      const job = this.waiting.shift()!;
      try {
        const worker = idle ?? this.start();
        this.workers.set(worker, job);
        worker.postMessage(job.request);
      } catch (error) {
        job.reject(refusalOf(error as Error));
      }
    }
  }

  private start(): Worker {
    // Otherwise Node pipes the worker's streams into ours, and then throws when ours is closed.
    const worker = new Worker(this.script, { workerData: this.workerData, stdout: true, stderr: true });
    const fail = (error: Error): void => {
      this.workers.get(worker)?.reject(refusalOf(error));
      this.workers.delete(worker);
      void worker.terminate();
      this.dispatch();
    };
    return worker
      .on('message', (reply) => {
        if (!this.workers.has(worker)) return;
        this.workers.get(worker)?.resolve(reply);
        this.workers.set(worker, undefined);
        this.dispatch();
      })
      .on('messageerror', fail)
      .on('error', fail)
      .on('exit', (code) => fail(new Error(`exit code ${code}`)));
  }
}

function refusalOf({ code, message }: NodeJS.ErrnoException): Refusal {
  if (code === 'ERR_WORKER_OUT_OF_MEMORY') return outOfMemory();
  return new Refusal(`its worker thread failed (${message}); try --jobs=1`);
}
