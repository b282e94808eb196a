// The parameters and arguments of `.macro` and `.irp`, by the rules of LLVM's AsmParser.
import type { SymbolLookup } from './expression.ts';
import { AsmError } from './scanner.ts';
import type { Place, SourceLine } from './statement.ts';
import { evaluate } from './symbols.ts';

export interface Parameter {
  readonly name: string;
  readonly qualifier: string | undefined;
  readonly fallback: string;
}

export interface Macro {
  readonly name: string;
  readonly place: Place;
  readonly parameters: readonly Parameter[];
  readonly body: readonly BodyLine[];
  calls: number;
}

/** A line of a body, with the arguments of the macros around its definition put in. */
export interface BodyLine {
  readonly text: string;
  readonly source: SourceLine;
}

const TOKEN = /"(?:[^"\\]|\\.)*"|\s+|[^\s",()]+|./g;
const OPERATOR = '[-+~/*=|^&!<>]';
const STARTS_WITH_OPERATOR = new RegExp(`^${OPERATOR}`);
const ENDS_WITH_OPERATOR = new RegExp(`${OPERATOR}$`);

interface Argument {
  text: string;
  /** Its column in the list. */
  readonly start: number;
}

/** Commas part arguments, and so do blanks that stand beside no operator. Parentheses keep both. */
export function splitArguments(list: string): Argument[] {
  const found: Argument[] = [];
  let current: Argument | undefined;
  let [depth, isAfterBlank] = [0, false];
  for (const { 0: token, index } of list.matchAll(TOKEN)) {
    if (depth === 0 && token === ',') {
      if (!current) found.push({ text: '', start: index });
      current = undefined;
    } else if (depth === 0 && token.trim() === '') isAfterBlank = true;
    else {
      const isJoined =
        !isAfterBlank || STARTS_WITH_OPERATOR.test(token) || ENDS_WITH_OPERATOR.test(current?.text.at(-1) ?? '');
      if (!current || !isJoined) found.push((current = { text: '', start: index }));
      current.text += token;
      isAfterBlank = false;
      depth = Math.max(0, depth + Number(token === '(') - Number(token === ')'));
    }
  }
  return found;
}

export function parseParameters(list: string, place: Place): Parameter[] {
  return splitArguments(list.replace(/^\s*,/, '').replace(/\s*:\s*(?=req|vararg)/g, ':')).map(({ text }) => {
    const [, name, qualifier, fallback = ''] = /^([\w.$]+)(?::(req|vararg))?(?:=(.*))?$/.exec(text) ?? [];
    if (!name) throw new AsmError(`'${text}' is not the name of a parameter`, place);
    return { name, qualifier, fallback: unquoted(fallback) };
  });
}

/** `altSymbols` is given under `.altmacro`, where `%expression` is its value and `<text>` is a string. */
export function bindArguments(
  { name, parameters }: Macro,
  list: string,
  place: Place,
  altSymbols: SymbolLookup | undefined,
): Map<string, string> {
  const values = new Map<string, string>();
  const quoted = altSymbols ? list.replace(/(?<=^|[\s,])<([^<>]*)>/g, '"$1"') : list;
  for (const [position, { text, start }] of splitArguments(quoted).entries()) {
    const keyword = /^([\w.$]+)=(?!=)/.exec(text)?.[1];
    const parameter = keyword ? parameters.find((each) => each.name === keyword) : parameters[position];
    if (!parameter)
      throw new AsmError(keyword ? `${name} has no parameter ${keyword}` : `Too many arguments for ${name}`, place);
    const skipped = keyword ? keyword.length + 1 : 0;
    if (parameter.qualifier === 'vararg') {
      values.set(parameter.name, list.slice(start + skipped));
      break;
    }
    const value = text.slice(skipped);
    const number = altSymbols && value.startsWith('%') ? evaluate(value.slice(1), altSymbols) : undefined;
    if (value !== '') values.set(parameter.name, number === undefined ? unquoted(value) : String(number));
  }
  for (const parameter of parameters.filter((each) => !values.has(each.name))) {
    if (parameter.qualifier === 'req') throw new AsmError(`${name} needs a value for ${parameter.name}`, place);
    values.set(parameter.name, parameter.fallback);
  }
  return values;
}

export function unquoted(text: string): string {
  return text.length > 1 && text.startsWith('"') && text.endsWith('"') ? text.slice(1, -1) : text;
}

/** `values` has `@` and `+`, the two counts of expansions, beside the parameters. `charge` hears of each piece. */
export function substitute(
  text: string,
  values: ReadonlyMap<string, string>,
  isAlt: boolean,
  charge: (characters: number) => void,
): string {
  if (!isAlt && !text.includes('\\')) return text;
  const pattern = isAlt ? /\\\(\)|\\([@+])|\\?([\w.$]+)&?/g : /\\\(\)|\\([@+])|\\([\w.$]+)/g;
  return text.replace(pattern, (whole, count: string | undefined, name: string | undefined) => {
    const value = whole === '\\()' ? '' : (values.get(count ?? name!) ?? whole);
    charge(value.length);
    return value;
  });
}
