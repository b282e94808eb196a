// Turns the records that dump.cpp prints into the text of the instruction tables.
import { writeGpus } from './gpus.mjs';
import { writeOpcodes } from './opcodes.mjs';
import { writeRegisters } from './registers.mjs';
import { groupBy, TableWriter } from './writer.mjs';

export function packTables(dump, names, supports, llvmVersion, complain) {
  const table = new TableWriter();
  table.add('count', 'classes', dump.classes.length);
  writeRegisters(table, dump, complain);
  writeOpcodes(table, dump, names, supports);
  writeGpus(table, dump);
  for (const [list, entries] of groupBy(dump.names, (entry) => entry.list))
    table.add('names', list, ...entries.map(({ name }) => name));
  for (const intrinsic of dump.intrinsics)
    table.add(
      'intrinsic',
      intrinsic.name,
      ...['hasSideEffects', 'isConvergent', 'isOverloaded'].filter((flag) => intrinsic[flag]),
    );
  return table.text('amdgpu-mir-tables 2', llvmVersion);
}
