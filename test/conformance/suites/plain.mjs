import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { markedLines } from '../lib/mir-text.mjs';
import { product, report } from '../lib/product.mjs';
import { describe, isProblem, recordFault } from '../lib/tally.mjs';

/**
 * With no option, each marked line has a warning or an error, and no other line has. Where the comment speaks of spare
 * waits, none is.
 */
export function plain(files) {
  for (const file of files) recordFault(basename(file), faultOfPlain(file, product));
}

export function faultOfPlain(file, command) {
  const text = readFileSync(file, 'utf8');
  const { status, found } = report(['check', file], command);
  const exit = text.match(/^# EXIT: (\d)/m)?.[1];
  if (exit) return status !== Number(exit) && `exit status ${status}, wanted ${exit}`;
  if (status > 1) return `exit status ${status}`;

  const lines = markedLines(text);
  const infoCounts = /^# SEVERITY: info/m.test(text);
  const counted = found.filter((each) => isProblem(each) || (infoCounts && each.severity === 'info'));
  const missed = lines.find((line) => !counted.some((each) => each.line === line));
  if (missed) return `nothing reported on line ${missed}`;
  const surplus = found.find((each) => isProblem(each) && !lines.includes(each.line));
  if (surplus) return `surplus: ${describe(surplus)}`;

  const spare =
    /^#.*\bspare\b/m.test(text) &&
    report(['check', '--only=spare', file], command).found.find(({ code }) => code.startsWith('spare/'));
  return spare && `needed, yet ${describe(spare)}`;
}
