// The mistakes that people make when they schedule by hand.

/** A whole number below the limit. */
export type Random = (limit: number) => number;
type Mutation = (lines: readonly string[], at: number, random: Random) => readonly string[];

export function seeded(seed: number): Random {
  return (limit) => Math.floor(((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32) * limit);
}

/** It stands by itself, outside any bundle. */
const isInstruction = (line = '') => /^ {4}(?!successors|liveins)[^\s;}].*[^{]$/.test(line);

/** Sinks or raises a line within its block. */
const swap: Mutation = (lines, at, random) => {
  const step = random(2) ? 1 : -1;
  let to = at;
  for (let steps = 1 + random(2) * random(6); steps > 0 && isInstruction(lines[to + step]); steps--) to += step;
  return isInstruction(lines[at]) ? lines.toSpliced(at, 1).toSpliced(to, 0, lines[at]!) : lines;
};

const deletion: Mutation = (lines, at) => (isInstruction(lines[at]) ? lines.toSpliced(at, 1) : lines);

/** Sets or clears `undef`, `killed` or `dead` on one register, or changes the counts of a wait. */
const flag: Mutation = (lines, at, random) => {
  const line = lines[at]!;
  if (/S_WAIT(?:CNT|_\w+CNT) /.test(line))
    return lines.with(
      at,
      line.replace(/ -?\d+/, (bits) => ` ${Number(bits) ^ (1 << [0, 1, 8, 9][random(4)]!)}`),
    );
  const registers = [...line.matchAll(/(?<!implicit )((?:(?:undef|killed|dead|renamable) )*)(%\d+\.?|\$[vas]gpr)/g)];
  const found = registers[random(registers.length)];
  if (!found || !isInstruction(line)) return lines;
  const isDef = found.index < line.indexOf(' = ');
  // Once registers are allocated, the hardware reads an `undef` operand like any other.
  const mayBeUndef = isDef ? found[2]!.endsWith('.') : lines.some((each) => /^ {4}%\d+:/.test(each));
  const word = random(3) > 0 && mayBeUndef ? 'undef ' : isDef ? 'dead ' : 'killed ';
  const flags = found[1]!.includes(word) ? found[1]!.replace(word, '') : word + found[1]!;
  return lines.with(at, line.slice(0, found.index) + flags + line.slice(found.index + found[1]!.length));
};

export const MUTATIONS: readonly [string, Mutation][] = [
  ['swap', swap],
  ['swap', swap],
  ['deletion', deletion],
  ['change of flag', flag],
];
