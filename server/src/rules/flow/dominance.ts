// Reads of virtual registers that some path reaches without a definition.
import { targetOf } from '../../analysis/block-end.ts';
import { blockOrderOf } from '../../analysis/block-order.ts';
import { DependenceGraph } from '../../analysis/dependence/graph.ts';
import { dominatorsOf } from '../../analysis/dominators.ts';
import { laneFlowOf } from '../../analysis/lane-flow.ts';
import { closure } from '../../analysis/traversal.ts';
import { readsValue, virtualFlowOf, type Undominated } from '../../analysis/virtual-flow.ts';
import { virtualRegistersOf, type Occurrence, type VirtualRegister } from '../../analysis/virtual-registers.ts';
import { buildFix, type Fix } from '../../fixes/fix.ts';
import { addFlag, dropFlag } from '../../fixes/flags.ts';
import { moveBefore } from '../../fixes/move.ts';
import { unusedRegisterNumber } from '../../fixes/phis.ts';
import { canSplitEdges, splitEdges } from '../../fixes/split-edge.ts';
import { handOverUndef } from '../../fixes/undef.ts';
import { blockOperand, buildMI, virtualOperand } from '../../mir/build-mi.ts';
import { isBundled } from '../../mir/bundles.ts';
import {
  perFunction,
  type MachineBasicBlock,
  type MachineInstr,
  type MachineFunction,
} from '../../mir/machine-function.ts';
import { RegisterFlag } from '../../mir/operand.ts';
import { isVerified, tracksLiveness } from '../../mir/properties.ts';
import type { TextEdit } from '../../text/source.ts';
import { defineRule } from '../define.ts';
import type { Finding, FunctionCheck, FunctionContext, Related, Severity } from '../rule.ts';

const defDoesNotDominate = defineRule({
  code: 'flow/def-does-not-dominate',
  severity: 'error',
  explanation:
    'Some path reaches this read of a virtual register without passing a definition. llc rejects that only with ' +
    '`tracksRegLiveness: true` and outside the entry block; elsewhere it is a warning. The fix adds a PHI, moves the ' +
    'definition up, drops a wrong `dead`, or marks the first definition of a part `undef`.',
  source: 'MachineVerifier::calcRegsRequired',
});

const maskDoesNotDominate = defineRule({
  code: 'flow/mask-does-not-dominate',
  severity: 'error',
  explanation:
    '`SI_END_CF` restores an EXEC mask that some path into its block never saved. The fix moves it to a new block ' +
    'on the edges that come from the `SI_IF` or `SI_ELSE`, and is offered only where no edge is taken both with and ' +
    'without a mask. It is a warning without `tracksRegLiveness: true`.',
  source: 'SIAnnotateControlFlow.cpp (D91435)',
});

/** More places than this would bury the cause. */
const MOST_RELATED = 8;
/** Whether a fix is right takes a search of the graph, so later registers get theirs once the first are fixed. */
const MOST_WITH_FIXES = 100;

export const dominance: FunctionCheck = {
  rules: [defDoesNotDominate, maskDoesNotDominate],
  run(context) {
    const { fn } = context;
    let count = 0;
    for (const [register, { undominated }] of virtualFlowOf(fn)) {
      // PHI inputs have a rule of their own.
      const reads = undominated.filter(({ edge }) => !edge);
      const searches = reads.length > 0 && count++ < MOST_WITH_FIXES;
      const isMask = (read: Occurrence): boolean => isRestore(read.instruction) && !deadDefinition(fn, register, read);
      for (const read of reads.filter(isMask))
        context.report(maskDoesNotDominate, describeMask(context, register, read, searches));
      const plain = reads.filter((read) => !isMask(read));
      if (plain.length === 0) continue;
      // A dead write of a part says nothing of the other parts, though llc's verifier takes it so.
      const dead = severityOf(fn, plain) === 'warning' ? deadDefinition(fn, register, plain[0]!) : undefined;
      if (dead?.operand.subregister && !laneFlowOf(fn, register.name).isRead(dead.instruction)) continue;
      context.report(defDoesNotDominate, describeValue(context, register, plain, searches));
    }
  },
};

function isRestore({ opcode }: MachineInstr): boolean {
  return opcode.name === 'SI_END_CF';
}

function severityOf(fn: MachineFunction, reads: readonly Undominated[]): Severity {
  return tracksLiveness(fn) && isVerified(fn) && reads.some((read) => read.isSeenByLlc) ? 'error' : 'warning';
}

function pointAt({ instruction, operand }: Occurrence, message: string): Related {
  return { range: instruction.range(operand.nameSpan), message };
}

/** With one definition, a predecessor that can be reached without it. */
function outsidePredecessor(
  fn: MachineFunction,
  { defs }: VirtualRegister,
  join: MachineBasicBlock,
): MachineBasicBlock | undefined {
  const dominators = dominatorsOf(fn);
  if (defs.length > 1 || defs[0]!.instruction.block === join) return undefined;
  const isOutside = (block: MachineBasicBlock): boolean =>
    dominators.isReachable(block) &&
    !dominators.dominates(defs[0]!.instruction.block, block) &&
    !dominators.dominates(join, block);
  return join.predecessors.find(isOutside);
}

function relatedPlaces(register: VirtualRegister, outside: MachineBasicBlock | undefined): Related[] {
  return [
    ...register.defs.slice(0, MOST_RELATED).map((def) => pointAt(def, `%${register.name} is defined here`)),
    ...(outside ? [{ range: outside.range, message: `${outside.name} can be reached without the definition` }] : []),
  ];
}

function describeMask(
  context: FunctionContext,
  register: VirtualRegister,
  read: Undominated,
  searches: boolean,
): Finding {
  const { fn } = context;
  const { instruction, operand } = read;
  const outside = outsidePredecessor(fn, register, instruction.block);
  const saver = register.defs[0]!.instruction;
  return {
    range: instruction.range(operand.nameSpan),
    severity: severityOf(fn, [read]),
    message: outside
      ? `The EXEC mask %${register.name} is saved in ${saver.block.name}, but ${instruction.block.name} is also ` +
        `entered from ${outside.name}, where it may be undefined`
      : `Some path reaches this SI_END_CF before the EXEC mask %${register.name} is saved`,
    related: relatedPlaces(register, outside),
    fixes: searches ? splitFix(context, register, instruction) : [],
  };
}

/**
 * The predecessors of `join` that paths from `start` arrive by. Undefined when one of them can also be reached
 * without `start`, and when `start` dominates the join.
 */
function edgesFrom(
  fn: MachineFunction,
  start: MachineBasicBlock,
  join: MachineBasicBlock,
): MachineBasicBlock[] | undefined {
  const [dominators, order] = [dominatorsOf(fn), blockOrderOf(fn)];
  if (!dominators.isReachable(start) || dominators.dominates(start, join)) return undefined;
  const reached = closure([start], ({ successors }) =>
    successors.filter((next) => next !== join && order.floor(next) <= order.rpoNumber(join)),
  );
  const sources = [...reached].filter(({ successors }) => successors.includes(join));
  return sources.length > 0 && sources.every((block) => dominators.dominates(start, block)) ? sources : undefined;
}

function splitFix({ fn, target }: FunctionContext, { defs }: VirtualRegister, restore: MachineInstr): Fix[] {
  const saver = defs[0]!.instruction;
  const join = restore.block;
  const isIfOrElse = saver.opcode.name === 'SI_IF' || saver.opcode.name === 'SI_ELSE';
  if (defs.length > 1 || defs[0]!.operand.isDead || !isIfOrElse) return [];
  const end = join.instructions.findIndex((each) => !each.opcode.isPhi && !each.opcode.isDebug && !isRestore(each));
  const restores = join.instructions.slice(0, end < 0 ? undefined : end).filter(isRestore);
  const { scc } = fn.isa.special;
  const needsScc = join.liveInLists.some(({ item }) => item.entries.some(({ register }) => register === scc));
  if (targetOf(fn, saver) !== join || !restores.includes(restore) || restores.some(isBundled) || needsScc) return [];
  const sources = edgesFrom(fn, saver.block, join);
  if (!sources || !canSplitEdges(fn, sources, join)) return [];

  const edits = (): TextEdit[] => {
    // The restores of nested branches go along: their own edges now end at the new block.
    const moved = restores.filter((each) =>
      maskOf(fn, each)?.defs.every(({ instruction }) => dominatorsOf(fn).dominates(saver.block, instruction.block)),
    );
    const stale = moved
      .flatMap((each) => maskOf(fn, each)!.uses)
      .filter(({ operand }) => operand.isKilled && virtualRegistersOf(fn).get(operand.name)!.uses.length > 1);
    return splitEdges(fn, target, sources, join, moved, stale);
  };
  const edges = sources.length > 1 ? `s from ${saver.block.name} and its then side` : ` from ${saver.block.name}`;
  return [{ title: `Split the edge${edges} to ${join.name} and restore EXEC there`, isSafe: true, edits }];
}

function maskOf(fn: MachineFunction, { operation }: MachineInstr): VirtualRegister | undefined {
  const [mask] = operation.operands;
  const register = mask?.kind === 'virtual' ? virtualRegistersOf(fn).get(mask.name) : undefined;
  return register?.defs.length ? register : undefined;
}

/** A definition that would serve the read but for its `dead` flag. */
function deadDefinition(fn: MachineFunction, { defs }: VirtualRegister, read: Occurrence): Occurrence | undefined {
  return defs.findLast(
    ({ instruction, operand }) => operand.isDead && dominatorsOf(fn).precedes(instruction, read.instruction),
  );
}

function describeValue(
  context: FunctionContext,
  register: VirtualRegister,
  reads: readonly Undominated[],
  searches: boolean,
): Finding {
  const { fn } = context;
  const read = reads.find(({ isSeenByLlc }) => isSeenByLlc) ?? reads[0]!;
  const { instruction, operand } = read;
  const name = `%${register.name}`;
  const outside = outsidePredecessor(fn, register, instruction.block);
  const others = reads.filter((other) => other !== read).slice(0, MOST_RELATED);
  const finding = (message: string, fixes: Fix[] = []): Finding => ({
    range: instruction.range(operand.nameSpan),
    severity: severityOf(fn, reads),
    message,
    related: [...relatedPlaces(register, outside), ...others.map((other) => pointAt(other, 'It is also read here'))],
    fixes,
  });

  const dead = deadDefinition(fn, register, read);
  if (dead) {
    const fix = { title: `Drop 'dead' from the definition of ${name}`, edits: () => [dropFlag(dead, 'dead')] };
    return finding(`${name} is read here, but its definition is marked dead`, [fix]);
  }
  if (operand.isDef) {
    const isFirst = register.defs[0]!.operand === operand && register.defs[0]!.instruction === instruction;
    return finding(
      `Writing ${name}.${operand.subregister!.text} keeps the other lanes of ${name}, which may have no value yet`,
      isFirst && searches ? undefFix(fn, read) : [],
    );
  }
  const { bundle, block } = register.defs[0]!.instruction;
  if (instruction.bundle && instruction.bundle === bundle && register.defs[0]!.instruction.index < instruction.index) {
    const fix = { title: `Mark this read of ${name} 'internal'`, edits: () => [addFlag(read, 'internal')] };
    return finding(`${name} is defined in the same bundle, so this read must be marked internal`, [fix]);
  }
  if (register.defs.length > 1) return finding(`Some path reaches this read without passing a definition of ${name}`);
  if (block === instruction.block)
    return finding(`${name} is read before its definition`, searches ? hoistFix(context, register, instruction) : []);
  const where = outside ? `the path through ${outside.name}` : 'a path to this read';
  return finding(
    `${name} is defined in ${block.name}, which ${where} does not pass`,
    searches ? phiFix(context, register, reads) : [],
  );
}

function undefFix(fn: MachineFunction, first: Occurrence): Fix[] {
  const edits = handOverUndef(fn, first);
  if (!edits) return [];
  const part = `%${first.operand.name}.${first.operand.subregister!.text}`;
  const title =
    edits.length > 1 ? `Move 'undef' to this definition of ${part}` : `Mark this definition of ${part} 'undef'`;
  return [{ title, edits: () => edits }];
}

/** For a definition that stands below its first read, and depends on nothing in between. */
function hoistFix(context: FunctionContext, { defs, name }: VirtualRegister, reader: MachineInstr): Fix[] {
  const def = defs[0]!.instruction;
  const { mayLoad, mayStore, hasSideEffects, isTerminator, isPhi } = def.opcode;
  if (def.index <= reader.index || mayLoad || mayStore || hasSideEffects || isTerminator || isPhi) return [];
  const passed = def.block.instructions.slice(reader.index, def.index);
  const readsItself = def.operation.operands.some(
    (each) => each.kind === 'virtual' && each.name === name && readsValue(each),
  );
  const graph = new DependenceGraph(def.block, context);
  const isInTheWay = (other: MachineInstr): boolean => graph.holdsFix(other, def, ({ space }) => space === name);
  if (readsItself || isBundled(def) || isBundled(reader) || passed.some(isInTheWay)) return [];
  return [{ title: 'Move the definition above this read', edits: () => moveBefore(context.fn, [def], reader) }];
}

const acceptsPhis = perFunction((fn): boolean => {
  const hasLiveIns = (block: MachineBasicBlock): boolean =>
    block.liveInLists.some(({ item }) => item.entries.length > 0);
  return tracksLiveness(fn) && !fn.info.noPhis && !fn.blocks.slice(1).some(hasLiveIns);
});

function phiFix({ fn, target }: FunctionContext, register: VirtualRegister, reads: readonly Undominated[]): Fix[] {
  const join = reads[0]!.instruction.block;
  const dominators = dominatorsOf(fn);
  const isServed = ({ instruction }: Occurrence): boolean =>
    dominators.dominates(join, instruction.block) && instruction.opcode.name !== 'SI_ELSE';
  // A generic register cannot be `undef`, and a loop would need the value on its back edge.
  const isLoop = join.predecessors.some((block) => dominators.dominates(join, block));
  if (register.type || isLoop || fn.hasUnknownEdges || !acceptsPhis(fn) || !reads.every(isServed)) return [];
  const sources = edgesFrom(fn, register.defs[0]!.instruction.block, join);
  if (!sources) return [];
  return [
    buildFix(`Add a PHI that leaves %${register.name} undefined on the other paths`, (fix) => {
      const name = String(unusedRegisterNumber(fn));
      const result = virtualOperand(name, 0, { registerClass: register.className ?? '_' });
      const inputs = join.predecessors.flatMap((block) => [
        virtualOperand(register.name, sources.includes(block) ? 0 : RegisterFlag.undef),
        blockOperand(block),
      ]);
      fix.insertInto(fn, join, 0, buildMI(target, 'PHI', [result, ...inputs]));
      for (const { instruction, operand } of reads) fix.at(instruction).setReg(operand, name);
    }),
  ];
}
