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
