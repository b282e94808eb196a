// The files that the build puts beside the script.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Isa } from '../isa/isa.ts';
import { reasonOf, Refusal } from './command.ts';

export const RULE_PAGES = join(import.meta.dirname, 'rules');

/** `path` names the user's own tables. */
export function loadIsa(path: string | undefined): Isa {
  if (!path) return new Isa(readTables());
  try {
    return new Isa(readFileSync(path, 'latin1'));
  } catch (error) {
    throw new Refusal(`--tables: ${(error as Error).message.replace(/\.$/, '')}`);
  }
}

export function readTables(): string {
  const path = join(import.meta.dirname, 'llvm-22.txt');
  try {
    return readFileSync(path, 'latin1');
  } catch (error) {
    throw new Refusal(`cannot read the instruction tables ${path}: ${reasonOf(error)}; install amdgpu-mir again`);
  }
}
