import type { Settings } from '@amdgpu-mir/shared';
import type { Fix } from '../fixes/fix.ts';
import type { ExpandedFile } from '../frontend/asm/expander.ts';
import type { MachineFunction } from '../mir/machine-function.ts';
import type { Stage, WaitGroup } from '../mir/stage.ts';
import type { Subtarget, FileFacts } from '../mir/subtargets.ts';
import type { Lifetime } from '../release/lifetime.ts';
import type { Release } from '../release/release.ts';
import type { Target } from '../target/target.ts';
import type { IrFunction } from '../ir/module.ts';
import type { NameSet } from '../ir/names.ts';
import type { Range } from '../text/source.ts';

/** Worst first. */
export const SEVERITIES = ['error', 'warning', 'info', 'hint'] as const;
export type Severity = (typeof SEVERITIES)[number];

/** In the order in which fixes are applied: each group's fixes can change what the later ones need. */
export const GROUPS = [
  'syntax',
  'verify',
  'flow',
  'export',
  'merge',
  'waitcnt',
  'hazard',
  'sgpr-wait',
  'spare',
  'order',
  'lit',
] as const;
export type Group = (typeof GROUPS)[number];

/**
 * `llc`: llc does the same. `documented`: stated by later LLVM, a public report or AMD's manuals.
 * `inferred`: follows from a known rule, with no confirmation. `heuristic`: usually a mistake.
 */
export type Certainty = 'llc' | 'documented' | 'inferred' | 'heuristic';

/** What a function must have for a rule's findings to hold. */
export type Need =
  /** llc's parser reads it: it is not a dump, which also leaves out the IR and most of the header. */
  | 'parser'
  /** llc verifies it: instruction selection did not fail. */
  | 'verifier'
  /** `tracksRegLiveness: true` */
  | 'liveness'
  | 'virtual-registers'
  /** It is not an excerpt. For a rule that concludes from the absence of a line. */
  | 'whole-function'
  /** It is not a test of a pass, which leaves out what the pass ignores. */
  | 'whole-program';

/**
 * Made by `defineRule`, which has defaults for most fields. Its lifetime is that of llc's own rule: `--rules` leaves it
 * out for the other releases.
 */
export interface Rule extends Lifetime {
  readonly code: `${Group}/${string}`;
  /** A finding may have another. */
  readonly severity: Severity;
  /** One or two sentences: what is wrong, with the numbers, and what the fix does. */
  readonly explanation: string;
  /** Where the fact comes from, such as a function of LLVM. */
  readonly source: string;
  readonly certainty: Certainty;
  /** Makes the rule GPU-specific: it is then off when no GPU is known. */
  readonly appliesTo?: (target: Target) => boolean;
  /** The pass that inserts what the rule finds missing. Before it a finding is a hint, and before allocation none. */
  readonly stage?: WaitGroup;
  readonly needs?: readonly Need[];
  /** It is about the machine code, and not about how MIR writes it. */
  readonly appliesToAssembly?: boolean;
  /** What differs between LLVMs. In a file from another LLVM, a finding may only show that difference. */
  readonly restsOn?: 'tables' | 'header-schema';
  /** Its finding is a key or a flag, of which each new LLVM adds some. */
  readonly namesSomethingNew?: boolean;
  /** Nothing is concluded from a line with this finding, so a hazard that involves it is missed. */
  readonly leavesLineUnchecked?: boolean;
  /** What it says of one function it tends to say of all, so each message is shown once. */
  readonly isOncePerFile?: boolean;
}

export interface Related {
  readonly range: Range;
  readonly message: string;
}

export interface Finding {
  readonly range: Range;
  /** A function is given the GPUs for which it reads the same, as in "gfx900 and gfx90a". */
  readonly message: string | ((gpus: string) => string);
  readonly severity?: Severity;
  readonly related?: readonly Related[];
  /** The best first; `fix` applies only that one. It is read only when they are asked for, so it may be a getter. */
  readonly fixes?: readonly Fix[];
  /** Where GPUs differ on one finding, the one of most weight gives the range and the fixes. */
  readonly weight?: number;
  /** Its cause is in the same string of inline assembly, so no pass that is still to run can fix it. */
  readonly isBeyondLlc?: boolean;
  /** llc's own pass inserts nothing here, or too little. */
  readonly isMissedByLlc?: boolean;
  /** Its unknown name is close to a known one, so it is a misspelling rather than from another LLVM. */
  readonly isLikelyTypo?: boolean;
  /** A sign of another LLVM that does not excuse a misspelt name: a fork may add a key and nothing else. */
  readonly isWeakSign?: boolean;
  /** The code can go: editors fade it. */
  readonly isUnnecessary?: boolean;
  /** The blocks, by their numbers, that lead from the cause to the finding. */
  readonly path?: readonly number[];
  /**
   * Findings of one rule and line from different GPUs are one finding when this is equal. By default it
   * is the range's columns.
   */
  readonly identity?: string;
}

export interface Reporter {
  /** False when the user left the rule out, or the GPU does not have it. */
  isEnabled(rule: Rule): boolean;
  /** Drops the findings of a rule that is not enabled. */
  report(rule: Rule, finding: Finding): void;
}

export interface FunctionContext extends Reporter {
  readonly fn: MachineFunction;
  readonly release: Release;
  readonly target: Target;
  /** False when nothing names a GPU; `target` is then a stand-in. */
  readonly hasGpu: boolean;
  readonly stage: Stage;
  /** Every GPU that the function is checked for. */
  readonly subtargets: readonly Subtarget[];
  readonly settings: Settings;
  readonly ir: IrFunction | undefined;
  /** The IR function's, after the RUN line's options of the same names. */
  readonly attributes: ReadonlyMap<string, string>;
  readonly hasIr: boolean;
  /** What `@name` may name: the IR's functions and variables, or without IR the file's functions. */
  readonly globals: NameSet;
  /** The IR's numbered metadata nodes, as `!3`. */
  readonly metadata: NameSet;
  /** The same function and stage for another of the `subtargets`. */
  on(subtarget: Subtarget): FunctionContext;
  /** The store of `perSubtarget`. */
  readonly caches: Map<unknown, unknown>;
}

/** Finds the problems of one or more rules in one function. */
export interface FunctionCheck {
  readonly rules: readonly Rule[];
  /** It runs for every GPU, not only for the first. Implied by a rule that has `appliesTo`. */
  readonly isPerGpu?: boolean;
  run(context: FunctionContext): void;
}

export interface FileContext extends Reporter, FileFacts {
  readonly lines: readonly string[];
  /** The line at which the IR's section starts. */
  readonly moduleStart: number;
  /** It is a log of llc's passes, with many dumps of each function. */
  readonly isLog: boolean;
  readonly assembly?: ExpandedFile;
  readonly functions: readonly {
    /** The line at which its section starts. */
    readonly start: number;
    readonly name: string;
    /** Within the file. */
    readonly nameRange: Range;
    readonly subtargets: readonly Subtarget[];
    /** It builds the function. */
    stage(): Stage;
  }[];
}

/** Runs after every edit, with lines counted within the file, so it must be cheap. */
export interface FileCheck {
  readonly rules: readonly Rule[];
  run(context: FileContext): void;
}

export function messageFor({ message }: Finding, gpus: string): string {
  return typeof message === 'string' ? message : message(gpus);
}

/** `note` ends the message. */
export function withNote(finding: Finding, note: string): Finding {
  return { ...finding, message: (gpus) => messageFor(finding, gpus) + note };
}

export function groupOf(code: Rule['code']): Group {
  return code.slice(0, code.indexOf('/')) as Group;
}

/** Whether `--only` takes in a code. It may name the group, the code, or the rule without its group. */
export function isSelected(code: Rule['code'], only: readonly string[]): boolean {
  return only.length === 0 || only.some((name) => name === code || code.split('/').includes(name));
}
