// Cuts LLVM IR into words and bracketed lists: enough to find an instruction's operands without a grammar of each.
import { unescape } from './names.ts';

/** A word, with a name's quotes taken off; or a list in brackets. */
export type Term = string | Group;
/** The terms between two commas, such as a type, attributes and a value. */
export type Field = readonly Term[];

export interface Group {
  readonly bracket: string;
  readonly fields: readonly Field[];
}

const TOKEN = /([%@])"([^"]*)"|!?"[^"]*"|;.*|[()[\]{}<>,=]|[^\s()[\]{}<>,=;"]+/g;
/** What lies deeper is read as if it had no brackets, so that no reader runs out of stack. */
const DEEPEST = 32;

/** Brackets that are left open end with the text. */
export function parseFields(text: string): Field[] {
  const outermost: Term[][] = [[]];
  const open = [outermost];
  for (const [token, sigil, quoted] of text.matchAll(TOKEN)) {
    const fields = open.at(-1)!;
    if (token === ',') fields.push([]);
    else if ('([{<'.includes(token) && open.length < DEEPEST) {
      open.push([[]]);
      fields.at(-1)!.push({ bracket: token, fields: open.at(-1)! });
    } else if (')]}>'.includes(token)) {
      if (open.length > 1) open.pop();
    } else if (!token.startsWith(';')) fields.at(-1)!.push(sigil ? sigil + unescape(quoted!) : token);
  }
  return outermost;
}

export function isGroup(term: Term | undefined, bracket?: string): term is Group {
  return typeof term === 'object' && (bracket === undefined || term.bracket === bracket);
}

/** The list in parentheses after a word, as in `addrspace(3)`. */
export function argumentsOf(field: Field, word: string): readonly Field[] | undefined {
  const next = field.includes(word) ? field[field.indexOf(word) + 1] : undefined;
  return isGroup(next, '(') ? next.fields : undefined;
}

export function integerOf(term: Term | undefined): bigint | undefined {
  return typeof term === 'string' && /^-?\d+$/.test(term) ? BigInt(term) : undefined;
}

/** The N of the type `iN`. */
export function widthOf(type: Term | undefined): number | undefined {
  return typeof type === 'string' && /^i[1-9]\d{0,3}$/.test(type) ? Number(type.slice(1)) : undefined;
}

export function addressSpaceOf(type: Field): number {
  return Number(integerOf(argumentsOf(type, 'addrspace')?.[0]?.[0]) ?? 0);
}
