import { findDirectives, type Directive } from '../syntax/directives.ts';
import { parseModule, type IrModule } from '../syntax/llvm-module.ts';
import { commonEnds, endOfSection, kindOfSection, type SectionKind } from '../syntax/sections.ts';
import { FunctionUnit } from './function-unit.ts';

/** One YAML document of a file, with the comments after it. It knows nothing of its place. */
export interface Section {
  readonly lines: readonly string[];
  readonly kind: SectionKind;
  readonly directives: readonly Directive[];
  /** Parsed when first asked for: a log has hundreds, of which one counts. */
  readonly module: () => IrModule;
  readonly unit: FunctionUnit | undefined;
}

/** Cuts a new version of a file into sections. It reads only the lines near the edit, and keeps the other sections. */
export function updateSections(
  old: readonly Section[],
  before: readonly string[],
  after: readonly string[],
): Section[] {
  const { prefix, suffix } = commonEnds(before, after);
  // A section ends at the next one's first line, so that line must be unchanged too.
  let [first, position] = [0, 0];
  while (first < old.length && position + old[first]!.lines.length < prefix) position += old[first++]!.lines.length;

  const fresh: (readonly string[])[] = [];
  // `oldPosition` is where the old section `last` would start in the new text.
  let [last, oldPosition] = [first, position + after.length - before.length];
  while (position < after.length) {
    while (last < old.length && oldPosition < position) oldPosition += old[last++]!.lines.length;
    if (oldPosition === position && position >= after.length - suffix) break;
    const end = endOfSection(after, position);
    fresh.push(after.slice(position, end));
    position = end;
  }
  if (position >= after.length) last = old.length;
  return [...old.slice(0, first), ...reuseOrRead(fresh, old.slice(first, last)), ...old.slice(last)];
}

function reuseOrRead(fresh: readonly (readonly string[])[], replaced: readonly Section[]): Section[] {
  return fresh.map((lines, index) => {
    const candidates = [replaced[index], replaced[index + replaced.length - fresh.length]];
    return candidates.find((old) => old && isSameText(old.lines, lines)) ?? readSection(lines, replaced[index]);
  });
}

function isSameText(a: readonly string[], b: readonly string[]): boolean {
  return a.length === b.length && commonEnds(a, b).prefix === a.length;
}

function readSection(lines: readonly string[], previous: Section | undefined): Section {
  const kind = kindOfSection(lines);
  let module: IrModule | undefined;
  return {
    lines,
    kind,
    directives: updateDirectives(lines, previous),
    module: () => (module ??= parseModule(lines)),
    unit: kind === 'function' || kind === 'dump' ? new FunctionUnit(lines, previous?.unit) : undefined,
  };
}

/** Searching megabytes for `RUN:` on every key stroke would cost more than the analysis. */
function updateDirectives(lines: readonly string[], previous: Section | undefined): Directive[] {
  if (!previous) return findDirectives(lines);
  const { prefix, suffix } = commonEnds(previous.lines, lines);
  const moved = (directives: readonly Directive[], by: number): Directive[] =>
    directives.map((directive) => ({ ...directive, line: directive.line + by }));
  const below = previous.directives.filter(({ line }) => line >= previous.lines.length - suffix);
  return [
    ...previous.directives.filter(({ line }) => line < prefix),
    ...moved(findDirectives(lines.slice(prefix, lines.length - suffix)), prefix),
    ...moved(below, lines.length - previous.lines.length),
  ];
}
