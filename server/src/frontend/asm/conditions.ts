// `.if` and its relatives.
import { readAbsolute, type SymbolLookup } from './expression.ts';
import type { Scanner } from './scanner.ts';

const COMPARISONS: Readonly<Record<string, (value: number) => boolean>> = {
  '.if': (value) => value !== 0,
  '.elseif': (value) => value !== 0,
  '.ifne': (value) => value !== 0,
  '.ifeq': (value) => value === 0,
  '.ifge': (value) => value >= 0,
  '.ifgt': (value) => value > 0,
  '.ifle': (value) => value <= 0,
  '.iflt': (value) => value < 0,
};

export function opensCondition(directive: string): boolean {
  return /^\.if(?:ne|eq|[gl][et]|n?(?:def|b|c)|notdef|eqs|nes)?$/.test(directive);
}

/** The scanner stands behind the directive. Throws if the answer is not known. */
export function holds(
  directive: string,
  scanner: Scanner,
  symbols: SymbolLookup,
  isDefined: (name: string) => boolean,
): boolean {
  const compare = COMPARISONS[directive];
  if (compare) return compare(readAbsolute(scanner, symbols));
  const rest = scanner.text.slice(scanner.position);
  const isNegated = directive.startsWith('.ifn');
  if (directive.endsWith('def')) return isDefined(rest) !== isNegated;
  if (directive.endsWith('b')) return (rest === '') !== isNegated;
  const [, first = rest, second = ''] = /^("[^"]*"\s*|[^,]*),(.*)/.exec(rest) ?? [];
  return (first.trim() === second.trim()) !== isNegated;
}
