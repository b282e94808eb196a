// Whether each read of a virtual register finds a value, by the rules of llc's verifier: a register is live or
// not as a whole, and the `killed` and `dead` flags are believed.
import {
  perFunction,
  type MachineBasicBlock,
  type MachineInstr,
  type MachineFunction,
} from '../mir/machine-function.ts';
import type { VirtualOperand } from '../mir/operand.ts';
import { getOrCreate } from '../support/get-or-create.ts';
import { blockOrderOf } from './block-order.ts';
import { dominatorsOf } from './dominators.ts';
import { oncePerBlock, startAt, walkPaths } from './path-walk.ts';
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
  /** Kills of values that another block, or another iteration of a loop, needs. */
  readonly killedLiveOut: readonly StaleKill[];
}

/** What the scan finds for one register, as LiveVariables' VarInfo. The fields that change are the state of the scan. */
interface VarInfo {
  readonly register: VirtualRegister;
  block: MachineBasicBlock | undefined;
  isLive: boolean;
  wasDefined: boolean;
  kill: Occurrence | undefined;
  /** The blocks that leave it live. */
  readonly liveOutBlocks: MachineBasicBlock[];
  /** Those, and the blocks that define it and then kill it: there the kill is what is wrong. */
  readonly defBlocks: MachineBasicBlock[];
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
  const { infos, readsAfterKill } = scan(fn);
  for (const info of infos) {
    const { register, demands } = info;
    if (demands.length === 0) continue;
    if (register.defs.length === 0) neverDefined.set(register, demands);
    else {
      const reads = findUndominated(fn, info);
      if (reads.length > 0) undominated.set(register, reads);
      if (info.lastKills.length > 0) for (const stale of findKilledLiveOut(fn, info)) killedLiveOut.push(stale);
    }
  }
  return { neverDefined, undominated, readsAfterKill, killedLiveOut };
});

function scan(fn: MachineFunction): { infos: Iterable<VarInfo>; readsAfterKill: StaleKill[] } {
  const infos = new Map<string, VarInfo>();
  for (const [name, register] of virtualRegistersOf(fn)) {
    if (register.isUncertain) continue;
    infos.set(name, {
      register,
      block: undefined,
      isLive: false,
      wasDefined: false,
      kill: undefined,
      liveOutBlocks: [],
      defBlocks: [],
      lastKills: [],
      demands: [],
    });
  }
  const readsAfterKill = new Map<Occurrence, StaleKill>();
  const leaveBlock = (info: VarInfo): void => {
    if (info.isLive) info.liveOutBlocks.push(info.block!);
    else if (info.kill) info.lastKills.push(info.kill);
    if (info.isLive || (info.kill && info.wasDefined)) info.defBlocks.push(info.block!);
    info.isLive = info.wasDefined = false;
    info.kill = undefined;
  };
  const read = (info: VarInfo, instruction: MachineInstr, operand: VirtualOperand, position: number): void => {
    const { kill } = info;
    if (!info.isLive && kill && info.register.defs.length > 0) {
      if (!readsAfterKill.has(kill)) readsAfterKill.set(kill, { kill, read: { instruction, operand } });
    } else if (instruction.opcode.isPhi) {
      const named = instruction.operation.operands[position + 1];
      const edge = named?.kind === 'block' ? fn.blockByNumber.get(named.number) : undefined;
      if (edge?.successors.includes(instruction.block)) info.demands.push({ instruction, operand, edge });
    } else if (!info.isLive) info.demands.push({ instruction, operand, edge: undefined });
  };

  // A bundle reads everything before it changes anything.
  const ended: VarInfo[] = [];
  const kills: (Occurrence | undefined)[] = [];
  const defined: VarInfo[] = [];
  for (const instruction of fn.instructions) {
    const { operands } = instruction.operation;
    for (let position = 0; position < operands.length && !instruction.opcode.isDebug; position++) {
      const operand = operands[position]!;
      if (operand.kind !== 'virtual') continue;
      const info = infos.get(operand.name);
      if (!info) continue;
      if (info.block !== instruction.block) leaveBlock(info);
      info.block = instruction.block;
      const isRead = readsValue(operand);
      if (isRead) read(info, instruction, operand, position);
      if (operand.isDef && !operand.isDead) defined.push(info);
      else if (operand.isDef || (isRead && operand.isKilled)) {
        ended.push(info);
        kills.push(operand.isDef ? undefined : { instruction, operand });
      }
    }
    if (instruction.next?.bundle) continue;
    for (let info = ended.pop(); info; info = ended.pop()) {
      info.isLive = false;
      info.kill = kills.pop() ?? info.kill;
    }
    for (let info = defined.pop(); info; info = defined.pop()) info.isLive = info.wasDefined = true;
  }
  for (const info of infos.values()) leaveBlock(info);
  return { infos: infos.values(), readsAfterKill: [...readsAfterKill.values()] };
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
