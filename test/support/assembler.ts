import { readFileSync } from 'node:fs';
import { Assembler } from '../../server/src/frontend/asm/assembler.ts';
import { AsmTable } from '../../server/src/target/asm-table.ts';
import { Target } from '../../server/src/target/target.ts';
import { isa } from './isa.ts';

export const asmTable = new AsmTable(
  readFileSync(new URL('../../server/tables/llvm-22.asm.txt', import.meta.url), 'latin1'),
);

export const assemblerFor = (mcpu: string, mattr = '') => new Assembler(asmTable, Target.get(isa, { mcpu, mattr })!);
