// Parses a few lines of YAML at no place, so that equal lines share their tree, and gives a tree its place.
import { EVENT_ID, getScalarValue, parseEvents, YAMLException, type Event } from 'js-yaml';
import type { Position, Range } from '../../text/source.ts';
import type { YamlEntry, YamlMapping, YamlNode, YamlScalar } from './header.ts';

/** Its lines count from the start of its text. */
export interface ParsedYaml {
  /** Undefined for an error, and for a text that has only comments. */
  readonly root: YamlNode | undefined;
  readonly error: { readonly line: number; readonly reason: string } | undefined;
}

const MOST_KEPT = 20_000;
const LONGEST_KEPT = 1000;
const kept = new Map<string, ParsedYaml>();

export function parseYaml(text: string): ParsedYaml {
  let parsed = kept.get(text);
  if (parsed) return parsed;
  // A slice of a file would keep all of that file in memory.
  const lines = text.split('\n').map(withoutTabs);
  const copy = [...lines, ''].join('\n').slice(0, -1);
  try {
    parsed = { root: buildTree(parseEvents(copy, {}), copy, positionFinder(lines)), error: undefined };
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    parsed = { root: undefined, error: { line: error.mark?.line ?? 0, reason: error.reason } };
  }
  if (kept.size >= MOST_KEPT) kept.clear();
  if (text.length <= LONGEST_KEPT) kept.set(copy, parsed);
  return parsed;
}

/** llc counts a tab in a header's indentation as one space, where YAML forbids it. */
function withoutTabs(line: string): string {
  return line.includes('\t') ? line.replace(/^(?:[ \t]|-(?=\s))+/, (indent) => indent.replaceAll('\t', ' ')) : line;
}

/** A row's `id`, which is written where the parsed text has the one digit at `start`. */
interface Id {
  readonly start: Position;
  readonly text: string;
}

/** The tree of a text that starts on `line`. */
export function placeNode(node: YamlNode, line: number, id?: Id): YamlNode {
  if (node.kind === 'scalar') return new PlacedScalar(node, line, id);
  if (node.kind === 'mapping') return { kind: 'mapping', entries: placeEntries(node, line, id) };
  return { kind: 'sequence', items: node.items.map((item) => placeNode(item, line, id)) };
}

export function placeEntries({ entries }: YamlMapping, line: number, id?: Id): YamlEntry[] {
  return entries.map(({ key, value }) => ({ key: new PlacedScalar(key, line, id), value: placeNode(value, line, id) }));
}

/** A row whose first key is `id`. A list of virtual registers has tens of thousands, and few are ever looked into. */
export class NumberedRow implements YamlMapping {
  readonly template: YamlMapping;
  readonly id: string;
  private readonly line: number;

  constructor(template: YamlMapping, id: string, line: number) {
    this.template = template;
    this.id = id;
    this.line = line;
  }

  get kind(): 'mapping' {
    return 'mapping';
  }

  get entries(): readonly YamlEntry[] {
    const { start } = (this.template.entries[0]!.value as YamlScalar).range;
    return placeEntries(this.template, this.line, { start, text: this.id });
  }

  moved(lines: number): NumberedRow {
    return lines === 0 ? this : new NumberedRow(this.template, this.id, this.line + lines);
  }
}

class PlacedScalar implements YamlScalar {
  readonly kind = 'scalar';
  readonly value: string;
  private readonly parsed: Range;
  private readonly line: number;
  private readonly id: Id | undefined;

  constructor({ value, range }: YamlScalar, line: number, id: Id | undefined) {
    this.value = range.start === id?.start ? id.text : value;
    this.parsed = range;
    this.line = line;
    this.id = id;
  }

  get range(): Range {
    return { start: this.place(this.parsed.start), end: this.place(this.parsed.end) };
  }

  private place({ line, character }: Position): Position {
    const { id } = this;
    const isBehindId = line === id?.start.line && character > id.start.character;
    return { line: this.line + line, character: isBehindId ? character + id.text.length - 1 : character };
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
