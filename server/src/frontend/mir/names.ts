// Finds the names on a line with the parser's own scanner, token by token, so that it reads headers, IR and
// half-typed code alike.
import { unescape } from '../../ir/names.ts';
import type { ObjectKind } from '../../mir/function-info.ts';
import { spanFrom } from '../../mir/operand.ts';
import type { Span } from '../../text/source.ts';
import { parseIrName, parsePlainOperand } from './operands.ts';
import { namesAnObject, VIRTUAL_NAME } from './registers.ts';
import { DIGITS, END, Fault, Scanner } from './scanner.ts';

/** `ir` is a value or block of the function's IR. */
export type NameKind = 'virtual' | 'block' | ObjectKind | 'ir' | 'global';

/** Spans the name with its sigil or prefix. */
export interface Name extends Span {
  readonly kind: NameKind;
  /** Without sigil, quotes or leading zeros. */
  readonly text: string;
  /** What a rename replaces. */
  readonly bare: Span;
  readonly isDefinition: boolean;
}

export function namesInBody(line: string): Name[] {
  return /^\s*#/.test(line) ? [] : scan(line, takeMirNames);
}

/** The header's references stand within YAML's quotes. */
export function namesInHeader(line: string): Name[] {
  const names = scan(line.replace(/(?:^|\s)#.*/, ''), (scanner) => (scanner.eat('"') ? [] : takeMirNames(scanner)));
  return names.filter(({ isDefinition }) => !isDefinition);
}

export function namesInIr(line: string): Name[] {
  const isSignature = /^\s*(?:define|declare)\b/.test(line);
  const names = line.startsWith('#') ? [] : scan(line, takeIrName);
  const own = isSignature ? names.find(({ kind }) => kind === 'global') : undefined;
  return names.map((name) => {
    const rest = line.slice(name.end, name.end + 8);
    const isParameter = own && name.kind === 'ir' && name.start > own.start && /^\s*(?:[,)]|$)/.test(rest);
    const isAssigned = /^\s*=/.test(rest) && line[name.start] !== '$';
    return name === own || isParameter || isAssigned ? { ...name, isDefinition: true } : name;
  });
}

/** `%007` is `%7`. */
export function canonical(name: string): string {
  return name.startsWith('"') ? unescape(name.slice(1, -1)) : name.replace(/^0+(?=\d+$)/, '');
}

/** A token that `take` leaves, or cannot read, is skipped. */
function scan(line: string, take: (scanner: Scanner) => Name[] | undefined): Name[] {
  const scanner = new Scanner(line);
  const names: Name[] = [];
  while (scanner.peek() !== END) {
    const start = scanner.position;
    try {
      const taken = take(scanner);
      if (taken) names.push(...taken);
      else if (scanner.sees('"')) scanner.through('"');
      else scanner.moveTo(scanner.nextToken().end);
    } catch (fault) {
      if (!(fault instanceof Fault)) throw fault;
      if (line[scanner.position] === '"') break;
      scanner.moveTo(Math.max(start + 1, scanner.position));
    }
  }
  return names;
}

function takeMirNames(scanner: Scanner): Name[] | undefined {
  const start = scanner.position;
  if (scanner.eat('@')) return [nameOf(scanner, 'global', start, scanner.name('a name'))];
  if (scanner.eat('bb.')) return takeNumbered(scanner, 'block', start, true);
  if (!scanner.sees('%')) return undefined;
  if (!namesAnObject(scanner)) {
    scanner.moveTo(start + 1);
    return scanner.adjacent(VIRTUAL_NAME) ? [nameOf(scanner, 'virtual', start, scanner.since(start + 1))] : [];
  }
  const operand = parsePlainOperand(scanner);
  if (operand.kind === 'ir' || operand.kind === 'ir-block')
    return [nameOf(scanner, 'ir', start, spanFrom(0, operand.name))];
  if (!('number' in operand)) return [];
  scanner.moveTo(scanner.text.indexOf('.', start) + 1);
  return takeNumbered(scanner, operand.kind, start, false);
}

/** `%bb.1.loop` and `%stack.0.buffer` also name something in the IR. */
function takeNumbered(scanner: Scanner, kind: NameKind, start: number, isDefinition: boolean): Name[] {
  const first = scanner.position;
  if (!scanner.adjacent(DIGITS)) return [];
  const number = scanner.since(first);
  const suffix = parseIrName(scanner);
  const own = { ...nameOf(scanner, kind, start, number), end: (suffix ?? number).end, isDefinition };
  return suffix ? [own, nameOf(scanner, 'ir', suffix.start, suffix)] : [own];
}

function takeIrName(scanner: Scanner): Name[] | undefined {
  const start = scanner.position;
  if (scanner.eat('%')) return [nameOf(scanner, 'ir', start, scanner.name('a name'))];
  // `$` names a comdat, which goes with the global of that name.
  if (scanner.eat('@') || scanner.eat('$')) return [nameOf(scanner, 'global', start, scanner.name('a name'))];
  if (scanner.lastEnd > 0) return undefined;
  const label = scanner.name('a label');
  return scanner.text[label.end] === ':' ? [{ ...nameOf(scanner, 'ir', start, label), isDefinition: true }] : [];
}

function nameOf({ text }: Scanner, kind: NameKind, start: number, bare: Span): Name {
  const { end } = bare;
  const spelt = text.slice(bare.start, end);
  return { kind, text: canonical(spelt), start, end, bare: { start: bare.start, end }, isDefinition: false };
}
