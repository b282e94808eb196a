// What the commands do with one file, on any thread. A task prints and writes nothing, and gives plain data.
import type { FixResult } from '@amdgpu-mir/shared';
import { reasonOf } from './command.ts';
import { decode, type Input, type InputFile } from './inputs.ts';
import type { Options } from './options.ts';
import { checkedFileOf, type CheckedFile } from './reporters/reporter.ts';
import { Tally } from './reporters/tally.ts';
import { holdingNotes, type Note } from './terminal.ts';
import { tuneFor } from './tuning.ts';
import { openUnderstood } from './understood.ts';

interface FixedFile {
  readonly path: string;
  readonly text: string;
  readonly isChanged: boolean;
  /** What was done and what is left. */
  readonly summary: string;
}

export interface Results {
  check: CheckedFile;
  fix: FixedFile;
}

export type Task = keyof Results;

export interface Request<T extends Task = Task> extends InputFile {
  readonly task: T;
  readonly bytes: Uint8Array;
}

export type Outcome<T extends Task = Task> = ({ readonly result: Results[T] } | { readonly failure: string }) & {
  readonly notes?: readonly Note[];
  /** It depends on other files than its own. */
  readonly hasIncludes?: boolean;
};

const TASKS: { [T in Task]: (input: Input, chosen: Options) => Results[T] } = { check: checkFile, fix: fixFile };

export function perform<T extends Task>({ task, bytes, ...file }: Request<T>, chosen: Options): Outcome<T> {
  const [notes, includeCount]: [Note[], number] = [[], chosen.includeCount];
  let outcome: Outcome<T>;
  try {
    outcome = { result: holdingNotes(notes, () => TASKS[task]({ ...file, text: decode(bytes) }, chosen)) };
  } catch (error) {
    outcome = { failure: reasonOf(error) };
  }
  return { ...outcome, notes, hasIncludes: chosen.includeCount > includeCount };
}

function checkFile(input: Input, chosen: Options): CheckedFile {
  tuneFor(input.text);
  const document = openUnderstood(input, chosen);
  return checkedFileOf(input.path, document.checkOnce(), document.mir.source);
}

function fixFile(input: Input, chosen: Options): FixedFile {
  // A project's `only` narrows what is reported. It is not a request for fixes that change the meaning.
  const isPlain = !chosen.flags.only?.length;
  const result = openUnderstood(input, chosen).fix(isPlain ? 'safe' : 'all');
  const { text } = result;
  return { path: input.path, text, isChanged: text !== input.text, summary: summaryOf(result, isPlain) };
}

function summaryOf({ applied, leftAlone, diagnostics: left }: FixResult, isPlain: boolean): string {
  if (leftAlone) return `left alone: ${leftAlone}; name what to fix with --only`;
  const done = applied === 0 ? 'no fix applied' : `applied ${applied} ${applied === 1 ? 'fix' : 'fixes'}`;
  if (left.length === 0) return `${done}; nothing is left`;
  const fixable = new Set(left.filter(({ fixes }) => fixes.length > 0).map(({ code }) => code));
  const offer = fixable.size > 0 && isPlain;
  const rest = `${done}; left: ${new Tally().add(left).toString()}`;
  return offer ? `${rest}; more fixes with --only=${[...fixable].join()}` : rest;
}
