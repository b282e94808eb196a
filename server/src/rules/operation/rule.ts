// What a rule about one instruction declares. `walk.ts` runs them all in one pass.
import type { MachineInstr, MachineFunction } from '../../mir/machine-function.ts';
import type { Opcode } from '../../target/opcode.ts';
import type { Target } from '../../target/target.ts';
import type { Span, TextEdit } from '../../text/source.ts';
import type { Finding, Rule, Severity } from '../rule.ts';
import type { Subject } from './subject.ts';

/** What few operations have. A rule that names some is spared the others. */
export const Trait = {
  virtual: 1,
  /** A register flag or tie beyond `implicit`, `renamable`, a killed use and a dead definition. */
  rareFlag: 2,
  /** An operand that is neither a register nor a number. */
  reference: 4,
  memory: 8,
  noRegister: 16,
  instructionFlag: 32,
  /** A memory operand with a flag, or one that points at anything but an IR value. */
  memoryName: 64,
} as const;

/** A rule with `checkInstr` is one, and may have more. */
export interface InstrCheck {
  readonly rules: readonly [Rule];
  /** Asked once for each opcode and GPU. */
  readonly concerns?: (opcode: Opcode, target: Target) => boolean;
  /** `Trait` bits, of which the operation must have one. */
  readonly traits?: number;
  /** After its finding the operands are not where the description has them, so later rules stay out. */
  readonly isStructural?: boolean;
  checkInstr(subject: Subject): void;
}

/** A fix that does not know its line yet. */
export interface Mend {
  readonly title: string;
  readonly isSafe?: boolean;
  /** It changes nothing but its own instruction. */
  readonly isLocal?: boolean;
  edits(instruction: MachineInstr, fn: MachineFunction): TextEdit[];
}

export interface ProblemDetails {
  readonly severity?: Severity;
  readonly mends?: readonly Mend[];
  /** Problems of a function that share this have one cause: the first is reported, and its fix mends all. */
  readonly cause?: string;
  /** It is no problem within a bundle. */
  readonly isOnlyUnbundled?: boolean;
  /** It is a problem only at such places. */
  readonly holdsAt?: (instruction: MachineInstr) => boolean;
}

export interface Problem extends ProblemDetails {
  readonly rule: Rule;
  readonly at: Span;
  readonly message: Finding['message'];
}

/** For `appliesTo`: the verdict differs between GPUs, so there is none without one. */
export const anyKnownGpu = (): boolean => true;
