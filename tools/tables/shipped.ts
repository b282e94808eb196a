// The tables in server/tables.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { shippedReleases } from '../../server/src/release/release.ts';
import { Isa } from '../../server/src/target/isa.ts';

export const TABLES = join(import.meta.dirname, '../../server/tables');

export function readIsa(path: string): Isa {
  return new Isa(readFileSync(path, 'latin1'));
}

export const releases = shippedReleases((name) => readFileSync(join(TABLES, name), 'latin1'));

export function shippedIsas(): Isa[] {
  return releases.map(({ isa }) => isa).reverse();
}
