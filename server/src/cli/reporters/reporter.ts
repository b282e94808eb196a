import type { CheckResult } from '@amdgpu-mir/shared';
import type { SourceText } from '../../text/source.ts';
import type { Failure } from '../inputs.ts';

/** Plain data, which keeps no analysis alive and can pass between threads. */
export interface CheckedFile extends CheckResult {
  readonly path: string;
  /** The text of each line that a diagnostic or its note starts on, by its number. */
  readonly lines: Readonly<Record<number, string>>;
}

export function checkedFileOf(path: string, result: CheckResult, { list }: SourceText): CheckedFile {
  const places = result.diagnostics.flatMap((each) => [each, ...each.related]);
  return { path, ...result, lines: Object.fromEntries(places.map(({ line }) => [line, list.at(line - 1) ?? ''])) };
}

/** One output format. Each call gives the next text to print, so no file is kept in memory. */
export interface Reporter {
  /** In pieces, since a large file's report may be longer than a string can be. */
  file(file: CheckedFile): Iterable<string>;
  end(failures: readonly Failure[]): string;
}
