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

export interface OperationRule extends Rule {
  /** Asked once for each opcode and GPU. */
  readonly concerns?: (opcode: Opcode, target: Target) => boolean;
  /** `Trait` bits, of which the operation must have one. */
  readonly traits?: number;
  /** After its finding the operands are not where the description has them, so later rules stay out. */
  readonly isStructural?: boolean;
  /** Set on a further check of a rule that is declared elsewhere. */
  readonly partOf?: Rule;
  check(subject: Subject): void;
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
  readonly rule: OperationRule;
  readonly at: Span;
  readonly message: Finding['message'];
}

type Declaration = Omit<OperationRule, 'code' | 'severity' | 'source' | 'certainty'> & { readonly source?: string };

export function parseError(name: string, declaration: Declaration): OperationRule {
  return { code: `syntax/${name}`, severity: 'error', source: 'MIParser.cpp', certainty: 'llc', ...declaration };
}

export function verifierError(name: string, declaration: Declaration): OperationRule {
  return { code: `verify/${name}`, severity: 'error', source: 'MachineVerifier.cpp', certainty: 'llc', ...declaration };
}

export function targetError(name: string, declaration: Declaration): OperationRule {
  return verifierError(name, { source: 'SIInstrInfo::verifyInstruction', ...declaration });
}

/** For what llc accepts. */
export function warning(name: string, declaration: Declaration & { readonly source: string }): OperationRule {
  return { code: `verify/${name}`, severity: 'warning', certainty: 'documented', ...declaration };
}

export function partOf(rule: Rule, part: Pick<OperationRule, 'concerns' | 'traits' | 'check'>): OperationRule {
  return { ...rule, concerns: undefined, traits: undefined, ...part, partOf: rule };
}

/** For `appliesTo`: the verdict differs between GPUs, so there is none without one. */
export const anyKnownGpu = (): boolean => true;
