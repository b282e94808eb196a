// The analysis, off the page's thread so that typing goes on.
import type { CheckResult, CostResult, Document, Edit, FixResult, Library, Options } from '@amdgpu-mir/shared';
import { createLibrary } from '../../server/src/api.ts';

/** From the build: each file of server/tables, compressed with gzip, in base64. */
declare const TABLES: Record<string, string>;

export interface Questions {
  /** A text without a cost still has findings, so `cost` may be the reason. */
  analyse(): CheckResult & { readonly cost: CostResult | string };
  fix(): FixResult;
  editsOfFix(diagnostic: number, fix: number): Edit[];
}

export interface Request {
  readonly text: string;
  readonly options: Options;
  readonly question: keyof Questions;
  readonly args: [number, number];
}

export type Reply = { readonly result: unknown } | { readonly error: string };

async function load(): Promise<Library> {
  const tables = new Map<string, string>();
  for (const [name, base64] of Object.entries(TABLES)) {
    const packed = new Blob([Uint8Array.from(atob(base64), (character) => character.charCodeAt(0))]);
    tables.set(name, await new Response(packed.stream().pipeThrough(new DecompressionStream('gzip'))).text());
  }
  return createLibrary((name) => tables.get(name)!);
}

function questionsTo(document: Document): Questions {
  const cost = (): CostResult | string => {
    try {
      return document.cost();
    } catch (error) {
      return reasonOf(error);
    }
  };
  return {
    analyse: () => ({ ...document.check(), cost: cost() }),
    fix: () => document.fix(),
    editsOfFix: (diagnostic, fix) => document.editsOfFix(document.check().diagnostics[diagnostic]!, fix),
  };
}

function reasonOf(error: unknown): string {
  return (error as Error).message.replace(/^(?:text|mcpu): /, '').replace('the option mcpu', 'one above');
}

const library = load();
let opened: { options: string; document: Document } | undefined;

async function answer({ text, options, question, args }: Request): Promise<Reply> {
  try {
    const { open } = await library;
    const key = JSON.stringify(options);
    if (opened?.options !== key) opened = { options: key, document: open('', options) };
    opened.document.text = text;
    return { result: questionsTo(opened.document)[question](...args) };
  } catch (error) {
    return { error: reasonOf(error) };
  }
}

addEventListener('message', ({ data, ports }: MessageEvent<Request>) => {
  void answer(data).then((reply) => ports[0]!.postMessage(reply));
});
