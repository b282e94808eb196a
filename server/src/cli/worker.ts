// A worker thread's side of `WorkerPool`.
import { parentPort, workerData } from 'node:worker_threads';
import { Options } from './options.ts';
import { perform, type Request } from './tasks.ts';

export function serve(): void {
  const chosen = new Options(...(workerData as Options['args']));
  parentPort!.on('message', (request: Request) => parentPort!.postMessage(perform(request, chosen)));
}
