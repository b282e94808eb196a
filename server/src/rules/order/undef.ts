// Reports the values that an `undef` flag discards in the new version, and that the baseline read.
import { effectsOf } from '../../analysis/dependence/effects.ts';
import { laneFlowOf, type LaneFlow } from '../../analysis/lane-flow.ts';
import type { Window } from '../../analysis/matching/matching.ts';
import type { Point } from '../../analysis/path-walk.ts';
import { virtualRegistersOf, type Occurrence } from '../../analysis/virtual-registers.ts';
import type { MachineInstr } from '../../mir/machine-function.ts';
import type { MachineOperand, PhysicalOperand, VirtualOperand } from '../../mir/operand.ts';
import { perSegment } from '../../mir/per-segment.ts';
import { getOrCreate } from '../../support/get-or-create.ts';
import { forEachInSteps, type Steps } from '../../support/in-steps.ts';
import { laneRange } from '../../target/lane-bitmask.ts';
import type { Reporter } from '../rule.ts';
import { lineOf, nameOf, type Comparison, type Version } from './comparison.ts';
import { ORDER_RULES } from './rules.ts';

/** The offsets of the instructions that have the flag. */
const undefsOf = perSegment((operations) =>
  [...operations.keys()].filter((at) => operations[at]!.operands.some(isUndef)),
);

export function* reportDiscards(comparison: Comparison, windows: readonly Window[], report: Reporter['report']): Steps {
  const { before, after, matching } = comparison;
  const [oldFlowOf, newFlowOf] = [flowsOf(before), flowsOf(after)];
  // Each instruction of a window passed another, or was passed.
  const displaced = new Uint8Array(before.fn.instructions.length);
  const positionOf = ({ block, index }: Point): number => matching.before.starts[block.index]! + index;
  for (const { block, order } of windows) {
    const start = positionOf({ block, index: 0 });
    for (const index of order) displaced[start + index] = 1;
  }

  const checkWrite = (write: MachineInstr, operand: VirtualOperand, was: VirtualOperand): void => {
    const original = matching.originalOf(write)!;
    const { defs, uses } = virtualRegistersOf(after.fn).get(operand.name)!;
    const hasPassed = ({ instruction: other }: Occurrence): boolean =>
      other.block === write.block &&
      other.index < write.index !== (matching.originalOf(other) ?? other).index < original.index;
    if (was.isUndef && ![...defs, ...uses].some(hasPassed)) return;
    for (const { instruction: reader, lanes } of newFlowOf(operand.name).readsOfDiscarded(write)) {
      const oldReader = matching.originalOf(reader);
      // Only the paths through the write count: on others the lanes may always have had a value.
      const isBelow = reader.block === write.block && reader.index > write.index;
      const place = isBelow ? oldReader : { block: original.block, index: Infinity };
      if (!oldReader || !place || !oldFlowOf(was.name).hasValue(place, lanes)) continue;
      return report(ORDER_RULES.discarded, {
        range: write.range(operand),
        message: `'undef' here discards the other lanes of %${operand.name}, which ${nameOf(reader)} on ${lineOf(after, reader)} reads; in the baseline they had a value there`,
        related: [{ range: reader.range(), message: 'The discarded lanes are read here' }],
      });
    }
  };

  const checkRead = (reader: MachineInstr, operand: MachineOperand, was: MachineOperand): void => {
    const original = matching.originalOf(reader)!;
    const read = effectsOf(original.operation, before.target).reads.find((each) => each.operand === was);
    // Once the last pass that trusts the flag has run, the register is read all the same.
    const matters = read?.space
      ? oldFlowOf(read.space).hasValue(original, laneRange(read.first, read.end))
      : after.stage.waits.hazard !== 'due';
    if (!read || !matters) return;
    report(ORDER_RULES.discarded, {
      range: reader.range(operand),
      message: "This operand is now 'undef', so llc may drop the value that the baseline read here",
    });
  };

  const checks: (() => void)[] = [];
  const visit = (instruction: MachineInstr): void => {
    const original = matching.originalOf(instruction);
    if (!original) return;
    const isDisplaced = displaced[positionOf(original)] === 1;
    if (!isDisplaced && instruction.operation === original.operation) return;
    instruction.operation.operands.forEach((operand, at) => {
      const was = original.operation.operands[at];
      if (!isUndef(operand) || was?.kind !== operand.kind || (was.isUndef && !isDisplaced)) return;
      if (!operand.isDef) checks.push(() => checkRead(instruction, operand, was));
      else if (operand.kind === 'virtual' && was.kind === 'virtual' && operand.subregister)
        checks.push(() => checkWrite(instruction, operand, was));
    });
  };
  for (const block of after.fn.blocks) {
    for (const segment of block.segments)
      for (const offset of undefsOf(block, segment)) visit(block.instructions[segment.start + offset]!);
  }
  yield* forEachInSteps(checks, (check) => check());
}

function isUndef(operand: MachineOperand): operand is VirtualOperand | PhysicalOperand {
  return (operand.kind === 'virtual' || operand.kind === 'physical') && operand.isUndef;
}

function flowsOf({ fn }: Version): (name: string) => LaneFlow {
  const flows = new Map<string, LaneFlow>();
  return (name) => getOrCreate(flows, name, () => laneFlowOf(fn, name));
}
