import type { Graph, GraphFinding } from '@amdgpu-mir/shared';
import { dominatorsOf } from '../analysis/dominators.ts';
import { isBackEdge } from '../analysis/loops.ts';
import { WAIT_PASSES } from '../mir/stage.ts';
import { groupOf, SEVERITIES } from '../rules/rule.ts';
import type { MirDocument, PlacedFunction } from '../workspace/document.ts';
import { blockAt } from './cursor.ts';

export function graphOf(document: MirDocument, placed: PlacedFunction): Graph {
  const { fn } = document.contextOf(placed);
  const findings = fn.blocks.map((): GraphFinding[] => []);
  for (const { range, severity, code, message, path = [] } of document.diagnosticsOf(placed)) {
    const block = blockAt(fn, range.start.line - placed.start);
    const places = path.flatMap((number) => fn.blockByNumber.get(number)?.index ?? []);
    // A wait that llc will still insert is a hint too, and its path is what the graph is for.
    if (block && (severity !== 'hint' || groupOf(code) in WAIT_PASSES))
      findings[block.index]!.push({ line: range.start.line, severity, message, path: places });
  }
  return {
    name: fn.name,
    blocks: fn.blocks.map((block) => ({
      label: block.label?.end ? fn.lines[block.line]!.slice(block.label.start, block.label.end) : block.name,
      line: placed.start + block.line,
      lastLine: placed.start + block.lastLine,
      instructionCount: block.instructions.length,
      isReachable: fn.hasUnknownEdges || dominatorsOf(fn).isReachable(block),
      edges: block.successors.map((to) => ({ to: to.index, isBackEdge: isBackEdge(fn, block, to) })),
      findings: findings[block.index]!.sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity)),
    })),
  };
}
