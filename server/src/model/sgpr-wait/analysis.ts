// The job of amdgpu-wait-sgpr-hazards, for one function.
import { ScanCache, type Scan } from '../../analysis/check-cache.ts';
import { lastInFirstOut, solveDataFlow } from '../../analysis/data-flow.ts';
import { isEntryFunction } from '../../mir/calling-convention.ts';
import type { MachineBasicBlock, MachineInstr } from '../../mir/machine-function.ts';
import { OPTION_NAMES } from '../../release/dialect.ts';
import { isIn, rulesOf } from '../../release/lifetime.ts';
import { hasFault } from '../../release/llc-faults.ts';
import type { Target } from '../../target/target.ts';
import { perSubtarget, type ModelContext } from '../context.ts';
import { HAZARD_STATES, HazardState } from './state.ts';
import { transfer, type Options, type SgprWait } from './transfer.ts';

const DEFAULT_MEMORY_WAIT_THRESHOLD = 8;
const MOST_COPIES = 200;
const SWITCH = 'amdgpu-sgpr-hazard-wait';

type Missing = readonly [MachineInstr, SgprWait][];

const createCache = (): ScanCache<HazardState, Missing> => new ScanCache(HAZARD_STATES, ({ length }) => length > 0);
const cacheOf = perSubtarget(createCache);

export function hasSgprHazards(target: Target): boolean {
  return target.generation === 12 && !target.has('gfx1250-insts');
}

/** The number of DS_NOPs in a cull. */
export function cullLength({ waveSize }: Target): number {
  return waveSize / 8;
}

export interface Variant {
  /** The LLVM to follow, in place of the one that `--rules` names. */
  readonly major?: number;
  readonly without?: MachineInstr;
}

/**
 * The waits and culls that a function lacks. A wait clears more than its own register, so the result can
 * depend on the order in which blocks are visited; this is llc's order.
 */
export function missingSgprWaits(context: ModelContext, variant?: Variant): Map<MachineInstr, SgprWait> {
  const { fn, ir, target, attributes, settings } = context;
  const missing = new Map<MachineInstr, SgprWait>();
  const isSwitchedOff = attributes.get(SWITCH) === '0' && isIn(target.isa.major, OPTION_NAMES[SWITCH]!);
  if (!hasSgprHazards(target) || isSwitchedOff) return missing;
  const options = optionsOf(context, variant?.major ?? rulesOf(settings));
  const cache = variant ? createCache() : cacheOf(context);
  const scan = (block: MachineBasicBlock): Scan<HazardState, Missing> =>
    cache.scan(fn, block, entries[block.index]!, (state, { start, end }) => {
      const found: [MachineInstr, SgprWait][] = [];
      for (let index = start; index < end; index++) {
        const instruction = block.at(index)!;
        const wait = instruction === variant?.without ? undefined : transfer(state, instruction.operation, options);
        if (wait) found.push([instruction, wait]);
      }
      return found;
    });

  const entries = fn.blocks.map(() => new HazardState());
  const exits = fn.blocks.map(() => new HazardState());
  const visits = fn.blocks.map(() => 0);
  if (!isEntryFunction(ir) && !options.cullsAtBoundary) entries[0]?.tracked.fill(true);
  solveDataFlow<HazardState>({
    direction: 'forward',
    worklist: lastInFirstOut(fn.blocks),
    transfer(block) {
      let { exit } = scan(block);
      if (exit.dsNops > 0) exit = Object.assign(HAZARD_STATES.copy(exit), { dsNops: 0 });
      if (HAZARD_STATES.equals(exit, exits[block.index]!)) return undefined;
      visits[block.index]!++;
      return (exits[block.index] = exit);
    },
    join({ index, predecessors }, exit, from) {
      const old = entries[index]!;
      // An unreachable cycle of such blocks could swing between two states for ever, unless it too accumulates.
      const takesCopy = index > 0 && predecessors.length === 1 && visits[from.index]! < MOST_COPIES;
      entries[index] = takesCopy ? exit : HAZARD_STATES.copy(old).merge(exit);
      return !HAZARD_STATES.equals(old, entries[index]);
    },
  });

  for (const block of fn.blocks)
    for (const [instruction, wait] of scan(block).results.flat()) missing.set(instruction, wait);
  return missing;
}

function optionsOf({ attributes, target }: ModelContext, major: number): Options {
  const attribute = (name: string): string | undefined => attributes.get(`amdgpu-sgpr-hazard-${name}`);
  const threshold = Number(attribute('mem-wait-cull-threshold') ?? DEFAULT_MEMORY_WAIT_THRESHOLD);
  return {
    forgetsSaluVccWrite: hasFault(major, 'sgpr-wait-forgets-salu-vcc-write'),
    cullLength: cullLength(target),
    cullsAtBoundary: attribute('boundary-cull') !== undefined,
    memoryWaitThreshold: attribute('mem-wait-cull') === undefined ? undefined : threshold,
  };
}
