// The quick-fixes of several diagnostics as one menu.
import type { Fix } from '../fixes/fix.ts';
import { groupBy } from '../support/group-by.ts';
import type { SourceText } from '../text/source.ts';
import type { Diagnostic } from '../workspace/diagnostic.ts';
import { editsOrRefusal } from '../fixes/refusal.ts';

export interface MenuItem {
  /** No other item has it. */
  title: string;
  readonly fix: Fix;
  /** Those that it fixes; never empty. */
  readonly diagnostics: Diagnostic[];
  isPreferred: boolean;
}

/** Longer text than this is not a name. */
const LONGEST_NAME = 48;

export function fixMenu(found: readonly Diagnostic[], source: SourceText): MenuItem[] {
  const offered = found.flatMap((diagnostic) =>
    diagnostic.fixes.map((fix, index) => ({
      title: fix.title,
      fix,
      diagnostics: [diagnostic],
      isPreferred: index === 0,
    })),
  );
  const distinct = new Set([...groupBy(offered, ({ title }) => title).values()].flatMap(mergeEqual));
  const items = offered.filter((item) => distinct.has(item));
  const startOf = ({ diagnostics }: MenuItem): Diagnostic['range']['start'] => diagnostics[0]!.range.start;
  tellApart(
    items,
    (item) => nameOf(item, source),
    (name) => ` for ${name}`,
  );
  tellApart(
    items,
    (item) => startOf(item).line + 1,
    (line) => ` on line ${line}`,
  );
  tellApart(
    items,
    (item) => startOf(item).character + 1,
    (column) => ` at column ${column}`,
  );
  tellApart(
    items,
    (_, index) => index + 1,
    (number) => ` (${number})`,
  );
  return items;
}

/** Several findings may ask for the same edits. */
function mergeEqual(items: readonly MenuItem[]): MenuItem[] {
  if (items.length === 1) return [...items];
  return Array.from(groupBy(items, ({ fix }) => JSON.stringify(editsOrRefusal(fix))).values(), ([first, ...rest]) => {
    for (const { diagnostics, isPreferred } of rest) {
      first!.diagnostics.push(...diagnostics);
      first!.isPreferred ||= isPreferred;
    }
    return first!;
  });
}

/** Adds a detail to the titles that are alike, where the items differ in it. */
function tellApart<Detail>(
  items: readonly MenuItem[],
  detailOf: (item: MenuItem, index: number) => Detail | undefined,
  phrase: (detail: Detail) => string,
): void {
  for (const alike of groupBy(items, ({ title }) => title).values()) {
    const details = alike.map(detailOf);
    if (new Set(details).size === 1) continue;
    for (const [index, detail] of details.entries()) if (detail !== undefined) alike[index]!.title += phrase(detail);
  }
}

/** What the diagnostic underlines: a register, an opcode or a key. */
function nameOf({ diagnostics: [first], title }: MenuItem, source: SourceText): string | undefined {
  const { start, end } = first!.range;
  const name = start.line === end.line ? source.list.at(start.line)?.slice(start.character, end.character) : undefined;
  return name && name.length <= LONGEST_NAME && !title.includes(name) ? name : undefined;
}
