import type { Options } from '@amdgpu-mir/shared';
import type { Questions, Reply } from './worker.ts';

/** From the build. */
declare const WORKER_SOURCE: string;

// A worker made from a blob inherits the page's Content-Security-Policy, and starts from a file: URL too.
const worker = new Worker(URL.createObjectURL(new Blob([WORKER_SOURCE], { type: 'text/javascript' })));

export function ask<Question extends keyof Questions>(
  text: string,
  options: Options,
  question: Question,
  ...args: Parameters<Questions[Question]>
): Promise<ReturnType<Questions[Question]>> {
  const { port1, port2 } = new MessageChannel();
  worker.postMessage({ text, options, question, args }, [port2]);
  return new Promise((resolve, reject) => {
    port1.onmessage = ({ data }: MessageEvent<Reply>) => {
      port1.close();
      if ('error' in data) reject(new Error(data.error));
      else resolve(data.result as ReturnType<Questions[Question]>);
    };
  });
}
