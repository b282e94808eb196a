// Whether each read of a virtual register finds a value, by the rules of llc's verifier: a register is live or
// not as a whole, and the `killed` and `dead` flags are believed.
import type { MachineBasicBlock, MachineFunction } from '../mir/machine-function.ts';
import type { VirtualOperand } from '../mir/operand.ts';
import { getOrCreate } from '../support/get-or-create.ts';
import { blockOrderOf } from './block-order.ts';
import { dominatorsOf } from './dominators.ts';
import { oncePerBlock, startAt, walkPaths } from './path-walk.ts';
import { perRegister } from './register-cache.ts';
import { closure } from './traversal.ts';
import type { Occurrence, VirtualRegister } from './virtual-registers.ts';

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

/** The faults of one register. */
export interface VirtualFlow {
  /** Its reads, if nothing defines it. */
  readonly neverDefined: readonly Occurrence[];
  /** The reads that some path from the entry reaches without a value. */
  readonly undominated: readonly Undominated[];
  /** The first read after each kill, within its block. */
  readonly readsAfterKill: readonly StaleKill[];
  /** Kills of values that another block, or another iteration of a loop, needs. */
  readonly killedLiveOut: readonly StaleKill[];
}

/** What the scan finds for one register, as LiveVariables' VarInfo. */
interface VarInfo {
  /** The blocks that leave it live. */
  readonly liveOutBlocks: MachineBasicBlock[];
  /** Those, and the blocks that define it and then kill it: there the kill is what is wrong. */
  readonly defBlocks: MachineBasicBlock[];
  /** The kills after which their block does not define it again. */
  readonly lastKills: Occurrence[];
  readonly demands: Demand[];
  readonly readsAfterKill: StaleKill[];
}

/** A definition of a part keeps the other lanes, so it reads them. */
export function readsValue(operand: VirtualOperand): boolean {
  return !operand.isUndef && !operand.isInternal && (!operand.isDef || operand.subregister !== undefined);
}

const NONE: readonly never[] = [];

/** For the registers that have a fault. */
export const virtualFlowOf = perRegister((fn, register): VirtualFlow | undefined => {
  if (register.isUncertain || hasValueEverywhere(fn, register)) return undefined;
  const info = scan(fn, register);
  const { demands, lastKills, readsAfterKill } = info;
  const isFollowed = demands.length > 0 && register.isDefined;
  const neverDefined = register.isDefined ? NONE : demands;
  const undominated = isFollowed ? findUndominated(fn, info) : NONE;
  const killedLiveOut = isFollowed && lastKills.length > 0 ? findKilledLiveOut(fn, info) : NONE;
  const count = neverDefined.length + undominated.length + readsAfterKill.length + killedLiveOut.length;
  return count > 0 ? { neverDefined, undominated, readsAfterKill, killedLiveOut } : undefined;
});

/** The usual case, which takes no look at the operands. */
function hasValueEverywhere(fn: MachineFunction, register: VirtualRegister): boolean {
  if (!register.isLiveFromFirstDef || register.isLocal) return register.isLiveFromFirstDef;
  const [dominators, { blocks }] = [dominatorsOf(fn), register];
  return blocks.every((block) => !dominators.isReachable(block) || dominators.dominates(blocks[0]!, block));
}

function scan(fn: MachineFunction, { occurrences, isDefined }: VirtualRegister): VarInfo {
  const info: VarInfo = { liveOutBlocks: [], defBlocks: [], lastKills: [], demands: [], readsAfterKill: [] };
  let isLive = false;
  let wasDefined = false;
  let kill: Occurrence | undefined;
  // A bundle reads everything before it changes anything.
  let ends = false;
  let defines = false;
  let ownKill: Occurrence | undefined;
  for (let at = 0; at < occurrences.length; at++) {
    const occurrence = occurrences[at]!;
    const { instruction, operand } = occurrence;
    const { block, opcode } = instruction;
    if (!opcode.isDebug) {
      const isRead = readsValue(operand);
      if (isRead && !isLive && kill && isDefined) {
        if (info.readsAfterKill.at(-1)?.kill !== kill) info.readsAfterKill.push({ kill, read: occurrence });
      } else if (isRead && opcode.isPhi) {
        const edge = edgeOf(fn, occurrence);
        if (edge) info.demands.push({ instruction, operand, edge });
      } else if (isRead && !isLive) info.demands.push({ instruction, operand, edge: undefined });

      if (operand.isDef && !operand.isDead) defines = true;
      else if (operand.isDef || (isRead && operand.isKilled)) {
        ends = true;
        if (!operand.isDef) ownKill ??= occurrence;
      }
    }

    const next = at + 1 < occurrences.length ? occurrences[at + 1]!.instruction : undefined;
    if (next && (next.bundle ?? next) === (instruction.bundle ?? instruction)) continue;
    isLive = defines || (isLive && !ends);
    wasDefined ||= defines;
    kill = ownKill ?? kill;
    ends = defines = false;
    ownKill = undefined;

    if (next?.block === block) continue;
    // Nothing else matters to a register that no other block needs.
    if (!next && info.demands.length === 0) break;
    if (isLive) info.liveOutBlocks.push(block);
    else if (kill) info.lastKills.push(kill);
    if (isLive || (kill && wasDefined)) info.defBlocks.push(block);
    isLive = wasDefined = false;
    kill = undefined;
  }
  return info;
}

/** The predecessor that a PHI's input is paired with. */
function edgeOf(fn: MachineFunction, { instruction, operand }: Occurrence): MachineBasicBlock | undefined {
  const { operands } = instruction.operation;
  const named = operands[operands.indexOf(operand) + 1];
  const edge = named?.kind === 'block' ? fn.blockByNumber.get(named.number) : undefined;
  return edge?.successors.includes(instruction.block) ? edge : undefined;
}

/** The blocks at whose ends the value must be live. */
function sourcesOf({ instruction, edge }: Demand): readonly MachineBasicBlock[] {
  return edge ? [edge] : instruction.block.predecessors;
}

/** The block among them that dominates all the demands, if the first in reverse postorder does. */
function commonDominator(
  fn: MachineFunction,
  liveOutBlocks: readonly MachineBasicBlock[],
  demands: readonly Demand[],
): MachineBasicBlock | undefined {
  const [order, dominators] = [blockOrderOf(fn), dominatorsOf(fn)];
  let first: MachineBasicBlock | undefined;
  for (const block of liveOutBlocks) {
    if (order.rpoNumber(block) >= 0 && (!first || order.rpoNumber(block) < order.rpoNumber(first))) first = block;
  }
  const isServed = ({ instruction: { block }, edge }: Demand): boolean =>
    (edge !== undefined || block !== first) && dominators.dominates(first!, edge ?? block);
  return first && demands.every(isServed) ? first : undefined;
}

function findUndominated(fn: MachineFunction, info: VarInfo): Undominated[] {
  if (commonDominator(fn, info.defBlocks, info.demands)) return [];
  const [order, dominators] = [blockOrderOf(fn), dominatorsOf(fn)];
  const liveOutBlocks = new Set(info.defBlocks.filter((block) => dominators.isReachable(block)));
  let [firstRank, lastRank] = [Infinity, -1];
  for (const block of liveOutBlocks) {
    firstRank = Math.min(firstRank, order.rpoNumber(block));
    lastRank = Math.max(lastRank, order.rpoNumber(block));
  }

  let endsWithoutValue: (block: MachineBasicBlock) => boolean;
  const [only] = liveOutBlocks;
  if (liveOutBlocks.size <= 1) {
    endsWithoutValue = (block) => dominators.isReachable(block) && !(only && dominators.dominates(only, block));
  } else {
    // Only the RPO numbers between those blocks need a search: earlier blocks have no value, and later ones have
    // what their dominator has.
    const lift = (block: MachineBasicBlock): MachineBasicBlock => order.topDominatorAfter(block, lastRank);
    const isOpen = (block: MachineBasicBlock): boolean => dominators.isReachable(block) && !liveOutBlocks.has(block);
    const leadsTo = new Map<MachineBasicBlock, MachineBasicBlock[]>();
    const region = closure(info.demands.flatMap(sourcesOf).filter(isOpen).map(lift), (block) => {
      const before = order.rpoNumber(block) < firstRank ? [] : block.predecessors.filter(isOpen).map(lift);
      for (const other of before) getOrCreate(leadsTo, other, () => []).push(block);
      return before;
    });
    const early = [...region].filter((block) => order.rpoNumber(block) < firstRank);
    const empty = closure(early, (block) => leadsTo.get(block) ?? []);
    endsWithoutValue = (block) => empty.has(lift(block));
  }

  return info.demands.flatMap((demand) => {
    const isSeenByLlc = sourcesOf(demand).some(endsWithoutValue);
    return isSeenByLlc || (!demand.edge && demand.instruction.block.index === 0) ? [{ ...demand, isSeenByLlc }] : [];
  });
}

/** How many edges a look ahead from a kill may follow before the search back from the reads takes over. */
const LOOK_AHEAD = 64;

function findKilledLiveOut(fn: MachineFunction, info: VarInfo): StaleKill[] {
  const [order, dominators] = [blockOrderOf(fn), dominatorsOf(fn)];
  const highestRank = (blocks: readonly MachineBasicBlock[]): number =>
    blocks.reduce((highest, block) => Math.max(highest, order.rpoNumber(block)), -1);
  const readers = new Set(info.demands.map(({ instruction }) => instruction.block));
  const [lastLiveOut, lastReader] = [highestRank(info.liveOutBlocks), highestRank([...readers])];
  const leadsToNoRead = (start: MachineBasicBlock): boolean => {
    let [count, mayLead] = [0, false];
    closure([start], ({ successors }) => {
      mayLead ||= (count += successors.length) > LOOK_AHEAD || successors.some((next) => readers.has(next));
      return mayLead ? [] : successors.filter((next) => order.floor(next) <= lastReader);
    });
    return !mayLead;
  };

  const read = info.demands.at(-1)!;
  const stale: StaleKill[] = [];
  const unsettled = info.lastKills.filter((kill) => {
    const { block } = kill.instruction;
    if (!dominators.isReachable(block)) return true;
    const reader = read.edge ?? read.instruction.block;
    if (order.rpoNumber(block) > lastLiveOut && block !== reader && dominators.dominates(block, reader)) {
      stale.push({ kill, read });
      return false;
    }
    return !leadsToNoRead(block);
  });
  return unsettled.length > 0 ? [...stale, ...searchBackForKills(fn, info, unsettled)] : stale;
}

function searchBackForKills(fn: MachineFunction, info: VarInfo, kills: readonly Occurrence[]): StaleKill[] {
  const order = blockOrderOf(fn);
  const dominator = commonDominator(fn, info.liveOutBlocks, info.demands);
  // The search back from the reads can stop below the lowest RPO number that the end of a kill's block can lead to.
  let floor = Infinity;
  for (const { instruction } of kills) {
    const rank = order.rpoNumber(instruction.block);
    if (rank < 0) floor = -1;
    else {
      const top = dominator && order.rpoNumber(dominator) <= rank ? order.rpoNumber(dominator) : -1;
      floor = Math.min(
        floor,
        order.innermostRetreatTarget(instruction.block) > top ? order.floor(instruction.block) : rank,
      );
    }
  }
  const liveOutBlocks = new Set(info.liveOutBlocks);
  const neededBy = new Map<MachineBasicBlock, Demand>();
  const starts = info.demands.flatMap((demand) =>
    sourcesOf(demand).map((block) => startAt({ block, index: 0 }, demand)),
  );
  walkPaths(starts, {
    direction: 'backward',
    isOfEdges: true,
    visited: oncePerBlock(),
    through({ block, state: demand }) {
      if (order.rpoNumber(block) < floor || liveOutBlocks.has(block) || neededBy.has(block)) return undefined;
      neededBy.set(block, demand);
      return demand;
    },
  });
  return kills.flatMap((kill) => {
    const read = neededBy.get(kill.instruction.block);
    return read ? [{ kill, read }] : [];
  });
}
