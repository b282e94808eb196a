// Takes IR pointers apart into a base and an offset, and finds the objects that they point into.
import { callOf, choicesOf, valueIn, type FunctionBody, type Operator, type Value } from '../../ir/body.ts';
import type { Definitions } from '../../ir/definitions.ts';
import { addressSpaceOf, integerOf, parseFields, widthOf } from '../../ir/terms.ts';
import { DataLayout, indexWidthOf } from './data-layout.ts';
import { KnownBitsAnalysis } from './known-bits.ts';
import { constantOf, scaled, sum, type LinearExpression, type VariableIndex } from './linear-expression.ts';

export interface DecomposedPointer {
  /** What no GEP or cast made: a global, an argument, a PHI, a loaded pointer... */
  readonly base: string;
  /** Undefined when a type on the way has no known size. */
  readonly offset: LinearExpression | undefined;
}

/** A pointer is its `source` plus the offset. */
interface Step {
  readonly source: Value;
  readonly offset: LinearExpression | undefined;
}

/** How an index reaches the width of the address. */
type Extension = 'none' | 'sext' | 'zext';

const LONGEST_CHAIN = 64;
const DEEPEST_INDEX = 7;
const CASTS = new Set(['bitcast', 'addrspacecast', 'freeze']);
const RETURNS_ITS_POINTER = /^@llvm\.(?:amdgcn\.make\.buffer\.rsrc|(?:launder|strip)\.invariant\.group)\b/;

export class Pointers {
  private readonly body: FunctionBody;
  private readonly definitions: Definitions;
  private readonly layout: DataLayout;
  private readonly knownBits: KnownBitsAnalysis;
  private readonly decomposed = new Map<Value, DecomposedPointer>();
  private readonly objects = new Map<string, ReadonlySet<string>>();

  constructor(body: FunctionBody, definitions: Definitions) {
    this.body = body;
    this.definitions = definitions;
    this.layout = new DataLayout(definitions);
    this.knownBits = new KnownBitsAnalysis(body, definitions);
  }

  decompose(pointer: Value): DecomposedPointer {
    let result = this.decomposed.get(pointer);
    if (result) return result;
    let [value, offset]: [Value, LinearExpression | undefined] = [pointer, constantOf(0n)];
    for (let length = 0, step; length < LONGEST_CHAIN && (step = this.stepBack(value)); length++) {
      value = step.source;
      offset = offset && step.offset && sum(offset, step.offset);
    }
    result = { base: typeof value === 'string' ? value : 'poison', offset };
    this.decomposed.set(pointer, result);
    return result;
  }

  /** Through PHIs and selects. */
  underlyingObjects(base: string): ReadonlySet<string> {
    let objects = this.objects.get(base);
    if (objects) return objects;
    const [found, seen] = [new Set<string>(), new Set([base])];
    for (const each of seen) {
      const operator = this.body.operatorOf(each);
      const choices = operator && choicesOf(operator);
      if (!choices) found.add(each);
      for (const choice of choices?.values() ?? []) seen.add(this.decompose(choice).base);
    }
    // No access goes through a PHI's value from a path that leaves it undefined.
    for (const undefinedValue of ['poison', 'undef']) found.delete(undefinedValue);
    this.objects.set(base, (objects = found.size > 0 ? found : new Set([base])));
    return objects;
  }

  private stepBack(value: Value): Step | undefined {
    const same = (source: Value): Step => ({ source, offset: constantOf(0n) });
    const global = typeof value === 'string' && value.startsWith('@') ? this.definitions.get(value) : undefined;
    if (global !== undefined && /^[\w\s()]*\balias\s/.test(global)) return same(valueIn(parseFields(global)[1]));
    const operator = this.body.operatorOf(value);
    if (!operator) return undefined;
    const { opcode, fields } = operator;
    if (opcode === 'getelementptr') return { source: valueIn(fields[1]), offset: this.offsetOf(operator) };
    if (CASTS.has(opcode)) return same(valueIn(fields[0]));
    if (opcode === 'inttoptr') {
      const { constant, indices } = this.linear(valueIn(fields[0]), widthOf(fields[0]![0]) ?? 64, 'none', 0);
      if (indices.length === 0) return { source: 'null', offset: constantOf(constant) };
      const address = indices.find((each) => this.pointerIn(each));
      const source = address && this.pointerIn(address);
      return source ? { source, offset: { constant, indices: indices.filter((each) => each !== address) } } : undefined;
    }
    const call = callOf(operator);
    return call && RETURNS_ITS_POINTER.test(call.callee) ? same(valueIn(call.args[0])) : undefined;
  }

  /** The pointer, if the index is its address. */
  private pointerIn({ name, scale }: VariableIndex): Value | undefined {
    const operator = this.body.operatorOf(name);
    return scale === 1n && operator?.opcode === 'ptrtoint' ? valueIn(operator.fields[0]) : undefined;
  }

  private offsetOf({ fields, flags }: Operator): LinearExpression | undefined {
    const isNsw = flags.includes('inbounds') || flags.includes('nusw');
    let type = this.layout.of(fields[0]!);
    let offset = constantOf(0n);
    for (const [at, field] of fields.slice(2).entries()) {
      const width = widthOf(field[0]);
      const member = at > 0 ? type?.members?.[Number(integerOf(field.at(-1)))] : undefined;
      if (at > 0) type = member?.type ?? type?.element;
      if (!type || width === undefined) return undefined;
      const isNarrow = width < indexWidthOf(addressSpaceOf(fields[1]!));
      const index = this.linear(valueIn(field), width, isNarrow ? 'sext' : 'none', 0);
      offset = sum(offset, member ? constantOf(member.offset) : scaled(index, type.size, isNsw, flags.includes('nuw')));
    }
    return offset;
  }

  private linear(value: Value, width: number, extension: Extension, depth: number): LinearExpression {
    const constant = typeof value === 'string' ? integerOf(value) : undefined;
    if (constant !== undefined)
      return constantOf(extension === 'zext' ? BigInt.asUintN(width, constant) : BigInt.asIntN(width, constant));
    const operator = depth < DEEPEST_INDEX ? this.body.operatorOf(value) : undefined;
    return (
      (operator && this.linearOf(operator, width, extension, depth + 1)) ??
      this.variable(value, width, extension, depth)
    );
  }

  private linearOf(
    operator: Operator,
    width: number,
    extension: Extension,
    depth: number,
  ): LinearExpression | undefined {
    const { opcode, flags, fields } = operator;
    const sourceWidth = widthOf(fields[0]![0]);
    if (sourceWidth === undefined) return undefined;
    if (opcode === 'zext' || (opcode === 'sext' && extension !== 'zext')) {
      return this.linear(valueIn(fields[0]), sourceWidth, opcode, depth);
    }
    const isDisjoint = opcode === 'or' && flags.includes('disjoint');
    const [isNsw, isNuw] = [isDisjoint || flags.includes('nsw'), isDisjoint || flags.includes('nuw')];
    // An extension moves into a sum only if that does not wrap.
    if ((extension === 'sext' && !isNsw) || (extension === 'zext' && !isNuw)) return undefined;
    const operand = (at: number, factor = 1n): LinearExpression =>
      scaled(this.linear(valueIn(fields[at]), width, extension, depth), factor, isNsw || extension !== 'none', isNuw);
    if (opcode === 'add' || isDisjoint) {
      const [left, right] = [operand(0), operand(1)];
      // More is known of a sum that may wrap than of its parts, unless one is a constant or an address.
      const isWhole = [left, right].every(
        ({ indices }) => indices.length > 0 && !indices.some((each) => this.pointerIn(each)),
      );
      return isWhole && !(isNsw && isNuw) ? undefined : sum(left, right);
    }
    if (!['sub', 'mul', 'shl'].includes(opcode)) return undefined;
    const { constant, indices } = operand(1);
    if (indices.length > 0) return undefined;
    if (opcode === 'sub') return sum(operand(0), constantOf(-constant));
    if (opcode === 'mul') return operand(0, constant);
    return constant >= 0n && constant < width ? operand(0, 1n << constant) : undefined;
  }

  private variable(value: Value, width: number, extension: Extension, depth: number): LinearExpression {
    const name = typeof value === 'string' ? value : JSON.stringify(value);
    const known = this.knownBits.of(value, width);
    const mayBeNegative = known.maybe >> BigInt(width - 1) !== 0n;
    const extend = (bits: bigint): bigint => BigInt.asUintN(64, BigInt.asIntN(width, bits));
    const bits = extension === 'sext' ? { one: extend(known.one), maybe: extend(known.maybe) } : known;
    const inner = extension === 'none' ? undefined : this.linear(value, width, 'none', depth);
    const narrow = inner && {
      key: [extension, width, ...inner.indices.map(({ key, scale }) => `${scale} ${key}`)].join(),
      constant: inner.constant,
      width,
    };
    const key = mayBeNegative ? `${extension} ${name}` : name;
    return { constant: 0n, indices: [{ key, name, scale: 1n, bits, isNsw: true, isNuw: true, narrow }] };
  }
}
