// Broken and odd files, made from good ones by a seeded generator.
import { readdirSync, readFileSync } from 'node:fs';
import { readExamples } from '../fixtures/format.mjs';
import { CASES } from '../support/hazard-cases.ts';

export class Random {
  private state: number;

  constructor(seed: number) {
    this.state = Math.imul(seed, 0x9e3779b1) ^ 0x5bd1e995;
  }

  below(limit: number) {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.state / 2 ** 32) * limit);
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)];
  }

  replaceOne(text: string, pattern: RegExp, replacement: (old: string) => string, from = 0) {
    const { 0: old, index } = this.pick([...text.slice(from).matchAll(pattern)]) ?? { 0: '', index: 0 };
    return text.slice(0, from + index) + replacement(old) + text.slice(from + index + old.length);
  }

  mutate(seed: string, mutations: readonly ((text: string) => string)[]) {
    let text = seed;
    for (let count = 1 + this.below(4); count > 0; count--) text = this.pick(mutations)(text);
    return text;
  }
}

/** Each function of a file as a file of its own, with one of the RUN lines. */
function splitFunctions(text: string) {
  const runs = text.match(/^# ?RUN:.*\n/gm) ?? [''];
  const functions = text.replace(/^ *[#;].*\n/gm, '').match(/^---\s*\nname:[^]*?^\.\.\.\n/gm) ?? [];
  return functions.filter((each) => each.length < 4000).map((each, index) => runs[index % runs.length] + each);
}

export function mirFilesIn(folder: string) {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.mir'))
    .map((name) => `${folder}/${name}`);
}

/** One list for the rules' examples and one for each folder, so that a large folder does not drown the others. */
export function seedsFrom(folders: readonly string[] = []) {
  const examples = Object.values(readExamples()).map(({ text }) => text);
  const read = (folder: string) => mirFilesIn(folder).flatMap((path) => splitFunctions(readFileSync(path, 'utf8')));
  const others = ['cases/older-syntax/syntax-2017.mir', 'editor/files/passes.log'].map((name) =>
    readFileSync(new URL(`../${name}`, import.meta.url), 'utf8'),
  );
  return [
    [...examples, ...Array(8).fill(others).flat()],
    ...[decodeURIComponent(CASES.pathname), ...folders].map(read),
  ];
}

const TOKEN = /[$%@&!]?[\w.-]+|[^\s\w]/g;
// prettier-ignore
export const ODD_TEXT = [
  ...'{}()[]<>"\'`,:=;#|&*!%$@\\-'.split(''),
  '::', '/*', '*/', '\t', '\r', '\r\n', '\0', '\u001b[31m', '\uFEFF', '😀', '\uD800', '\n---\n', '\n...\n', '\n--- |\n',
  '-1', '0', '255', '4294967296', '18446744073709551615', '9'.repeat(30), '__proto__', 'constructor', '$noreg', '_',
  'undef ', 'killed ', 'implicit ', 'def ', 'dead ', '.sub0', ':_', '(s32)', '(tied-def 9)', '%0', '%bb.0', '%bb.1',
  '%stack.0', '\n  bb.1:\n', '\n    successors: %bb.0\n', '\n    liveins: $vgpr0\n', '\ntracksRegLiveness: true\n',
  '\nregisters:\n  - { id: 0 }\n', '.Vmcnt_0', 'regdef:VGPR_32', '; amdgpu-mir: ignore hazard', '%exec', ', implicit $private_rsrc_reg',
];
// prettier-ignore
export const GPUS = [
  'gfx600', 'gfx803', 'gfx908', 'gfx90a', 'gfx950', 'gfx1010', 'gfx1030', 'gfx1100', 'gfx1150', 'gfx1200', 'gfx1250',
];

export function mutatedFile(seeds: readonly string[][], random: Random) {
  const seed = () => random.pick(random.pick(seeds));
  const anyLine = () => `${random.pick(seed().split('\n'))}\n`;
  const bodyLine = () => `${random.pick(seed().match(/^ {4}.*/gm) ?? [''])}\n`;
  const replacing = (pattern: RegExp, replacement: (old: string) => string) => (text: string) => {
    // Most mutations belong in the body, where most of the rules are.
    const from = random.below(4) ? Math.max(0, text.indexOf('bb.0')) : 0;
    return random.replaceOne(text, pattern, replacement, from);
  };
  const mutations = [
    (text: string) => text.slice(0, random.below(text.length)),
    (text: string) => text.slice(0, random.below(text.length)) + seed().slice(random.below(200)),
    (text: string) =>
      text.replace(/-mcpu=\S+/, `-mcpu=${random.pick(GPUS)}${random.below(3) ? '' : ' -mattr=+wavefrontsize64'}`),
    (text: string) => text.replace('\nbody:', '\ntracksRegLiveness: true\nbody:'),
    replacing(/.*\n/g, () => ''),
    replacing(/.*\n/g, (line) => line + line),
    replacing(/.*\n/g, (line) => line + anyLine()),
    replacing(/.*\n/g, (line) => line + bodyLine() + bodyLine()),
    replacing(/.*\n/g, (line) => `${line.slice(0, random.below(line.length))}\n`),
    replacing(/, [^,\n]+/g, () => ''),
    replacing(/[^,=\n]+(?=,)/g, () => random.pick(bodyLine().trimEnd().split(/[,=]/))),
    replacing(/\b[A-Z]\w+/g, () => /\b[A-Z]\w+/.exec(bodyLine())?.[0] ?? 'COPY'),
    replacing(TOKEN, () => random.pick(bodyLine().match(TOKEN) ?? [''])),
    replacing(TOKEN, () => random.pick(ODD_TEXT)),
    replacing(TOKEN, (token) => token + random.pick(ODD_TEXT)),
  ];
  return random.mutate(seed(), mutations);
}
