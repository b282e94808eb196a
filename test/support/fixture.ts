// Reads a rule's fixture and works out its annotations. test/fixtures/README.md describes the format.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { ALL_RULES, diffOf, findingsOf } from './rules.ts';

export const FIXTURES = 'test/fixtures';

const SEPARATOR = /^#--- (.*)\n/m;
const ANNOTATION = /^ *[;#]\|.*\n/gm;

export interface Case {
  /** Empty for the first case, which is the rule's documented example. */
  readonly title: string;
  /** Without the annotations, so that they cannot change what is found. */
  readonly text: string;
  /** The earlier version, for a rule that compares two. */
  readonly baseline: string | undefined;
  readonly role: 'reported' | 'ok' | 'baseline';
}

export const fixturePath = (code: string) => `${FIXTURES}/${code}.mir`;

export const fixtureCodes = () =>
  readdirSync(FIXTURES, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.mir'))
    .map((name) => name.replaceAll('\\', '/').slice(0, -'.mir'.length))
    .sort();

export const rulesWithFixtures = () => ALL_RULES.filter(({ code }) => existsSync(fixturePath(code)));

export const readFixture = (code: string) => readFileSync(fixturePath(code), 'utf8').replaceAll('\r\n', '\n');

export function casesOf(fixture: string): Case[] {
  const parts = ['', ...fixture.replace(ANNOTATION, '').split(SEPARATOR)];
  const cases: Case[] = [];
  for (let at = parts[1] === '' ? 2 : 0; at < parts.length; at += 2) {
    const title = parts[at]!;
    const role = title === 'baseline' ? 'baseline' : title.startsWith('ok:') ? 'ok' : 'reported';
    const baseline = role === 'baseline' ? undefined : cases.findLast((each) => each.role === 'baseline')?.text;
    cases.push({ title, text: parts[at + 1]!, baseline, role });
  }
  return cases;
}

/** The fixture as it should be: each finding under its line, with its related places and its fixes. */
export function annotate(fixture: string): string {
  return casesOf(fixture)
    .map((each) => (each.title && `#--- ${each.title}\n`) + (each.role === 'baseline' ? each.text : annotateCase(each)))
    .join('');
}

function annotateCase({ text, baseline }: Case): string {
  const { source, diagnostics } = findingsOf(text, baseline);
  const lines = text.split('\n');
  const notes = lines.map((): string[] => []);
  for (const { range, severity, code, message, related, fixes } of diagnostics) {
    const marker = markerBelow(lines, range.start.line);
    const details = [
      ...related.map((each) => `related: ${placeOf(each.range)}: ${each.message}`),
      ...fixes.flatMap((fix) => [
        `${fix.isSafe ? 'safe fix' : 'fix'}: ${fix.title}`,
        ...diffOf(source, fix.edits()).map((line) => `  ${line}`),
      ]),
    ];
    notes[Math.min(range.start.line, lines.length - 2)]!.push(
      `${pointAt(range, marker)} ${severity} ${code}: ${message}`,
      ...details.map((line) => `${marker} ${line}`.trimEnd()),
    );
  }
  return lines.flatMap((line, index) => [line, ...notes[index]!]).join('\n');
}

/** A comment in the language of that place: MIR or IR within a block scalar, and YAML elsewhere. */
function markerBelow(lines: readonly string[], line: number): string {
  const key = lines.slice(0, line + 1).findLast((each) => /^\S/.test(each));
  return key?.endsWith('|') ? '  ;|' : '#|';
}

function pointAt(range, marker: string): string {
  const width = range.end.character - range.start.character;
  const fits = range.start.line === range.end.line && width > 0 && range.start.character >= marker.length;
  return fits ? marker.padEnd(range.start.character) + '^'.repeat(width) : `${marker} ${placeOf(range)}`;
}

function placeOf({ start, end }): string {
  return `${start.line + 1}:${start.character + 1}-${end.line === start.line ? '' : `${end.line + 1}:`}${end.character + 1}`;
}
