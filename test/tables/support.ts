import { readFileSync } from 'node:fs';
import { Isa } from '../../server/src/target/isa.ts';

export const read = (name: string) => readFileSync(new URL(`../../server/tables/${name}`, import.meta.url), 'latin1');
export const isas = { 22: new Isa(read('llvm-22.txt')), 23: new Isa(read('llvm-23.txt')) };
export const RELEASES = [22, 23] as const;
