// Whether each read of a virtual register finds a value, by the rules of llc's verifier: a register is live or
// not as a whole, and the `killed` and `dead` flags are believed.
import {
  perFunction,
  type MachineBasicBlock,
  type MachineInstr,
  type MachineFunction,
} from '../mir/machine-function.ts';
import type { VirtualOperand } from '../mir/operand.ts';
import { blockOrderOf } from './block-order.ts';
import { dominatorsOf } from './dominators.ts';
import { closure } from './traversal.ts';
import { virtualRegistersOf, type Occurrence, type VirtualRegister } from './virtual-registers.ts';

/** A read that needs its value from another block. */
export interface Demand extends Occurrence {
  /** For a PHI's input, the predecessor at whose end the value is needed. */
  readonly edge: MachineBasicBlock | undefined;
}

export interface Undominated extends Demand {
  /** False for a read in the entry block, which llc does not follow up. */
  readonly isSeenByLlc: boolean;
}

export interface StaleKill {
  readonly kill: Occurrence;
  readonly read: Occurrence;
}

export interface VirtualFlow {
  /** The reads of registers that nothing defines. */
  readonly neverDefined: ReadonlyMap<VirtualRegister, readonly Occurrence[]>;
  /** The reads that some path from the entry reaches without a value. */
  readonly undominated: ReadonlyMap<VirtualRegister, readonly Undominated[]>;
  /** The first read after each kill, within its block. */
  readonly readsAfterKill: readonly StaleKill[];
  /** Kills of values that another block, or another trip round a loop, needs. */
  readonly killedLiveOut: readonly StaleKill[];
}

/** One register's story. The fields that change are the state of the scan. */
interface Track {
  readonly register: VirtualRegister;
  block: MachineBasicBlock | undefined;
  isLive: boolean;
  wasDefined: boolean;
  kill: Occurrence | undefined;
  /** The blocks that leave it live. */
  readonly suppliers: MachineBasicBlock[];
  /** Those, and the blocks that define it and then kill it: there the kill is what is wrong. */
  readonly definers: MachineBasicBlock[];
  /** The kills after which their block does not define it again. */
  readonly lastKills: Occurrence[];
  readonly demands: Demand[];
}

/** A definition of a part keeps the other lanes, so it reads them. */
export function readsValue(operand: VirtualOperand): boolean {
  return !operand.isUndef && !operand.isInternal && (!operand.isDef || operand.subregister !== undefined);
}

export const virtualFlowOf = perFunction((fn): VirtualFlow => {
  const neverDefined = new Map<VirtualRegister, readonly Occurrence[]>();
  const undominated = new Map<VirtualRegister, readonly Undominated[]>();
  const killedLiveOut: StaleKill[] = [];
  if (!fn.hasVirtualRegisters) return { neverDefined, undominated, readsAfterKill: [], killedLiveOut };
  const { tracks, readsAfterKill } = scan(fn);
  for (const track of tracks) {
    const { register, demands } = track;
    if (demands.length === 0) continue;
    if (register.defs.length === 0) neverDefined.set(register, demands);
    else {
      const reads = findUndominated(fn, track);
      if (reads.length > 0) undominated.set(register, reads);
      if (track.lastKills.length > 0) for (const stale of findKilledLiveOut(fn, track)) killedLiveOut.push(stale);
    }
  }
  return { neverDefined, undominated, readsAfterKill, killedLiveOut };
});

function scan(fn: MachineFunction): { tracks: Iterable<Track>; readsAfterKill: StaleKill[] } {
  const tracks = new Map<string, Track>();
  for (const [name, register] of virtualRegistersOf(fn)) {
    if (register.isUncertain) continue;
    const state = { block: undefined, isLive: false, wasDefined: false, kill: undefined };
    tracks.set(name, { register, suppliers: [], definers: [], lastKills: [], demands: [], ...state });
  }
  const readsAfterKill = new Map<Occurrence, StaleKill>();
  const leaveBlock = (track: Track): void => {
    if (track.isLive) track.suppliers.push(track.block!);
    else if (track.kill) track.lastKills.push(track.kill);
    if (track.isLive || (track.kill && track.wasDefined)) track.definers.push(track.block!);
    track.isLive = track.wasDefined = false;
    track.kill = undefined;
  };
  const read = (track: Track, instruction: MachineInstr, operand: VirtualOperand, position: number): void => {
    const { kill } = track;
    if (!track.isLive && kill && track.register.defs.length > 0) {
      if (!readsAfterKill.has(kill)) readsAfterKill.set(kill, { kill, read: { instruction, operand } });
    } else if (instruction.opcode.isPhi) {
      const named = instruction.operation.operands[position + 1];
      const edge = named?.kind === 'block' ? fn.blockByNumber.get(named.number) : undefined;
      if (edge?.successors.includes(instruction.block)) track.demands.push({ instruction, operand, edge });
    } else if (!track.isLive) track.demands.push({ instruction, operand, edge: undefined });
  };

  // A bundle reads everything before it changes anything.
  const ended: Track[] = [];
  const kills: (Occurrence | undefined)[] = [];
  const defined: Track[] = [];
  for (const instruction of fn.instructions) {
    const { operands } = instruction.operation;
    for (let position = 0; position < operands.length && !instruction.opcode.isDebug; position++) {
      const operand = operands[position]!;
      if (operand.kind !== 'virtual') continue;
      const track = tracks.get(operand.name);
      if (!track) continue;
      if (track.block !== instruction.block) leaveBlock(track);
      track.block = instruction.block;
      const isRead = readsValue(operand);
      if (isRead) read(track, instruction, operand, position);
      if (operand.isDef && !operand.isDead) defined.push(track);
      else if (operand.isDef || (isRead && operand.isKilled)) {
        ended.push(track);
        kills.push(operand.isDef ? undefined : { instruction, operand });
      }
    }
    if (instruction.next?.bundle) continue;
    for (let track = ended.pop(); track; track = ended.pop()) {
      track.isLive = false;
      track.kill = kills.pop() ?? track.kill;
    }
    for (let track = defined.pop(); track; track = defined.pop()) track.isLive = track.wasDefined = true;
  }
  for (const track of tracks.values()) leaveBlock(track);
  return { tracks: tracks.values(), readsAfterKill: [...readsAfterKill.values()] };
}

/** The blocks at whose ends the value must be live. */
function sourcesOf({ instruction, edge }: Demand): readonly MachineBasicBlock[] {
  return edge ? [edge] : instruction.block.predecessors;
}

/** The supplier that dominates all the demands, if the first in reverse postorder does. */
function commonSupplier(
  fn: MachineFunction,
  suppliers: readonly MachineBasicBlock[],
  demands: readonly Demand[],
): MachineBasicBlock | undefined {
  const [order, dominators] = [blockOrderOf(fn), dominatorsOf(fn)];
  let first: MachineBasicBlock | undefined;
  for (const block of suppliers) {
    if (order.rank(block) >= 0 && (!first || order.rank(block) < order.rank(first))) first = block;
  }
  const isServed = ({ instruction: { block }, edge }: Demand): boolean =>
    (edge !== undefined || block !== first) && dominators.dominates(first!, edge ?? block);
  return first && demands.every(isServed) ? first : undefined;
}

function findUndominated(fn: MachineFunction, track: Track): Undominated[] {
  if (commonSupplier(fn, track.definers, track.demands)) return [];
  const [order, dominators] = [blockOrderOf(fn), dominatorsOf(fn)];
  const suppliers = new Set(track.definers.filter((block) => dominators.isReachable(block)));
  let [firstRank, lastRank] = [Infinity, -1];
  for (const block of suppliers) {
    firstRank = Math.min(firstRank, order.rank(block));
    lastRank = Math.max(lastRank, order.rank(block));
  }

  let endsWithoutValue: (block: MachineBasicBlock) => boolean;
  const [only] = suppliers;
  if (suppliers.size <= 1) {
    endsWithoutValue = (block) => dominators.isReachable(block) && !(only && dominators.dominates(only, block));
  } else {
    // Only the ranks between the suppliers need a search: earlier blocks have no value, and later ones have
    // what their dominator has.
    const lift = (block: MachineBasicBlock): MachineBasicBlock => order.topDominatorAfter(block, lastRank);
    const isOpen = (block: MachineBasicBlock): boolean => dominators.isReachable(block) && !suppliers.has(block);
    const leadsTo = new Map<MachineBasicBlock, MachineBasicBlock[]>();
    const region = closure(track.demands.flatMap(sourcesOf).filter(isOpen).map(lift), (block) => {
      const before = order.rank(block) < firstRank ? [] : block.predecessors.filter(isOpen).map(lift);
      for (const other of before) (leadsTo.get(other) ?? leadsTo.set(other, []).get(other)!).push(block);
      return before;
    });
    const early = [...region].filter((block) => order.rank(block) < firstRank);
    const empty = closure(early, (block) => leadsTo.get(block) ?? []);
    endsWithoutValue = (block) => empty.has(lift(block));
  }

  return track.demands.flatMap((demand) => {
    const isSeenByLlc = sourcesOf(demand).some(endsWithoutValue);
    return isSeenByLlc || (!demand.edge && demand.instruction.block.index === 0) ? [{ ...demand, isSeenByLlc }] : [];
  });
}

/** How many blocks a look ahead from a kill may visit before the search back from the reads takes over. */
const LOOK_AHEAD = 32;

function findKilledLiveOut(fn: MachineFunction, track: Track): StaleKill[] {
  const [order, dominators] = [blockOrderOf(fn), dominatorsOf(fn)];
  const highestRank = (blocks: readonly MachineBasicBlock[]): number =>
    blocks.reduce((highest, block) => Math.max(highest, order.rank(block)), -1);
  const readers = new Set(track.demands.map(({ instruction }) => instruction.block));
  const [lastSupplier, lastReader] = [highestRank(track.suppliers), highestRank([...readers])];
  const leadsToNoRead = (start: MachineBasicBlock): boolean => {
    const seen = new Set([start]);
    for (const { successors } of seen) {
      if (seen.size + successors.length > LOOK_AHEAD || successors.some((next) => readers.has(next))) return false;
      for (const next of successors) if (order.floor(next) <= lastReader) seen.add(next);
    }
    return true;
  };

  const read = track.demands.at(-1)!;
  const stale: StaleKill[] = [];
  const unsettled = track.lastKills.filter((kill) => {
    const { block } = kill.instruction;
    if (!dominators.isReachable(block)) return true;
    const reader = read.edge ?? read.instruction.block;
    if (order.rank(block) > lastSupplier && block !== reader && dominators.dominates(block, reader)) {
      stale.push({ kill, read });
      return false;
    }
    return !leadsToNoRead(block);
  });
  return unsettled.length > 0 ? [...stale, ...searchBackForKills(fn, track, unsettled)] : stale;
}

function searchBackForKills(fn: MachineFunction, track: Track, kills: readonly Occurrence[]): StaleKill[] {
  const order = blockOrderOf(fn);
  const supplier = commonSupplier(fn, track.suppliers, track.demands);
  // The search back from the reads can stop below the lowest rank that the end of a kill's block can lead to.
  let floor = Infinity;
  for (const { instruction } of kills) {
    const rank = order.rank(instruction.block);
    if (rank < 0) floor = -1;
    else {
      const top = supplier && order.rank(supplier) <= rank ? order.rank(supplier) : -1;
      floor = Math.min(floor, order.nearestReturn(instruction.block) > top ? order.floor(instruction.block) : rank);
    }
  }
  const suppliers = new Set(track.suppliers);
  const neededBy = new Map<MachineBasicBlock, Demand>();
  const need = (blocks: readonly MachineBasicBlock[], demand: Demand): void => {
    for (const block of blocks) {
      if (order.rank(block) >= floor && !suppliers.has(block) && !neededBy.has(block)) neededBy.set(block, demand);
    }
  };
  for (const demand of track.demands) need(sourcesOf(demand), demand);
  for (const [block, demand] of neededBy) need(block.predecessors, demand);
  return kills.flatMap((kill) => {
    const read = neededBy.get(kill.instruction.block);
    return read ? [{ kill, read }] : [];
  });
}
