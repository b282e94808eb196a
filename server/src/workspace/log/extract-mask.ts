// The register mask of a call, of which a dump lists only the start.
import { calleeSavedMaskOf } from '../../mir/calling-convention.ts';
import type { MachineInstr } from '../../mir/machine-function.ts';
import { RegUnitSet } from '../../target/reg-units.ts';
import type { Register } from '../../target/register.ts';
import { contextOfDump } from './first-appearance.ts';
import type { PassDump } from './history.ts';

/** No calling convention preserves EXEC by its mask; one from the callee's register usage does. */
const FROM_REGISTER_USAGE = /<regmask [^>]*\$exec /;
const FILES = { sgpr: 106, vgpr: 256, agpr: 256 };

/** That of the callee's convention. Where llc used what the callee really writes, that is read from its last dump. */
export function maskOfCall(call: MachineInstr, dump: PassDump, dumps: readonly PassDump[]): string {
  const { target, fn } = contextOfDump(dump);
  const callee = dump.placed!.part.surroundings.module?.functions.get(calleeOf(call) ?? '');
  const saved = calleeSavedMaskOf(target, callee)!;
  const written = RegUnitSet.empty(fn.isa.unitCount);
  const calls = [call];
  const seen = new Set<PassDump>();
  if (!FROM_REGISTER_USAGE.test(dump.lines[call.line]!)) return saved.name;
  for (const each of calls) {
    const last = dumps.findLast(({ name, placed, start }) => placed && name === calleeOf(each) && start < dump.start);
    if (!last || contextOfDump(last).fn.hasVirtualRegisters) return saved.name;
    for (const instruction of seen.has(last) ? [] : contextOfDump(last).fn.instructions) {
      if (instruction.opcode.isCall) calls.push(instruction);
      for (const operand of instruction.operation.operands)
        if (operand.kind === 'physical' && operand.isDef) written.add(operand.register);
    }
    seen.add(last);
  }
  const numbered = Object.entries(FILES).flatMap(([file, count]) =>
    Array.from({ length: count }, (_, at) => file + at),
  );
  const isPreserved = (register: Register | undefined): boolean =>
    register !== undefined && (!saved.clobbers(register) || !written.overlaps(register));
  // Tuples are named one by one, as far as the function has them.
  const own = fn.instructions.flatMap(({ operation }) =>
    operation.operands.flatMap((operand) => (operand.kind === 'physical' ? operand.register.name : [])),
  );
  const preserved = [...new Set([...numbered, ...own])].filter((name) => isPreserved(fn.isa.register(name)));
  return `CustomRegMask(${preserved.map((name) => `$${name}`).join()})`;
}

function calleeOf({ operation }: MachineInstr): string | undefined {
  const operand = operation.operands.find(({ kind }) => kind === 'global');
  return operand?.kind === 'global' ? operand.name.text : undefined;
}
