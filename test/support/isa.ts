import { readFileSync } from 'node:fs';
import { Isa } from '../../server/src/target/isa.ts';

export const tablesText = readFileSync(new URL('../../server/tables/llvm-22.txt', import.meta.url), 'latin1');
export const isa = new Isa(tablesText);
