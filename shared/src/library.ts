// The library's interface, which docs/library.md describes. The package's type declarations are made from this file.
import type { FunctionCost, Latencies } from './cost.ts';
import type { Settings, SEVERITY_LEVELS } from './settings.ts';

export interface Options extends Partial<Omit<Settings, 'tables'>> {
  /** The text of each file that assembly may `.include`, by the name that it is included as. */
  readonly includes?: Readonly<Record<string, string>>;
}

/** Counted from 1, in UTF-16 units, without a byte order mark. The end is exclusive. */
export interface Place {
  readonly line: number;
  readonly column: number;
  readonly endLine: number;
  readonly endColumn: number;
}

/** Puts `text` in a place. */
export interface Edit extends Place {
  readonly text: string;
}

export interface ReportedDiagnostic extends Place {
  readonly code: string;
  readonly severity: Exclude<(typeof SEVERITY_LEVELS)[number], 'off'>;
  /** Null for a finding about the file. */
  readonly function: string | null;
  readonly message: string;
  /** The GPUs that it holds for; empty when it depends on none. */
  readonly gpus: readonly string[];
  /** In a log: where it first appears, and how long it lasts. */
  readonly pass?: string;
  readonly lastPass?: string;
  readonly dumps?: number;
  readonly related: readonly (Place & { readonly message: string })[];
  /** The best first. A plain `fix` applies the `safe` ones. */
  readonly fixes: readonly { readonly title: string; readonly safe: boolean }[];
}

export interface CheckResult {
  /** The release of LLVM that the text was read as. */
  readonly llvm: number;
  readonly diagnostics: ReportedDiagnostic[];
}

/** `diagnostics` are those that are left. */
export interface FixResult extends CheckResult {
  readonly text: string;
  /** The number of fixes. */
  readonly applied: number;
  /** Why no fix was tried, as in a lit test that has its faults on purpose. */
  readonly leftAlone?: string;
}

export interface CostResult {
  readonly latencies: Latencies;
  /** One for each function and GPU. */
  readonly functions: FunctionCost[];
}

/** What is thrown for input that cannot be used, and for a fix that fails. */
export interface InputError extends Error {
  readonly code: 'ERR_BAD_OPTION' | 'ERR_BAD_TEXT' | 'ERR_BAD_EDIT' | 'ERR_FIX_FAILED';
}

/** A text with its analysis. After a change, only what the change touched is analysed again. */
export interface Document {
  /** Assigning another version keeps the analysis of what is the same. */
  text: string;
  /** The places are all in the text as it was before the call, and must not overlap. */
  edit(edits: readonly Edit[]): void;
  check(): CheckResult;
  /** Changes the document. */
  fix(): FixResult;
  /** What the document breaks of the dependences of `before`, whose analysis is kept for the next call. */
  diff(before: string): CheckResult;
  cost(): CostResult;
  /** The edits of one of a diagnostic's fixes, by default the first. The text must not have changed since it was reported. */
  editsOfFix(diagnostic: ReportedDiagnostic, index?: number): Edit[];
}

export interface Library {
  /** The diagnostics of MIR, assembly or a log. */
  readonly check: (text: string, options?: Options) => CheckResult;
  /** Applies the safe fixes, or with `only` the first fix of every selected diagnostic. */
  readonly fix: (text: string, options?: Options) => FixResult;
  /** The reorderings that break a dependence, and the waits that only `after` lacks, at their lines in `after`. */
  readonly diff: (before: string, after: string, options?: Options) => CheckResult;
  /** Registers, occupancy and modelled cycles. */
  readonly cost: (text: string, options?: Options) => CostResult;
  /** For many questions about versions of one text. */
  readonly open: (text: string, options?: Options) => Document;
}
