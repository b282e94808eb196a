// The YAML keys of a machine function, as a tree with positions.
import { EVENT_ID, getScalarValue, parseEvents, YAMLException, type Event } from 'js-yaml';
import { rangeOn, type Position, type Range } from '../../text/source.ts';
import { isBlankOrComment, withoutMarker } from './markers.ts';

export interface YamlScalar {
  readonly kind: 'scalar';
  /** Empty for a missing value and for an alias, which MIR has no use for. */
  readonly value: string;
  /** Within the quotes, if there are any. */
  readonly range: Range;
}

export interface YamlEntry {
  readonly key: YamlScalar;
  readonly value: YamlNode;
}

export interface YamlMapping {
  readonly kind: 'mapping';
  readonly entries: readonly YamlEntry[];
}

export interface YamlSequence {
  readonly kind: 'sequence';
  readonly items: readonly YamlNode[];
}

export type YamlNode = YamlScalar | YamlMapping | YamlSequence;

export interface HeaderError {
  readonly range: Range;
  readonly message: string;
}

export interface Header extends YamlMapping {
  /** A key that has an error is left out of `entries`, so its absence proves nothing. */
  readonly errors: readonly HeaderError[];
}

/** Parses lines that stand at `firstLine` of their section. A broken key costs one error and spares the others. */
export function parseHeader(lines: readonly string[], firstLine: number): Header {
  const plain = lines.map((line) => (/^[A-Za-z]/.test(line) ? line : withoutTabs(withoutMarker(line))));
  const shared = parseInParts(plain, firstLine);
  if (shared) return shared;
  const whole = parseKeys(plain, firstLine);
  if (whole.errors.length === 0) return whole;
  const starts = plain.flatMap((line, index) => (index === 0 || /^[A-Za-z]/.test(line) ? [index] : []));
  return joinHeaders(starts.map((start, index) => parseKeys(plain.slice(start, starts[index + 1]), firstLine + start)));
}

/** llc counts a tab in a header's indentation as one space, where YAML forbids it. */
function withoutTabs(line: string): string {
  return line.includes('\t') ? line.replace(/^(?:[ \t]|-(?=\s))+/, (indent) => indent.replaceAll('\t', ' ')) : line;
}

/** In a dump, the lines from each of these keys to the next are the same for most functions. */
const PART_START = /^(?:alignment|frameInfo|fixedStack|entry_values|machineFunctionInfo):/;
const MOST_PARTS = 1000;
const LONGEST_PART = 4000;
const parts = new Map<string, Header>();

/** Undefined when a part does not parse alone. */
function parseInParts(lines: readonly string[], firstLine: number): Header | undefined {
  const starts = lines.flatMap((line, index) => (index === 0 || PART_START.test(line) ? [index] : []));
  if (parts.size > MOST_PARTS) parts.clear();
  const header = joinHeaders(
    starts.map((start, index) => {
      const own = lines.slice(start, starts[index + 1]);
      const key = [firstLine + start, ...own.slice(0, LONGEST_PART)].join('\n');
      const part = parts.get(key) ?? parseKeys(own, firstLine + start);
      if (key.length < LONGEST_PART) parts.set(key, part);
      return part;
    }),
  );
  return header.errors.length === 0 ? header : undefined;
}

export function joinHeaders(parts: readonly Header[]): Header {
  return {
    kind: 'mapping',
    entries: parts.flatMap(({ entries }) => entries),
    errors: parts.flatMap(({ errors }) => errors),
  };
}

export function nodeAt(node: YamlNode | undefined, ...path: readonly string[]): YamlNode | undefined {
  let found = node;
  for (const name of path) {
    found = found?.kind === 'mapping' ? found.entries.find(({ key }) => key.value === name)?.value : undefined;
  }
  return found;
}

export function scalarAt(node: YamlNode | undefined, ...path: readonly string[]): YamlScalar | undefined {
  const found = nodeAt(node, ...path);
  return found?.kind === 'scalar' ? found : undefined;
}

export function itemsAt(node: YamlNode | undefined, ...path: readonly string[]): readonly YamlNode[] {
  const found = nodeAt(node, ...path);
  return found?.kind === 'sequence' ? found.items : [];
}

/** Undefined when the key is missing or holds no boolean. */
export function booleanAt(node: YamlNode | undefined, ...path: readonly string[]): boolean | undefined {
  const value = scalarAt(node, ...path)?.value ?? '';
  if (/^(?:true|y|yes|on)$/i.test(value)) return true;
  return /^(?:false|n|no|off)$/i.test(value) ? false : undefined;
}

function parseKeys(lines: readonly string[], firstLine: number): Header {
  const lastContent = lines.findLastIndex((line) => !isBlankOrComment(line));
  if (lastContent < 0) return { kind: 'mapping', entries: [], errors: [] };
  const failure = (line: number, message: string): Header => {
    const text = lines[line]!;
    const range = rangeOn(firstLine + line, { start: Math.max(0, text.search(/\S/)), end: text.length });
    return { kind: 'mapping', entries: [], errors: [{ range, message }] };
  };
  const text = lines.join('\n');
  try {
    const root = buildTree(parseEvents(text, {}), text, positionFinder(lines, firstLine));
    if (root?.kind === 'mapping') return { ...root, errors: [] };
    const firstContent = lines.findIndex((line) => !isBlankOrComment(line));
    return failure(firstContent, "Expected a key of the function, such as 'name:'");
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    return failure(Math.min(error.mark?.line ?? 0, lastContent), `This is not valid YAML: ${error.reason}`);
  }
}

/** Offsets must come in rising order, as the events give them. */
function positionFinder(lines: readonly string[], firstLine: number): (offset: number) => Position {
  let line = 0;
  let lineStart = 0;
  return (offset) => {
    while (line + 1 < lines.length && offset > lineStart + lines[line]!.length) lineStart += lines[line++]!.length + 1;
    return { line: firstLine + line, character: Math.max(0, offset - lineStart) };
  };
}

/** A list of virtual registers has hundreds of thousands, so the range is made only when it is asked for. */
class Scalar implements YamlScalar {
  readonly kind = 'scalar';
  readonly value: string;
  private readonly line: number;
  private readonly character: number;
  private readonly endLine: number;
  private readonly endCharacter: number;

  constructor(value: string, start: Position, end: Position) {
    this.value = value;
    this.line = start.line;
    this.character = start.character;
    this.endLine = end.line;
    this.endCharacter = end.character;
  }

  get range(): Range {
    const { line, character, endLine, endCharacter } = this;
    return { start: { line, character }, end: { line: endLine, character: endCharacter } };
  }
}

function buildTree(events: readonly Event[], text: string, locate: (offset: number) => Position): YamlNode | undefined {
  const open: { isMapping: boolean; children: YamlNode[] }[] = [{ isMapping: false, children: [] }];
  let offset = 0;
  const addScalar = (value: string, start: number, end: number): void => {
    open.at(-1)!.children.push(new Scalar(value, locate(start), locate((offset = end))));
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
