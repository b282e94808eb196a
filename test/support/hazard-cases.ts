// The hazard cases, and a short form of a function that two printers agree on.
import { readdirSync, readFileSync } from 'node:fs';
import { depctrOfMnemonic } from '../../server/src/target/depctr.ts';

export const CASES = new URL('../cases/', import.meta.url);
export const recordingOf = (major: number) => new URL(`hazards/llc-${major}.json`, CASES);

const GROUP_OF_PASS = { 'post-RA-hazard-rec': 'hazard', 'amdgpu-wait-sgpr-hazards': 'sgpr-wait' };

/** The cases are written for LLVM 22. In 23 an LDS DMA has one more operand, and some WMMAs have two fewer. */
function withOperandsOf23(text: string) {
  return text
    .replace(/^( +(?:BUFFER_LOAD_\w+_LDS|GLOBAL_LOAD_LDS)_.*?), implicit/gm, '$1, 0, implicit')
    .replace(/(V_WMMA_\w+_16X16X(?:32_B?F16|4_F32)_w32_\w+) \d+, (\S+), \d+,/g, '$1 $2,');
}

/** The GPUs that LLVM 23 added or changed also get the cases of those nearest to them. */
const RELATIVES_IN_23 = {
  gfx1150: ['gfx1170'],
  gfx1200: ['gfx1310'],
  gfx1250: ['gfx1251', 'gfx1310'],
};

/** One entry for each RUN line of each file in a folder of cases. */
export function runsIn(folder: string, major = 22) {
  const files = readdirSync(new URL(folder, CASES)).filter((name) => name.endsWith('.mir'));
  return files.flatMap((file) => {
    const written = readFileSync(new URL(`${folder}/${file}`, CASES), 'utf8');
    const text = major < 23 ? written : withOperandsOf23(written);
    const lines = [...text.matchAll(/^# RUN: .*-mcpu=(\S+)(?: -mattr=(\S+))? -run-pass=(\S+)/gm)];
    const runs = lines.flatMap(([, own, mattr = '', pass]) =>
      [own, ...((major >= 23 && folder === 'hazards' && RELATIVES_IN_23[own]) || [])].map((mcpu) => ({
        name: `${folder === 'hazards' ? '' : `${folder}/`}${file} ${mcpu} ${mattr}`.trim(),
        text,
        pass,
        isRelative: mcpu !== own,
        settings: { mcpu, mattr, only: [GROUP_OF_PASS[pass]], llvm: `${major}` as '22' | '23' },
      })),
    );
    return runs.filter(({ name }, index) => runs.findIndex((other) => other.name === name) === index);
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

/** LLVM 23's words lose the bits that the GPU lacks, so these are set throughout. */
const withDepctrInNumbers = (text: string) =>
  text.replace(/(?<=DEPCTR )[.\w]+/g, (value) => `${(value[0] === '.' ? depctrOfMnemonic(value) : +value) | 0xe0}`);

/** The changes between two versions of a file, for the functions that differ. */
export function changes(before: string, after: string, major = 22) {
  if (major >= 23) [before, after] = [withDepctrInNumbers(before), withDepctrInNumbers(after)];
  const fresh = digests(after);
  const all = Object.entries(digests(before)).map(([name, digest]) => [name, change(digest, fresh[name])]);
  return Object.fromEntries(all.filter(([, difference]) => difference));
}
