// What a hazard rule is, and what it can see.
import type { IrFunction } from '../../ir/module.ts';
import type { MachineFunction } from '../../mir/machine-function.ts';
import type { MachineOperand, PhysicalOperand } from '../../mir/operand.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import type { Recorded } from '../../mir/reads.ts';
import { LATEST, type Lifetime } from '../../release/lifetime.ts';
import { getOrCreate } from '../../support/get-or-create.ts';
import type { Opcode } from '../../target/opcode.ts';
import type { Register } from '../../target/register.ts';
import type { Target } from '../../target/target.ts';
import type { ModelContext } from '../context.ts';
import { Search, type Hit, type Probe } from './search.ts';
import type { Step, Timeline } from './timeline.ts';

export class HazardContext {
  readonly fn: MachineFunction;
  readonly ir: IrFunction | undefined;
  readonly target: Target;
  readonly timeline: Timeline;
  readonly search: Search;
  /** The LLVM release whose rules apply, or `LATEST`. */
  readonly rules: number;

  constructor(
    { fn, ir, target }: Pick<ModelContext, 'fn' | 'ir' | 'target'>,
    timeline: Timeline,
    rules: number,
    search = new Search(fn, timeline, rules),
  ) {
    this.fn = fn;
    this.ir = ir;
    this.target = target;
    this.timeline = timeline;
    this.search = search;
    this.rules = rules;
  }
}

/** What a rule worked out at one instruction, for its checks of later ones. It keeps long searches linear. */
export class Notes<T> {
  private readonly byContext = new WeakMap<HazardContext, Map<Step, Recorded<T>>>();

  of(context: HazardContext): Map<Step, Recorded<T>> {
    return getOrCreate(this.byContext, context, () => new Map());
  }
}

export interface OperandChange {
  readonly step: Step;
  /** Among the explicit operands. */
  readonly index: number;
  readonly operand: MachineOperand;
}

/** Changes around the consumer. */
export interface HazardFix {
  /** By default it names the one instruction that is inserted. */
  readonly title?: string;
  readonly before?: readonly ParsedInstr[];
  readonly after?: readonly ParsedInstr[];
  readonly atEntry?: readonly ParsedInstr[];
  readonly changes?: readonly OperandChange[];
  /** Waits that the new one makes needless. */
  readonly replaces?: readonly Step[];
}

export interface Hazard {
  /** The consumer's operand that is at risk. */
  readonly operand?: MachineOperand | undefined;
  /** What the GPUs need, and why. */
  readonly message: (gpus: string) => string;
  /** In the rule's own unit. */
  readonly missing: number;
  readonly hit?: Pick<Hit, 'producer' | 'path'> | undefined;
  /** Without one, the fix is `missing` wait states if the rule needs those, and otherwise there is none. */
  readonly fix?: HazardFix | undefined;
  /** It rests on an unconfirmed part of the rule. */
  readonly isInferred?: boolean | undefined;
}

export interface Unconfirmed {
  /** A sentence that ends the message. */
  readonly why: string;
  /** By default all of the rule's. */
  readonly gpus?: (target: Target) => boolean;
}

/** What every kind of declaration says about itself. Without `since`, it is in every LLVM if it has a `recognizer`. */
export interface Declaration extends Lifetime {
  readonly name: string;
  readonly explanation: string;
  /** The functions of LLVM's GCNHazardRecognizer.cpp that check it. */
  readonly recognizer?: string;
  /** Any other source: a manual, a pull request, a report. A rule needs this or `recognizer`. */
  readonly source?: string;
  /** Only one source has it, or the sources disagree. It reports as `info`, and a plain `fix` leaves it. */
  readonly unconfirmed?: Unconfirmed | undefined;
  readonly gpus: (target: Target) => boolean;
  /** Asked once for each opcode and GPU. */
  readonly isConsumer: (opcode: Opcode, target: Target) => boolean;
  /** The rule is skipped in a function without such an opcode. */
  readonly onlyWith?: ((opcode: Opcode) => boolean) | undefined;
  /** It concludes from the absence of an instruction, which an excerpt cannot show. */
  readonly needsWholeFunction?: boolean | undefined;
  /** For hovers: whether the instruction's operands, and not just its opcode, let it be the consumer. */
  readonly mayConsume?: ((operation: ParsedInstr, context: HazardContext) => boolean) | undefined;
  /** For hovers: whether it can be the producer. */
  readonly mayProduce?: ((operation: ParsedInstr, context: HazardContext) => boolean) | undefined;
}

export interface HazardRule extends Declaration {
  /** Its fix is wait states. The most that any such rule misses is inserted, once. */
  readonly needsWaitStates: boolean;
  /** The declaration says which LLVMs have the rule. Otherwise we claim nothing about llc. */
  readonly isLlcKnown: boolean;
  find(consumer: Step, context: HazardContext): Hazard | undefined;
  /** Of a distance rule that wait states do not end: whether the instruction ends it. */
  readonly expiresAt?: ((operation: ParsedInstr, context: HazardContext) => boolean) | undefined;
  /** Of a distance rule: its search for each of the consumer's registers. */
  readonly probes?: ((consumer: ParsedInstr, context: HazardContext) => readonly RegisterProbe[]) | undefined;
}

/** A register of the consumer that is at risk: a physical operand, or one that `operand` stands for. */
export type RegisterUse =
  | PhysicalOperand
  | { readonly register: Register; readonly operand: MachineOperand | undefined };

export interface RegisterProbe extends Probe {
  readonly use: RegisterUse | undefined;
  /** What the step would need if it were of the producer's kind, whatever its registers. */
  needsIfRelated(step: Step, state: number): number | undefined;
}

export function operandOfUse(use: RegisterUse | undefined): MachineOperand | undefined {
  return use && ('operand' in use ? use.operand : use);
}

export function whyUnconfirmed({ unconfirmed }: HazardRule, target: Target): string | undefined {
  return unconfirmed?.gpus?.(target) === false ? undefined : unconfirmed?.why;
}

/** Complete only once index.ts is loaded. */
export const DECLARED: HazardRule[] = [];

/** Declares a rule that finds its hazards in a way of its own. Most rules are a `distanceRule`. */
export function hazardRule(
  declaration: Declaration &
    Pick<HazardRule, 'find'> &
    Partial<Pick<HazardRule, 'needsWaitStates' | 'probes' | 'expiresAt'>>,
): HazardRule {
  const { name, explanation, recognizer, source, since, until, unconfirmed, gpus, isConsumer, onlyWith } = declaration;
  const { needsWholeFunction, mayConsume, mayProduce, needsWaitStates = false, find, probes, expiresAt } = declaration;
  const isLlcKnown = recognizer !== undefined || since !== undefined;
  // One layout for all rules keeps the recognizer's calls fast.
  // prettier-ignore
  const rule = {
    name, explanation, recognizer, source, since: isLlcKnown ? since : LATEST, until, unconfirmed, gpus, isConsumer,
    onlyWith, needsWholeFunction, mayConsume, mayProduce, needsWaitStates, isLlcKnown, find, probes, expiresAt,
  };
  DECLARED.push(rule);
  return rule;
}
