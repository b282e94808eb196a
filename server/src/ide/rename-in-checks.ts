// What a rename changes in llc's output, and so in the CHECK lines. llc numbers blocks and registers afresh when it
// reads a function, so a new number for either changes nothing.
import { groupBy } from '../support/group-by.ts';
import { replaceSpan } from '../frontend/mir/lines.ts';
import type { Span, TextEdit } from '../text/source.ts';
import type { MirDocument, PlacedFunction } from '../workspace/document.ts';
import { withOwners, type OwnedCheck } from '../workspace/lit/owners.ts';
import { mentionsOf, mentionsOfKind, type Named } from './mentions.ts';
import { finish } from '../workspace/steps.ts';

export interface CheckChanges {
  readonly edits: readonly TextEdit[];
  /** The lines that may no longer match, and that cannot be made to. */
  readonly doubtful: readonly number[];
}

/** The changes to one pattern. */
type Rewrite = (check: OwnedCheck) => (Span & { readonly text: string })[];

const NUMBER = /^\d+$/;
const DIGITS = String.raw`(?:\[0-9\]|\[\[:digit:\]\])+[+*]?`;
/** `%{{[0-9]+}}`, `{{%[0-9]+}}`, `[[X:%[0-9]+]]` and `%[[X:[0-9]+]]`. */
const ANY_NUMBER = new RegExp(String.raw`(?<=%(?:\{\{|\[\[\w+:)?)${DIGITS}`, 'g');
const ANY_WORD = /%(?:\{\{|\[\[\w+:)?\[[^\]]*a-z/;
const REGISTER = /%\{\{.*?\}\}|\{\{%.*?\}\}|%?\[\[\w+(?::.*?)?\]\](?!\])|%[\w$-]+/g;

export function renameInChecks(document: MirDocument, named: Named, name: string): CheckChanges {
  const { kind, text: old } = named.mention;
  const isInvisible = kind === 'block' || (NUMBER.test(old) && NUMBER.test(name));
  const checks = isInvisible ? [] : withOwners(document.lit.checks, document.outline.functions);
  if (checks.length === 0) return { edits: [], doubtful: [] };
  if (kind === 'global') return { edits: editsOf(checks, globalRewrite(document, old, name)), doubtful: [] };

  const { placed } = named;
  if (!placed) return { edits: [], doubtful: [] };
  const own = checks.filter(({ owner }) => owner?.start === placed.start);
  const { rewrite, isBeyondUs } =
    kind === 'virtual' ? registerRewrite(document, named, placed, own, name) : irRewrite(old, name);
  // Without a label, the function's checks may stand anywhere outside the bodies.
  const hasLabel = own.some(({ label }) => label);
  const strays = checks.filter(
    ({ owner, line }) => !owner || (!hasLabel && owner.start < placed.start && !isInBody(owner, line)),
  );
  const doubtful = [...own.filter(isBeyondUs), ...strays.filter((check) => rewrite(check).length > 0)];
  return { edits: editsOf(own, rewrite), doubtful: doubtful.map(({ line }) => line).sort((a, b) => a - b) };
}

function isInBody({ start, unit: { text } }: PlacedFunction, line: number): boolean {
  return start + text.body.start <= line && line < start + text.body.end;
}

function editsOf(checks: readonly OwnedCheck[], rewrite: Rewrite): TextEdit[] {
  return checks.flatMap((check) =>
    rewrite(check).map(({ start, end, text }) =>
      replaceSpan(check.line, { start: check.directive.column + start, end: check.directive.column + end }, text),
    ),
  );
}

/** `replacement` gives undefined for a match that stays. */
function replacing(
  pattern: string,
  found: RegExp,
  replacement: (match: RegExpExecArray) => string | undefined,
): ReturnType<Rewrite> {
  return [...pattern.matchAll(found)].flatMap((match) => {
    const text = replacement(match);
    return text === undefined || text === match[0]
      ? []
      : { start: match.index, end: match.index + match[0].length, text };
  });
}

/** Outside a label, only `@f` and the assembly's symbols count: a function may be called `load` or `killed`. */
function globalRewrite(document: MirDocument, old: string, name: string): Rewrite {
  const symbol = /(?<=@|\bname:\s+|\bfunction:?\s+'?|\.(?:globl|type|size|amdhsa_kernel)\s+)[\w.$-]+|[\w.$-]+(?=@)/g;
  const isFunction = document.outline.functions.some(({ unit }) => unit.text.name === old);
  return ({ directive: { pattern }, label }) => {
    const own = isFunction && label?.of.unit.text.name === old ? [{ ...label, text: name }] : [];
    const rest = replacing(pattern, symbol, ([word]) => (word === old ? name : undefined));
    return [...own, ...rest.filter(({ start }) => start !== own[0]?.start)];
  };
}

interface LocalRewrite {
  readonly rewrite: Rewrite;
  readonly isBeyondUs: (check: OwnedCheck) => boolean;
}

/** `%ir.x`, `bb.1.x`, `%stack.0.x`, a stack object's `name: x`, and the assembly's comment `; %x`. */
function irRewrite(old: string, name: string): LocalRewrite {
  const mention = /(?<=%ir(?:-block)?\.|(?:bb|stack)\.(?:\d+|\{\{.*?\}\}|\[\[.*?\]\])\.|, name: '?|; %)[\w.$-]+/g;
  const rewrite: Rewrite = ({ directive: { pattern } }) =>
    replacing(pattern, mention, ([word]) => (word === old ? name : undefined));
  // It is a line of the IR, or a virtual register of the same name.
  const isBeyondUs = ({ directive: { pattern } }: OwnedCheck): boolean =>
    pattern.match(/(?<!; )%[\w.$-]+/g)?.includes(`%${old}`) === true || pattern.trim() === `${old}:`;
  return { rewrite, isBeyondUs };
}

function registerRewrite(
  document: MirDocument,
  named: Named,
  placed: PlacedFunction,
  own: readonly OwnedCheck[],
  name: string,
): LocalRewrite {
  const old = named.mention.text;
  const mentions = finish(mentionsOfKind(document, placed, 'virtual'));
  const before = printedNames(mentions.map(({ text }) => text));
  // A register that gets a name loses its row under `registers:`, and with it its early number.
  const after = printedNames(
    mentions.flatMap(({ text, place }) => (text !== old ? text : place === 'body' || NUMBER.test(name) ? name : [])),
  );
  const changes = new Map(Array.from(before, ([text, printed]) => [printed, after.get(text === old ? name : text)]));
  const literals: Rewrite = ({ directive: { pattern } }) =>
    replacing(pattern, /(?<=%)(?:\d+|[\w$-]+)/g, ([printed]) => changes.get(printed));
  if (!NUMBER.test(old))
    return { rewrite: literals, isBeyondUs: ({ directive: { pattern } }) => ANY_WORD.test(pattern) };

  const definitions = new Set(
    mentionsOf(document, named)
      .filter(({ isDefinition, place }) => isDefinition && place === 'body')
      .map(({ line }) => shapeOf(document.source.lines[line]!)),
  );
  const isDefinition = ({ directive: { pattern } }: OwnedCheck): boolean => definitions.has(shapeOf(pattern));
  const { lines, body } = placed.unit.text;
  const shapesOf = (texts: readonly string[]): string =>
    texts
      .map(shapeOf)
      .filter((shape) => definitions.has(shape))
      .sort()
      .join();
  const written = shapesOf(lines.slice(body.start, body.end));
  // Where a prefix shows the definitions and all their lookalikes as they are, a result that another variable
  // captures is another register.
  const variables = new Map<string, ReadonlySet<string>>();
  for (const [prefix, shown] of groupBy(own.filter(isDefinition), (check) => check.directive.prefix)) {
    if (shapesOf(shown.map(({ directive: { pattern } }) => pattern)) === written)
      variables.set(prefix, new Set(shown.flatMap(capturesOf)));
  }
  const widened: Rewrite = (check) => {
    const [ours, captures] = [variables.get(check.directive.prefix), capturesOf(check)];
    const isOther = ours && captures.length > 0 && !captures.some((variable) => ours.has(variable));
    const from = isOther ? check.directive.pattern.indexOf(' = ') : -1;
    return replacing(check.directive.pattern, ANY_NUMBER, ({ 0: digits, index }) =>
      index > from ? `(${digits}|${name.replaceAll('$', '\\$')})` : undefined,
    );
  };
  return {
    rewrite: (check) => [...literals(check), ...widened(check)],
    isBeyondUs: ({ directive: { pattern } }) => /\bid: *\d+, class|\[\[#/.test(pattern),
  };
}

function capturesOf({ directive: { pattern } }: OwnedCheck): string[] {
  return pattern.match(/(?<=\[\[)\w+(?=:)/g) ?? [];
}

/** llc prints a register's name, or else its place among the function's registers by their first mention. */
function printedNames(mentioned: readonly string[]): Map<string, string> {
  return new Map([...new Set(mentioned)].map((text, index) => [text, NUMBER.test(text) ? String(index) : text]));
}

/** An instruction without its virtual registers' names, and without what llc adds when it prints one. */
function shapeOf(instruction: string): string {
  const [results = '', rest = ''] = instruction.replaceAll(REGISTER, '%').split(/;|::/, 1)[0]!.split(' = ');
  const sources = rest.replaceAll(/(?<=%)(?::\w+)?(?:\([^()]*\))?|,? *implicit.*/g, '');
  return `${results} = ${sources}`.replaceAll(/\b(?:killed|dead|undef)\b|\s/g, '');
}
