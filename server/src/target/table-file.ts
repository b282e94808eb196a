import { memoize } from '../support/memoize.ts';
import type { OpcodeName } from './names.ts';

/** The first word of a file, and the versions of its format that can be read. */
export interface FileKind {
  readonly name: string;
  readonly versions: readonly number[];
}

const INSTRUCTIONS: FileKind = { name: 'amdgpu-mir-tables', versions: [1, 2] };
const LAST_LINE = '\n~end';

/** The text of a table file. Its lines are sorted, so a row is found without reading the rest; see docs/tables.md. */
export class TableFile {
  readonly llvmVersion: string;
  readonly format: number;
  private readonly text: string;
  private readonly bodyStart: number;
  private readonly bodyEnd: number;
  private readonly sectionOf = memoize((section) => ({
    first: this.firstLineFrom(`${section} `, this.bodyStart, this.bodyEnd),
    end: this.firstLineFrom(`${section}!`, this.bodyStart, this.bodyEnd),
  }));

  constructor(text: string, { name, versions } = INSTRUCTIONS) {
    const header = /^\uFEFF?(\S+) (\d+) llvm (\S+)(\r?)\n/.exec(text);
    if (header?.[1] !== name) throw new Error(`Not an instruction table: its first line must start with "${name}".`);
    this.format = Number(header[2]);
    if (!versions.includes(this.format))
      throw new Error(
        `The instruction table has format ${header[2]}, not ${versions.join(' or ')}. Generate it again.`,
      );
    this.llvmVersion = header[3]!;
    this.text = header[4] ? text.replaceAll('\r\n', '\n') : text;
    this.bodyStart = this.text.indexOf('\n') + 1;
    this.bodyEnd = this.text.lastIndexOf(LAST_LINE) + 1;
    if (this.bodyEnd === 0) throw new Error('The instruction table is cut short. Generate it again.');
  }

  /** The row of a section that has this key. */
  find(section: string, key: string): Row | undefined {
    const prefix = `${section} ${key}`;
    const { first, end } = this.sectionOf(section);
    const start = this.firstLineFrom(prefix, first, end);
    if (!this.text.startsWith(prefix, start)) return undefined;
    const fields = this.text.slice(start + section.length + 1, this.text.indexOf('\n', start)).split(' ');
    return fields[0] === key ? new Row(fields) : undefined;
  }

  /** A row that another row points to. */
  get(section: string, key: string): Row {
    const row = this.find(section, key);
    if (!row) throw new Error(`The instruction table is damaged: it has no "${section} ${key}". Generate it again.`);
    return row;
  }

  /** The keys of a section, sorted. */
  keys(section: string): string[] {
    const { first, end } = this.sectionOf(section);
    // One call of the pattern: there may be 50,000, and the user waits for them at the first unknown opcode.
    return this.text.slice(first - 1, end).match(new RegExp(`(?<=\\n${section} )\\S+`, 'g')) ?? [];
  }

  /** Looks rows up by key, and decodes each only once. Keys that are not found are not kept. */
  decoder<T>(section: string, decode: (row: Row, key: string) => T): (key: string) => T | undefined {
    return memoize((key) => {
      const row = this.find(section, key);
      return row && decode(row, row.key);
    });
  }

  /** The same, for rows that other rows point to. */
  sharedDecoder<T>(section: string, decode: (row: Row) => T): (key: string) => T {
    return memoize((key) => decode(this.get(section, key)));
  }

  /** `low` and `high` are starts of lines. */
  private firstLineFrom(prefix: string, low: number, high: number): number {
    const { text } = this;
    while (low < high) {
      const next = text.indexOf('\n', (low + high) >>> 1) + 1;
      const line = next < high ? next : low;
      if (text.slice(line, line + prefix.length) < prefix) low = text.indexOf('\n', line) + 1;
      else high = line;
    }
    return low;
  }
}

/** Reads the fields of one row, from left to right. */
export class Row {
  readonly key: string;
  private readonly fields: readonly string[];
  private position = 1;

  constructor(fields: readonly string[]) {
    this.key = fields[0]!;
    this.fields = fields;
  }

  optional(): string | undefined {
    const field = this.fields[this.position++];
    return field === '-' ? undefined : field;
  }

  text(): string {
    return this.optional() ?? '';
  }

  number(): number {
    return Number(this.text());
  }

  list(): string[] {
    return this.optional()?.split(',') ?? [];
  }

  rest(): string[] {
    return this.fields.slice(this.position);
  }
}

/** The edit `3+_vi` drops three characters and appends `_vi`. */
export function editName(name: string, edit: string | undefined): OpcodeName | undefined {
  if (edit === undefined) return undefined;
  const [dropped, suffix] = edit.split('+');
  return (name.slice(0, name.length - Number(dropped)) + suffix) as OpcodeName;
}

/** Reads what differs between GPUs, which a file numbers in its `gpu` section. */
export class GpuValues {
  readonly set: (key: string) => ReadonlySet<number>;

  constructor(file: TableFile) {
    this.set = file.sharedDecoder('set', decodeNumberSet);
  }

  /** From a row of `value@set` fields. */
  pick(row: Row, gpu: number): string | undefined {
    for (const field of row.rest()) {
      const [value, gpus = ''] = field.split('@');
      if (this.set(gpus).has(gpu)) return value;
    }
    return undefined;
  }
}

/** Decodes a row of the `set` section, such as `1-5 7`. */
export function decodeNumberSet(row: Row): ReadonlySet<number> {
  const numbers = new Set<number>();
  for (const range of row.rest()) {
    const bounds = range.split('-').map(Number);
    for (let number = bounds[0]!; number <= bounds.at(-1)!; number++) numbers.add(number);
  }
  return numbers;
}
