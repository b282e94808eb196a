import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { refusalOf } from '../lib/llc.mjs';
import { GROUP_OF_PASS, markedLines, runLines } from '../lib/mir-text.mjs';
import { check, fix, product } from '../lib/product.mjs';
import { describe, isError, isProblem, recordFault } from '../lib/tally.mjs';

const GROUP_OF_FOLDER = { 'skip-blocks': 'flow', dominance: 'flow', exports: 'export', merging: 'merge' };

/** Each line that ends in `<-- here` is reported; a file with no such line is clean. */
export function marked(files) {
  const found = check(files, ['--stage=final']);
  for (const file of files) recordFault(basename(file), faultOfMarked(file, product, refusalOf, found.get(file)));
}

/** `verify` gives the reason why a fixed file is invalid, if it is. */
export function faultOfMarked(file, command, verify, found = check([file], ['--stage=final'], command).get(file)) {
  const text = readFileSync(file, 'utf8');
  const folder = basename(dirname(file));
  const lines = markedLines(text);
  const expected = text.match(/^# EXPECT: (\S+)/m)?.[1];
  const group = GROUP_OF_FOLDER[folder] ?? GROUP_OF_PASS[runLines(text)[0]?.pass];
  const relevant = found.filter((diagnostic) => {
    if (expected && lines.length > 0) return diagnostic.code.endsWith(`/${expected}`);
    if (folder === 'verifier') return isError(diagnostic);
    return (
      isError(diagnostic) ||
      (group ? diagnostic.code.startsWith(`${group}/`) : !/^(hazard|waitcnt|sgpr-wait)\//.test(diagnostic.code))
    );
  });
  const missed = lines.find((line) => !relevant.some((diagnostic) => diagnostic.line === line));
  if (missed) return `nothing reported on line ${missed}`;
  const hintsCount = folder in GROUP_OF_FOLDER && !file.endsWith('.fixed.mir');
  const surplus = relevant.find(
    (diagnostic) => !lines.includes(diagnostic.line) && (hintsCount || isProblem(diagnostic)),
  );
  if (surplus) return `surplus: ${describe(surplus)}`;

  if (!expected || !existsSync(file.replace(/\.mir$/, '.fixed.mir'))) return undefined;
  const { code } = relevant[0];
  const fixed = fix(file, [`--only=${code}`], command).stdout;
  if (fixed === text || fixed === '') return `no fix for ${code}`;
  const refusal = verify(runLines(text)[0], fixed);
  return refusal && `the fixed file is refused: ${refusal}`;
}
