// The counters as the author of a wait sees them: by operation, whatever its registers.
import { inlineAsmBodyOf } from '../../mir/inline-asm.ts';
import { instructionsWith } from '../../mir/machine-function.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import {
  ASYNC_CNT,
  TENSOR_CNT,
  PENDING_FLAT,
  PENDING_SMEM,
  WaitEventType,
  EXP_CNT,
  LOAD_CNT,
  STORE_CNT,
  X_CNT,
} from '../../target/counter-events.ts';
import { copiesFromLds } from '../../target/name-patterns.ts';
import { COUNTERS } from '../../target/waitcnt.ts';
import type { IrFunction } from '../../ir/module.ts';
import { getOrCreate } from '../../support/get-or-create.ts';
import { Target } from '../../target/target.ts';
import { WaitcntInfo, NO_BOUND, writesLdsByDma, type Bounds } from '../counters/waitcnt-info.ts';
import type { GraphContext } from './context.ts';

/** One step up of one counter. */
export interface Step {
  readonly counter: number;
  /** Steps of one kind finish in order. Only a wait for zero covers one that is `UNORDERED`. */
  readonly kind: number;
  /** A wait for zero on this counter covers it too. */
  readonly alsoOn?: number;
}

export const UNORDERED = 0;
/** Stands for what S_WAITCNT_lds_direct waits for. */
const LDS_DMA = COUNTERS.length;
const OUT_OF_ORDER = PENDING_SMEM | PENDING_FLAT;
const UNKNOWN_STEPS: readonly Step[] = COUNTERS.map((_, counter) => ({ counter, kind: UNORDERED }));
const ALL_ZERO: Bounds = COUNTERS.map(() => 0);

/** One for each layout of the counters. A file is read as the first of each group that has its opcodes. */
const GENERATIONS = [
  ['gfx900', 'gfx90a', 'gfx942', 'gfx950'],
  ['gfx1030'],
  ['gfx1100'],
  ['gfx1200', 'gfx1250'],
  ['gfx803', 'gfx700'],
];

/** The GPUs of the file. Where it names none, the waits must hold on every generation that could run it. */
export function gpusOfWaits({ fn, target, hasGpu, subtargets }: GraphContext): Target[] {
  if (hasGpu) return subtargets.map(({ target }) => target);
  const groups = GENERATIONS.map((names) => names.flatMap((mcpu) => Target.get(target.isa, { mcpu }) ?? []));
  const assembly = instructionsWith(fn, ({ isInlineAsm }) => isInlineAsm).filter(
    ({ operation }) => !inlineAsmBodyOf(operation, target).problem,
  );
  const canRun = (gpu: Target): boolean =>
    fn.opcodes.every((each) => gpu.supports(each)) &&
    assembly.every(({ operation }) => !inlineAsmBodyOf(operation, gpu).problem);
  const possible = groups.flatMap((group) => group.find(canRun) ?? []);
  return possible.length > 0 ? possible : groups.flatMap((group) => group.slice(-1));
}

const known = new WeakMap<object, Map<Target, Counting>>();

export function countingOf(target: Target, ir: IrFunction | undefined): Counting {
  const byTarget = getOrCreate(known, ir ?? target, () => new Map());
  return getOrCreate(byTarget, target, () => new Counting(target, ir));
}

export class Counting {
  readonly effects: WaitcntInfo;
  /** What a callee, or a caller, may leave outstanding. */
  readonly acrossCalls: readonly Step[];
  private readonly steps = new WeakMap<ParsedInstr, readonly Step[]>();

  constructor(target: Target, ir: IrFunction | undefined) {
    this.effects = new WaitcntInfo(target, ir);
    this.acrossCalls = [STORE_CNT, ASYNC_CNT, TENSOR_CNT].map((counter) => ({ counter, kind: UNORDERED }));
  }

  stepsOf(operation: ParsedInstr): readonly Step[] {
    return getOrCreate(this.steps, operation, () => this.findSteps(operation));
  }

  /** How many operations it lets stay on the counter. Undefined when it does not wait for that one. */
  countOf(operation: ParsedInstr, counter: number): number | undefined {
    const role = this.effects.roles.of(operation.opcode);
    if (counter === LDS_DMA) return role === 'wait-lds-dma' ? 0 : undefined;
    const count = this.boundsOf(operation)?.[counter] ?? NO_BOUND;
    return count < this.effects.limits[counter]! ? count : undefined;
  }

  private boundsOf(operation: ParsedInstr): Bounds | undefined {
    const { effects } = this;
    const role = effects.roles.of(operation.opcode);
    if (role === 'wait') return effects.boundsOf(operation);
    if (role === 'wait-idle') return ALL_ZERO;
    if (role !== 'assembly') return undefined;
    const all = inlineAsmBodyOf(operation, effects.target).instructions.map((each) => this.boundsOf(each));
    return COUNTERS.map((_, counter) =>
      all.reduce((least, bounds) => Math.min(least, bounds?.[counter] ?? NO_BOUND), NO_BOUND),
    );
  }

  private findSteps(operation: ParsedInstr): readonly Step[] {
    const { opcode } = operation;
    if (operation.isBroken) return UNKNOWN_STEPS;
    if (opcode.isCall) return this.acrossCalls;
    if (opcode.isInlineAsm) return this.stepsOfAssembly(operation);
    if (opcode.usesTensorCnt) return [{ counter: TENSOR_CNT, kind: WaitEventType.VMEM_ACCESS }];
    // Loads do not keep their order with stores.
    if (opcode.usesAsyncCnt)
      return [
        {
          counter: ASYNC_CNT,
          kind: copiesFromLds(opcode) ? WaitEventType.VMEM_WRITE_ACCESS : WaitEventType.VMEM_ACCESS,
        },
      ];
    const issues = this.effects.issuesOf(operation).filter(({ fault }) => !fault);
    return issues.map(({ counter, eventTypes }) => ({
      counter,
      kind:
        eventTypes & OUT_OF_ORDER
          ? UNORDERED
          : eventTypes === WaitEventType.GLOBAL_INV_ACCESS
            ? WaitEventType.VMEM_ACCESS
            : eventTypes,
      // What has finished has read its sources.
      ...((counter === X_CNT || counter === EXP_CNT) && { alsoOn: issues[0]!.counter }),
      ...(counter === LOAD_CNT && writesLdsByDma(opcode) && { alsoOn: LDS_DMA }),
    }));
  }

  /** Those that the text does not wait for itself. */
  private stepsOfAssembly(operation: ParsedInstr): readonly Step[] {
    const { instructions, hasBranches, problem } = inlineAsmBodyOf(operation, this.effects.target);
    if (problem) return UNKNOWN_STEPS;
    // How often a loop steps is not known.
    if (hasBranches)
      return instructions.flatMap((each) => this.stepsOf(each)).map((step) => ({ ...step, kind: UNORDERED }));
    let steps: Step[] = [];
    for (const each of instructions) {
      if (this.boundsOf(each))
        steps = steps.filter(
          ({ counter, alsoOn = counter }) => this.countOf(each, counter) !== 0 && this.countOf(each, alsoOn) !== 0,
        );
      steps.push(...this.stepsOf(each));
    }
    return steps;
  }
}
