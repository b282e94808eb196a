import { readFileSync } from 'node:fs';
import { releases } from '../../tools/tables/shipped.ts';

export { releases };
export const tablesText = readFileSync(new URL('../../server/tables/llvm-22.txt', import.meta.url), 'latin1');
export const isa = releases.find(({ major }) => major === 22)!.isa;
