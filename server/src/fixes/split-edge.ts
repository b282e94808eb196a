import type { BlockReference } from '../mir/operand.ts';
import { blockEndOf } from '../analysis/block-end.ts';
import { phiInputsOf, phisOf, type PhiInput } from '../analysis/phis.ts';
import { printInstruction } from '../frontend/mir/print.ts';
import { blockOperand, buildMI } from '../mir/build-mi.ts';
import { perFunction, type MachineBasicBlock, type MachineFunction } from '../mir/machine-function.ts';
import type { Target } from '../target/target.ts';
import type { TextEdit } from '../text/source.ts';
import { referenceTo, statementIndent } from './block-lists.ts';
import { indentOf, insertLinesBelow, replaceSpan } from '../frontend/mir/lines.ts';
import { spanOfReference, type ParsedInstr } from '../mir/parsed-instr.ts';
import { deletePhiInputs, registerMaker } from './phis.ts';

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
 * Redirects the edges from `sources` to `join` through one new block that holds `instructions`. Branches, successor
 * lists, weights, PHIs, live-ins and fall-throughs all follow. Ask `canSplitEdges` first.
 */
export function splitEdges(
  fn: MachineFunction,
  target: Target,
  sources: readonly MachineBasicBlock[],
  join: MachineBasicBlock,
  instructions: readonly string[] = [],
): TextEdit[] {
  const number = unusedBlockNumber(fn);
  const reference = referenceTo({ number });
  const isGeneric = sources.some((source) => blockEndOf(fn, source).tail.some(({ opcode }) => opcode.isGeneric));
  const branch = printInstruction(buildMI(target, isGeneric ? 'G_BR' : 'S_BRANCH', [blockOperand(join)]));

  // Directly above the join is best, unless that would catch another block's fall-through.
  const above = fn.blocks[join.index - 1];
  const isTaken = !above || (above.fallsThrough && above.successors.includes(join) && !sources.includes(above));
  const after = (isTaken ? lastClosedBlock(fn) : undefined) ?? above!;
  const detour = isTaken && after === above ? [statementIndent(fn, above) + branch] : [];

  const phis = mergePhiInputs(fn, sources, join, reference);
  const statements = [
    ...([join, ...sources].some((block) => block.successorLists.length > 0)
      ? [`successors: ${referenceTo(join)}`]
      : []),
    ...join.liveInLists.map(({ line, item }) => fn.lines[line]!.slice(item.start, item.end)),
    ...phis.added,
    ...instructions,
    ...(after === above ? [] : [branch]),
  ];
  return [
    ...sources.flatMap((source) => redirect(source, join, reference)),
    ...phis.edits,
    insertLinesBelow(fn, after.lastLine, [
      ...detour,
      '',
      `${indentOf(fn, join.line)}bb.${number}:`,
      ...statements.map((text) => statementIndent(fn, join) + text),
    ]),
  ];
}

export function unusedBlockNumber(fn: MachineFunction): number {
  return fn.blocks.reduce((highest, block) => Math.max(highest, block.number), -1) + 1;
}

const lastClosedBlock = perFunction((fn) => fn.blocks.findLast((block) => !block.fallsThrough && !block.isBroken));

function redirect(source: MachineBasicBlock, join: MachineBasicBlock, reference: string): TextEdit[] {
  const mentions: { line: number; blocks: readonly BlockReference[]; operation?: ParsedInstr }[] = [
    ...source.successorLists.map(({ line, item }) => ({ line, blocks: item.entries.map(({ block }) => block) })),
    ...source.instructions
      .filter(({ opcode }) => !opcode.isPhi)
      .map(({ line, operation }) => ({ line, blocks: operation.blocks, operation })),
  ];
  return mentions.flatMap(({ line, blocks, operation }) =>
    blocks
      .filter(({ number }) => number === join.number)
      .map((block) => {
        const { targetFlags } = block;
        const { start, end } = spanOfReference(block, operation);
        // The operand's span takes in its target flags, which stay.
        const from = targetFlags ? operation!.spanOf(targetFlags.at(-1)!).end : start;
        return replaceSpan(line, { start: from, end }, targetFlags ? `) ${reference}` : reference);
      }),
  );
}

/** The edits of the join's PHIs, and the PHIs of the new block. */
function mergePhiInputs(
  fn: MachineFunction,
  sources: readonly MachineBasicBlock[],
  join: MachineBasicBlock,
  reference: string,
): { edits: TextEdit[]; added: string[] } {
  const numbers = new Set(sources.map(({ number }) => number));
  const newRegister = registerMaker(fn);
  const added: string[] = [];
  const edits = phisOf(join).flatMap((phi) => {
    const { operation, line } = phi;
    const inputs = phiInputsOf(phi).filter(({ block }) => numbers.has(block.number));
    const [result] = operation.operands;
    if (sources.length === 1) return inputs.map(({ block }) => replaceSpan(line, operation.spanOf(block), reference));
    if (!inputs[0] || result?.kind !== 'virtual') return [];
    const { name, definition } = newRegister(result.name);
    // The inputs are moved as text, so that they keep their spelling, such as a block's IR name.
    added.push(`${definition} = ${phi.opcode.name} ${inputs.map((input) => operation.textOf(input)).join(', ')}`);
    const isMerged = ({ block, start }: PhiInput): boolean => numbers.has(block.number) && start !== inputs[0]!.start;
    return [replaceSpan(line, inputs[0], `${name}, ${reference}`), ...deletePhiInputs(phi, isMerged)];
  });
  return { edits, added };
}
