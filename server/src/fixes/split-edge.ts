import { blockEndOf } from '../analysis/block-end.ts';
import { phiInputsOf, phisOf } from '../analysis/phis.ts';
import { blockOperand, buildMI, virtualOperand } from '../mir/build-mi.ts';
import {
  perFunction,
  type MachineBasicBlock,
  type MachineFunction,
  type MachineInstr,
} from '../mir/machine-function.ts';
import type { Target } from '../target/target.ts';
import type { TextEdit } from '../text/source.ts';
import type { ParsedInstr } from '../mir/parsed-instr.ts';
import { unusedRegisterNumber } from './phis.ts';
import { virtualRegistersOf } from '../analysis/virtual-registers.ts';
import type { OpcodeName } from '../target/names.ts';
import { FixBuilder } from './fix.ts';
import { dropFlag, type OperandPlace } from './flags.ts';
import { takeOut, textWithComment } from './move.ts';

/** Whether each edge is known and named in the text, and a new block has a place. */
export function canSplitEdges(
  fn: MachineFunction,
  sources: readonly MachineBasicBlock[],
  join: MachineBasicBlock,
): boolean {
  const isNamed = (source: MachineBasicBlock): boolean =>
    (source.fallsThrough && source.next === join) ||
    blockEndOf(fn, source).tail.some(({ operation }) => operation.blocks.some(({ number }) => number === join.number));
  return (
    !fn.hasUnknownEdges &&
    !join.isBroken &&
    (join.index > 0 || lastClosedBlock(fn) !== undefined) &&
    sources.every((source) => !source.isBroken && source.successors.includes(join) && isNamed(source))
  );
}

/**
 * Redirects the edges from `sources` to `join` through one new block. Branches, successor lists, weights, PHIs,
 * live-ins and fall-throughs all follow. `moved` go into it, without their `staleKills`. Ask `canSplitEdges` first.
 */
export function splitEdges(
  fn: MachineFunction,
  target: Target,
  sources: readonly MachineBasicBlock[],
  join: MachineBasicBlock,
  moved: readonly MachineInstr[] = [],
  staleKills: readonly OperandPlace[] = [],
): TextEdit[] {
  const fix = new FixBuilder().add(...takeOut(fn, moved));
  const number = unusedBlockNumber(fn);
  const isGeneric = sources.some((source) => blockEndOf(fn, source).tail.some(({ opcode }) => opcode.isGeneric));
  const branch = buildMI(target, isGeneric ? 'G_BR' : 'S_BRANCH', [blockOperand(join)]);

  // Directly above the join is best, unless that would catch another block's fall-through.
  const above = fn.blocks[join.index - 1];
  const isTaken = !above || (above.fallsThrough && above.successors.includes(join) && !sources.includes(above));
  const after = (isTaken ? lastClosedBlock(fn) : undefined) ?? above!;

  for (const source of sources) {
    fix.inBlock(fn, source).replaceSuccessor(join, { number });
    for (const each of source.instructions.filter(({ opcode }) => !opcode.isPhi)) {
      for (const operand of each.operation.blocks.filter((block) => block.number === join.number))
        fix.at(each).setOperand(operand, { ...operand, number, irName: undefined });
    }
  }
  const textOf = (each: MachineInstr): string =>
    textWithComment(
      fn,
      each,
      staleKills.flatMap((kill) => (kill.instruction === each ? dropFlag(kill, 'killed') : [])),
    );
  const added = {
    number,
    successors: [join, ...sources].some((block) => block.successorLists.length > 0) ? [join] : [],
    liveIns: join,
    instructions: [
      ...mergePhiInputs(fix, fn, target, sources, join, number),
      ...moved.map(textOf),
      ...(after === above ? [] : [branch]),
    ],
  };
  fix.inBlock(fn, after).addBlock(added, join, isTaken && after === above ? [branch] : []);
  return fix.edits;
}

export function unusedBlockNumber(fn: MachineFunction): number {
  return fn.blocks.reduce((highest, block) => Math.max(highest, block.number), -1) + 1;
}

const lastClosedBlock = perFunction((fn) => fn.blocks.findLast((block) => !block.fallsThrough && !block.isBroken));

/** Changes the join's PHIs, and gives those of the new block. */
function mergePhiInputs(
  fix: FixBuilder,
  fn: MachineFunction,
  target: Target,
  sources: readonly MachineBasicBlock[],
  join: MachineBasicBlock,
  number: number,
): ParsedInstr[] {
  const numbers = new Set(sources.map((source) => source.number));
  let next = unusedRegisterNumber(fn);
  return phisOf(join).flatMap((phi) => {
    const inputs = phiInputsOf(phi).filter(({ block }) => numbers.has(block.number));
    const [result] = phi.operation.operands;
    if (sources.length === 1) for (const { block } of inputs) fix.at(phi).setOperand(block, blockOperand({ number }));
    if (sources.length === 1 || !inputs[0] || result?.kind !== 'virtual') return [];
    const { className = '_', type } = virtualRegistersOf(fn).get(result.name)!;
    const [name, operands] = [`${next++}`, inputs.flatMap(({ value, block }) => [value, block])];
    fix.at(phi).setOperand(inputs[0].value, virtualOperand(name)).setOperand(inputs[0].block, blockOperand({ number }));
    fix.mir.removeOperands(operands.slice(2));
    const definition = virtualOperand(name, 0, { registerClass: className, type });
    return buildMI(target, phi.opcode.name as OpcodeName, [definition, ...operands]);
  });
}
