import { dominatorsOf } from '../../analysis/dominators.ts';
import { loopsOf } from '../../analysis/loops.ts';
import type { MachineBasicBlock, MachineFunction } from '../../mir/machine-function.ts';
import { counted } from '../../support/wording.ts';
import { code, codeList, paragraphs } from '../markdown.ts';

export function describeBlock(fn: MachineFunction, block: MachineBasicBlock): string {
  const dominators = dominatorsOf(fn);
  const dominator = dominators.immediateDominator(block);
  const names = (blocks: readonly MachineBasicBlock[]): string => codeList(blocks.map(({ name }) => name)) || 'none';
  const liveIns = block.liveInLists.flatMap(({ item }) => item.entries.map(({ register }) => register.shortName));
  const title = block.label?.irName ? `${block.name}.${block.label.irName.text}` : block.name;
  const isUnreachable = !dominators.isReachable(block) && !fn.hasUnknownEdges;
  const facts = [
    `Predecessors: ${block.index === 0 && block.predecessors.length === 0 ? 'none; it is the entry' : names(block.predecessors)}`,
    `Successors: ${names(block.successors)}`,
    dominator && `Immediate dominator: ${code(dominator.name)}`,
    describeLoop(fn, block),
    liveIns.length > 0 && `Live-ins: ${codeList(liveIns, 64)}`,
  ];
  return paragraphs(
    `**${code(title)}** · ${counted(block.instructions.length, 'instruction')}${isUnreachable ? ', unreachable' : ''}`,
    facts.flatMap((fact) => (fact ? [`- ${fact}`] : [])).join('\n'),
    fn.hasUnknownEdges && 'A broken line may hide more edges.',
  );
}

function describeLoop(fn: MachineFunction, block: MachineBasicBlock): string | undefined {
  const loop = loopsOf(fn).get(block);
  if (!loop) return undefined;
  const latches = codeList(loop.latches.map(({ name }) => name));
  const role = loop.header === block ? 'this block is its header' : `its header is ${code(loop.header.name)}`;
  return `Loop: ${role}; depth ${loop.depth}; back edge from ${latches}`;
}
