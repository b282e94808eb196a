// What a user gets with no option at all.
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { product } from '../lib/programs.mjs';
import { describe, isProblem, recordFault } from '../lib/tally.mjs';

function report(...args) {
  const { status, stdout } = product([...args, '--format=json']);
  return { status, found: status > 1 ? [] : JSON.parse(stdout).files.flatMap((file) => file.diagnostics) };
}

function faultOfPlainCheck(file, text) {
  const { status, found } = report('check', file);
  const exit = text.match(/^# EXIT: (\d)/m)?.[1];
  if (exit) return status !== Number(exit) && `exit status ${status}, wanted ${exit}`;
  if (status > 1) return `exit status ${status}`;

  const lines = text.split('\n').flatMap((line, index) => (/<-- here\s*$/.test(line) ? [index + 1] : []));
  const infoCounts = /^# SEVERITY: info/m.test(text);
  const counted = found.filter((each) => isProblem(each) || (infoCounts && each.severity === 'info'));
  const missed = lines.find((line) => !counted.some((each) => each.line === line));
  if (missed) return `nothing reported on line ${missed}`;
  const surplus = found.find((each) => isProblem(each) && !lines.includes(each.line));
  if (surplus) return `surplus: ${describe(surplus)}`;

  const spare =
    /^#.*\bspare\b/m.test(text) &&
    report('check', '--only=spare', file).found.find(({ code }) => code.startsWith('spare/'));
  return spare && `needed, yet ${describe(spare)}`;
}

/** Each marked line has a warning or an error, and no other line has. Where the comment speaks of spare waits, none is. */
export function plain(files) {
  for (const file of files) recordFault(basename(file), faultOfPlainCheck(file, readFileSync(file, 'utf8')));
}

/** `diff` of NAME.before.mir and NAME.after.mir fails exactly when the meaning changed. */
export function schedules(files) {
  for (const after of files.filter((file) => file.endsWith('.after.mir'))) {
    const wanted = /^# MEANING: same/m.test(readFileSync(after, 'utf8')) ? 0 : 1;
    const { status, found } = report('diff', after.replace(/after\.mir$/, 'before.mir'), after);
    const problem = found.find(isProblem);
    recordFault(
      basename(after),
      status !== wanted && `exit status ${status}, wanted ${wanted}${problem ? `: ${describe(problem)}` : ''}`,
    );
  }
}
