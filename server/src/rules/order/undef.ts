// Reports the values that an `undef` flag discards in the new version, and that the baseline read.
import { effectsOf } from '../../analysis/dependence/effects.ts';
import { laneFlowOf, type LaneFlow } from '../../analysis/lane-flow.ts';
import type { Occurrence } from '../../analysis/virtual-registers.ts';
import type { MachineInstr } from '../../mir/machine-function.ts';
import type { MachineOperand, VirtualOperand } from '../../mir/operand.ts';
import { getOrCreate } from '../../support/get-or-create.ts';
import { laneRange } from '../../target/lane-bitmask.ts';
import type { Reporter } from '../rule.ts';
import { lineOf, nameOf, type Comparison, type Version } from './comparison.ts';
import { ORDER_RULES } from './rules.ts';

export function reportDiscards(comparison: Comparison, report: Reporter['report']): void {
  const { before, after, matching } = comparison;
  const [oldFlowOf, newFlowOf] = [flowsOf(before), flowsOf(after)];
  const displaced = displacedIn(comparison);

  const checkWrite = (write: MachineInstr, operand: VirtualOperand, was: VirtualOperand): void => {
    const original = matching.originals.get(write)!;
    if (was.isUndef && !displaced.has(write)) return;
    const flow = newFlowOf(operand.name);
    const { defs, uses } = flow.interval.register;
    const hasPassed = ({ instruction: other }: Occurrence): boolean =>
      other.block === write.block &&
      other.index < write.index !== (matching.originals.get(other) ?? other).index < original.index;
    if (was.isUndef && ![...defs, ...uses].some(hasPassed)) return;
    for (const { instruction: reader, lanes } of flow.readsOfDiscarded(write)) {
      const oldReader = matching.originals.get(reader);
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
    const original = matching.originals.get(reader)!;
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

  for (const [instruction, original] of matching.originals) {
    if (
      instruction.operation.isBroken ||
      (!displaced.has(instruction) && instruction.operation.text === original.operation.text)
    )
      continue;
    for (const [at, operand] of instruction.operation.operands.entries()) {
      const was = original.operation.operands[at];
      if ((operand.kind !== 'virtual' && operand.kind !== 'physical') || !operand.isUndef || was?.kind !== operand.kind)
        continue;
      if (!operand.isDef) checkRead(instruction, operand, was);
      else if (operand.kind === 'virtual' && was.kind === 'virtual' && operand.subregister)
        checkWrite(instruction, operand, was);
    }
  }
}

/** The instructions that passed another, or were passed. */
function displacedIn({ after, matching: { originals } }: Comparison): Set<MachineInstr> {
  const displaced = new Set<MachineInstr>();
  for (const { instructions } of after.fn.hasVirtualRegisters ? after.fn.blocks : []) {
    for (const sign of [1, -1]) {
      let furthest = -Infinity;
      for (const instruction of sign > 0 ? instructions : instructions.toReversed()) {
        const place = sign * (originals.get(instruction)?.index ?? NaN);
        if (place < furthest) displaced.add(instruction);
        else if (place > furthest) furthest = place;
      }
    }
  }
  return displaced;
}

function flowsOf({ fn }: Version): (name: string) => LaneFlow {
  const flows = new Map<string, LaneFlow>();
  return (name) => getOrCreate(flows, name, () => laneFlowOf(fn, name));
}
