// The functions of a `-print-after-all` log. Their syntax is near enough to MIR's for the same parser to read it.
import type { Header, YamlEntry, YamlScalar } from './header.ts';
import type { BodyExtent } from './sections.ts';
import { rangeOn, type Range } from './source.ts';

/** Where in the pipeline a dump was made. */
export interface Banner {
  /** As the banner spells it; empty for a dump that has none. */
  readonly pass: string;
  readonly isBefore: boolean;
}

export interface Dump {
  /** The lines in MIR's spelling. Every column stays where it is. */
  readonly lines: readonly string[];
  readonly header: Header;
  readonly body: BodyExtent;
  readonly banner: Banner;
}

const BANNER = /^(?:[#;] )?\*\*\* IR Dump (After|Before) (.*?)(?: on \S+)? \*\*\*/;
const TITLE = /^(# Machine code for function )(.*?)(?:: ([\w, ]*))?$/;
const END = '# End machine code for function';
const SLOT_INDEX = /^\d+B(?=\t)/;
const WHOLE_WAVE = /V_WRITELANE_B32|SI_SPILL_S32_TO_VGPR|_STRICT_W|SAVEEXEC_B\d+ -1/;
const LABEL = /^(?:\d+B)?\s*bb\.\d/;

const PROPERTY_KEYS: Readonly<Record<string, string>> = {
  IsSSA: 'isSSA',
  NoPHIs: 'noPhis',
  TracksLiveness: 'tracksRegLiveness',
  NoVRegs: 'noVRegs',
  Legalized: 'legalized',
  RegBankSelected: 'regBankSelected',
  Selected: 'selected',
  FailedISel: 'failedISel',
};

export function isBanner(line: string): boolean {
  return BANNER.test(line);
}

export function isDumpTitle(line: string): boolean {
  return TITLE.test(line);
}

export function isDumpEnd(line: string): boolean {
  return line.startsWith(END);
}

/** Undefined unless the section is the dump of a machine function. */
export function readDump(section: readonly string[]): Dump | undefined {
  const titleLine = section.slice(0, 2).findIndex(isDumpTitle);
  if (titleLine < 0) return undefined;
  const end = isDumpEnd(section.at(-1)!) ? section.length - 1 : section.length;
  const firstLabel = section.findIndex((line) => LABEL.test(line));
  const start = firstLabel < 0 ? end : firstLabel;
  const [, when, pass = ''] = BANNER.exec(section[0]!) ?? [];
  return {
    lines: section.map((line, index) => (index >= start && index < end ? respell(line) : line)),
    header: {
      ...headerOf(section[titleLine]!, titleLine),
      mayReserveVgprs: section.some((line) => WHOLE_WAVE.test(line)),
    },
    body: { key: start - 1, start, end },
    banner: { pass: /\(([^()]*)\)$/.exec(pass)?.[1] ?? pass, isBefore: when === 'Before' },
  };
}

function headerOf(title: string, line: number): Header {
  const [, lead, name, list = ''] = TITLE.exec(title)!;
  const scalar = (value: string, range: Range): YamlScalar => ({ kind: 'scalar', value, range });
  const nameRange = rangeOn(line, { start: lead!.length, end: lead!.length + name!.length });
  const nowhere = rangeOn(line, { start: 0, end: 0 });
  const entries: YamlEntry[] = [{ key: scalar('name', nowhere), value: scalar(name!, nameRange) }];
  const properties = list.split(', ');
  for (const [property, key] of Object.entries(PROPERTY_KEYS)) {
    entries.push({ key: scalar(key, nowhere), value: scalar(String(properties.includes(property)), nowhere) });
  }
  return { kind: 'mapping', entries, errors: [], isAbridged: true };
}

function respell(line: string): string {
  const fitted =
    (text: string) =>
    (old: string): string =>
      text.padEnd(old.length);
  // A bundle's brace stands after the comment that gives the source line.
  const plain = line.replace(SLOT_INDEX, fitted('')).replace(/; (?=[^;"]* \{$)/, '{;');
  if (plain.includes('INLINEASM')) {
    return plain
      .replace(/(?<=")(?: \[[a-z]+\])+/, (effects) => `,${effects.slice(1).replace(/[[\]]/g, ' ')}`)
      .replace(/(?<=, )(\$\d+:\[)([^\]]*)\]/g, (_, lead: string, flag: string) => `${' '.repeat(lead.length)}${flag} `);
  }
  return plain
    .replace(/<regmask [^>]{6,}>/, fitted('CustomRegMask()'))
    .replace(/!"[^"]*"|<cfi directive>/g, (text) => fitted(text.startsWith('!') ? '!0' : 'unknown')(text));
}
