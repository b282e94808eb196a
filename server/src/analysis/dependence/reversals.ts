// Finds the dependences that a new order of a block's instructions breaks.
import type { MachineInstr } from '../../mir/machine-function.ts';
import { forEachInSteps, type Steps } from '../../support/in-steps.ts';
import { partitionPoint } from '../../support/partition-point.ts';
import type { RegisterAccess } from './effects.ts';
import type { Dependence, DependenceGraph, Reason } from './graph.ts';

/** An instruction that passed hundreds of stores is one mistake. */
const MOST_PAIRS = 8;

/** For each lane in turn, the instruction that wrote it last. */
type Writers = (MachineInstr | undefined)[];

interface Flow {
  /** For each of an instruction's reads. */
  readonly sources: ReadonlyMap<MachineInstr, readonly Writers[]>;
  writersAtEnd(access: RegisterAccess): Writers;
}

type Report = (dependence: Dependence) => void;

/**
 * `after` holds instructions of the graph's block that passed each other and no others, in their new order. The rest of
 * the block counts as the graph has it, so the result does not depend on what else has moved.
 */
export function* reversedDependences(graph: DependenceGraph, after: readonly MachineInstr[]): Steps<Dependence[]> {
  const before = after.toSorted((a, b) => a.index - b.index);
  const found = new Map<string, Dependence>();
  const report: Report = (dependence) => {
    const pair = `${dependence.earlier.index} ${dependence.later.index}`;
    if (!found.has(pair)) found.set(pair, dependence);
  };
  const flow = yield* flowOf(graph, before);
  yield* changedValues(graph, before, after, flow, report);
  yield* passedInOrder(graph, after, flow, report);
  return [...found.values()];
}

/** Heuristic: nothing proves that the reversal changes the result. */
export function isDoubtful(reason: Reason): boolean {
  return reason.kind === 'memory' && reason.overlap === 'ir-decides';
}

/** Register edges matter where a read, or the code below, now sees another write. That takes one pass over each order. */
function* changedValues(
  graph: DependenceGraph,
  before: readonly MachineInstr[],
  after: readonly MachineInstr[],
  oldFlow: Flow,
  report: Report,
): Steps {
  const newFlow = yield* flowOf(graph, after);
  const places = new Map(after.map((instruction, place) => [instruction, place]));
  yield* forEachInSteps(after, (reader) => {
    for (const [which, { name: register }] of graph.effects(reader).reads.entries()) {
      const current = newFlow.sources.get(reader)![which]!;
      for (const [lane, was] of oldFlow.sources.get(reader)![which]!.entries()) {
        const now = current[lane];
        if (was === now) continue;
        if (was && places.get(was)! > places.get(reader)!)
          report({ earlier: was, later: reader, reason: { kind: 'true', register } });
        else if (now!.index > reader.index)
          report({ earlier: reader, later: now!, reason: { kind: 'anti', register } });
        else report({ earlier: now!, later: was!, reason: { kind: 'output', register } });
      }
    }
  });
  yield* forEachInSteps(before, (writer) => {
    for (const write of graph.effects(writer).writes) {
      const was = oldFlow.writersAtEnd(write);
      const isLive = (lane: number): boolean => {
        const first = write.first + lane;
        const end = lane === was.length - 1 ? write.end : first + 1;
        return graph.isLiveAfter(before.at(-1)!, write, { space: write.space, first, end });
      };
      const now = newFlow
        .writersAtEnd(write)
        .find((other, lane) => was[lane] === writer && other !== writer && isLive(lane));
      if (now) report({ earlier: now, later: writer, reason: { kind: 'output', register: write.name } });
    }
  });
}

function* flowOf(graph: DependenceGraph, order: readonly MachineInstr[]): Steps<Flow> {
  // Above the highest part that is named, the lanes of a virtual register all fare alike: one stands for them.
  const partEnds = new Map<string, number>();
  yield* forEachInSteps(order, (instruction) => {
    const { reads, writes } = graph.effects(instruction);
    for (const { space, end, operand } of [...reads, ...writes]) {
      if (operand?.kind === 'virtual' && operand.subregister)
        partEnds.set(space, Math.max(partEnds.get(space) ?? 0, end));
    }
  });
  const endOf = ({ space, end }: RegisterAccess): number =>
    space ? Math.min(end, (partEnds.get(space) ?? 0) + 1) : end;
  const bySpace = new Map<string, Writers>();
  const writersOf = (access: RegisterAccess): Writers => {
    const all = bySpace.get(access.space);
    const writers: Writers = [];
    for (let lane = access.first, end = endOf(access); lane < end; lane++) writers.push(all?.[lane]);
    return writers;
  };
  const sources = new Map<MachineInstr, Writers[]>();
  yield* forEachInSteps(order, (instruction) => {
    const { reads, writes } = graph.effects(instruction);
    sources.set(instruction, reads.map(writersOf));
    for (const write of writes) {
      const all = bySpace.get(write.space) ?? [];
      for (let lane = write.first, end = endOf(write); lane < end; lane++) all[lane] = instruction;
      bySpace.set(write.space, all);
    }
  });
  return { sources, writersAtEnd: writersOf };
}

/** Memory and barrier edges. Only pairs that swapped places are looked at, and only if their ranks can clash. */
function* passedInOrder(graph: DependenceGraph, after: readonly MachineInstr[], oldFlow: Flow, report: Report): Steps {
  const rankOf = (instruction: MachineInstr): number => {
    const { ordering, memory } = graph.effects(instruction);
    if (ordering === 'fixed' || ordering === 'boundary' || ordering === 'mode' || instruction.opcode.isCall) return 3;
    return ordering !== 'none' || memory?.stores ? 2 : memory ? 1 : 0;
  };
  const baseVersions = new Map<MachineInstr, string>();
  const baseVersionOf = (instruction: MachineInstr): string => {
    if (!baseVersions.has(instruction)) {
      const { reads, memory } = graph.effects(instruction);
      const own = oldFlow.sources
        .get(instruction)!
        .filter((_, at) => memory?.address?.operands.includes(reads[at]!.operand!));
      baseVersions.set(instruction, own.flatMap((writers) => writers.map((writer) => writer?.index)).join());
    }
    return baseVersions.get(instruction)!;
  };
  // Entry N holds, in the old order, the instructions so far of rank N or more. Ranks clash when they add up to 3.
  const seen: MachineInstr[][] = [[], [], [], []];
  yield* forEachInSteps(after, (earlier) => {
    const rank = rankOf(earlier);
    const rivals = seen[3 - rank]!;
    let [certain, doubtful] = [0, 0];
    for (let at = placeIn(rivals, earlier); at < rivals.length && certain < MOST_PAIRS; at++) {
      const later = rivals[at]!;
      const reason = graph.orderReason(earlier, later, baseVersionOf(earlier) === baseVersionOf(later));
      if (reason && (isDoubtful(reason) ? doubtful++ : certain++) < MOST_PAIRS) report({ earlier, later, reason });
    }
    for (const list of seen.slice(0, rank + 1)) list.splice(placeIn(list, earlier), 0, earlier);
  });
}

function placeIn(sorted: readonly MachineInstr[], { index }: MachineInstr): number {
  return partitionPoint(sorted, (other) => other.index < index);
}
