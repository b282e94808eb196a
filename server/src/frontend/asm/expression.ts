// The assembler's expressions: 64-bit integers, with the precedence of GNU as.
import type { Integer } from '../../mir/operand.ts';
import type { Register } from '../../target/register.ts';
import { AsmError, type Scanner } from './scanner.ts';

/** What a name stands for at a statement; undefined for a label or an unknown name. Only inline assembly binds registers:
 * a virtual one, to all that it may become. */
export type SymbolLookup = (name: string) => Integer | readonly Register[] | undefined;

/** Undefined when only the linker knows it, or nobody. */
export type Value = Integer | undefined;

type Operator = readonly [precedence: number, apply: (a: bigint, b: bigint) => bigint | boolean];

const OPERATOR = /\|\||&&|[=!<>]=|<>|<<|>>|[-+*/%|^&<>!]/y;
const OPERATORS: Readonly<Record<string, Operator>> = {
  '||': [1, (a, b) => BigInt(a !== 0n || b !== 0n)],
  '&&': [2, (a, b) => BigInt(a !== 0n && b !== 0n)],
  '==': [3, (a, b) => a === b],
  '!=': [3, (a, b) => a !== b],
  '<>': [3, (a, b) => a !== b],
  '<': [3, (a, b) => a < b],
  '<=': [3, (a, b) => a <= b],
  '>': [3, (a, b) => a > b],
  '>=': [3, (a, b) => a >= b],
  '+': [4, (a, b) => a + b],
  '-': [4, (a, b) => a - b],
  '|': [5, (a, b) => a | b],
  '!': [5, (a, b) => a | ~b],
  '^': [5, (a, b) => a ^ b],
  '&': [5, (a, b) => a & b],
  '*': [6, (a, b) => a * b],
  '/': [6, (a, b) => a / b],
  '%': [6, (a, b) => a % b],
  '<<': [6, (a, b) => a << (b & 63n)],
  '>>': [6, (a, b) => BigInt.asUintN(64, a) >> (b & 63n)],
};

/** AMDGPUMCExpr's functions. Those without an entry depend on the subtarget, and stay unknown. */
const FUNCTION = /^(?:max|min|or|alignto|extrasgprs|totalnumvgprs|occupancy|instprefsize)$/;
const FOLDS: Readonly<Record<string, (a: bigint, b: bigint) => bigint>> = {
  max: (a, b) => (a > b ? a : b),
  min: (a, b) => (a < b ? a : b),
  or: (a, b) => a | b,
  alignto: (a, b) => (b === 0n ? a : ((a + b - 1n) / b) * b),
};

export const FLOAT =
  /(?:0x(?:[\da-f]+(?:\.[\da-f]*)?|\.[\da-f]+)p[-+]?\d+|\d+\.\d*(?:e[-+]?\d+)?|\.\d+(?:e[-+]?\d+)?|\d+e[-+]?\d+)(?![\w.$])/iy;
const NUMBER = /\d\w*/y;
export const STRING = /"(?:[^"\\]|\\.)*"/y;
const RELOCATION = /(?:@\w+)+/y;

export function isFunctionName(name: string): boolean {
  return FUNCTION.test(name);
}

export function seesOperator(scanner: Scanner): boolean {
  return scanner.peek(OPERATOR) !== undefined;
}

export function readExpression(scanner: Scanner, symbols: SymbolLookup, least = 1): Value {
  const start = scanner.position;
  let left = readPrimary(scanner, symbols);
  for (let token; (token = scanner.peek(OPERATOR)) !== undefined;) {
    const [precedence, apply] = OPERATORS[token]!;
    if (precedence < least) break;
    scanner.advance(token.length);
    const right = readExpression(scanner, symbols, precedence + 1);
    if (right === 0 && (token === '/' || token === '%'))
      throw new AsmError('This divides by zero', scanner.spanFrom(start));
    const result = left === undefined || right === undefined ? undefined : apply(BigInt(left), BigInt(right));
    // A comparison that holds gives -1.
    left = typeof result === 'boolean' ? (result ? -1 : 0) : result === undefined ? undefined : integerOf(result);
  }
  return left;
}

/** For a place where the assembler needs the number at once. */
export function readAbsolute(scanner: Scanner, symbols: SymbolLookup): number {
  const start = scanner.position;
  const value = readExpression(scanner, symbols);
  if (value === undefined) throw unknownValue(scanner.text, scanner.spanFrom(start));
  return Number(value);
}

export function unknownValue(text: string, span: AsmError['span']): AsmError {
  return new AsmError(`The value of '${text.slice(span.start, span.end)}' is not known here`, span, 'unevaluated');
}

export function readPrimary(scanner: Scanner, symbols: SymbolLookup): Value {
  const { next, position } = scanner;
  if ((next >= '0' && next <= '9') || next === '.') {
    const float = scanner.match(FLOAT);
    if (float !== undefined) return integerOf(bitsOfDouble(floatOf(float)));
    if (next !== '.') return numberOf(scanner.match(NUMBER)!, scanner, position);
  }
  scanner.enter();
  const value = readCompound(scanner, symbols);
  scanner.leave();
  return value;
}

function readCompound(scanner: Scanner, symbols: SymbolLookup): Value {
  const { next } = scanner;
  if (scanner.take('(')) {
    const value = readExpression(scanner, symbols);
    scanner.expect(')');
    return value;
  }
  if (next !== '' && '-+~!'.includes(next)) {
    scanner.advance(1);
    const value = readPrimary(scanner, symbols);
    if (value === undefined || next === '+') return value;
    return next === '!' ? Number(value === 0) : integerOf(next === '-' ? -BigInt(value) : ~BigInt(value));
  }
  const character = scanner.match(/'[^\\]'/y);
  if (character) return character.charCodeAt(1);
  const name = scanner.identifier() ?? scanner.match(STRING)?.slice(1, -1);
  if (name === undefined) throw scanner.expected('an operand or an expression');
  if (isFunctionName(name) && scanner.take('(')) return readFunction(name, scanner, symbols);
  if (scanner.match(RELOCATION)) return undefined;
  const value = symbols(name);
  return typeof value === 'object' ? undefined : value;
}

function readFunction(name: string, scanner: Scanner, symbols: SymbolLookup): Value {
  const values: Value[] = [];
  do values.push(readExpression(scanner, symbols));
  while (scanner.take(','));
  scanner.expect(')');
  const known = values.filter((value) => value !== undefined);
  const fold = FOLDS[name];
  return fold && known.length === values.length ? integerOf(known.map(BigInt).reduce(fold)) : undefined;
}

function numberOf(token: string, scanner: Scanner, start: number): Value {
  if (/^(?:0|[1-9]\d{0,14}|0x[\da-f]{1,12})$/i.test(token)) return Number(token);
  // `1f` and `1b` name local labels.
  if (/^\d+[bf]$/.test(token)) return undefined;
  const digits = token
    .toLowerCase()
    .replace(/^([\da-f]+)h$/, '0x$1')
    .replace(/u?l{0,2}$/, '')
    .replace(/^0(?=\d)/, '0o');
  if (!/^(?:\d{1,20}|0x0*[\da-f]{1,16}|0b[01]{1,64}|0o[0-7]{1,22})$/.test(digits))
    throw new AsmError(`'${token}' is not a 64-bit number`, scanner.spanFrom(start));
  return integerOf(BigInt(digits));
}

export function integerOf(value: bigint): Integer {
  const wrapped = BigInt.asIntN(64, value);
  return Number.isSafeInteger(Number(wrapped)) ? Number(wrapped) : wrapped;
}

export function bitsOfDouble(value: number): bigint {
  return new BigInt64Array(Float64Array.of(value).buffer)[0]!;
}

/** The value of a match of `FLOAT`. */
export function floatOf(text: string): number {
  const [, whole, fraction = '', exponent] = /^0x([\da-f]*)(?:\.([\da-f]*))?p(.+)/i.exec(text) ?? [];
  if (exponent === undefined) return Number(text);
  return parseInt(whole + fraction, 16) * 2 ** (Number(exponent) - 4 * fraction.length);
}
