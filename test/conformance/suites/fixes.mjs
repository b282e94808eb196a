import { bodiesAfter, passRuns } from '../lib/llc.mjs';
import { firstLine } from '../lib/mir-text.mjs';
import { fixAll, RELEASE_FLAGS } from '../lib/product.mjs';
import { record } from '../lib/tally.mjs';

/** `fix` does what the pass does, function by function. Safe: it differs, but llc finds nothing left to do. */
export function fixes(files) {
  const runs = Array.from(passRuns(files), (each) => ({ ...each, flags: [...RELEASE_FLAGS, ...each.flags] }));
  const results = fixAll(runs);
  for (const each of runs) {
    const { target, where, reference } = each;
    const fixed = results.get(each);
    const { printed, found: ours } = bodiesAfter(target, 'none', fixed.stdout);
    let again;
    for (const [name, theirs] of reference) {
      const difference = ours.has(name)
        ? firstDifference(ours.get(name), theirs)
        : `no usable output: ${firstLine(fixed.stderr + printed.stderr)}`;
      if (difference) again ??= bodiesAfter(target, target.pass, fixed.stdout).found;
      const nothingLeft = again?.has(name) && !firstDifference(ours.get(name), again.get(name));
      record(!difference ? 'right' : nothingLeft ? 'safe' : 'wrong', `${where} ${name}`, difference);
    }
  }
}

function firstDifference(ours, theirs) {
  const at = theirs.findIndex((line, index) => !sameInstruction(ours[index], line));
  if (at < 0) return ours.length === theirs.length ? undefined : 'extra lines at the end';
  return `llc has "${theirs[at].slice(0, 90)}", we have "${ours[at]?.slice(0, 90)}"`;
}

/** llc also raises an LDS-direct load's waitvdst where that is safe; leaving it lower is as right. */
function sameInstruction(ours, theirs) {
  const parts = (line) => line?.match(/^(.*(?:PARAM_LOAD \d+, \d+,|DIRECT_LOAD) )(\d+)(.*)$/);
  const [a, b] = [parts(ours), parts(theirs)];
  return a && b ? a[1] === b[1] && a[3] === b[3] && Number(a[2]) <= Number(b[2]) : ours === theirs;
}
