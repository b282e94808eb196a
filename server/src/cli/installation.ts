// The files that the build puts beside the script.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Example } from '../ide/rule-reference.ts';
import { reasonOf, Refusal } from './command.ts';

export const LAUNCHER = join(import.meta.dirname, 'cli.cjs');
export const RULE_PAGES = join(import.meta.dirname, 'rules');

export function readTables(name: string): string {
  const path = join(import.meta.dirname, name);
  try {
    return readFileSync(path, 'latin1');
  } catch (error) {
    throw new Refusal(`cannot read the instruction tables ${path}: ${reasonOf(error)}; install amdgpu-mir again`);
  }
}

/** By the rule's code. */
export function readExamples(): Partial<Record<string, Example>> {
  return JSON.parse(readFileSync(join(RULE_PAGES, 'examples.json'), 'utf8')) as Record<string, Example>;
}
