// What a check of one instruction declares, and what it is given. `walk.ts` runs them all in one pass.
import type { Finding, Rule } from '../rule.ts';
import type { RegisterAttributes } from '../../analysis/virtual-registers.ts';
import { buildFix, editsOf, type BuildFix, type FixOptions, type Fix } from '../../fixes/fix.ts';
import { asMir } from '../../frontend/mir/mir-function.ts';
import type { MachineInstr } from '../../mir/machine-function.ts';
import { valueKeyOf, type InstrPart, type MachineOperand, type VirtualOperand } from '../../mir/operand.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import type { Isa } from '../../target/isa.ts';
import type { Opcode } from '../../target/opcode.ts';
import type { RegisterClass, SubregisterIndex } from '../../target/register.ts';
import type { Target } from '../../target/target.ts';
import type { OpcodeChecks } from './opcode-checks.ts';
import type { Scope } from './scope.ts';
import { Trait, traitsOf } from './traits.ts';
import { editedLine } from '../../frontend/mir/lines.ts';

/** A rule with `checkInstr` is one, and may have more. */
export interface InstrCheck {
  readonly rules: readonly [Rule];
  /** Asked once for each opcode and GPU. */
  readonly concerns?: (opcode: Opcode, target: Target) => boolean;
  /** `Trait` bits, of which the instruction must have one. */
  readonly traits?: number;
  /** After its finding the operands are not where the descriptor has them, so later checks are skipped. */
  readonly isStructural?: boolean;
  /**
   * Whether it reports an operand depends only on the opcode, the position, and the operand's register, value, or class and
   * subregister. It reports no implicit physical register. It is skipped where each operand has passed before.
   */
  readonly isPerOperand?: boolean;
  checkInstr(this: void, verifier: InstrVerifier): void;
}

export interface ProblemDetails extends Pick<Finding, 'severity' | 'isLikelyTypo'> {
  /** Called only when the fixes are asked for. */
  readonly fixes?: () => readonly Fix[];
  /** Problems of a function that share this have one cause: the first is reported, and its fix covers all. */
  readonly cause?: string;
  /** It is allowed within a bundle. */
  readonly isOnlyUnbundled?: boolean;
  /** It is a problem only at such places. */
  readonly holdsAt?: (instruction: MachineInstr) => boolean;
}

export interface Problem extends ProblemDetails {
  readonly rule: Rule;
  readonly at: InstrPart;
  readonly message: Finding['message'];
}

/** `vector` is a class that holds both VGPRs and AGPRs. */
export type OperandFile = 'vgpr' | 'agpr' | 'vector' | 'scalar' | 'other';

/** On one line. */
const MOST_PROBLEMS = 100;

const NO_PROBLEMS: readonly Problem[] = [];

/** Runs the checks of one instruction. It serves a whole function, so that a valid instruction allocates nothing. */
export class InstrVerifier {
  readonly target: Target;
  readonly isa: Isa;
  operation!: ParsedInstr;
  opcode!: Opcode;
  /** The last result depends on the function, so it does not hold for the same line elsewhere. */
  usedScope = false;
  private readonly ownScope: Scope;
  private readonly checksOf: (opcode: Opcode) => OpcodeChecks<InstrCheck>;
  private instruction: MachineInstr | undefined;
  private check!: InstrCheck;
  private problems = NO_PROBLEMS;

  constructor(scope: Scope, target: Target, checksOf: InstrVerifier['checksOf']) {
    this.ownScope = scope;
    this.target = target;
    this.isa = target.isa;
    this.checksOf = checksOf;
  }

  verify(operation: ParsedInstr): readonly Problem[] {
    this.operation = operation;
    this.opcode = operation.opcode;
    this.usedScope = false;
    this.problems = NO_PROBLEMS;
    const traits =
      traitsOf(operation) | (operation.hasVirtualRegisters && this.hasRareRegister() ? Trait.rareRegister : 0);
    const own = this.checksOf(operation.opcode);
    const havePassed = own.havePassed(this);
    const checks = own.select(traits, havePassed);
    for (let index = 0; index < checks.length; index++) {
      const check = (this.check = checks[index]!);
      const before = this.problems;
      check.checkInstr(this);
      if (this.problems !== before && check.isStructural) break;
    }
    if (!havePassed && this.problems === NO_PROBLEMS) own.notePassed(this);
    return this.problems;
  }

  private hasRareRegister(): boolean {
    const { operands } = this.operation;
    for (let index = 0; index < operands.length; index++) {
      const operand = operands[index]!;
      if (operand.kind !== 'virtual') continue;
      const register = this.registerOf(operand);
      if (register.type !== undefined || operand.type || !validClassOf(operand, register)) return true;
    }
    return false;
  }

  get scope(): Scope {
    this.usedScope = true;
    return this.ownScope;
  }

  /** The first check that reports an operand has the more specific cause, so later ones are dropped. */
  report(at: InstrPart, message: Finding['message'], details?: ProblemDetails): void {
    if (this.problems.length < MOST_PROBLEMS && !this.isReported(at))
      this.problems = [...this.problems, { ...details, rule: this.check.rules[0], at, message }];
  }

  isReported(part: InstrPart): boolean {
    return this.problems.length > 0 && this.problems.some(({ at }) => at === part);
  }

  /** Runs what a check put off, such as a problem's `fixes`, with the verifier back at that instruction. */
  at<T>(instruction: MachineInstr, resume: () => T): T {
    this.instruction = instruction;
    this.operation = instruction.operation;
    this.opcode = instruction.opcode;
    return resume();
  }

  /** For use within `fixes`. Unless `options` say otherwise, it changes nothing but the instruction. */
  fix(title: string, build: BuildFix, options?: FixOptions): Fix {
    const instruction = this.instruction!;
    return buildFix(title, (fix) => this.at(instruction, () => build(fix.at(instruction))), {
      isIndependent: true,
      ...options,
    });
  }

  fixIfValid(title: string, build: BuildFix): Fix[] {
    return this.isValidAfter(build) ? [this.fix(title, build)] : [];
  }

  /** Whether the changed instruction has no error, and the GPU has its opcode. */
  isValidAfter(build: BuildFix): boolean {
    if (this.ownScope.fn.info.isAssembly) return false;
    const edits = editsOf((fix) => build(fix.at(this.instruction!)));
    const changed = asMir(this.ownScope.fn)
      .reader.read(editedLine(this.operation.text, edits))
      .statements.find((statement) => statement.kind === 'operation');
    if (!changed || changed.isBroken || !this.target.supports(changed.opcode)) return false;
    const problems = new InstrVerifier(this.ownScope, this.target, this.checksOf).verify(changed);
    return problems.every(({ rule, severity }) => (severity ?? rule.severity) !== 'error');
  }

  registerOf(operand: VirtualOperand): RegisterAttributes {
    return this.scope.registerOf(operand);
  }

  /** Undefined for a generic register, and for one whose class is itself at fault. */
  classOf(operand: VirtualOperand): RegisterClass | undefined {
    return validClassOf(operand, this.registerOf(operand));
  }

  indexOf({ subregister }: VirtualOperand): SubregisterIndex | undefined {
    return subregister && this.isa.subregisterIndex(subregister.text);
  }

  /** The class that the descriptor requires of an explicit operand. */
  slotClass(position: number): RegisterClass | undefined {
    const slot = this.opcode.operands[position];
    return slot && this.target.classOf(slot);
  }

  /** Of the part that the operand names. */
  bitsOf(operand: MachineOperand | undefined): number | undefined {
    if (operand?.kind === 'physical') return operand.register.bits;
    if (operand?.kind !== 'virtual') return undefined;
    return operand.subregister ? this.indexOf(operand)?.bits : this.classOf(operand)?.bits;
  }

  fileOf(operand: MachineOperand | undefined): OperandFile | undefined {
    if (operand?.kind === 'physical') return operand.register.file;
    const found = operand?.kind === 'virtual' ? this.classOf(operand) : undefined;
    return found && fileOfClass(found);
  }

  /** Without flags and annotations. */
  nameOf(operand: MachineOperand): string {
    if (operand.kind === 'virtual') return valueKeyOf(operand);
    return this.operation.textOf(operand.kind === 'physical' ? operand.nameSpan : operand);
  }

  slotName(position: number): string {
    return this.opcode.operands[position]?.name || `operand ${position}`;
  }

  /** "src1 of V_ADD_F32_e32" */
  slotOf(position: number): string {
    return `${this.slotName(position)} of ${this.opcode.name}`;
  }
}

function validClassOf(
  operand: VirtualOperand,
  { className, registerClass }: RegisterAttributes,
): RegisterClass | undefined {
  const isContested = operand.registerClass !== undefined && operand.registerClass.text !== className;
  return registerClass?.isAllocatable && !isContested ? registerClass : undefined;
}

function fileOfClass({ hasVGPRs, hasAGPRs, hasSGPRs }: RegisterClass): OperandFile {
  if (hasVGPRs) return hasAGPRs ? 'vector' : 'vgpr';
  return hasAGPRs ? 'agpr' : hasSGPRs ? 'scalar' : 'other';
}
