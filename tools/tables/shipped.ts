// The tables in server/tables.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Isa } from '../../server/src/target/isa.ts';

export const TABLES = join(import.meta.dirname, '../../server/tables');

export function readIsa(path: string): Isa {
  return new Isa(readFileSync(path, 'latin1'));
}

export function shippedIsas(): Isa[] {
  const files = readdirSync(TABLES).filter((name) => /^llvm-\d+\.txt$/.test(name));
  return files.map((name) => readIsa(join(TABLES, name)));
}
