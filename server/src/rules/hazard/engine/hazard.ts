// What a hazard rule is, and what it can see.
import type { Recorded } from '../../../mir/reads.ts';
import type { MachineFunction } from '../../../mir/machine-function.ts';
import type { ParsedInstr } from '../../../mir/parsed-instr.ts';
import type { Opcode } from '../../../target/opcode.ts';
import type { Target } from '../../../target/target.ts';
import type { IrFunction } from '../../../ir/module.ts';
import type { Span } from '../../../text/source.ts';
import { defineRule } from '../../define.ts';
import type { Certainty, FunctionContext, Rule } from '../../rule.ts';
import { Search, type Hit } from './search.ts';
import type { Step, Timeline } from './timeline.ts';

/** `llvm-22` has that release's rules over our exact search; `llc` also has its faults. */
export type Edition = 'latest' | 'llvm-22' | 'llc';

export class Scene {
  readonly fn: MachineFunction;
  readonly ir: IrFunction | undefined;
  readonly target: Target;
  readonly timeline: Timeline;
  readonly search: Search;
  readonly isLatest: boolean;
  readonly asLlc: boolean;

  constructor({ fn, ir, target }: Pick<FunctionContext, 'fn' | 'ir' | 'target'>, timeline: Timeline, edition: Edition) {
    this.fn = fn;
    this.ir = ir;
    this.target = target;
    this.timeline = timeline;
    this.search = new Search(timeline);
    this.isLatest = edition === 'latest';
    this.asLlc = edition === 'llc';
  }
}

/** What a rule worked out at one instruction, for its checks of later ones. It keeps long searches linear. */
export class Notes<T> {
  private readonly byScene = new WeakMap<Scene, Map<Step, Recorded<T>>>();

  of(scene: Scene): Map<Step, Recorded<T>> {
    if (!this.byScene.has(scene)) this.byScene.set(scene, new Map());
    return this.byScene.get(scene)!;
  }
}

export interface Rewrite {
  readonly step: Step;
  /** The explicit operand's position. */
  readonly operand: number;
  readonly text: string;
}

/** Changes around the consumer. The instructions are MIR text. */
export interface Remedy {
  readonly title: string;
  readonly before?: readonly string[];
  readonly after?: readonly string[];
  readonly atEntry?: readonly string[];
  readonly rewrites?: readonly Rewrite[];
  /** Waits that the new one makes needless. */
  readonly replaces?: readonly Step[];
}

export interface Hazard {
  /** The part of the consumer to mark; its opcode by default. */
  readonly span?: Span | undefined;
  readonly message: (gpus: string) => string;
  /** How much is missing, in the rule's own unit. */
  readonly lack: number;
  readonly hit?: Pick<Hit, 'producer' | 'path'> | undefined;
  /** Without one, the remedy is `lack` wait states. */
  readonly remedy?: Remedy | undefined;
  /** It rests on an unconfirmed part of the rule, and reports as `info`. */
  readonly isInferred?: boolean | undefined;
}

export interface HazardRule extends Rule {
  /** Its remedy is wait states. The largest lack of all such rules is inserted, once. */
  readonly needsWaitStates: boolean;
  /** Asked once for each opcode and GPU. */
  consumes(opcode: Opcode, target: Target): boolean;
  /** The rule is skipped in a function without such an opcode. */
  onlyWith?: ((opcode: Opcode) => boolean) | undefined;
  /** For hovers: whether the instruction's operands, and not just its opcode, let it be the later of the pair. */
  mayConsume?: ((operation: ParsedInstr, scene: Scene) => boolean) | undefined;
  /** For hovers: whether it can be the earlier one. */
  mayProduce?: ((operation: ParsedInstr, scene: Scene) => boolean) | undefined;
  find(consumer: Step, scene: Scene): Hazard | undefined;
}

/** What every kind of declaration says about itself. */
export interface Declaration {
  readonly name: string;
  readonly explanation: string;
  /** A function of LLVM's GCNHazardRecognizer.cpp, and any pull request or issue. */
  readonly source: string;
  readonly certainty?: Certainty;
  readonly isAfterLlvm22?: boolean;
  readonly needsOfFunction?: Rule['needs'];
  readonly gpus: (target: Target) => boolean;
  readonly consumes: HazardRule['consumes'];
  readonly onlyWith?: HazardRule['onlyWith'];
}

/** A rule that finds its hazards in a way of its own. Most rules are a `distanceRule`. */
export function hazardRule(
  declaration: Declaration &
    Pick<HazardRule, 'find' | 'mayConsume' | 'mayProduce'> & { readonly needsWaitStates?: boolean },
): HazardRule {
  const { name, explanation, source, certainty = 'llc', isAfterLlvm22 = false, gpus, consumes } = declaration;
  const rule = defineRule({
    code: `hazard/${name}`,
    severity: certainty === 'inferred' ? 'info' : 'warning',
    explanation,
    source: `GCNHazardRecognizer.cpp: ${source}`,
    certainty,
    isAfterLlvm22,
    appliesTo: gpus,
    needs: declaration.needsOfFunction,
  });
  return Object.assign(rule, {
    needsWaitStates: declaration.needsWaitStates ?? false,
    consumes,
    onlyWith: declaration.onlyWith,
    mayConsume: declaration.mayConsume,
    mayProduce: declaration.mayProduce,
    find: declaration.find,
  });
}
