// Cuts a header by its indentation into keys, and a key's block into rows, and hands the YAML parser one at a time.
// Functions share most of them, an edit changes few, and a broken one costs one error and spares the others.
import type { CommonEnds } from '../../text/line-list.ts';
import { rangeOn } from '../../text/source.ts';
import type { BodyExtent } from './body-extent.ts';
import type { Header, HeaderError, YamlEntry, YamlNode } from './header.ts';
import { isBlankOrComment, withoutMarker } from './markers.ts';
import { parseYaml, PlacedMapping, placeEntries, placeNode, TextCache, type ParsedYaml } from './yaml.ts';

const KEY = /^(?:[A-Za-z]|(?:[&!]\S* +)?[\w"'][^:]*:(?:\s|$))/;
const KEY_ALONE = /^[A-Za-z_]\w*[ \t]*:(?:[ \t]+(?:#.*)?)?$/;
const FIRST_ROW = /^([ \t]*)(?:(-)|[A-Za-z][\w-]*[ \t]*:)(?:\s|$)/;
const NUMBERED_ROW = /^( *- \{ id: )(\d+)(?:(, (?:(?:name|type): (?:''|[\w.-]+), )*offset: )(\d+))?(?=,)/;
/** A row is parsed below a key, which makes its indentation count. */
const ANY_KEY = 'key:\n';
const [TAB, SPACE, HASH] = [9, 32, 35];

/** Most functions have the same `frameInfo:` as an earlier one, and then share its tree. */
const blocks = new TextCache<YamlNode>();

/** The header of the section's last version, and what the lines of the two versions share. */
export interface EarlierHeader extends CommonEnds {
  readonly header: Header;
  readonly lineCount: number;
}

export function readHeader(lines: readonly string[], body: BodyExtent, earlier?: EarlierHeader): Header {
  const reader = new HeaderReader(lines, body, earlier);
  reader.readKeys(0, body.key);
  reader.readKeys(body.end, lines.length);
  return reader.header;
}

class ParsedHeader implements Header {
  readonly kind = 'mapping';
  readonly entries: YamlEntry[] = [];
  readonly errors: HeaderError[] = [];
  /** By their line, those that have only one. The next version takes them over. */
  readonly rows: (PlacedMapping | undefined)[];

  constructor(lineCount: number) {
    this.rows = [];
    this.rows.length = lineCount;
  }
}

class HeaderReader {
  readonly header: ParsedHeader;
  private readonly lines: readonly string[];
  private readonly earlier: EarlierHeader | undefined;

  constructor(lines: readonly string[], body: BodyExtent, earlier: EarlierHeader | undefined) {
    this.header = new ParsedHeader(body.key);
    this.lines = lines;
    this.earlier = earlier;
  }

  readKeys(first: number, end: number): void {
    const content = this.firstContent(first, end);
    if (content === end) return;
    // The keys may all be indented, or in braces.
    const isRegular = /^[A-Za-z]/.test(this.lines[content]!);
    const whole = isRegular ? undefined : parseYaml(this.textOf(first, end));
    if (whole?.root?.kind === 'mapping') return this.readWhole(first, end);
    const errorCount = this.header.errors.length;
    for (let start = content, line = start + 1; start < end; line++) {
      if (line < end && !this.startsKey(line)) continue;
      this.readKey(start, line);
      start = line;
    }
    // Only the first key is indented.
    if (whole && /^\s/.test(this.lines[content]!) && this.header.errors.length === errorCount)
      this.fail(
        { ...whole, error: undefined },
        first,
        first,
        end,
        'this key at the start of its line, like the others',
      );
  }

  private startsKey(line: number): boolean {
    const text = this.lines[line]!;
    return text.charCodeAt(0) !== SPACE && KEY.test(text);
  }

  private readKey(first: number, end: number): void {
    const top = end > first + 1 && KEY_ALONE.test(this.lines[first]!) ? this.firstContent(first + 1, end) : end;
    const [, indent, dash] = (top < end && FIRST_ROW.exec(this.lines[top]!)) || [];
    const { root } = indent === undefined ? {} : parseYaml(this.lines[first]!);
    if (root?.kind !== 'mapping') return this.readWhole(first, end);
    const eachRow = (read: (start: number, end: number) => void): void => {
      for (let start = top, line = start + 1; start < end; line++) {
        if (line < end && !startsRow(this.lines[line]!, indent!.length, dash !== undefined)) continue;
        read(start, line);
        start = line;
      }
    };
    const { key } = placeEntries(root, first)[0]!;
    if (dash) {
      const items: YamlNode[] = [];
      eachRow((start, line) => this.readItem(start, line, items));
      return void this.header.entries.push({ key, value: { kind: 'sequence', items } });
    }
    const text = this.textOf(top, end);
    let block = blocks.get(text);
    if (!block) {
      const entries: YamlEntry[] = [];
      const errorCount = this.header.errors.length;
      eachRow((start, line) => this.readEntry(start, line, top, entries));
      block = { kind: 'mapping', entries };
      if (this.header.errors.length === errorCount) blocks.add(text, () => block!);
    }
    this.header.entries.push({ key, value: placeNode(block, top) });
  }

  private readWhole(first: number, end: number): void {
    const parsed = parseYaml(this.textOf(first, end));
    if (parsed.root?.kind !== 'mapping') this.fail(parsed, first, first, end, "a key of the function, such as 'name:'");
    else for (const entry of placeEntries(parsed.root, first)) this.header.entries.push(entry);
  }

  /** The entries' lines count from `top`. */
  private readEntry(first: number, end: number, top: number, entries: YamlEntry[]): void {
    const parsed = parseYaml(ANY_KEY + this.textOf(first, end));
    const value = valueOf(parsed);
    // Alone, a row in braces would pass for the whole block.
    if (value?.kind !== 'mapping' || /^\s*\{/.test(this.lines[first]!))
      this.fail(parsed, first - 1, first, end, "a key and ':'");
    else for (const entry of placeEntries(value, first - 1 - top)) entries.push(entry);
  }

  private readItem(first: number, end: number, items: YamlNode[]): void {
    const row = (end === first + 1 ? this.earlierRow(first) : undefined) ?? this.readNumberedRow(first, end);
    if (row) {
      if (end === first + 1) this.header.rows[first] = row;
      return void items.push(row);
    }
    const parsed = parseYaml(ANY_KEY + this.textOf(first, end));
    const value = valueOf(parsed);
    if (value?.kind !== 'sequence') this.fail(parsed, first - 1, first, end, "a row that starts with '- '");
    else for (const item of value.items) items.push(placeNode(item, first - 1));
  }

  /** Thousands of rows differ only in their number and offset, so the parser is given 0 for those. */
  private readNumberedRow(first: number, end: number): PlacedMapping | undefined {
    const text = this.textOf(first, end);
    const found = NUMBERED_ROW.exec(text);
    if (!found) return undefined;
    const lead = found[3] ? `${found[1]}0${found[3]}0` : `${found[1]}0`;
    const value = valueOf(parseYaml(ANY_KEY + lead + text.slice(found[0].length)));
    const template = value?.kind === 'sequence' && value.items.length === 1 ? value.items[0] : undefined;
    const isNumbered = template?.kind === 'mapping' && template.entries[0]?.key.value === 'id';
    return isNumbered ? new PlacedMapping(template, first - 1, found[2], found[4]) : undefined;
  }

  private earlierRow(line: number): PlacedMapping | undefined {
    const { earlier, lines } = this;
    if (!(earlier?.header instanceof ParsedHeader)) return undefined;
    if (line < earlier.prefix) return earlier.header.rows[line];
    const shift = lines.length - earlier.lineCount;
    return line >= lines.length - earlier.suffix ? earlier.header.rows[line - shift]?.moved(shift) : undefined;
  }

  /** `parsed` starts on line `origin`. */
  private fail({ error }: ParsedYaml, origin: number, first: number, end: number, expected: string): void {
    let last = end - 1;
    while (last > first && isBlankOrComment(this.plain(last))) last--;
    const line = error ? Math.max(first, Math.min(origin + error.line, last)) : this.firstContent(first, last);
    const text = this.plain(line);
    this.header.errors.push({
      range: rangeOn(line, { start: Math.max(0, text.search(/\S/)), end: text.length }),
      message: error ? `This is not valid YAML: ${error.reason}` : `Expected ${expected}`,
    });
  }

  private firstContent(first: number, end: number): number {
    let line = first;
    while (line < end && isBlankOrComment(this.plain(line))) line++;
    return line;
  }

  private textOf(first: number, end: number): string {
    if (end === first + 1) return this.plain(first);
    const lines = this.lines.slice(first, end);
    for (let at = 0; at < lines.length; at++) lines[at] = this.plain(first + at);
    return lines.join('\n');
  }

  private plain(line: number): string {
    const text = this.lines[line]!;
    const first = text.charCodeAt(0);
    return first === SPACE || (first >= 97 && first <= 122) ? text : withoutMarker(text);
  }
}

/** A line with less indentation stays in the row above it, where the parser refuses it. */
function startsRow(text: string, indent: number, isOfList: boolean): boolean {
  const first = text.charCodeAt(indent);
  if (!(first > SPACE) || first === HASH) return false;
  for (let at = 0; at < indent; at++) if (text.charCodeAt(at) !== SPACE && text.charCodeAt(at) !== TAB) return false;
  if (indent === 0 && isBlankOrComment(withoutMarker(text))) return false;
  // A key's list may stand at the key's own indentation.
  return isOfList || !/^\s*-(?:\s|$)/.test(text);
}

/** What stands below `ANY_KEY`. */
function valueOf({ root }: ParsedYaml): YamlNode | undefined {
  return root?.kind === 'mapping' && root.entries.length === 1 ? root.entries[0]!.value : undefined;
}
