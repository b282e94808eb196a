import { parseModule, type IrModule } from '../syntax/llvm-module.ts';
import { findRunComments, type RunComment } from '../syntax/run-lines.ts';
import { commonEnds, endOfSection, kindOfSection } from '../syntax/sections.ts';
import { FunctionUnit } from './function-unit.ts';

/** One YAML document of a file, with the comments after it. It knows nothing of its place. */
export interface Section {
  readonly lines: readonly string[];
  readonly runComments: readonly RunComment[];
  readonly module: IrModule | undefined;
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
  return {
    lines,
    runComments: updateRunComments(lines, previous),
    module: kind === 'module' ? parseModule(lines) : undefined,
    unit: kind === 'function' ? new FunctionUnit(lines, previous?.unit) : undefined,
  };
}

/** Searching megabytes for `RUN:` on every key stroke would cost more than the analysis. */
function updateRunComments(lines: readonly string[], previous: Section | undefined): RunComment[] {
  if (previous?.runComments.length !== 0) return findRunComments(lines);
  const { prefix, suffix } = commonEnds(previous.lines, lines);
  return findRunComments(lines.slice(prefix, lines.length - suffix)).map((comment) => ({
    ...comment,
    line: comment.line + prefix,
  }));
}
