import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { product, report } from '../lib/product.mjs';
import { describe, isProblem, recordFault } from '../lib/tally.mjs';

/** `diff` of NAME.before.mir and NAME.after.mir fails exactly when the meaning changed. */
export function schedules(files) {
  for (const after of files) recordFault(basename(after), faultOfSchedule(after, product));
}

export function faultOfSchedule(after, command) {
  const wanted = /^# MEANING: same/m.test(readFileSync(after, 'utf8')) ? 0 : 1;
  const { status, found } = report(['diff', after.replace(/after\.mir$/, 'before.mir'), after], command);
  const problem = found.find(isProblem);
  return status !== wanted && `exit status ${status}, wanted ${wanted}${problem ? `: ${describe(problem)}` : ''}`;
}
