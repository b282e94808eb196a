import { bodiesAfter, passRuns } from '../lib/llc.mjs';
import { fix } from '../lib/product.mjs';
import { recordFault } from '../lib/tally.mjs';

const waitStates = (lines) =>
  lines.reduce((sum, line) => sum + Number(line.match(/^<(\d+) wait states>$/)?.[1] ?? 0), 0);

/** Where llc is wrong, `fix` does what the comment above the function says. */
export function beyond(files) {
  for (const { file, text, target, where, flags, reference } of passRuns(files)) {
    const before = bodiesAfter(target, 'none', text).found;
    const ours = bodiesAfter(target, 'none', fix(file, flags).stdout).found;
    for (const [, answer, name] of text.matchAll(/^# Right answer: (.*)\n[^]*?^name: +(\S+)/gm)) {
      const isRight = ours.has(name) && fits(answer, ours.get(name), before.get(name), reference.get(name));
      recordFault(`${where} ${name}`, !isRight && `wanted: ${answer}`);
    }
  }
}

function fits(answer, ours, before, ofLlc) {
  const isSame = (other) => String(ours) === String(other);
  if (answer === 'nothing.') return isSame(before);
  const wanted = answer.match(/^(\d+) more wait state/)?.[1];
  return wanted ? waitStates(ours) - waitStates(before) === Number(wanted) : !isSame(before) && !isSame(ofLlc);
}
