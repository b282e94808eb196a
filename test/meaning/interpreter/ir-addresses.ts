// Runs the IR's address arithmetic on numbers: one work-item, the first iteration, and 0 for every integer input.
import { fieldsOf } from './reader.ts';

export interface Address {
  readonly object: string;
  readonly offset: number;
}

const SIZES: Record<string, number> = { i8: 1, i16: 2, half: 2, i32: 4, float: 4, i64: 8, double: 8 };
const ARITHMETIC: Record<string, (a: number, b: number) => number> = {
  add: (a, b) => (a + b) | 0,
  sub: (a, b) => (a - b) | 0,
  mul: Math.imul,
  shl: (a, b) => a << b,
  lshr: (a, b) => a >>> b,
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
};

/** What it cannot follow is an object of its own. */
export function addressesIn(ir: string) {
  const definitions = new Map(Array.from(ir.matchAll(/^\s+(%[\w.]+) = (.*)/gm), ([, name, text]) => [name!, text!]));
  const known = new Map<string, Address>();
  const operand = (field: string) => evaluate(/getelementptr.*\)$|\S+$/.exec(field)![0]);

  function evaluate(value: string): Address {
    if (/^-?\d+$/.test(value)) return { object: '', offset: Number(value) };
    if (!known.has(value)) {
      known.set(value, { object: value, offset: 0 });
      known.set(
        value,
        compute(definitions.get(value) ?? value.replace(/^(getelementptr[a-z ]*)\((.*)\)$/, '$1$2')) ??
          known.get(value)!,
      );
    }
    return known.get(value)!;
  }

  function integer(field: string) {
    const { object, offset } = operand(field);
    const isInput = object.startsWith('%') && /^$|workitem\.id/.test(definitions.get(object) ?? '');
    return object === '' || isInput ? offset : NaN;
  }

  function compute(text: string): Address | undefined {
    const fields = fieldsOf(text).filter((field) => !field.startsWith('!'));
    const opcode = text.split(' ')[0]!;
    if (opcode === 'phi') {
      const pairs = fields.map((field) => fieldsOf(field.slice(field.indexOf('[') + 1, -1)));
      const placeOf = (pair: string[]) => ir.indexOf(`\n  ${pair[1]!.slice(1)}:`);
      return operand(pairs.sort((a, b) => placeOf(a) - placeOf(b))[0]![0]!);
    }
    if (opcode === 'getelementptr' && fields.length === 3) {
      const { object, offset } = operand(fields[1]!);
      const bytes = SIZES[fields[0]!.split(' ').at(-1)!]! * integer(fields[2]!);
      return Number.isNaN(bytes) ? undefined : { object, offset: offset + bytes };
    }
    if (!(opcode in ARITHMETIC) || !fields[0]!.includes(' i32 ')) return undefined;
    const [a, b] = fields.map(integer);
    return Number.isNaN(a! + b!) ? undefined : { object: '', offset: ARITHMETIC[opcode]!(a!, b!) };
  }

  return evaluate;
}
