import type { Range } from '../../text/source.ts';
import type { Diagnostic } from '../../workspace/diagnostic.ts';
import type { Failure } from '../inputs.ts';

export interface CheckedFile {
  readonly path: string;
  /** The release that it was read as. */
  readonly llvm: number;
  readonly lines: readonly string[];
  readonly diagnostics: readonly Diagnostic[];
}

/** One output format. Each call gives the next text to print, so no file is kept in memory. */
export interface Reporter {
  file(file: CheckedFile): string;
  end(failures: readonly Failure[]): string;
}

/** A range as reports give it: counted from 1, in UTF-16 units, the end exclusive. */
export function placeOf({ start, end }: Range): Record<'line' | 'column' | 'endLine' | 'endColumn', number> {
  return { line: start.line + 1, column: start.character + 1, endLine: end.line + 1, endColumn: end.character + 1 };
}
