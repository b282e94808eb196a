// The moves that may shorten one stall. The dependence graph allows each of them; none is timed here.
import { computesNothing } from '../../analysis/dependence/effects.ts';
import type { DependenceGraph } from '../../analysis/dependence/graph.ts';
import type { MachineInstr } from '../../mir/machine-function.ts';
import { isMatrix } from './issue-cost.ts';
import type { InstructionStall } from './stalls.ts';
import type { Event } from './timing.ts';

/** `moved` goes, in its order, to just above `anchor`, which stands above all of it. */
export interface Hoist {
  readonly moved: readonly MachineInstr[];
  readonly anchor: MachineInstr;
}

type CanMove = (instruction: MachineInstr) => boolean;

/** In instructions. */
const FURTHEST_HOIST = 256;
const FURTHEST_FILLER = 64;
const MOST_MOVED = 32;
const PLACES_PER_GROUP = 8;

/** The most promising first. `events` are those of the stall's block; `canMove` says what the text allows. */
export function hoistsFor(
  stall: InstructionStall,
  events: readonly Event[],
  graph: DependenceGraph,
  canMove: CanMove,
): Hoist[] {
  const lists = [
    ...awaitedGroups(stall, events).map((group) => placesFor(group, graph, canMove)),
    fillersFor(stall, graph, canMove),
  ];
  return Array.from({ length: PLACES_PER_GROUP }, (_, rank) => lists.flatMap((list) => list[rank] ?? [])).flat();
}

/** A wait ends with its last access, so hoisting one alone often gains nothing: its neighbours are tried with it. */
function awaitedGroups({ instruction, longest }: InstructionStall, events: readonly Event[]): MachineInstr[][] {
  const { producer, issued } = longest;
  if (producer?.block !== instruction.block) return [];
  const counter = issued.stall?.counter;
  if (counter === undefined) return [[producer]];
  let sinceWait: MachineInstr[] = [];
  for (const event of events) {
    const { cost, stall } = event.issued;
    if (stall?.counter === counter && event.instruction.index > producer.index) break;
    if (stall?.counter === counter) sinceWait = [];
    if (cost.accesses.some((access) => access.counter === counter)) sinceWait.push(event.instruction);
  }
  const at = sinceWait.indexOf(producer);
  const near = (end: number): MachineInstr[] => sinceWait.slice(Math.max(0, at - MOST_MOVED / 4), end);
  const groups = [near(at + MOST_MOVED / 4), near(at + 1), [producer]];
  return groups.filter((group, place) => group.length > (groups[place + 1]?.length ?? 0));
}

/** From the highest down. The ALU instructions that the group depends on go with it. */
function placesFor(group: readonly MachineInstr[], graph: DependenceGraph, canMove: CanMove): Hoist[] {
  const { instructions } = graph.block;
  const last = group.at(-1)!;
  const places: Hoist[] = [];
  let moved: MachineInstr[] = [];
  for (let index = last.index; index >= Math.max(0, last.index - FURTHEST_HOIST); index--) {
    const other = instructions[index]!;
    const isWanted = group.includes(other);
    if (isWanted || moved.some((each) => graph.edge(other, each))) {
      if (!canMove(other) || moved.length === MOST_MOVED || !(isWanted || isPlainAlu(other, graph))) break;
      moved = [other, ...moved];
    } else if (canMove(other) && !other.opcode.isMeta) places.push({ moved, anchor: other });
  }
  places.reverse();
  const step = Math.ceil(places.length / PLACES_PER_GROUP);
  return places.filter((_, at) => at % step === 0);
}

/** Later instructions that could run during the stall: as many as fit, then fewer. */
function fillersFor(
  { instruction, cycles, longest }: InstructionStall,
  graph: DependenceGraph,
  canMove: CanMove,
): Hoist[] {
  if (!canMove(instruction)) return [];
  const passed = [instruction];
  const moved: MachineInstr[] = [];
  const most = Math.min(MOST_MOVED, cycles / (longest.issued.cost.issue || 1));
  for (const other of graph.block.instructions.slice(instruction.index + 1, instruction.index + FURTHEST_FILLER)) {
    const { opcode } = other;
    const isWork = !opcode.isMeta && !opcode.isTerminator && !computesNothing(opcode) && !isMatrix(opcode);
    (isWork && canMove(other) && !passed.some((each) => graph.edge(each, other)) ? moved : passed).push(other);
    if (moved.length >= most) break;
  }
  const hoists: Hoist[] = [];
  for (let count = moved.length; count > 0; count >>= 1)
    hoists.push({ moved: moved.slice(0, count), anchor: instruction });
  return hoists;
}

function isPlainAlu(instruction: MachineInstr, graph: DependenceGraph): boolean {
  const { ordering, memory } = graph.effects(instruction);
  return ordering === 'none' && !memory && !isMatrix(instruction.opcode) && !computesNothing(instruction.opcode);
}
