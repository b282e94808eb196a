// The one backward search that every hazard rule uses.
import { blocksOfPath, startAt, walkPaths, whenShorter, type Path } from '../../analysis/path-walk.ts';
import { inlineAsmStatements } from '../../mir/inline-asm.ts';
import type { MachineBasicBlock, MachineFunction } from '../../mir/machine-function.ts';
import { nearestReal, type Side } from '../../mir/neighbours.ts';
import { LATEST } from '../../release/lifetime.ts';
import type { Opcode } from '../../target/opcode.ts';
import { isNop, type Step, type Timeline } from './timeline.ts';

/** What `Probe.advance` gives to end a path. */
export const EXPIRED = -1;

/** A question about the paths that lead to a consumer. The state is any number that the probe keeps along a path. */
export interface Probe {
  readonly start: number;
  /** The most that `needs` ever gives. */
  readonly limit: number;
  /** The distance that must lie between this step and the consumer; 0 when it is not a producer. */
  needs(step: Step, state: number): number;
  /** Where a producer may need nothing. */
  isProducer?(step: Step, state: number): boolean;
  /** What the step adds to the distance. */
  length(step: Step): number;
  /** The state behind the step, or `EXPIRED`. A step is tested as a producer first. */
  advance(step: Step, state: number): number;
}

export interface Hit {
  readonly producer: Step;
  readonly needed: number;
  readonly distance: number;
  /** The part of the distance that comes from planned instructions. */
  readonly planned: number;
  /** From the producer's block to the consumer's; one block when the path crosses no edge. */
  readonly path: readonly MachineBasicBlock[];
}

export interface Progress {
  readonly distance: number;
  readonly planned: number;
  readonly state: number;
}

export class Search {
  protected readonly fn: MachineFunction;
  protected readonly timeline: Timeline;
  private readonly rules: number;
  private probe!: Probe;
  private worst: Hit | undefined;
  private missing = 0;
  private readonly emitsNothing = (step: Step): boolean => !this.isEmitted(step);

  constructor(fn: MachineFunction, timeline: Timeline, rules: number) {
    this.fn = fn;
    this.timeline = timeline;
    this.rules = rules;
  }

  /**
   * The producer that lacks the most distance, over every path to the consumer. A block is entered again
   * whenever a path reaches it in the same state by a shorter way, so no long path hides a short one.
   * Distances are below the limit, which bounds how often that can happen.
   */
  worstBefore(consumer: Step, probe: Probe): Hit | undefined {
    this.probe = probe;
    this.worst = undefined;
    this.missing = 0;
    // Most searches end within the consumer's block, and allocate nothing.
    const top = this.walk(consumer.previous, undefined);
    if (top) this.walkPredecessors(consumer, top);
    return this.worst;
  }

  /** The neighbour in the machine code, which follows the layout and not the edges. */
  emittedBefore(from: Step): Step | undefined {
    const near = nearestReal(from, 'previous', this.emitsNothing);
    if (near) return near;
    for (let block = from.anchor.block.previous; block; block = block.previous) {
      const found = this.emittedFrom(this.timeline.last(block), 'previous');
      if (found) return found;
    }
    return undefined;
  }

  emittedAfter(from: Step): Step | undefined {
    const near = nearestReal(from, 'next', this.emitsNothing);
    if (near) return near;
    for (let block = from.anchor.block.next; block; block = block.next) {
      const found = this.emittedFrom(this.timeline.first(block), 'next');
      if (found) return found;
    }
    return undefined;
  }

  private emittedFrom(start: Step | undefined, side: Side): Step | undefined {
    return start && this.emitsNothing(start) ? nearestReal(start, side, this.emitsNothing) : start;
  }

  /** The unbroken run of members in the machine code that ends with `last`, in its order. */
  emittedRun(last: Step, isMember: (opcode: Opcode) => boolean, longest = Infinity): Step[] {
    const members: Step[] = [];
    let step: Step | undefined = last;
    for (; step && isMember(step.opcode) && members.length < longest; step = this.emittedBefore(step))
      members.push(step);
    return members.reverse();
  }

  protected isEmitted(step: Step): boolean {
    if (step.opcode.isInlineAsm) return inlineAsmStatements(step.operation).length > 0;
    // LLVM 22 does not count the fixes of other rules from the same run.
    return step.isPlanned && this.rules < LATEST ? isNop(step.opcode) : step.waitStates > 0;
  }

  private walkPredecessors(consumer: Step, top: Progress): void {
    walkPaths([startAt(consumer.anchor, top)], {
      direction: 'backward',
      visited: whenShorter(
        ({ distance }) => distance,
        ({ state }) => state,
      ),
      through: (path) => {
        if (this.probe.limit - path.state.distance <= this.missing) return undefined;
        return path.from ? this.walk(this.timeline.last(path.block), path) : top;
      },
    });
  }

  /** Goes up from `last`, and gives the progress at the top of the block, if the path gets that far. */
  private walk(last: Step | undefined, path: Path<Progress> | undefined): Progress | undefined {
    const { probe } = this;
    let distance = path?.state.distance ?? 0;
    let planned = path?.state.planned ?? 0;
    let state = path?.state.state ?? probe.start;
    for (let step = last; step; step = step.previous) {
      if (step.opcode.isBundle) continue;
      const needed = probe.needs(step, state);
      if (needed - distance > this.missing) {
        this.missing = needed - distance;
        this.worst = {
          producer: step,
          needed,
          distance,
          planned,
          path: path ? blocksOfPath(path) : [step.anchor.block],
        };
      }
      // A broken instruction may be the very wait that is needed.
      state = step.operation.partial ? EXPIRED : probe.advance(step, state);
      const length = probe.length(step);
      distance += length;
      if (step.side !== 'self') planned += length;
      if (state === EXPIRED || probe.limit - distance <= this.missing) return undefined;
    }
    return { distance, planned, state };
  }
}
