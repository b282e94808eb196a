import { expectComma, InstructionParser } from './instructions.ts';
import { parseBlockReference, parseIrName } from './operands.ts';
import { REGISTER_NAME } from './registers.ts';
import { DIGITS, END, Fault, Scanner } from './scanner.ts';
import type { Word } from '../../text/source.ts';
import type { LineError, Successor } from '../../mir/statements.ts';
import type { LineSyntax, LiveInSyntax, StatementSyntax } from './tree.ts';

const NUMBER = /0[xX][\da-fA-F]+|\d+/y;
const LIST_KEYWORD = /(?:successors|liveins)(?![\w.$-])/y;
/** A lone word and a colon, or `bb` with its dot missing. */
const MISSPELT_LABEL = /[%\w.$-]+(?=[ \t]*:[ \t]*(?:;|$))|bb\d*(?![\w.$-])/y;

type Mutable<T> = { -readonly [Key in keyof T]: T[Key] };

/** Parses one line of a function body. It never throws: the first fault ends the line and is its one error. */
export function parseLine(text: string): LineSyntax {
  const scanner = new Scanner(text);
  const statements: StatementSyntax[] = [];
  let error: LineError | undefined;
  try {
    while (scanner.peek() !== END) parseStatement(scanner, statements);
  } catch (fault) {
    if (!(fault instanceof Fault)) throw fault;
    error = fault.error;
    const last = statements.at(-1);
    if (last instanceof InstructionParser && last.isBroken) last.abandon(scanner);
  }
  return { statements, error, openComment: scanner.openComment };
}

/** Each statement joins the list before it is parsed, so that a broken one keeps its place. */
function parseStatement(scanner: Scanner, statements: StatementSyntax[]): void {
  const next = scanner.peek();
  const start = scanner.position;
  if (next === '}') {
    scanner.moveTo(start + 1);
    statements.push({ kind: 'bundle-end', start, end: start + 1 });
    return;
  }
  if (next === 'b' && scanner.sees('bb.')) return parseLabel(scanner, statements);
  const keyword = next === 's' || next === 'l' ? scanner.adjacent(LIST_KEYWORD) : undefined;
  if (keyword === 'successors') return parseList(scanner, statements, 'successors', start, parseSuccessor);
  if (keyword === 'liveins') return parseList(scanner, statements, 'liveins', start, parseLiveIn);

  const misspelt = next === '$' ? undefined : scanner.word(MISSPELT_LABEL);
  if (misspelt && /^%?b|\.\d/i.test(misspelt.text)) {
    statements.push({
      kind: 'label',
      start,
      end: misspelt.end,
      number: undefined,
      irName: undefined,
      attributes: undefined,
    });
    scanner.fail("A block's label has the form 'bb.1:'", misspelt);
  }
  scanner.moveTo(start);
  // A comment of another language stands for no instruction.
  if (next === '#' || (next === '/' && scanner.sees('//'))) {
    const marker = { start, end: start + (next === '#' ? 1 : 2) };
    scanner.fail("Comments in a function body start with ';'", marker, ';');
  }
  const instruction = new InstructionParser(start);
  statements.push(instruction);
  instruction.parse(scanner);
}

function parseLabel(scanner: Scanner, statements: StatementSyntax[]): void {
  const start = scanner.position;
  scanner.moveTo(start + 'bb.'.length);
  const digits = scanner.adjacent(DIGITS);
  const irName = parseIrName(scanner);
  const label: Mutable<StatementSyntax> = {
    kind: 'label',
    start,
    end: scanner.position,
    number: digits === undefined ? undefined : Number(digits),
    irName,
    attributes: undefined,
  };
  statements.push(label);
  if (digits === undefined) scanner.expected('a block number');
  if (scanner.sees('(')) label.attributes = scanner.group('(', ')');
  scanner.expect(':');
}

function parseList<Kind extends 'successors' | 'liveins'>(
  scanner: Scanner,
  statements: StatementSyntax[],
  kind: Kind,
  start: number,
  parseEntry: (scanner: Scanner) => Extract<StatementSyntax, { kind: Kind }>['entries'][number],
): void {
  const list = { kind, start, end: scanner.position, entries: [] as unknown[], isBroken: true };
  statements.push(list as StatementSyntax);
  scanner.expect(':');
  list.end = scanner.lastEnd;
  for (let more = scanner.peek() !== END; more; more = scanner.eat(',')) {
    list.entries.push(parseEntry(scanner));
    list.end = scanner.lastEnd;
  }
  if (scanner.peek() !== END) expectComma(scanner);
  list.isBroken = false;
}

function parseSuccessor(scanner: Scanner): Successor {
  const block = parseBlockReference(scanner);
  let weight: Word | undefined;
  if (scanner.eat('(')) {
    weight = scanner.expectWord(NUMBER, 'a weight');
    scanner.expect(')');
  }
  return { start: block.from, end: scanner.lastEnd, block, weight };
}

function parseLiveIn(scanner: Scanner): LiveInSyntax {
  const sigil = scanner.peek();
  if (sigil !== '$' && sigil !== '%') scanner.expected('a physical register');
  const start = scanner.position;
  scanner.moveTo(start + 1);
  const text = scanner.adjacent(REGISTER_NAME) ?? scanner.expected('a register name');
  const name = { text, start, end: scanner.position };
  const laneMask = scanner.eat(':') ? BigInt(scanner.expectWord(NUMBER, 'a lane mask').text) : undefined;
  return { start, end: scanner.lastEnd, name, sigil, laneMask };
}
