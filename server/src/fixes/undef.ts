import { dominatorsOf } from '../analysis/dominators.ts';
import { isUndefWrite } from '../analysis/lane-flow.ts';
import { bitsOfRegister } from '../analysis/lanes.ts';
import { reachedUses, reachingDefinitions, trackVirtual } from '../analysis/reaching-definitions.ts';
import { virtualRegistersOf, type Occurrence } from '../analysis/virtual-registers.ts';
import type { MachineFunction } from '../mir/machine-function.ts';
import { laneMaskOf } from '../target/lane-bitmask.ts';
import type { TextEdit } from '../text/source.ts';
import { addFlag, dropFlag } from './flags.ts';

/**
 * Marks a write of a part `undef`, and takes the flag from the later writes that would discard that part.
 * Undefined where lanes would be lost all the same.
 */
export function handOverUndef(fn: MachineFunction, first: Occurrence): TextEdit[] | undefined {
  const { isa } = fn;
  const { instruction, operand } = first;
  const { block, index } = instruction;
  const register = virtualRegistersOf(fn).get(operand.name)!;
  const bits = bitsOfRegister(isa, register) ?? 32;
  const own = trackVirtual(fn, operand, bits);
  const others = { ...own, lanes: laneMaskOf({ bits }) & ~own.lanes };

  // In a later iteration of a loop, the other lanes may hold values that are still needed.
  const arriving = reachingDefinitions(others, instruction).accesses.reduce((all, { lanes }) => all | lanes, 0n);
  if (reachedUses(others, [{ block, index: index + 1, lanes: arriving }]).accesses.length > 0) return undefined;

  const later = register.defs.filter(
    (def) =>
      isUndefWrite(def) &&
      (def.instruction.block !== block || def.instruction.index > index) &&
      reachingDefinitions(own, def.instruction).accesses.some((access) => access.instruction === instruction),
  );
  if (!later.every((def) => dominatorsOf(fn).dominates(block, def.instruction.block))) return undefined;
  return [addFlag(first, 'undef'), ...later.map((def) => dropFlag(def, 'undef'))];
}
