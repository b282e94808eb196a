import { findDirectives, type Directive } from '../frontend/mir/directives.ts';
import { commonEnds, type CommonEnds, type LineList } from '../text/line-list.ts';
import { parseModule, type IrModule } from '../ir/module.ts';
import { findLogCommands, withoutPrefixes, type LogCommand } from '../frontend/mir/log.ts';
import { endOfSection } from '../frontend/mir/sections.ts';
import { kindOfSection, type SectionKind } from '../frontend/mir/section-kind.ts';
import { getOrCreate } from '../support/get-or-create.ts';
import { FunctionUnit } from './function-unit.ts';
import { mayPause } from '../support/resumable.ts';

/** One YAML document of a file, with the comments after it. It knows nothing of its place. */
export interface Section {
  readonly lines: readonly string[];
  readonly kind: SectionKind;
  readonly directives: readonly Directive[];
  /** Parsed when first asked for: a log has hundreds, of which few count. */
  readonly module: () => IrModule;
  /** Without a log's prefixes. */
  readonly plainLines: () => readonly string[];
  readonly logCommands: () => readonly LogCommand[];
  readonly unit: FunctionUnit | undefined;
}

/** Where a section ends depends on its first two lines, and on the line that ends it. */
const LEADING_LINES = 2;

/** Cuts a new version of a file into sections. It reads only the lines near the edit, and keeps the other sections. */
export function updateSections(old: readonly Section[], before: LineList, after: LineList): Section[] {
  const { prefix, suffix } = before.commonEndsWith(after);
  // A section ends at the next one's first line, so that line must be unchanged too.
  let [first, position] = [0, 0];
  while (first < old.length && position + old[first]!.lines.length < prefix) position += old[first++]!.lines.length;

  const touched = old[first];
  const below = before.length - position - (touched?.lines.length ?? 0);
  const ends = { prefix: prefix - position, suffix: suffix - below };
  if (touched && ends.prefix >= LEADING_LINES && ends.suffix > 0) {
    const changed = after.slice(prefix - LEADING_LINES, after.length - suffix);
    const holdsNoBoundary =
      endOfSection([touched.lines[0]!, '', ...changed.slice(LEADING_LINES), ''], 0) === changed.length + 1;
    if (holdsNoBoundary)
      return old.with(first, readSection(after.slice(position, after.length - below), touched, ends));
  }

  const lines = after.all;
  const fresh: (readonly string[])[] = [];
  // `oldPosition` is where the old section `last` would start in the new text.
  let [last, oldPosition] = [first, position + after.length - before.length];
  while (position < after.length) {
    while (last < old.length && oldPosition < position) oldPosition += old[last++]!.lines.length;
    if (oldPosition === position && position >= after.length - suffix) break;
    const end = endOfSection(lines, position);
    fresh.push(lines.slice(position, end));
    position = end;
  }
  if (position >= after.length) last = old.length;
  return [...old.slice(0, first), ...reuseOrRead(fresh, old.slice(first, last)), ...old.slice(last)];
}

/** An old section is used once, as it is or as the earlier version: a new version takes its IR over. */
function reuseOrRead(fresh: readonly (readonly string[])[], replaced: readonly Section[]): Section[] {
  const free = new Set(replaced);
  const take = (old: Section | undefined): Section | undefined => (old && free.delete(old) ? old : undefined);
  const kept = fresh.map((lines, index) => {
    const candidates = [replaced[index], replaced[index + replaced.length - fresh.length]];
    return take(candidates.find((old) => old && free.has(old) && isSameText(old.lines, lines)));
  });
  return fresh.map((lines, index) => {
    const previous = kept[index] ? undefined : take(replaced[index]);
    return kept[index] ?? readSection(lines, previous, commonEnds(previous?.lines ?? [], lines));
  });
}

function isSameText(a: readonly string[], b: readonly string[]): boolean {
  return a.length === b.length && commonEnds(a, b).prefix === a.length;
}

function readSection(lines: readonly string[], previous: Section | undefined, ends: CommonEnds): Section {
  const kind = kindOfSection(lines);
  const plainLines = once(() => (kind === 'ir-dump' ? withoutPrefixes(lines) : lines));
  return {
    lines,
    kind,
    directives: previous ? updateDirectives(lines, previous, ends) : findDirectives(lines),
    module: once(() => parseModule(plainLines())),
    plainLines,
    logCommands: once(() => findLogCommands(lines)),
    unit: kind === 'function' || kind === 'dump' ? new FunctionUnit(lines, previous?.unit, ends) : undefined,
  };
}

function once<T>(compute: () => T): () => T {
  let value: T | undefined;
  return () => {
    if (value === undefined) mayPause(compute);
    return (value ??= compute());
  };
}

/** Makes a question about a section cost something only the first time. */
export function perSection<T>(compute: (section: Section) => T): (section: Section) => T {
  const known = new WeakMap<Section, T>();
  return (section) => getOrCreate(known, section, () => compute(section)) as T;
}

/** Searching megabytes for `RUN:` on every key stroke would cost more than the analysis. */
function updateDirectives(lines: readonly string[], previous: Section, { prefix, suffix }: CommonEnds): Directive[] {
  const moved = (directives: readonly Directive[], by: number): Directive[] =>
    directives.map((directive) => ({ ...directive, line: directive.line + by }));
  const below = previous.directives.filter(({ line }) => line >= previous.lines.length - suffix);
  return [
    ...previous.directives.filter(({ line }) => line < prefix),
    ...moved(findDirectives(lines.slice(prefix, lines.length - suffix)), prefix),
    ...moved(below, lines.length - previous.lines.length),
  ];
}
