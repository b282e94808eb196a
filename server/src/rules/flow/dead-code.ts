// Instructions after a branch that is always taken.
import { DependenceGraph } from '../../analysis/dependence/graph.ts';
import {
  blockEndOf,
  isConditionalBranch,
  isEnteredWithoutBranch,
  isTerminator,
  successorMismatchOf,
  targetOf,
  type BlockEnd,
} from '../../analysis/block-end.ts';
import { setSuccessors } from '../../fixes/block-lists.ts';
import { buildFix, type FixBuilder, type Fix } from '../../fixes/fix.ts';
import { copyBefore, takeOut } from '../../fixes/move.ts';
import { blockOperand } from '../../mir/build-mi.ts';
import { isBundled } from '../../mir/bundles.ts';
import type { MachineBasicBlock, MachineInstr, MachineFunction } from '../../mir/machine-function.ts';
import { isVerified } from '../../mir/properties.ts';
import { isAnyWait } from '../../target/name-patterns.ts';
import type { TextEdit } from '../../text/source.ts';
import { eachBlock } from '../block-check.ts';
import { defineRule } from '../define.ts';
import type { Finding, FunctionContext, FunctionCheck } from '../rule.ts';

const unreachableSkipBlock = defineRule({
  code: 'flow/unreachable-skip-block',
  severity: 'error',
  explanation:
    'The branch that sends a wave with no live lane to its exit block comes after an `S_BRANCH`, so it never runs ' +
    'and the GPU can hang. The fix lets live waves reach the target of the `S_BRANCH`, and dead waves the exit block. ' +
    'It is a warning where llc accepts the block.',
  source: 'SIInsertSkips.cpp (D28351)',
  certainty: 'documented',
});

const afterUnconditionalBranch = defineRule({
  code: 'flow/after-unconditional-branch',
  severity: 'error',
  explanation:
    'An instruction after an unconditional branch or a return never runs. The fix moves kills, EXEC writes and ' +
    'ordinary instructions up, and deletes a second branch. It is a warning where llc accepts the block.',
  source: 'MachineVerifier::visitMachineBasicBlockBefore',
});

export const deadCode: FunctionCheck = {
  rules: [unreachableSkipBlock, afterUnconditionalBranch],
  run: eachBlock((context, block) => {
    const { fn } = context;
    const end = blockEndOf(fn, block);
    if (end.dead.length === 0 || block.isBroken || block.hasUnknownEdges) return;
    const severity = isVerified(fn) && isRejected(fn, block, end) ? 'error' : 'warning';
    const skip = findSkip(fn, end);
    if (skip) context.report(unreachableSkipBlock, { ...describeSkip(fn, end, skip), severity });
    else context.report(afterUnconditionalBranch, { ...describeDead(context, end), severity });
  }),
};

function isRejected(fn: MachineFunction, block: MachineBasicBlock, { dead, branches }: BlockEnd): boolean {
  if (!dead.every(isTerminator)) return true;
  if (!branches) return false;
  const { missing, extra } = successorMismatchOf(fn, block);
  return block.fallsThrough || missing.length + extra.length > 0;
}

/** A dead conditional branch, one of whose ways leads to an exit block. */
interface Skip {
  readonly branch: MachineInstr;
  readonly exit: MachineBasicBlock;
  /** The `S_BRANCH` that gives its other way. */
  readonly otherwise: MachineInstr | undefined;
}

function findSkip(fn: MachineFunction, { barrier, dead }: BlockEnd): Skip | undefined {
  const branch = dead.find(({ opcode }) => isConditionalBranch(opcode) && opcode.isSOPP);
  if (!branch || barrier!.opcode.name !== 'S_BRANCH') return undefined;
  const otherwise = branch.next?.opcode.name === 'S_BRANCH' ? branch.next : undefined;
  const ways = [targetOf(fn, branch), otherwise ? targetOf(fn, otherwise) : branch.block.next];
  if (!ways[0] || (otherwise && !ways[1])) return undefined;
  // When both ways end the wave at once, the condition tells which is for dead waves.
  const exit = (branch.opcode.name === 'S_CBRANCH_EXECNZ' ? ways.reverse() : ways).find(isExitBlock);
  return exit && { branch, exit, otherwise };
}

function isExitBlock(block: MachineBasicBlock | undefined): boolean {
  const last = block?.instructions.at(-1);
  if (!block || block.successors.length > 0 || last?.opcode.name !== 'S_ENDPGM') return false;
  return block.instructions.every(({ opcode, operation }) => {
    if (opcode.isEXP) return operation.immediate('en') === 0;
    if (opcode.isMoveImmediate) return operation.writes[0]?.register.family === 'exec' && operation.immediate(1) === 0;
    return opcode.isDebug || isAnyWait(opcode) || opcode.name === 'S_NOP' || opcode.name === 'S_ENDPGM';
  });
}

function describeSkip(fn: MachineFunction, end: BlockEnd, skip: Skip): Finding {
  const { branch, exit } = skip;
  return {
    range: end.barrier!.range(),
    message:
      `This branch is always taken, so the ${branch.opcode.name} after it never runs, ` +
      `and a wave with no live lane does not get to the exit block ${exit.name}`,
    related: [
      { range: branch.range(), message: 'This branch never runs' },
      { range: exit.range, message: 'The exit block' },
    ],
    fixes: fixSkip(fn, end, skip),
  };
}

function fixSkip(fn: MachineFunction, end: BlockEnd, { branch, exit, otherwise }: Skip): Fix[] {
  const barrier = end.barrier!;
  const target = targetOf(fn, barrier);
  if (!target || target === exit || end.dead.length > (otherwise ? 2 : 1)) return [];
  const skipFix = (title: string, build: (fix: FixBuilder) => FixBuilder): Fix[] => [
    buildFix(title, (fix) => build(fix).add(...relink(fn, end, [exit])), { isSafe: true }),
  ];
  const isToExit = targetOf(fn, branch) === exit;
  if (isToExit && (branch.opcode.name === 'S_CBRANCH_EXECZ' || branch.opcode.name === 'S_CBRANCH_SCC0')) {
    return skipFix('Swap the two branches', (fix) =>
      fix.add(copyBefore(fn, [branch], barrier), ...takeOut(fn, [branch], otherwise ? [otherwise] : [])),
    );
  }
  if (isToExit || branch.opcode.name !== 'S_CBRANCH_EXECNZ') return [];
  if (targetOf(fn, branch) === target) return skipFix('Delete the S_BRANCH', (fix) => fix.at(barrier).erase());
  return skipFix(`Delete the S_BRANCH and send live waves to ${target.name}`, (fix) =>
    fix.at(barrier).erase().at(branch).setOperand(branch.operation.blocks[0]!, blockOperand(target)),
  );
}

function describeDead(context: FunctionContext, end: BlockEnd): Finding {
  const [barrier, first] = [end.barrier!, end.dead[0]!];
  const count = end.dead.length - 1;
  const subject =
    count > 0 ? `${first.opcode.name} and the ${count} after it never run` : `${first.opcode.name} never runs`;
  return {
    range: first.range(),
    message: `${subject}: the ${barrier.opcode.name} above always leaves ${barrier.block.name}`,
    related: [{ range: barrier.range(), message: 'Control leaves the block here' }],
    fixes: fixDead(context, end),
  };
}

function fixDead(context: FunctionContext, end: BlockEnd): Fix[] {
  const { fn } = context;
  const { tail, dead } = end;
  const barrier = end.barrier!;
  // Only the author knows whether a dead conditional branch was meant to run.
  const isUnclear = ({ opcode, operation }: MachineInstr): boolean =>
    opcode.isPhi || (operation.blocks.length > 0 && !opcode.isBarrier);
  if (tail.some(isBundled) || dead.some(isUnclear)) return [];
  const deleted = dead.filter(({ opcode }) => opcode.isBarrier);
  const terminators = dead.filter(({ opcode }) => opcode.isTerminator && !opcode.isBarrier);
  const ordinary = dead.filter(({ opcode }) => !opcode.isTerminator && !opcode.isBarrier);
  if (!new DependenceGraph(barrier.block, context).canRiseAbove(ordinary, tail)) return [];
  const moved = [...ordinary, ...terminators];
  const nameOf = (list: readonly MachineInstr[]): string =>
    list.length > 1 ? `the ${list.length} instructions` : `the ${list[0]!.opcode.name}`;
  const title =
    moved.length === 0
      ? `Delete ${nameOf(deleted)} that cannot run`
      : `Move ${nameOf(moved)} above the ${(ordinary.length > 0 ? tail[0]! : barrier).opcode.name}`;
  const edits = (): TextEdit[] => [
    ...(ordinary.length > 0 ? [copyBefore(fn, ordinary, tail[0]!)] : []),
    ...(terminators.length > 0 ? [copyBefore(fn, terminators, barrier)] : []),
    ...takeOut(fn, moved, deleted),
    ...relink(fn, end, []),
  ];
  return [{ title, edits }];
}

/** The successors become the targets of the terminators that ran before, and `added`. */
function relink(fn: MachineFunction, { tail, barrier }: BlockEnd, added: readonly MachineBasicBlock[]): TextEdit[] {
  const { block, opcode } = barrier!;
  const running = tail.slice(0, tail.indexOf(barrier!) + 1);
  const kept = block.successors.filter((other) => opcode.isIndirectBranch || isEnteredWithoutBranch(other));
  return setSuccessors(fn, block, [...running.flatMap((each) => targetOf(fn, each) ?? []), ...added, ...kept]);
}
