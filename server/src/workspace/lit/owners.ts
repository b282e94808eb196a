// The function that each of a lit test's directives is about.
import type { Span } from '../../text/source.ts';
import type { PlacedFunction } from '../outline.ts';
import type { CheckLine } from './test.ts';

export interface OwnedCheck extends CheckLine {
  /** The function whose checks start here, and where the pattern has its name or the start of it. */
  readonly label: (Span & { readonly of: PlacedFunction }) | undefined;
  /** Undefined where neither a label nor the place tells. */
  readonly owner: PlacedFunction | undefined;
}

const AFTER_NAME_KEY = /(?<=^\s*(?:\{\{.*?\}\})?name:(?:\s|\{\{.*?\}\})*)[\w.$-]+|(?<=\bfunction:?\s+['@]?)[\w.$-]+/g;
const WORD = /(?<![%$\w.-])[\w.-][\w.$-]*/g;

export function withOwners(checks: readonly CheckLine[], functions: readonly PlacedFunction[]): OwnedCheck[] {
  const byName = new Map(functions.map((placed) => [placed.unit.text.name, placed]));
  /** The first function whose body does not end above the line. */
  let next = 0;
  let labelled = functions.length === 1 ? functions[0] : undefined;
  return checks.map(({ line, directive }) => {
    while (next < functions.length && functions[next]!.start + functions[next]!.unit.text.body.end <= line) next++;
    const near = functions[next];
    const label = labelIn(directive.pattern, directive.suffix === 'LABEL', byName, near);
    labelled = label?.of ?? labelled;
    const isInBody = near !== undefined && line >= near.start + near.unit.text.body.start;
    return { line, directive, label, owner: isInBody ? near : labelled };
  });
}

/** A pattern need not reach the end of the line, so the start of the name of the function below finds that too. */
function labelIn(
  pattern: string,
  isLabel: boolean,
  byName: ReadonlyMap<string, PlacedFunction>,
  near: PlacedFunction | undefined,
): OwnedCheck['label'] {
  const isAlone = /^\s*[\w.$-]+:?\s*$/.test(pattern);
  const words = [...pattern.matchAll(AFTER_NAME_KEY), ...(isLabel || isAlone ? pattern.matchAll(WORD) : [])];
  const whole = words.find(([word]) => byName.has(word));
  const isStart = (word: string): boolean =>
    word !== 'name' && word !== 'bb' && !!near?.unit.text.name.startsWith(word);
  const word = whole ?? words.find(([text]) => isStart(text));
  return word && { start: word.index, end: word.index + word[0].length, of: byName.get(word[0]) ?? near! };
}
