import type { Dependence, Direction } from '../analysis/dependence/graph.ts';
import { explainDependence } from '../analysis/dependence/wording.ts';
import { isPositionExport } from '../analysis/exports.ts';
import { exportsByRegion, gatherAfter } from '../fixes/gather-exports.ts';
import type { MachineInstr } from '../mir/machine-function.ts';
import type { MirDocument } from '../workspace/document.ts';
import { movableAt, type Move } from './move.ts';

/**
 * Makes the exports of the line's scheduling region adjacent: positions first, each kind in its order. Only
 * exports move, so everything else keeps its order. Undefined when the line holds no export.
 */
export function clusterExports(document: MirDocument, line: number): Move | undefined {
  const movable = movableAt(document, line);
  if (!movable?.instruction.opcode.isEXP) return undefined;
  const { fn, start, graph, instruction } = movable;
  const { source } = document;
  const exports = exportsByRegion(fn, graph).find((region) => region.includes(instruction));
  if (!exports) return { refusal: 'This scheduling region has no two exports that can be moved' };
  const isPosition = ({ operation }: MachineInstr): boolean => isPositionExport(operation);
  const wanted = [...exports.filter(isPosition), ...exports.filter((each) => !isPosition(each))];
  const [first, last] = [exports[0]!, exports.at(-1)!];
  if (wanted.every(({ index }, at) => index === first.index + at))
    return { refusal: 'These exports are clustered already' };

  const isExport = ({ opcode }: MachineInstr): boolean => opcode.isEXP;
  const obstacles = (direction: Direction, limit: MachineInstr): Dependence[] =>
    exports.flatMap((each) => graph.blocker(each, direction, limit.index, isExport) ?? []);
  const [floor] = obstacles('down', last).sort((a, b) => a.later.index - b.later.index);
  const [ceiling] = obstacles('up', first).sort((a, b) => b.earlier.index - a.earlier.index);
  // As low as they can go, where their sources have had the most time.
  const end = floor ? (floor.later.bundle ?? floor.later).index : last.index + 1;
  if (floor && ceiling && ceiling.earlier.index >= end) {
    const name = (each: MachineInstr): string => `${each.operation.opcodeWord.text} on line ${start + each.line + 1}`;
    return {
      refusal: `Cannot cluster the exports: ${explainDependence(floor, name)}, and ${explainDependence(ceiling, name)}`,
    };
  }
  return { edits: () => source.placeEdits(gatherAfter(fn, wanted, graph.block.instructions[end - 1]!), start) };
}
