// Finds the accesses that can merge. Each takes part in at most one pair.
import { SegmentCache } from '../../analysis/check-cache.ts';
import type { GraphContext } from '../../analysis/dependence/context.ts';
import { DependenceGraph } from '../../analysis/dependence/graph.ts';
import { isOrdered } from '../../analysis/dependence/memory.ts';
import { hasOwnLine } from '../reorder.ts';
import type { MachineInstr } from '../../mir/machine-function.ts';
import { perSubtarget, type ModelContext } from '../../model/context.ts';
import { getOrCreate } from '../../support/get-or-create.ts';
import type { Target } from '../../target/target.ts';
import { accessOf, roughGroupOf, type Access } from './accesses.ts';
import { formOf, type Form } from './forms.ts';

export interface Candidate {
  readonly instruction: MachineInstr;
  readonly access: Access;
}

export interface Pair {
  /** In the order of the text. */
  readonly first: Candidate;
  readonly second: Candidate;
  readonly form: Form;
}

/** These two bounds keep the search linear. A merge over a longer way costs more in registers than it saves. */
const LONGEST_MOVE = 400;
const PARTNERS_TRIED = 8;

const cacheOf = perSubtarget(() => new SegmentCache());

/** `targets` are all the GPUs of the function. */
export function findPairs(context: GraphContext & ModelContext, targets: readonly Target[]): Pair[] {
  const pairs: Pair[] = [];
  const visit = (first: MachineInstr): boolean => {
    if (!startsStretch(first)) return false;
    const count = pairs.length;
    for (const group of groupsFrom(first, targets[0]!)) if (group.length > 1) pairUp(context, group, targets, pairs);
    return pairs.length > count;
  };
  const cache = cacheOf(context);
  for (const block of context.fn.blocks) cache.visit(context.fn, block, visit);
  return pairs.sort((a, b) => a.first.instruction.line - b.first.instruction.line);
}

/** No access merges with one above it. */
function startsStretch({ opcode, operation, previous }: MachineInstr): boolean {
  if (!previous || opcode.hasSideEffects || operation.isBroken) return true;
  return (opcode.mayLoad || opcode.mayStore) && (operation.memory.length === 0 || operation.memory.some(isOrdered));
}

/** The accesses of one stretch that differ only in their offset and width. */
function groupsFrom(first: MachineInstr, target: Target): Candidate[][] {
  let rough: Map<string, MachineInstr[]> | undefined;
  for (let at: MachineInstr | undefined = first; at && (at === first || !startsStretch(at)); at = at.next) {
    const { opcode, operation, bundle } = at;
    if ((!opcode.mayLoad && !opcode.mayStore) || bundle || operation.opensBundle) continue;
    const key = roughGroupOf(operation);
    if (key !== undefined) getOrCreate((rough ??= new Map()), key, () => []).push(at);
  }
  const groups = new Map<string, Candidate[]>();
  for (const instructions of rough?.values() ?? []) {
    for (const instruction of instructions.length > 1 ? instructions : []) {
      const access = accessOf(instruction.operation, target);
      if (access) getOrCreate(groups, access.group, () => []).push({ instruction, access });
    }
  }
  return [...groups.values()];
}

/** Pairs that can merge together: each moves an access only within its own lines, and no two share any. */
export function disjointPairs(pairs: readonly Pair[]): Pair[] {
  const disjoint: Pair[] = [];
  for (const pair of pairs)
    if (pair.first.instruction.line > (disjoint.at(-1)?.second.instruction.line ?? -1)) disjoint.push(pair);
  return disjoint;
}

/** From the lowest address up, so that a run of scalar loads grows into aligned tuples. */
function pairUp(context: GraphContext, group: Candidate[], targets: readonly Target[], pairs: Pair[]): void {
  let graph: DependenceGraph | undefined;
  const sorted = group.sort((a, b) => a.access.offset - b.access.offset);
  const taken = new Set<Candidate>();
  for (const [place, low] of sorted.entries()) {
    for (let next = place + 1; !taken.has(low) && next <= place + PARTNERS_TRIED && next < sorted.length; next++) {
      const high = sorted[next]!;
      const [first, second] = low.instruction.index < high.instruction.index ? [low, high] : [high, low];
      if (taken.has(high) || second.instruction.index - first.instruction.index > LONGEST_MOVE) continue;
      const form = formOf(low.access, high.access, targets);
      // The text and the graph come last: a result that reads them is not kept across an edit.
      if (!form || ![low, high].every(({ instruction }) => hasOwnLine(context.fn, instruction))) continue;
      if (isBlocked((graph ??= new DependenceGraph(low.instruction.block, context)), first, second)) continue;
      pairs.push({ first, second, form });
      taken.add(low).add(high);
    }
  }
}

/** The two keep their own order within the merged instruction, so `undef` flags between them stay right. */
function isBlocked(
  graph: DependenceGraph,
  { instruction: first, access }: Candidate,
  { instruction: second }: Candidate,
): boolean {
  const blocker = access.isStore
    ? graph.blocker(first, 'down', second.index - 1)
    : graph.blocker(second, 'up', first.index + 1);
  return (
    (blocker ?? graph.edge(first, second) ?? graph.waitThatCounts(first) ?? graph.waitThatCounts(second)) !== undefined
  );
}
