// Finds the accesses that can merge. Each takes part in at most one pair.
import type { GraphContext } from '../../analysis/dependence/context.ts';
import { DependenceGraph } from '../../analysis/dependence/graph.ts';
import { isOrdered } from '../../analysis/dependence/memory.ts';
import { hasOwnLine } from '../reorder.ts';
import type { MachineInstr } from '../../mir/machine-function.ts';
import type { Target } from '../../target/target.ts';
import { accessOf, type Access } from './accesses.ts';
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

export function findPairs(context: GraphContext, targets: readonly Target[]): Pair[] {
  const target = targets[0]!;
  const pairs: Pair[] = [];
  const groups = new Map<string, Candidate[]>();
  const endStretch = (): void => {
    if (groups.size === 0) return;
    for (const group of groups.values()) if (group.length > 1) pairUp(context, group, targets, pairs);
    groups.clear();
  };
  for (const block of context.fn.blocks) {
    for (const instruction of block.instructions) {
      const { opcode, operation } = instruction;
      if (opcode.hasSideEffects || operation.isBroken) endStretch();
      if (!opcode.mayLoad && !opcode.mayStore) continue;
      if (operation.memory.length === 0 || operation.memory.some(isOrdered)) endStretch();
      const access = instruction.bundle || operation.opensBundle ? undefined : accessOf(operation, target);
      if (!access) continue;
      const group = groups.get(access.group);
      if (group) group.push({ instruction, access });
      else groups.set(access.group, [{ instruction, access }]);
    }
    endStretch();
  }
  return pairs.sort((a, b) => a.first.instruction.line - b.first.instruction.line);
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
  const graph = new DependenceGraph(group[0]!.instruction.block, context);
  const sorted = group
    .filter(({ instruction }) => hasOwnLine(context.fn, instruction))
    .sort((a, b) => a.access.offset - b.access.offset);
  const taken = new Set<Candidate>();
  for (const [place, low] of sorted.entries()) {
    for (let next = place + 1; !taken.has(low) && next <= place + PARTNERS_TRIED && next < sorted.length; next++) {
      const high = sorted[next]!;
      const [first, second] = low.instruction.index < high.instruction.index ? [low, high] : [high, low];
      if (taken.has(high) || second.instruction.index - first.instruction.index > LONGEST_MOVE) continue;
      const form = formOf(low.access, high.access, targets);
      if (!form || isBlocked(graph, first, second)) continue;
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
