import type { VirtualRegister } from '../../analysis/virtual-registers.ts';
import type { LineReader } from '../../frontend/mir/line-reader.ts';
import { RegisterFlag, type MachineOperand, type VirtualOperand } from '../../mir/operand.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import type { Isa } from '../../target/isa.ts';
import type { Opcode } from '../../target/opcode.ts';
import type { RegisterClass, SubregisterIndex } from '../../target/register.ts';
import type { Target } from '../../target/target.ts';
import type { Span } from '../../text/source.ts';
import type { Finding } from '../rule.ts';
import { rewrite, type Replacement } from './mends.ts';
import { Trait, type Mend, type InstrCheck, type Problem, type ProblemDetails } from './rule.ts';
import type { Scope } from './scope.ts';

/** `vector` is a class that holds both VGPRs and AGPRs. */
export type OperandFile = 'vgpr' | 'agpr' | 'vector' | 'scalar' | 'other';

/** On one line. */
const MOST_PROBLEMS = 100;

export const NO_PROBLEMS: readonly Problem[] = [];

/** The operation under judgement. One subject serves a whole walk, so that a clean operation allocates nothing. */
export class Subject {
  readonly target: Target;
  readonly isa: Isa;
  operation!: ParsedInstr;
  opcode!: Opcode;
  /** The last verdict drew on the function, so it does not hold for the same line elsewhere. */
  usedScope = false;
  private readonly ownScope: Scope;
  private readonly rulesFor: (opcode: Opcode) => readonly InstrCheck[];
  /** It judges what a fix would make, and so offers none. */
  private readonly isTrial: boolean;
  private check!: InstrCheck;
  private problems = NO_PROBLEMS;

  constructor(scope: Scope, target: Target, rulesFor: Subject['rulesFor'], isTrial = false) {
    this.ownScope = scope;
    this.target = target;
    this.isa = target.isa;
    this.rulesFor = rulesFor;
    this.isTrial = isTrial;
  }

  judge(operation: ParsedInstr): readonly Problem[] {
    this.operation = operation;
    this.opcode = operation.opcode;
    this.usedScope = false;
    this.problems = NO_PROBLEMS;
    const traits = traitsOf(operation);
    const checks = this.rulesFor(operation.opcode);
    for (let index = 0; index < checks.length; index++) {
      const check = (this.check = checks[index]!);
      if (check.traits !== undefined && (check.traits & traits) === 0) continue;
      const before = this.problems;
      check.checkInstr(this);
      if (this.problems !== before && check.isStructural) break;
    }
    return this.problems;
  }

  get scope(): Scope {
    this.usedScope = true;
    return this.ownScope;
  }

  /** The first rule to blame an operand has the more specific cause, so later ones are dropped. */
  report(at: Span, message: Finding['message'], details?: ProblemDetails): void {
    if (this.problems.length < MOST_PROBLEMS && !this.isBlamed(at))
      this.problems = [...this.problems, { ...details, rule: this.check.rules[0], at, message }];
  }

  isBlamed(span: Span): boolean {
    return this.problems.length > 0 && this.problems.some(({ at }) => at === span);
  }

  /** The mend, if the instruction has no error after it and the GPU has its opcode. */
  tried(title: string, ...replacements: readonly Replacement[]): Mend[] {
    return this.isMendedBy(replacements) ? [rewrite(title, ...replacements)] : [];
  }

  isMendedBy(replacements: readonly Replacement[]): boolean {
    if (this.isTrial) return false;
    let { text } = this.operation;
    for (const [{ start, end }, newText] of replacements.toSorted(([a], [b]) => b.start - a.start)) {
      text = text.slice(0, start) + newText + text.slice(end);
    }
    const reader: LineReader = this.ownScope.fn.reader;
    const mended = reader.read(text).statements.find((statement) => statement.kind === 'operation');
    if (!mended || mended.isBroken || !this.target.supports(mended.opcode)) return false;
    const trial = new Subject(this.ownScope, this.target, this.rulesFor, true);
    const problems = trial.judge(mended);
    this.usedScope ||= trial.usedScope;
    return problems.every(({ rule, severity }) => (severity ?? rule.severity) !== 'error');
  }

  registerOf(operand: VirtualOperand): VirtualRegister {
    return this.scope.registers.get(operand.name)!;
  }

  /** Undefined for a generic register, and for one whose class is itself at fault. */
  classOf(operand: VirtualOperand): RegisterClass | undefined {
    const { className } = this.registerOf(operand);
    const found = className === undefined ? undefined : this.isa.registerClass(className);
    const isContested = operand.registerClass !== undefined && operand.registerClass.text !== className;
    return found?.isAllocatable && !isContested ? found : undefined;
  }

  indexOf({ subregister }: VirtualOperand): SubregisterIndex | undefined {
    return subregister && this.isa.subregisterIndex(subregister.text);
  }

  /** The class that the description asks of an explicit operand. */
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
    if (operand.kind === 'virtual')
      return `%${operand.name}${operand.subregister ? `.${operand.subregister.text}` : ''}`;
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

export function fileOfClass({ hasVGPRs, hasAGPRs, hasSGPRs }: RegisterClass): OperandFile {
  if (hasVGPRs) return hasAGPRs ? 'vector' : 'vgpr';
  return hasAGPRs ? 'agpr' : hasSGPRs ? 'scalar' : 'other';
}

const ALWAYS_RARE = RegisterFlag.internal | RegisterFlag.earlyClobber | RegisterFlag.debugUse;
const RARE_ON_DEF = ALWAYS_RARE | RegisterFlag.killed | RegisterFlag.undef;
const RARE_ON_USE = ALWAYS_RARE | RegisterFlag.dead;

function traitsOf({ operands, memory, flags }: ParsedInstr): number {
  let traits = (memory.length > 0 ? Trait.memory : 0) | (flags.length > 0 ? Trait.instructionFlag : 0);
  for (let index = 0; index < operands.length; index++) {
    const operand = operands[index]!;
    const { kind } = operand;
    if (kind === 'physical' || kind === 'virtual' || kind === 'no-register') {
      if (kind !== 'physical') traits |= kind === 'virtual' ? Trait.virtual : Trait.noRegister;
      const rare = operand.flags & RegisterFlag.def ? RARE_ON_DEF : RARE_ON_USE;
      if (operand.flags & rare || operand.tiedDef !== undefined) traits |= Trait.rareFlag;
    } else if (kind !== 'immediate' || operand.targetFlags) traits |= Trait.reference;
  }
  for (let index = 0; index < memory.length; index++) {
    const access = memory[index]!;
    if (access.flags.length > 0 || (access.pointer && access.pointer.kind !== 'ir')) traits |= Trait.memoryName;
  }
  return traits;
}
