// Whether two memory operands may name the same bytes, by the embedded IR.
import { valueIn, type Value } from '../../ir/body.ts';
import type { IrFunction } from '../../ir/module.ts';
import { parseFields } from '../../ir/terms.ts';
import type { MemoryOperand } from '../../mir/memory-operand.ts';
import { getOrCreate } from '../../support/get-or-create.ts';
import { BasicAA } from './basic-aa.ts';
import { indexWidthOf } from './data-layout.ts';
import { MetadataAA } from './metadata-aa.ts';

export interface MemoryLocation {
  readonly operand: MemoryOperand;
  /**
   * In bytes. Undefined for anywhere before or after the pointer, which is also what to ask for when the two accesses
   * may be from different iterations of a loop.
   */
  readonly size: number | undefined;
}

export type AliasResult =
  | { readonly kind: 'NoAlias' }
  /** They have a byte in common. */
  | { readonly kind: 'MustAlias' }
  /** `objects`: they have an underlying object in common, or are from two that may overlap, or one names none. */
  | { readonly kind: 'MayAlias'; readonly objects: 'same' | 'different' | 'unnamed' };

const NO_ALIAS: AliasResult = { kind: 'NoAlias' };
const UNNAMED = new Set<Value>(['poison', 'undef']);

const analyses = new WeakMap<IrFunction, AliasAnalysis>();

/** It reads the IR when it is first asked. An edit of the IR makes a new `IrFunction`, and so a new analysis. */
export function aliasAnalysisOf(ir: IrFunction | undefined): AliasAnalysis {
  if (!ir) return new AliasAnalysis(undefined);
  return getOrCreate(analyses, ir, () => new AliasAnalysis(ir));
}

export class AliasAnalysis {
  private readonly ir: IrFunction | undefined;
  private basic: BasicAA | undefined;
  private metadata: MetadataAA | undefined;
  private readonly constants = new Map<string, Value>();

  constructor(ir: IrFunction | undefined) {
    this.ir = ir;
  }

  /** As in LLVM, the answer is for one lane. Address spaces are the caller's to compare. */
  alias(a: MemoryLocation, b: MemoryLocation): AliasResult {
    const byPointers = this.aliasOfPointers(a, b);
    // Metadata is a promise, which bytes that certainly overlap have broken.
    if (byPointers.kind !== 'MayAlias' || !this.ir) return byPointers;
    this.metadata ??= new MetadataAA(this.ir.definitions);
    return this.metadata.isNoAlias(a.operand, b.operand) ? NO_ALIAS : byPointers;
  }

  private aliasOfPointers(a: MemoryLocation, b: MemoryLocation): AliasResult {
    const [own, other] = [this.pointerOf(a.operand), this.pointerOf(b.operand)];
    if (own === undefined || other === undefined) return { kind: 'MayAlias', objects: 'unnamed' };
    if (own !== other && [a, b].every(({ operand }) => operand.pointer?.kind === 'stack')) return NO_ALIAS;
    const basic = own === other ? undefined : this.ir && (this.basic ??= new BasicAA(this.ir));
    const objects = own === other ? 'same' : (basic?.compareObjects(own, other) ?? 'unknown');
    if (objects === 'distinct') return NO_ALIAS;
    const mayAlias: AliasResult = { kind: 'MayAlias', objects: objects === 'same' ? 'same' : 'different' };
    if (a.size === undefined || b.size === undefined) return mayAlias;

    const x = { pointer: own, offset: BigInt(a.operand.offset), size: BigInt(a.size) };
    const y = { pointer: other, offset: BigInt(b.operand.offset), size: BigInt(b.size) };
    const width = Math.min(indexWidthOf(a.operand.addressSpace), indexWidthOf(b.operand.addressSpace));
    const distance = own === other ? 0n : basic?.distance(own, other);
    if (distance === undefined) return basic?.areDisjoint(x, y, width) ? NO_ALIAS : mayAlias;
    const start = BigInt.asIntN(width, distance + x.offset - y.offset);
    return start < y.size && -start < x.size ? { kind: 'MustAlias' } : NO_ALIAS;
  }

  /** A stack object gets a name that no IR value has. */
  private pointerOf({ pointer }: MemoryOperand): Value | undefined {
    if (pointer?.kind === 'ir') return `%${pointer.name.text}`;
    if (pointer?.kind === 'global') return `@${pointer.name.text}`;
    if (pointer?.kind === 'stack' || pointer?.kind === 'fixed-stack') return `${pointer.kind}.${pointer.number}`;
    if (pointer?.kind !== 'word') return undefined;
    const { text } = pointer;
    if (!text.startsWith('`')) return text === 'stack' ? text : undefined;
    const constant = getOrCreate(this.constants, text, () => valueIn(parseFields(text.slice(1, -1))[0]));
    return UNNAMED.has(constant) ? undefined : constant;
  }
}
