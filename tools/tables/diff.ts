// Usage: npm run tables:diff -- OLD NEW [--all]. Lists what differs, then the lines of the server that name it.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { differencesBetween, mentionsIn } from './differences.ts';
import { readIsa } from './shipped.ts';

const SOURCE = 'server/src';
const NAMES_SHOWN = 6;

const { values, positionals } = parseArgs({ options: { all: { type: 'boolean' } }, allowPositionals: true });
const [before, after] = positionals.map(readIsa);
if (!before || !after || positionals.length > 2) {
  console.error('Usage: npm run tables:diff -- OLD NEW [--all]');
  process.exit(2);
}

const differences = differencesBetween(before, after);
const groups = new Map<string, string[]>();
for (const { kind, name, change } of differences) {
  const heading = `${kind}: ${change}`;
  if (!groups.has(heading)) groups.set(heading, []);
  groups.get(heading)!.push(name);
}
console.log(`From LLVM ${before.llvmVersion} to ${after.llvmVersion}`);
for (const [heading, names] of groups) {
  const isCut = !values.all && heading.startsWith('opcode') && names.length > NAMES_SHOWN;
  console.log(`${heading} (${names.length})\n  ${(isCut ? [...names.slice(0, NAMES_SHOWN), '...'] : names).join(' ')}`);
}

console.log('\nChanged or removed, and named in the source:');
for (const file of readdirSync(SOURCE, { recursive: true, encoding: 'utf8' }).sort()) {
  if (!file.endsWith('.ts')) continue;
  const path = join(SOURCE, file);
  for (const { line, name } of mentionsIn(readFileSync(path, 'utf8'), differences))
    console.log(`${path}:${line}: ${name}`);
}
