// The tables of the LLVM that the tools run: 22, or the one that the variable LLVM names.
import { readFileSync } from 'node:fs';
import { AsmTable } from '../../../server/src/target/asm-table.ts';
import { Isa } from '../../../server/src/target/isa.ts';

export const major = Number(process.env.LLVM ?? 22);
const read = (suffix: string): string =>
  readFileSync(new URL(`../../../server/tables/llvm-${major}.${suffix}`, import.meta.url), 'latin1');

export const isa = new Isa(read('txt'));
export const table = new AsmTable(read('asm.txt'));
