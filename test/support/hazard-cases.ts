// The hazard cases, and a short form of a function that two printers agree on.
import { readdirSync, readFileSync } from 'node:fs';

export const CASES = new URL('../cases/', import.meta.url);
export const RECORDING = new URL('hazards/llc-22.json', CASES);

const GROUP_OF_PASS = { 'post-RA-hazard-rec': 'hazard', 'amdgpu-wait-sgpr-hazards': 'sgpr-wait' };

/** One entry for each RUN line of each file in a folder of cases. */
export function runsIn(folder: string) {
  const files = readdirSync(new URL(folder, CASES)).filter((name) => name.endsWith('.mir'));
  return files.flatMap((file) => {
    const text = readFileSync(new URL(`${folder}/${file}`, CASES), 'utf8');
    const runs = text.matchAll(/^# RUN: .*-mcpu=(\S+)(?: -mattr=(\S+))? -run-pass=(\S+)/gm);
    return Array.from(runs, ([, mcpu, mattr = '', pass]) => ({
      name: `${file} ${mcpu} ${mattr}`.trim(),
      text,
      pass,
      settings: { mcpu, mattr, only: [GROUP_OF_PASS[pass]] },
    }));
  });
}

/** By function: its opcodes, with the numbers of waits and priorities, and each run of S_NOPs as its wait states. */
export function digests(text: string): Record<string, string> {
  const functions = text.split(/^name: */m).slice(1);
  return Object.fromEntries(
    functions.map((section) => {
      const words: (string | number)[] = [];
      const body = section.slice(section.indexOf('\nbody:')).split(/^\.\.\./m)[0];
      for (const [, opcode, number] of body.matchAll(/^ +(?:[^=;&\n]*= )?(?:[a-z]+ )*([A-Z]\w+)(?: (\d+))?/gm)) {
        if (opcode === 'S_NOP') words.push(Number(number) + 1 + (typeof words.at(-1) === 'number' ? words.pop() : 0));
        else words.push(/DEPCTR|SETPRIO/.test(opcode) ? `${opcode}:${number}` : opcode);
      }
      return [section.split('\n', 1)[0].trim(), words.join(' ')];
    }),
  );
}

/** What `after` has in the place of what in `before`, as "position: words". Empty when they are the same. */
export function change(before: string, after: string) {
  const [old, fresh] = [before.split(' '), after.split(' ')];
  let start = 0;
  while (start < old.length && old[start] === fresh[start]) start++;
  while (old.length > start && fresh.length > start && old.at(-1) === fresh.at(-1))
    [old, fresh].forEach((list) => list.pop());
  return before === after ? '' : `${start}: ${fresh.slice(start).join(' ')}`;
}

/** The changes between two versions of a file, for the functions that differ. */
export function changes(before: string, after: string) {
  const fresh = digests(after);
  const all = Object.entries(digests(before)).map(([name, digest]) => [name, change(digest, fresh[name])]);
  return Object.fromEntries(all.filter(([, difference]) => difference));
}
