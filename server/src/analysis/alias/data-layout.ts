// Sizes and offsets of IR types under the amdgcn data layout.
import type { Definitions } from '../../ir/definitions.ts';
import { addressSpaceOf, integerOf, isGroup, parseFields, widthOf, type Field } from '../../ir/terms.ts';
import { bitsOfType } from '../../mir/generic-type.ts';

/** In bytes. */
export interface TypeLayout {
  /** The distance between two of them in an array. */
  readonly size: bigint;
  readonly align: bigint;
  /** Of an array or a vector. */
  readonly element?: TypeLayout;
  /** Of a structure. */
  readonly members?: readonly { readonly offset: bigint; readonly type: TypeLayout }[];
}

const FLOAT_BITS = new Map(Object.entries({ half: 16, bfloat: 16, float: 32, double: 64 }));

export class DataLayout {
  private readonly definitions: Definitions;
  private readonly named = new Map<string, TypeLayout | undefined>();

  constructor(definitions: Definitions) {
    this.definitions = definitions;
  }

  /** Of the type with which the field starts. Undefined for one without a known size. */
  of(type: Field): TypeLayout | undefined {
    const [head] = type;
    if (typeof head === 'string' && head.startsWith('%')) return this.ofNamed(head);
    if (!isGroup(head)) {
      const bits = bitsOf(type);
      return bits === undefined ? undefined : aligned(bits, head === 'ptr' ? Infinity : 8);
    }
    if (head.bracket === '{') return this.ofStructure(head.fields, false);
    const [first, , ...elementType] = head.fields[0]!;
    if (isGroup(first, '{')) return this.ofStructure(first.fields, true);
    const [count, element] = [integerOf(first), this.of(elementType)];
    if (count === undefined || !element) return undefined;
    if (head.bracket === '[') return { size: count * element.size, align: element.align, element };
    const bits = bitsOf(elementType);
    return bits === undefined || count > 2 ** 32 ? undefined : { ...aligned(Number(count) * bits, Infinity), element };
  }

  private ofNamed(name: string): TypeLayout | undefined {
    if (!this.named.has(name)) {
      // A type that holds itself has no size.
      this.named.set(name, undefined);
      this.named.set(name, this.of(parseFields(this.definitions.get(name) ?? '')[0]!.slice(1)));
    }
    return this.named.get(name);
  }

  private ofStructure(fields: readonly Field[], isPacked: boolean): TypeLayout | undefined {
    let [size, align] = [0n, 1n];
    const members = [];
    for (const field of fields.filter(({ length }) => length > 0)) {
      const type = this.of(field);
      if (!type) return undefined;
      const offset = isPacked ? size : alignTo(size, type.align);
      members.push({ offset, type });
      size = offset + type.size;
      if (!isPacked && type.align > align) align = type.align;
    }
    return { size: alignTo(size, align), align, members };
  }
}

/** The width in which offsets from a pointer wrap. Buffer fat pointers have a 32-bit offset. */
export function indexWidthOf(addressSpace: number): number {
  return bitsOfType(`p${addressSpace}`) === 64 ? 64 : 32;
}

function bitsOf(type: Field): number | undefined {
  const [head] = type;
  if (head === 'ptr') return bitsOfType(`p${addressSpaceOf(type)}`);
  return type.length === 1 && typeof head === 'string' ? (widthOf(head) ?? FLOAT_BITS.get(head)) : undefined;
}

function aligned(bits: number, largestAlign: number): TypeLayout {
  const bytes = Math.ceil(bits / 8);
  const align = BigInt(Math.min(2 ** Math.ceil(Math.log2(Math.max(bytes, 1))), largestAlign));
  return { size: alignTo(BigInt(bytes), align), align };
}

function alignTo(size: bigint, align: bigint): bigint {
  return ((size + align - 1n) / align) * align;
}
