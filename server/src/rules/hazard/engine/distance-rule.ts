// The usual shape of a hazard: a producer, a consumer, a register that they share, and a distance.
import type { PhysicalOperand } from '../../../mir/operand.ts';
import type { ParsedInstr } from '../../../mir/parsed-instr.ts';
import type { Register } from '../../../target/register.ts';
import { counted } from '../../wording.ts';
import { Clearings } from './clearings.ts';
import { hazardRule, type Declaration, type Hazard, type HazardRule, type Remedy, type Scene } from './hazard.ts';
import { searchLikeLlc, type LlcProbe } from './llc-search.ts';
import { describeDistance, describePath, nameOfRegister } from './phrases.ts';
import { ENDED, type Hit } from './search.ts';
import type { Step } from './timeline.ts';
import { TYPICAL_CONSUMERS } from './typical-consumers.ts';
import { asMir } from '../../../frontend/mir/mir-function.ts';

/** A register of the consumer that is at risk, and where the text shows it. A physical operand is one. */
export type Subject = Pick<PhysicalOperand, 'register' | 'nameStart' | 'nameEnd'>;

/** The question in hand, for the parts of a declaration that depend on it. */
export interface Pair {
  readonly consumer: ParsedInstr;
  readonly subject: Subject | undefined;
  readonly scene: Scene;
}

export interface Measure {
  readonly unit: string;
  readonly length: (step: Step) => number;
}

export const WAIT_STATES: Measure = { unit: 'wait state', length: (step) => step.waitStates };
export const VALUS: Measure = { unit: 'VALU instruction', length: (step) => (step.opcode.isVALU ? 1 : 0) };
const NO_DISTANCE: Measure = { unit: '', length: () => 0 };

export interface DistanceDeclaration extends Declaration {
  /** Starts the message; the opcode by default. */
  readonly consumer?: string;
  readonly when?: (consumer: ParsedInstr, scene: Scene) => boolean;
  /** Without it the rule is about no register. */
  readonly subjects?: (consumer: ParsedInstr, scene: Scene) => readonly Subject[];
  /** Follows "after" and comes before the register, as in "a VALU write of". */
  readonly producer: string;
  /** `carried` is 0 unless the rule has `carry`. */
  readonly produces: (operation: ParsedInstr, pair: Pair, carried: number) => boolean;
  /** The producer's operands that must overlap the subject. By default all that it writes, a call's clobbers too. */
  readonly through?: (operation: ParsedInstr, pair: Pair) => readonly PhysicalOperand[];
  /** Without it no distance helps, only `endsAt`. */
  readonly needs?:
    | number
    | { readonly most: number; readonly of: (producer: ParsedInstr, pair: Pair, carried: number) => number };
  /** Wait states by default. */
  readonly measure?: Measure;
  readonly endsAt?: (operation: ParsedInstr, pair: Pair, carried: number) => boolean;
  /** What a path remembers of the instructions that it passed, as a small number. */
  readonly carry?: (operation: ParsedInstr, pair: Pair, carried: number) => number;
  /** Of each 32-bit register only the nearest producer counts. Not with `carry`. */
  readonly nearestOnly?: boolean;
  /** No distance ends its searches, and they depend on the consumer only by the subject's register. */
  readonly sharesSearches?: boolean;
  /** Wait states by default. */
  readonly remedy?: (consumer: Step, lack: number, scene: Scene) => Remedy;
  /** Names the remedy, where the message should ask for that rather than for a distance. */
  readonly cure?: string | ((scene: Scene) => string);
  readonly isInferred?: (subject: Subject, consumer: ParsedInstr) => boolean;
  /** Where llc 22's search differs from the usual one. */
  readonly llc?: {
    /** It follows every path. */
    readonly isExact?: boolean;
    readonly window?: number;
    /** It takes the number from the last candidate that it passed, related or not. */
    readonly takesLastSeen?: boolean;
    /** It tries one kind of producer after another, and stops at the first in range. We take that for the least need. */
    readonly takesFirstClass?: boolean;
  };
}

export interface DistanceRule extends HazardRule {
  /** What the pair needs with nothing between them, and for which register. */
  between(producer: Step, consumer: ParsedInstr, scene: Scene): { needed: number; subject: Subject | undefined };
}

const NO_SUBJECTS: readonly Subject[] = [];
const NO_SUBJECT: readonly undefined[] = [undefined];

export function distanceRule(declaration: DistanceDeclaration): DistanceRule {
  // Every probe has the same fields, which keeps the search's calls fast.
  const parts = partsOf(declaration);
  const isPlain = parts.measure === WAIT_STATES && !parts.carry;
  const subjectsOf = (consumer: ParsedInstr, scene: Scene): readonly (Subject | undefined)[] => {
    if (parts.when?.(consumer, scene) === false) return NO_SUBJECTS;
    return parts.subjects?.(consumer, scene) ?? NO_SUBJECT;
  };

  const clearings = new Clearings();
  const search = (consumer: Step, probe: DistanceProbe): Hit | undefined => {
    const { scene, subject } = probe;
    if (!declaration.sharesSearches) return scene.search.worstBefore(consumer, probe);
    return clearings.search(consumer, subject!.register, probe, scene);
  };

  const find = (consumer: Step, scene: Scene): Hazard | undefined => {
    let worst: Hazard | undefined;
    let needed = 0;
    const subjects = subjectsOf(consumer.operation, scene);
    for (let index = 0; index < subjects.length; index++) {
      const subject = subjects[index];
      if (subject && isPlain && !scene.asLlc && !mayHaveProducer(parts, consumer, subject, scene)) continue;
      const probe = new DistanceProbe(parts, consumer.operation, subject, scene);
      const isLlcSearch = scene.asLlc && !parts.llc?.isExact;
      const hit = isLlcSearch ? searchLikeLlc(scene.timeline, consumer, probe) : search(consumer, probe);
      if (!hit) continue;
      const byClass = isLlcSearch && parts.llc?.takesFirstClass && worst ? needed - hit.needed : 0;
      if (byClass < 0 || (byClass === 0 && hit.needed - hit.distance <= (worst?.lack ?? 0))) continue;
      needed = hit.needed;
      worst = hazardOf(declaration, consumer, probe, hit);
      // llc takes its window for the largest answer there can be.
      if (isLlcSearch && worst.lack === probe.limit && !parts.llc?.takesFirstClass) break;
    }
    return worst;
  };

  return {
    ...hazardRule({
      ...declaration,
      needsWaitStates: !declaration.remedy,
      find,
      mayConsume: (operation, scene) => subjectsOf(operation, scene).length > 0,
      mayProduce: (operation, scene) => mayProduce(declaration, operation, scene),
    }),
    between: (producer, consumer, scene) =>
      subjectsOf(consumer, scene)
        .map((subject) => {
          const probe = new DistanceProbe(parts, consumer, subject, scene);
          return { needed: probe.needs(producer, probe.start), subject };
        })
        .reduce((a, b) => (b.needed > a.needed ? b : a), { needed: 0, subject: undefined }),
  };
}

/** Nearly every search finds nothing within the block. This tells so at a fraction of the cost. */
function mayHaveProducer({ most, produces, through }: Parts, consumer: Step, subject: Subject, scene: Scene): boolean {
  let pair: Pair | undefined;
  for (let step = consumer.previous, distance = 0; step; step = step.previous) {
    const { operation } = step;
    if (mayTouch(operation, subject.register, through !== undefined)) {
      if (produces(operation, (pair ??= { consumer: consumer.operation, subject, scene }), 0)) return true;
    }
    distance += step.waitStates;
    if (distance >= most) return false;
  }
  return true;
}

/** Asks the rule's typical consumer for a register of the kind that it is about. */
function mayProduce(
  { produces, through, subjects, consumes, name }: DistanceDeclaration,
  operation: ParsedInstr,
  scene: Scene,
): boolean {
  const consumer = asMir(scene.fn).reader.operation(TYPICAL_CONSUMERS[name]!);
  const subject = subjects?.(consumer, scene)[0];
  const pair = { consumer, subject, scene };
  if (!consumes(consumer.opcode, scene.target) || ![0, 1].some((carried) => produces(operation, pair, carried)))
    return false;
  const kindOf = ({ file, family }: Register): string =>
    file === 'agpr' ? 'vgpr' : family === 'vcc' && subject?.register.family === 'sgpr' ? 'sgpr' : family;
  return (
    !subject ||
    (through?.(operation, pair) ?? operation.writes).some(
      ({ register }) => kindOf(register) === kindOf(subject.register),
    )
  );
}

type Parts = ReturnType<typeof partsOf>;

// oxlint-disable-next-line typescript/explicit-function-return-type
function partsOf({
  when,
  subjects,
  produces,
  through,
  needs,
  measure,
  endsAt,
  carry,
  nearestOnly,
  llc,
}: DistanceDeclaration) {
  return {
    when,
    subjects,
    produces,
    through,
    endsAt,
    carry,
    llc,
    nearestOnly: nearestOnly ?? false,
    most: typeof needs === 'object' ? needs.most : (needs ?? 1),
    needsOf: typeof needs === 'object' ? needs.of : undefined,
    measure: needs === undefined ? NO_DISTANCE : (measure ?? WAIT_STATES),
  };
}

/** With `nearestOnly`, the state has a bit for each 32-bit part of the subject that no nearer producer wrote. */
class DistanceProbe implements LlcProbe, Pair {
  readonly consumer: ParsedInstr;
  readonly subject: Subject | undefined;
  readonly scene: Scene;
  readonly start: number;
  readonly limit: number;
  private readonly parts: Parts;
  /** The parts of the subject that the step last given to `needs` produces. */
  private touched = 0;

  constructor(parts: Parts, consumer: ParsedInstr, subject: Subject | undefined, scene: Scene) {
    this.parts = parts;
    this.consumer = consumer;
    this.subject = subject;
    this.scene = scene;
    this.start = parts.nearestOnly && subject ? partsOfRegister(subject.register, subject.register) : 0;
    this.limit = (scene.asLlc ? parts.llc?.window : undefined) ?? parts.most;
  }

  needs(step: Step, state: number): number {
    return this.isProducer(step, state) ? this.needOf(step.operation, state) : 0;
  }

  length(step: Step): number {
    return this.parts.measure.length(step);
  }

  advance({ operation }: Step, state: number): number {
    const { endsAt, carry, nearestOnly } = this.parts;
    if (endsAt?.(operation, this, state)) return ENDED;
    if (nearestOnly) return this.touched === 0 ? state : (state & ~this.touched) >>> 0 || ENDED;
    return carry ? carry(operation, this, state) : state;
  }

  isProducer({ operation }: Step, state: number): boolean {
    const { produces, through, nearestOnly } = this.parts;
    this.touched = 0;
    if (this.subject && !mayTouch(operation, this.subject.register, through !== undefined)) return false;
    if (!produces(operation, this, nearestOnly ? 0 : state)) return false;
    if (!this.subject) return true;
    const { register } = this.subject;
    for (const operand of through ? through(operation, this) : operation.writes) {
      if (operand.register.overlaps(register)) this.touched |= partsOfRegister(register, operand.register);
    }
    if (nearestOnly) return (this.touched & state) !== 0;
    return this.touched !== 0 || (!through && (operation.mask?.clobbers(register) ?? false));
  }

  remembered(step: Step, state: number): number | undefined {
    const counts = this.parts.llc?.takesLastSeen
      ? this.parts.produces(step.operation, this, 0)
      : this.isProducer(step, state);
    return counts ? this.needOf(step.operation, state) : undefined;
  }

  private needOf(producer: ParsedInstr, state: number): number {
    const { needsOf, most, nearestOnly } = this.parts;
    return needsOf ? needsOf(producer, this, nearestOnly ? 0 : state) : most;
  }
}

function mayTouch(
  { readSignature, writeSignature }: ParsedInstr,
  { signature }: Register,
  countsReads: boolean,
): boolean {
  return ((countsReads ? readSignature | writeSignature : writeSignature) & signature) !== 0;
}

/** A bit for each 32-bit part of `whole` that `part` overlaps. No register has more than 32. */
export function partsOfRegister(whole: Register, part: Register): number {
  const base = whole.firstUnit & ~1;
  const first = (Math.max(whole.firstUnit, part.firstUnit) - base) >> 1;
  const end = (Math.min(whole.endUnit, part.endUnit) - base + 1) >> 1;
  return end > first ? 2 ** end - 2 ** first : 0;
}

function hazardOf(declaration: DistanceDeclaration, consumer: Step, { subject, scene }: Pair, hit: Hit): Hazard {
  const { cure, measure = WAIT_STATES } = declaration;
  const lack = hit.needed - hit.distance;
  const who = declaration.consumer ?? consumer.opcode.name;
  const register = subject ? ` ${nameOfRegister(subject.register)}` : '';
  const cause = `after ${declaration.producer}${register} (${hit.producer.opcode.name})`;
  const wanted = (typeof cure === 'function' ? cure(scene) : cure) ?? counted(hit.needed, measure.unit);
  const present = cure ? `there is none${describePath(hit.path)}` : describeDistance(hit);
  return {
    span: subject && { start: subject.nameStart, end: subject.nameEnd },
    message: (gpus) => `${who} needs ${wanted} ${cause} on ${gpus}; ${present}`,
    lack,
    hit,
    remedy: declaration.remedy?.(consumer, lack, scene),
    isInferred: subject && declaration.isInferred?.(subject, consumer.operation),
  };
}
