// The usual shape of a hazard: a producer, a consumer, a register that they share, and a distance.
import type { PhysicalOperand } from '../../mir/operand.ts';
import { overlapsAny, type ParsedInstr } from '../../mir/parsed-instr.ts';
import { counted } from '../../support/wording.ts';
import { coveredDwords } from '../../target/lane-bitmask.ts';
import type { Register } from '../../target/register.ts';
import type { Target } from '../../target/target.ts';
import {
  hazardRule,
  operandOfUse,
  type Declaration,
  type Hazard,
  type HazardContext,
  type HazardFix,
  type HazardRule,
  type RegisterProbe,
  type RegisterUse,
} from './hazard.ts';
import { NegativeSearchCache } from './negative-search-cache.ts';
import { describeDistance, describePath, nameOfRegister } from './phrases.ts';
import { useOf } from './predicates.ts';
import { EXPIRED, type Hit } from './search.ts';
import type { Step } from './timeline.ts';

/** The search in hand, for the parts of a declaration that depend on it. */
export interface Query {
  readonly consumer: ParsedInstr;
  readonly use: RegisterUse | undefined;
  readonly context: HazardContext;
}

export interface Measure {
  readonly unit: string;
  readonly length: (step: Step) => number;
}

const WAIT_STATES: Measure = { unit: 'wait state', length: (step) => step.waitStates };
export const VALUS: Measure = { unit: 'VALU instruction', length: (step) => (step.opcode.isVALU ? 1 : 0) };
const NO_DISTANCE: Measure = { unit: '', length: () => 0 };

export interface DistanceDeclaration extends Declaration {
  /** Starts the message; the opcode by default. */
  readonly consumer?: string;
  readonly when?: (consumer: ParsedInstr, context: HazardContext) => boolean;
  /** The consumer's registers that are at risk. Without this and `registers`, the rule is about no register. */
  readonly consumerOperands?: (consumer: ParsedInstr, context: HazardContext) => readonly RegisterUse[];
  /** Their kind; by default `vgpr`, which takes in AGPRs. A special register needs no `consumerOperands`. */
  readonly registers?: 'vgpr' | 'sgpr' | 'exec' | 'vcc' | 'm0';
  /** Follows "after" and comes before the register, as in "a VALU write of". */
  readonly producer: string;
  /** `state` is 0 unless the rule has `updateState`. */
  readonly isProducer: (operation: ParsedInstr, query: Query, state: number) => boolean;
  /** Those that must overlap the consumer's register. By default all that it writes, a call's clobbers too. */
  readonly producerOperands?: (operation: ParsedInstr, query: Query) => readonly PhysicalOperand[];
  /** Without it no distance helps, only `isExpired`. */
  readonly needs?:
    | number
    | { readonly most: number; readonly of: (producer: ParsedInstr, query: Query, state: number) => number };
  /** Wait states by default. */
  readonly measure?: Measure;
  /** No producer above this instruction counts. */
  readonly isExpired?: (operation: ParsedInstr, query: Query, state: number) => boolean;
  /** What a path remembers of the instructions that it passed, as a small number. */
  readonly updateState?: (operation: ParsedInstr, query: Query, state: number) => number;
  /** On these GPUs only the nearest producer of each 32-bit register counts. Not with `updateState`. */
  readonly nearestOnly?: (target: Target) => boolean;
  /** No distance ends its searches, and they depend on the consumer only by its register. */
  readonly sharesSearches?: boolean;
  /** Wait states by default. */
  readonly fix?: (consumer: Step, missing: number, context: HazardContext) => HazardFix;
  /** Where the message should ask for the fix rather than for a distance. */
  readonly fixName?: string;
  readonly isInferred?: (use: RegisterUse, consumer: ParsedInstr) => boolean;
}

const NO_USES: readonly RegisterUse[] = [];
const NO_REGISTER: readonly undefined[] = [undefined];

export function distanceRule(declaration: DistanceDeclaration): HazardRule {
  const parts = partsOf(declaration);
  const isPlain = parts.measure === WAIT_STATES && !parts.updateState;
  const negatives = declaration.sharesSearches ? new NegativeSearchCache() : undefined;
  const usesOf = (consumer: ParsedInstr, context: HazardContext): readonly (RegisterUse | undefined)[] =>
    parts.when?.(consumer, context) === false ? NO_USES : (parts.consumerOperands?.(consumer, context) ?? NO_REGISTER);

  const find = (consumer: Step, context: HazardContext): Hazard | undefined => {
    let worst: Hazard | undefined;
    const uses = usesOf(consumer.operation, context);
    if (uses.length === 0 || (isPlain && !mayLackDistance(parts, consumer, uses, context, consumer, 0, 0)))
      return undefined;
    for (let index = 0; index < uses.length; index++) {
      const use = uses[index];
      const probe = new DistanceProbe(parts, consumer.operation, use, context);
      const hit = negatives
        ? negatives.search(consumer, use!.register, probe, context)
        : context.search.worstBefore(consumer, probe);
      if (hit && hit.needed - hit.distance > (worst?.missing ?? 0)) worst = hazardOf(declaration, consumer, probe, hit);
    }
    return worst;
  };

  return hazardRule({
    mayConsume: (operation, context) => usesOf(operation, context).length > 0,
    mayProduce: (operation, context) => mayProduce(parts, operation, context),
    ...declaration,
    needsWaitStates: !declaration.fix,
    find,
    expiresAt:
      parts.measure === WAIT_STATES
        ? undefined
        : (operation, context) =>
            parts.isExpired?.(operation, { consumer: operation, use: undefined, context }, 0) ?? false,
    probes: (consumer, context) =>
      usesOf(consumer, context).map((use) => new DistanceProbe(parts, consumer, use, context)),
  });
}

/** What a pair needs with nothing between them, and for which register. */
export function distanceBetween(
  rule: HazardRule,
  producer: Step,
  consumer: ParsedInstr,
  context: HazardContext,
): { needed: number; use: RegisterUse | undefined } {
  return (rule.probes?.(consumer, context) ?? [])
    .map((probe) => ({ needed: probe.needs(producer, probe.start), use: probe.use }))
    .reduce((a, b) => (b.needed > a.needed ? b : a), { needed: 0, use: undefined });
}

/** Beyond these, the search itself is quicker. */
const MOST_EDGES = 3;
const MOST_PREDECESSORS = 4;

/**
 * Nearly every search finds nothing. This tells so at a fraction of the cost: it looks for any producer that is too near,
 * from `start` upwards, and ignores what would end a path. At first `start` is the consumer, and is left out.
 */
function mayLackDistance(
  parts: Parts,
  consumer: Step,
  uses: readonly (RegisterUse | undefined)[],
  context: HazardContext,
  start: Step,
  distance: number,
  edges: number,
): boolean {
  const { most } = parts;
  let written = 0;
  for (let index = 0; index < uses.length; index++) written |= uses[index]?.register.signature ?? 0;
  const read = parts.producerOperands ? written : 0;
  for (let step = edges === 0 ? start.previous : start; step; step = step.previous) {
    const { operation } = step;
    if (uses === NO_REGISTER || (operation.writeSignature & written) !== 0 || (operation.readSignature & read) !== 0) {
      for (let index = 0; index < uses.length; index++)
        if (isTooNear(parts, operation, consumer, uses[index], context, distance)) return true;
    }
    distance += step.waitStates;
    if (distance >= most) return false;
  }
  const { predecessors } = start.anchor.block;
  if (edges === MOST_EDGES || predecessors.length > MOST_PREDECESSORS) return true;
  for (let index = 0; index < predecessors.length; index++) {
    const last = context.timeline.last(predecessors[index]!);
    if (!last || mayLackDistance(parts, consumer, uses, context, last, distance, edges + 1)) return true;
  }
  return false;
}

function isTooNear(
  { isProducer, producerOperands, needsOf }: Parts,
  producer: ParsedInstr,
  consumer: Step,
  use: RegisterUse | undefined,
  context: HazardContext,
  distance: number,
): boolean {
  if (use && !producer.writesRegister(use.register) && !(producerOperands && producer.readsRegister(use.register)))
    return false;
  const query = { consumer: consumer.operation, use, context };
  if (!isProducer(producer, query, 0)) return false;
  if (use && producerOperands && !overlapsAny(producerOperands(producer, query), use.register)) return false;
  return !needsOf || needsOf(producer, query, 0) > distance;
}

/** There is no consumer to ask about, so the instruction stands in for it. */
function mayProduce(parts: Parts, operation: ParsedInstr, context: HazardContext): boolean {
  const query = { consumer: operation, use: undefined, context };
  if (![0, 1].some((state) => parts.isProducer(operation, query, state))) return false;
  const isOfKind = ({ register: { file, family } }: PhysicalOperand): boolean =>
    [family, file === 'agpr' && 'vgpr', family === 'vcc' && 'sgpr'].includes(parts.registers);
  return !parts.consumerOperands || (parts.producerOperands?.(operation, query) ?? operation.writes).some(isOfKind);
}

type Parts = ReturnType<typeof partsOf>;

/** Every rule's parts have the same fields, which keeps the search's calls fast. */
// oxlint-disable-next-line typescript/explicit-function-return-type
function partsOf(declaration: DistanceDeclaration) {
  const { when, registers = 'vgpr', isProducer, producerOperands, needs, isExpired, updateState } = declaration;
  const special: DistanceDeclaration['consumerOperands'] =
    registers === 'vgpr' || registers === 'sgpr'
      ? undefined
      : (consumer, { target }) => [useOf(consumer, target.isa.special[registers])];
  return {
    when,
    registers,
    consumerOperands: declaration.consumerOperands ?? special,
    isProducer,
    producerOperands,
    isExpired,
    updateState,
    nearestOnly: declaration.nearestOnly,
    most: typeof needs === 'object' ? needs.most : (needs ?? 1),
    needsOf: typeof needs === 'object' ? needs.of : undefined,
    measure: needs === undefined ? NO_DISTANCE : (declaration.measure ?? WAIT_STATES),
  };
}

/** With `nearestOnly`, the state has a bit for each 32-bit part of the register that no nearer producer wrote. */
class DistanceProbe implements RegisterProbe, Query {
  readonly consumer: ParsedInstr;
  readonly use: RegisterUse | undefined;
  readonly context: HazardContext;
  readonly start: number;
  readonly limit: number;
  private readonly parts: Parts;
  private readonly isNearestOnly: boolean;
  /** The parts of the register that the step last given to `needs` produces. */
  private touched = 0;

  constructor(parts: Parts, consumer: ParsedInstr, use: RegisterUse | undefined, context: HazardContext) {
    this.parts = parts;
    this.consumer = consumer;
    this.use = use;
    this.context = context;
    this.isNearestOnly = parts.nearestOnly?.(context.target) ?? false;
    this.start = this.isNearestOnly && use ? coveredDwords(use.register, use.register) : 0;
    this.limit = parts.most;
  }

  needs(step: Step, state: number): number {
    return this.isProducer(step, state) ? this.needOf(step.operation, state) : 0;
  }

  needsIfRelated({ operation }: Step, state: number): number | undefined {
    return this.parts.isProducer(operation, this, 0) ? this.needOf(operation, state) : undefined;
  }

  length(step: Step): number {
    return this.parts.measure.length(step);
  }

  advance({ operation }: Step, state: number): number {
    const { isExpired, updateState } = this.parts;
    if (isExpired?.(operation, this, state)) return EXPIRED;
    if (this.isNearestOnly) return this.touched === 0 ? state : (state & ~this.touched) >>> 0 || EXPIRED;
    return updateState ? updateState(operation, this, state) : state;
  }

  isProducer({ operation }: Step, state: number): boolean {
    const { isProducer, producerOperands } = this.parts;
    this.touched = 0;
    if (this.use && !mayTouch(operation, this.use.register, producerOperands !== undefined)) return false;
    if (!isProducer(operation, this, this.isNearestOnly ? 0 : state)) return false;
    if (!this.use) return true;
    const { register } = this.use;
    for (const operand of producerOperands ? producerOperands(operation, this) : operation.writes) {
      if (operand.register.overlaps(register)) this.touched |= coveredDwords(register, operand.register);
    }
    if (this.isNearestOnly) return (this.touched & state) !== 0;
    return this.touched !== 0 || (!producerOperands && (operation.mask?.clobbers(register) ?? false));
  }

  private needOf(producer: ParsedInstr, state: number): number {
    const { needsOf, most } = this.parts;
    return needsOf ? needsOf(producer, this, this.isNearestOnly ? 0 : state) : most;
  }
}

function mayTouch(
  { readSignature, writeSignature }: ParsedInstr,
  { signature }: Register,
  countsReads: boolean,
): boolean {
  return ((countsReads ? readSignature | writeSignature : writeSignature) & signature) !== 0;
}

function hazardOf(declaration: DistanceDeclaration, consumer: Step, { use, context }: Query, hit: Hit): Hazard {
  const { fixName, measure = WAIT_STATES } = declaration;
  const missing = hit.needed - hit.distance;
  const who = declaration.consumer ?? consumer.opcode.name;
  const register = use ? ` ${nameOfRegister(use.register)}` : '';
  const cause = `after ${declaration.producer}${register} (${hit.producer.opcode.name})`;
  const wanted = fixName ?? counted(hit.needed, measure.unit);
  const present = fixName ? `there is none${describePath(hit.path)}` : describeDistance(hit);
  return {
    operand: operandOfUse(use),
    message: (gpus) => `${who} needs ${wanted} ${cause} on ${gpus}; ${present}`,
    missing,
    hit,
    fix: declaration.fix?.(consumer, missing, context),
    isInferred: use && declaration.isInferred?.(use, consumer.operation),
  };
}
