// Every operand that is not a register.
import { DIGITS, IDENTIFIER, type Scanner } from './scanner.ts';
import type { Word } from '../../text/source.ts';
import {
  operandWord,
  type BlockReference,
  type Integer,
  type NamedReference,
  type ObjectReference,
  type OperandWord,
  type PlainOperand,
} from '../../mir/operand.ts';

const OBJECT_PREFIX = /%(?:stack|fixed-stack|const|jump-table)\./y;
const NAME_PREFIX = /%(?:subreg|ir|ir-block)\./y;
const IR_NAME = /[\w.$-]*/y;
const MNEMONIC = /\.[\w.$-]+/y;
const INTEGER_TYPE = /^[isp]\d+$/;
const INTEGER_LITERAL = /-?\d+|true|false/y;
const FLOAT_TYPES = new Set(['half', 'bfloat', 'float', 'double', 'x86_fp80', 'fp128', 'ppc_fp128']);
const FLOAT_LITERAL = /f?0[xX][HKLMR]?[\da-fA-F]+|-?\d+\.\d*(?:[eE][-+]?\d+)?|[-+](?:inf|qnan)/y;
const FORMS = new Set([
  'intrinsic',
  'intpred',
  'floatpred',
  'shufflemask',
  'blockaddress',
  'target-index',
  'liveout',
  'lanemask',
  'CustomRegMask',
  'dbg-instr-ref',
]);

export function parsePlainOperand(scanner: Scanner): PlainOperand {
  const immediate = parseImmediate(scanner);
  if (immediate) return immediate;
  const next = scanner.peek();
  const start = scanner.position;
  switch (next) {
    case '%':
      return scanner.sees('%bb.') ? parseBlockReference(scanner) : parseObject(scanner);
    case '@':
    case '&':
      scanner.moveTo(start + 1);
      return parseNamed(scanner, next === '@' ? 'global' : 'symbol', start);
    case '!':
      return { kind: 'metadata', ...parseMetadata(scanner) };
    case '<':
      return parseAngled(scanner);
    case '.':
      return { kind: 'mnemonic', ...operandWord(scanner.expectWord(MNEMONIC, 'an operand')) };
    default:
      return parseKeywordOperand(scanner);
  }
}

export function parseBlockReference(scanner: Scanner): BlockReference {
  const start = scanner.start();
  if (!scanner.eat('%bb.')) scanner.expected('a block such as %bb.1');
  const number = Number(scanner.adjacent(DIGITS) ?? scanner.expected('a block number'));
  const irName = parseIrName(scanner);
  return { kind: 'block', from: start, to: scanner.lastEnd, number, irName: irName && operandWord(irName) };
}

/** The `.name` that may follow the number of a block or stack object. */
export function parseIrName(scanner: Scanner): Word | undefined {
  if (scanner.text[scanner.position] !== '.') return undefined;
  const start = scanner.position + 1;
  scanner.moveTo(start);
  const text = scanner.adjacent(IR_NAME);
  return text ? { text, start, end: scanner.position } : undefined;
}

/** `!3`, `!DIExpression(...)`, `!{...}`, or `<0x...>` as llc prints a node that has no number. */
export function parseMetadata(scanner: Scanner): OperandWord {
  const start = scanner.start();
  if (scanner.sees('<')) return operandWord(scanner.through('>'));
  scanner.expect('!');
  if (scanner.sees('{')) scanner.group('{', '}');
  else if (scanner.adjacent(IDENTIFIER)) scanner.group('(', ')');
  else scanner.expectWord(DIGITS, 'a metadata number');
  return { text: scanner.text.slice(start, scanner.lastEnd), from: start, to: scanner.lastEnd };
}

export function parseOffset(scanner: Scanner): Integer {
  if (scanner.eat('+')) return scanner.integer('an offset');
  return scanner.eat('-') ? -scanner.integer('an offset') : 0;
}

/** Takes nothing if another kind of operand is next. */
export function parseImmediate(scanner: Scanner): PlainOperand | undefined {
  const next = scanner.peek();
  if (next !== '-' && (next < '0' || next > '9')) return undefined;
  const start = scanner.position;
  const value = scanner.integer('a number');
  if (scanner.text[scanner.position] !== '.') return { kind: 'immediate', from: start, to: scanner.position, value };
  scanner.moveTo(start);
  const literal = scanner.expectWord(FLOAT_LITERAL, 'a number');
  return scanner.fail('An immediate is an integer: write the bit pattern of this value in decimal', literal);
}

function parseObject(scanner: Scanner): PlainOperand {
  const start = scanner.position;
  const named = scanner.adjacent(NAME_PREFIX);
  if (named) return parseNamed(scanner, named.slice(1, -1) as NamedReference['kind'], start);
  const kind = scanner.expectWord(OBJECT_PREFIX, 'an operand').text.slice(1, -1) as ObjectReference['kind'];
  const number = Number(scanner.adjacent(DIGITS) ?? scanner.expected('a number'));
  const irName = kind === 'stack' ? parseIrName(scanner) : undefined;
  const offset = kind === 'const' ? parseOffset(scanner) : 0;
  return { kind, from: start, to: scanner.lastEnd, number, irName: irName && operandWord(irName), offset };
}

function parseNamed(scanner: Scanner, kind: NamedReference['kind'], start: number): NamedReference {
  const name = operandWord(scanner.name('a name'));
  const offset = kind === 'global' || kind === 'symbol' ? parseOffset(scanner) : 0;
  return { kind, from: start, to: scanner.lastEnd, name, offset };
}

function parseAngled(scanner: Scanner): PlainOperand {
  const start = scanner.position;
  if (scanner.sees('<0x')) return { kind: 'metadata', ...parseMetadata(scanner) };
  if (!scanner.eat('<mcsymbol ')) scanner.expected('an operand');
  // The labels of a long branch have no name.
  const argument = scanner.sees('>')
    ? { text: '', start: scanner.position, end: scanner.position }
    : scanner.name('a symbol');
  scanner.expect('>');
  parseOffset(scanner);
  return { kind: 'form', from: start, to: scanner.lastEnd, name: 'mcsymbol', argument: operandWord(argument) };
}

function parseKeywordOperand(scanner: Scanner): PlainOperand {
  const word = scanner.expectWord(IDENTIFIER, 'an operand');
  const { text, start } = word;
  if (text === 'target-flags') return parseTargetFlags(scanner, start);
  if (FORMS.has(text)) {
    const argument = operandWord(scanner.group('(', ')'));
    parseOffset(scanner);
    return { kind: 'form', from: start, to: scanner.lastEnd, name: text, argument };
  }
  const isFloat = FLOAT_TYPES.has(text);
  if (!isFloat && !INTEGER_TYPE.test(text)) return { kind: 'word', ...operandWord(word) };
  const literal = scanner.match(isFloat ? FLOAT_LITERAL : INTEGER_LITERAL);
  if (literal === undefined)
    return isFloat ? scanner.expected('a floating-point number') : { kind: 'word', ...operandWord(word) };
  return {
    kind: isFloat ? 'float-constant' : 'integer-constant',
    from: start,
    to: scanner.lastEnd,
    type: text,
    literal,
  };
}

function parseTargetFlags(scanner: Scanner, start: number): PlainOperand {
  const targetFlags: Word[] = [];
  scanner.expect('(');
  do targetFlags.push(scanner.sees('<') ? scanner.through('>') : scanner.expectWord(IDENTIFIER, 'a target flag'));
  while (scanner.eat(','));
  scanner.expect(')');
  if (scanner.sees('target-flags')) scanner.expected('an operand');
  return { ...parsePlainOperand(scanner), from: start, targetFlags: targetFlags.map(operandWord) };
}
