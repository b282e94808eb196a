// What is known of an IR integer, after LLVM's computeKnownBits.
import { callOf, choicesOf, valueIn, type FunctionBody, type Operator, type Value } from '../../ir/body.ts';
import type { Definitions } from '../../ir/definitions.ts';
import { argumentsOf, integerOf, parseFields, widthOf, type Field } from '../../ir/terms.ts';

/** Read as unsigned numbers, the two are also the least and the greatest value. */
export interface KnownBits {
  /** The bits that are set. */
  readonly one: bigint;
  /** The bits that may be set. */
  readonly maybe: bigint;
}

const DEEPEST = 8;
const UNKNOWN: KnownBits = { one: 0n, maybe: -1n };
const MOST_WORK_ITEMS = 1024n;

export class KnownBitsAnalysis {
  private readonly body: FunctionBody;
  private readonly definitions: Definitions;
  private readonly known = new Map<string, KnownBits>();

  constructor(body: FunctionBody, definitions: Definitions) {
    this.body = body;
    this.definitions = definitions;
  }

  of(value: Value, width: number, depth = 0): KnownBits {
    // With the depth in the key, no answer depends on what was asked before.
    const key = typeof value === 'string' ? `${depth} ${width} ${value}` : '';
    let bits = this.known.get(key);
    if (!bits) {
      const { one, maybe } = key && depth < DEEPEST ? this.compute(value as string, width, depth + 1) : UNKNOWN;
      bits = { one: BigInt.asUintN(width, one), maybe: BigInt.asUintN(width, maybe) };
      if (key) this.known.set(key, bits);
    }
    return bits;
  }

  private compute(name: string, width: number, depth: number): KnownBits {
    const constant = integerOf(name);
    if (constant !== undefined) return { one: constant, maybe: constant };
    const operator = this.body.operatorOf(name);
    if (!operator) return ofRange(argumentsOf(this.body.parameterOf(name) ?? [], 'range'));
    const { opcode, fields } = operator;
    const choices = choicesOf(operator);
    if (choices) {
      const all = Array.from(choices.values(), (choice) => this.of(choice, width, depth));
      return all.reduce((a, b) => ({ one: a.one & b.one, maybe: a.maybe | b.maybe }));
    }
    if (opcode === 'call' || opcode === 'load') return this.ofDeclared(operator, width, depth);
    const sourceWidth = widthOf(fields[0]![0]);
    if (sourceWidth === undefined) return UNKNOWN;
    const a = this.of(valueIn(fields[0]), sourceWidth, depth);
    if (opcode === 'zext' || opcode === 'trunc') return a;
    if (opcode === 'sext')
      return { one: BigInt.asIntN(sourceWidth, a.one), maybe: BigInt.asIntN(sourceWidth, a.maybe) };
    return fields.length === 2 ? ofBinary(opcode, a, this.of(valueIn(fields[1]), width, depth), width) : UNKNOWN;
  }

  private ofDeclared(operator: Operator, width: number, depth: number): KnownBits {
    const node = operator.fields.find(([head]) => head === '!range')?.[1];
    const tuple = typeof node === 'string' ? /\{(.*)\}/.exec(this.definitions.get(node) ?? '')?.[1] : undefined;
    const range = tuple === undefined ? argumentsOf(operator.fields[0]!, 'range') : parseFields(tuple);
    if (range) return ofRange(range);
    const { callee = '', args = [] } = callOf(operator) ?? {};
    if (callee.startsWith('@llvm.amdgcn.workitem.id.')) return upTo(MOST_WORK_ITEMS - 1n);
    if (!callee.startsWith('@llvm.amdgcn.mul.u24')) return UNKNOWN;
    return ofBinary('mul', this.of(valueIn(args[0]), 32, depth), this.of(valueIn(args[1]), 32, depth), width);
  }
}

/** The greatest power of two that divides a number; 0 for 0. */
export function lowestBitOf(value: bigint): bigint {
  return value & -value;
}

function ofRange(bounds: readonly Field[] | undefined): KnownBits {
  const [low, high] = (bounds ?? []).map((field) => integerOf(field.at(-1)));
  return bounds?.length === 2 && low! >= 0n && high! > low! ? upTo(high! - 1n) : UNKNOWN;
}

/** Multiples of `step`, a power of two, from 0 to `most`. */
function upTo(most: bigint, step = 1n): KnownBits {
  return { one: 0n, maybe: ((1n << BigInt(most.toString(2).length)) - 1n) & -step };
}

function ofBinary(opcode: string, a: KnownBits, b: KnownBits, width: number): KnownBits {
  const constant = b.one === b.maybe ? b.one : undefined;
  const shift = constant !== undefined && constant < width ? constant : undefined;
  switch (opcode) {
    case 'and':
      return { one: a.one & b.one, maybe: a.maybe & b.maybe };
    case 'or':
      return { one: a.one | b.one, maybe: a.maybe | b.maybe };
    case 'xor':
      return { one: (a.one & ~b.maybe) | (b.one & ~a.maybe), maybe: (a.maybe | b.maybe) & ~(a.one & b.one) };
    case 'shl':
      return shift === undefined ? UNKNOWN : { one: a.one << shift, maybe: a.maybe << shift };
    case 'lshr':
      return shift === undefined ? upTo(a.maybe) : { one: a.one >> shift, maybe: a.maybe >> shift };
    case 'ashr':
      if (shift === undefined) return UNKNOWN;
      return { one: BigInt.asIntN(width, a.one) >> shift, maybe: BigInt.asIntN(width, a.maybe) >> shift };
    case 'add':
      if ((a.maybe & b.maybe) === 0n) return ofBinary('or', a, b, width);
      return upTo(a.maybe + b.maybe, lowestBitOf(a.maybe | b.maybe));
    case 'mul':
      return upTo(a.maybe * b.maybe, lowestBitOf(a.maybe) * lowestBitOf(b.maybe));
    case 'udiv':
      return upTo(a.maybe / (b.one || 1n));
    case 'urem':
      return upTo(constant ? constant - 1n : a.maybe);
    default:
      return UNKNOWN;
  }
}
