// Turns the records that dump.cpp prints into the text of a table file.
import { writeGpus } from './gpus.mjs';
import { writeOpcodes } from './opcodes.mjs';
import { writeRegisters } from './registers.mjs';
import { groupBy, TableWriter } from './writer.mjs';

export function packTables(records, llvmVersion, complain) {
  const dump = Object.fromEntries(groupBy(records, (record) => record.kind));
  const table = new TableWriter();
  table.add('count', 'classes', dump.classes.length);
  writeRegisters(table, dump, complain);
  writeOpcodes(table, dump, complain);
  writeGpus(table, dump);
  for (const [list, entries] of groupBy(dump.names, (entry) => entry.list))
    table.add('names', list, ...entries.map(({ name }) => name));
  for (const intrinsic of dump.intrinsics)
    table.add(
      'intrinsic',
      intrinsic.name,
      ...['hasSideEffects', 'isConvergent', 'isOverloaded'].filter((flag) => intrinsic[flag]),
    );
  return table.text(llvmVersion);
}
