import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { check } from '../lib/product.mjs';
import { describe, isError, isProblem, record } from '../lib/tally.mjs';

/** llc 22 drops the wait after BUFFER_WBL2, which llc 23 keeps (LLVM pull request 178316). */
const llcMayMiss = ({ code }) => code.startsWith('hazard/') || code === 'waitcnt/release-before-writeback';

/** Compiler output has no errors or warnings. Safe: a warning of a kind that llc misses. */
export function clean(files) {
  const found = check(files);
  for (const file of files) {
    const problems = found.get(file).filter(isProblem);
    const names = [...readFileSync(file, 'utf8').matchAll(/^name: +'?([^'\n]*)/gm)].map((match) => match[1]);
    for (const name of new Set([...names, ...problems.map((diagnostic) => diagnostic.function)])) {
      const own = problems.filter((diagnostic) => diagnostic.function === name);
      const bad = own.find((diagnostic) => isError(diagnostic) || !llcMayMiss(diagnostic));
      if (own.length === 0) record('right');
      else record(bad ? 'wrong' : 'safe', `${basename(file)} ${name}`, describe(bad ?? own[0]));
    }
  }
}
