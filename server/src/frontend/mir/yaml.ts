// Parses a few lines of YAML at no place, so that equal lines share their tree, and gives a tree its place.
import { EVENT_ID, getScalarValue, parseEvents, YAMLException, type Event } from 'js-yaml';
import type { Position, Range } from '../../text/source.ts';
import { scalarAt, type YamlEntry, type YamlMapping, type YamlNode, type YamlScalar } from './header.ts';

/** Its lines count from the start of its text. */
export interface ParsedYaml {
  /** Undefined for an error, and for a text that has only comments. */
  readonly root: YamlNode | undefined;
  readonly error: { readonly line: number; readonly reason: string } | undefined;
}

const MOST_KEPT = 20_000;
const LONGEST_KEPT = 4000;

/** Results by their text, for the texts that are likely to come again. */
export class TextCache<T> {
  private readonly kept = new Map<string, T>();

  get(text: string): T | undefined {
    return this.kept.get(text);
  }

  /** `read` gets a copy: a slice of a file would keep all of that file in memory. */
  add(text: string, read: (copy: string) => T): T {
    const copy = [text, ''].join('\n').slice(0, -1);
    const result = read(copy);
    if (this.kept.size >= MOST_KEPT) this.kept.clear();
    if (text.length <= LONGEST_KEPT) this.kept.set(copy, result);
    return result;
  }
}

const parsedTexts = new TextCache<ParsedYaml>();

export function parseYaml(text: string): ParsedYaml {
  return parsedTexts.get(text) ?? parsedTexts.add(text, parse);
}

function parse(written: string): ParsedYaml {
  const text = written.includes('\t') ? written.split('\n').map(withoutTabs).join('\n') : written;
  try {
    return { root: buildTree(parseEvents(text, {}), text, positionFinder(text.split('\n'))), error: undefined };
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    return { root: undefined, error: { line: error.mark?.line ?? 0, reason: error.reason } };
  }
}

/** llc counts a tab in a header's indentation as one space, where YAML forbids it. */
function withoutTabs(line: string): string {
  return line.replace(/^(?:[ \t]|-(?=\s))+/, (indent) => indent.replaceAll('\t', ' '));
}

/** A number of a row, which is written where the parsed text has the one digit at `start`. */
interface Hole {
  readonly start: Position;
  readonly text: string;
}

const NO_HOLES: readonly Hole[] = [];

/** The tree of a text that starts on `line`. */
export function placeNode(node: YamlNode, line: number, holes = NO_HOLES): YamlNode {
  if (node.kind === 'scalar') return new PlacedScalar(node, line, holes);
  if (node.kind === 'sequence')
    return { kind: 'sequence', items: node.items.map((item) => placeNode(item, line, holes)) };
  return holes.length === 0
    ? new PlacedMapping(node, line)
    : { kind: 'mapping', entries: placeEntries(node, line, holes) };
}

export function placeEntries({ entries }: YamlMapping, line: number, holes = NO_HOLES): YamlEntry[] {
  return entries.map(({ key, value }) => ({
    key: new PlacedScalar(key, line, holes),
    value: placeNode(value, line, holes),
  }));
}

/** A list of virtual registers has tens of thousands, and few are ever looked into. */
export class PlacedMapping implements YamlMapping {
  readonly template: YamlMapping;
  readonly id: string | undefined;
  readonly offset: string | undefined;
  private readonly line: number;

  constructor(template: YamlMapping, line: number, id?: string, offset?: string) {
    this.template = template;
    this.line = line;
    this.id = id;
    this.offset = offset;
  }

  get kind(): 'mapping' {
    return 'mapping';
  }

  get entries(): readonly YamlEntry[] {
    const holeAt = (key: 'id' | 'offset'): Hole[] =>
      this[key] ? [{ start: scalarAt(this.template, key)!.range.start, text: this[key] }] : [];
    return placeEntries(this.template, this.line, this.id ? [...holeAt('id'), ...holeAt('offset')] : NO_HOLES);
  }

  moved(lines: number): PlacedMapping {
    return lines === 0 ? this : new PlacedMapping(this.template, this.line + lines, this.id, this.offset);
  }
}

class PlacedScalar implements YamlScalar {
  readonly kind = 'scalar';
  readonly value: string;
  private readonly parsed: YamlScalar;
  private readonly line: number;
  private readonly holes: readonly Hole[];

  constructor(parsed: YamlScalar, line: number, holes: readonly Hole[]) {
    const hole = holes.length > 0 ? holes.find(({ start }) => start === parsed.range.start) : undefined;
    this.value = hole ? hole.text : parsed.value;
    this.parsed = parsed;
    this.line = line;
    this.holes = holes;
  }

  get range(): Range {
    const { start, end } = this.parsed.range;
    return { start: this.place(start), end: this.place(end) };
  }

  private place({ line, character }: Position): Position {
    const before = this.holes.filter(({ start }) => start.line === line && start.character < character);
    return { line: this.line + line, character: before.reduce((sum, { text }) => sum + text.length - 1, character) };
  }
}

/** Offsets must come in rising order, as the events give them. */
function positionFinder(lines: readonly string[]): (offset: number) => Position {
  let line = 0;
  let lineStart = 0;
  return (offset) => {
    while (line + 1 < lines.length && offset > lineStart + lines[line]!.length) lineStart += lines[line++]!.length + 1;
    return { line, character: Math.max(0, offset - lineStart) };
  };
}

function buildTree(events: readonly Event[], text: string, locate: (offset: number) => Position): YamlNode | undefined {
  const open: { isMapping: boolean; children: YamlNode[] }[] = [{ isMapping: false, children: [] }];
  let offset = 0;
  const addScalar = (value: string, start: number, end: number): void => {
    open.at(-1)!.children.push({ kind: 'scalar', value, range: { start: locate(start), end: locate((offset = end)) } });
  };
  for (const event of events) {
    if (event.type === EVENT_ID.MAPPING || event.type === EVENT_ID.SEQUENCE) {
      open.push({ isMapping: event.type === EVENT_ID.MAPPING, children: [] });
    } else if (event.type === EVENT_ID.SCALAR && event.valueStart >= 0) {
      addScalar(getScalarValue(text, event), event.valueStart, event.valueEnd);
    } else if (event.type === EVENT_ID.SCALAR || event.type === EVENT_ID.ALIAS) {
      addScalar('', offset, offset);
    } else if (event.type === EVENT_ID.POP && open.length > 1) {
      const { isMapping, children } = open.pop()!;
      open.at(-1)!.children.push(isMapping ? pairUp(children) : { kind: 'sequence', items: children });
    }
  }
  return open[0]!.children[0];
}

function pairUp(children: readonly YamlNode[]): YamlMapping {
  const entries: YamlEntry[] = [];
  for (let index = 0; index + 1 < children.length; index += 2) {
    const key = children[index]!;
    if (key.kind === 'scalar') entries.push({ key, value: children[index + 1]! });
  }
  // `push` leaves room to grow, which is more than a short row holds.
  return { kind: 'mapping', entries: entries.slice() };
}
