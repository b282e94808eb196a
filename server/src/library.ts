// The npm package's entry: the library, with the tables that lie beside it.
import { createLibrary } from './api.ts';
import { readTables } from './cli/installation.ts';

export const { check, fix, diff, cost, open } = createLibrary(readTables);
