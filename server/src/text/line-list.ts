/** How many lines two versions share at the start, and how many more at the end. */
export interface CommonEnds {
  readonly prefix: number;
  readonly suffix: number;
}

export function commonEnds<T, U = T>(
  before: readonly T[],
  after: readonly U[],
  same?: (a: T, b: U) => boolean,
): CommonEnds {
  const limit = Math.min(before.length, after.length);
  const isSame = (a: T, b: U): boolean => (same ? same(a, b) : a === (b as unknown));
  let prefix = 0;
  while (prefix < limit && isSame(before[prefix]!, after[prefix]!)) prefix++;
  let suffix = 0;
  while (prefix + suffix < limit && isSame(before[before.length - 1 - suffix]!, after[after.length - 1 - suffix]!)) {
    suffix++;
  }
  return { prefix, suffix };
}

/** Replaces items in place. `splice` takes the new ones as arguments, of which a call can have only so many. */
export function replaceItems<T>(items: T[], first: number, end: number, fresh: readonly T[]): void {
  const step = 10_000;
  items.splice(first, end - first, ...fresh.slice(0, step));
  for (let at = step; at < fresh.length; at += step) items.splice(first + at, 0, ...fresh.slice(at, at + step));
}

const CHUNK_LENGTH = 1024;

/** An immutable list of strings. Versions share their chunks, so that an edit and a comparison touch only a few. */
export class LineList {
  readonly length: number;
  private readonly chunks: readonly (readonly string[])[];
  private flat: readonly string[] | undefined;

  private constructor(chunks: readonly (readonly string[])[], length: number, flat?: readonly string[]) {
    this.chunks = chunks;
    this.length = length;
    this.flat = flat;
  }

  static of(lines: readonly string[]): LineList {
    return new LineList(chunksOf(lines), lines.length, lines);
  }

  /** Copies every line's pointer, once for each version. */
  get all(): readonly string[] {
    return (this.flat ??= this.slice(0, this.length));
  }

  at(line: number): string | undefined {
    if (this.flat) return this.flat[line];
    const [index, start] = this.locate(line);
    return this.chunks[index]?.[line - start];
  }

  slice(first: number, end: number): string[] {
    if (this.flat) return this.flat.slice(first, end);
    const parts: (readonly string[])[] = [];
    for (let [index, start] = this.locate(first); start < end && index < this.chunks.length; index++) {
      const chunk = this.chunks[index]!;
      const isWhole = start >= first && start + chunk.length <= end;
      parts.push(isWhole ? chunk : chunk.slice(Math.max(0, first - start), end - start));
      start += chunk.length;
    }
    return ([] as string[]).concat(...parts);
  }

  replace(first: number, end: number, fresh: readonly string[]): LineList {
    const [index, start] = this.locate(Math.min(first, this.length - 1));
    const [lastIndex, lastStart] = this.locate(Math.max(start, end - 1));
    const middle = this.slice(start, first).concat(fresh, this.chunks[lastIndex]?.slice(end - lastStart) ?? []);
    const chunks = this.chunks.slice(0, index).concat(chunksOf(middle), this.chunks.slice(lastIndex + 1));
    return new LineList(chunks, this.length - (end - first) + fresh.length);
  }

  commonEndsWith(other: LineList): CommonEnds {
    const shared = commonEnds(this.chunks, other.chunks);
    const count = (chunks: LineList['chunks']): number => chunks.reduce((sum, { length }) => sum + length, 0);
    const above = count(this.chunks.slice(0, shared.prefix));
    const below = count(this.chunks.slice(this.chunks.length - shared.suffix));
    const { prefix, suffix } = commonEnds(
      this.slice(above, this.length - below),
      other.slice(above, other.length - below),
    );
    return { prefix: above + prefix, suffix: below + suffix };
  }

  /** The index of the chunk that holds a line, and that chunk's first line. */
  private locate(line: number): [index: number, start: number] {
    let [index, start] = [0, 0];
    while (index < this.chunks.length && start + this.chunks[index]!.length <= line)
      start += this.chunks[index++]!.length;
    return [index, start];
  }
}

/** Of equal lengths, so that inserting a line leaves no sliver. */
function chunksOf(lines: readonly string[]): string[][] {
  const count = Math.ceil(lines.length / CHUNK_LENGTH);
  const length = Math.ceil(lines.length / count);
  return Array.from({ length: count }, (_, index) => lines.slice(index * length, (index + 1) * length));
}
