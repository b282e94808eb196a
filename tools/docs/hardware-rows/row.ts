// One statement of an outside source about the hardware, and the code that shows what we and llc make of it.
import { createHash } from 'node:crypto';
import { casesOf, readFixture } from '../../../test/fixtures/format.mjs';

export interface Probe {
  /** A whole MIR file, whose RUN line gives llc's options. */
  readonly text: string;
  /** The wait states that the source asks for. Without it, llc is right if the row's rules are silent on its output. */
  readonly needs?: number;
  /** What we insert, where that differs. The row's `note` says why. */
  readonly ours?: number;
  /** By default the pass that the row's first rule stands for. */
  readonly pass?: string;
  /** What llc gets in place of `text`, where its pass writes the instruction in question itself. */
  readonly forLlc?: string;
  /** The opcode whose presence in llc's output is the answer, where the rule does not hold for every release. */
  readonly inserts?: string;
  /** By release: a name that it spells otherwise, and how. */
  readonly renamed?: Readonly<Record<string, readonly [string, string]>>;
}

export interface Row {
  readonly what: string;
  /** Where the section has several. */
  readonly source?: string;
  /** Diagnostic codes. A row without any has a `note`, or needs no wait state. */
  readonly rules?: readonly string[];
  readonly note?: string;
  /** By default the first case of each rule's fixture. */
  readonly probes?: readonly Probe[];
}

export interface Section {
  readonly title: string;
  readonly introduction: string;
  readonly rows: readonly Row[];
}

export const hazards = (...names: string[]): string[] => names.map((name) => `hazard/${name}`);

/** `gpu` may have further options of llc behind it. */
export function mirOf(gpu: string, lines: readonly string[]): string {
  const body = lines.map((line) => `${line.startsWith('bb.') ? '  ' : '    '}${line}\n`).join('');
  return `# RUN: llc -mtriple=amdgcn -mcpu=${gpu} -run-pass=none %s -o -\n---\nname: example\nbody: |\n  bb.0:\n${body}...\n`;
}

export function pair(gpu: string, first: string, second: string, needs: number, ours = needs): Probe {
  return { text: mirOf(gpu, [first, second]), needs, ours };
}

export function fromFixture(code: string, title = ''): Probe {
  const found = casesOf(readFixture(code)).find((each) => each.role === 'reported' && (!title || each.title === title));
  if (!found) throw new Error(`The fixture of ${code} has no case "${title}"`);
  return { text: found.text };
}

export const probesOf = ({ probes, rules = [] }: Row): readonly Probe[] =>
  probes ?? rules.map((code) => fromFixture(code));

const PASS_OF_GROUP = { waitcnt: 'si-insert-waitcnts', 'sgpr-wait': 'amdgpu-wait-sgpr-hazards' };

/** What llc is asked. Its answer is recorded under `key`, so a changed probe has none. */
export function questionOf({ rules = [] }: Row, { text, forLlc = text, pass }: Probe) {
  const options = /^# RUN: llc (.*)/m.exec(forLlc)![1].split(' ');
  const flags = [
    ...options.filter((option) => /^-(?!run-pass|o$|$|verify)/.test(option)),
    `-run-pass=${pass ?? PASS_OF_GROUP[rules[0]?.split('/')[0]] ?? 'post-RA-hazard-rec'}`,
  ];
  const key = createHash('sha256')
    .update([...flags, ...rules, forLlc].join('\n'))
    .digest('hex')
    .slice(0, 12);
  return { flags, input: forLlc, key };
}

export const gpuOf = ({ text }: Probe): string => /-mcpu=(\S+)/.exec(text)![1];

export const waitStatesIn = (text: string): number =>
  [...text.matchAll(/^ +S_NOP (\d+)/gm)].reduce((sum, [, count]) => sum + Number(count) + 1, 0);

/** `$vgpr0_vgpr1` */
export const tuple = (file: string, first: number, count: number): string =>
  `$${Array.from({ length: count }, (_, index) => `${file}${first + index}`).join('_')}`;
