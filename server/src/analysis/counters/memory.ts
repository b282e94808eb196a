// What the counters need to know of memory operands.
import type { IrFunction } from '../../ir/module.ts';
import type { MemoryOperand } from '../../mir/memory-operand.ts';
import { AddressSpace } from '../../target/si-defines.ts';

/** llc prints every address space but flat. A hand-written operand may leave it to the pointer's type. */
export class AddressSpaces {
  private readonly ir: IrFunction | undefined;

  constructor(ir: IrFunction | undefined) {
    this.ir = ir;
  }

  of({ addressSpace, pointer }: MemoryOperand): number {
    if (addressSpace !== AddressSpace.flat || !pointer) return addressSpace;
    if (pointer.kind === 'stack' || pointer.kind === 'fixed-stack') return AddressSpace.private;
    if (pointer.kind === 'ir') return this.ir?.body.addressSpaceOf(pointer.name.text) ?? addressSpace;
    if (pointer.kind !== 'word' || pointer.text === 'unknown-address') return addressSpace;
    if (pointer.text === 'stack') return AddressSpace.private;
    if (!pointer.text.includes(' ')) return AddressSpace.constant;
    return Number(/^`?\S+ addrspace\((\d+)\)/.exec(pointer.text)?.[1] ?? addressSpace);
  }
}

/** The IR value that is accessed; empty when the operand names none. */
export function pointerOf({ pointer }: MemoryOperand): string {
  if (pointer?.kind === 'ir' || pointer?.kind === 'global') return `${pointer.kind} ${pointer.name.text}`;
  return pointer?.kind === 'word' && pointer.text.includes(' ') ? pointer.text : '';
}

export function hasFlag(memory: MemoryOperand, flag: string): boolean {
  for (let at = 0; at < memory.flags.length; at++) if (memory.flags[at]!.text === flag) return true;
  return false;
}

/** Equal for DMA stores that `mayReadDma` cannot tell apart. */
export function dmaPlaceOf(store: MemoryOperand | undefined): string {
  if (!store || !metadataOf(store, 'alias.scope')) return '';
  return [metadataOf(store, 'alias.scope'), metadataOf(store, 'noalias'), globalOf(store)].join();
}

/**
 * Whether an LDS access may touch what a DMA load stores. As in llc, an access with alias metadata is held only
 * against stores that have a scope. The scope lists are compared by name, not by their members.
 */
export function mayReadDma(access: MemoryOperand, store: MemoryOperand | undefined): boolean {
  const [scope, noAlias] = [metadataOf(access, 'alias.scope'), metadataOf(access, 'noalias')];
  if (pointerOf(access) === '' || !(scope || noAlias || metadataOf(access, 'tbaa'))) return true;
  const storeScope = store && metadataOf(store, 'alias.scope');
  if (!storeScope) return false;
  if (globalOf(access) && globalOf(store) && globalOf(access) !== globalOf(store)) return false;
  return scope === storeScope || !(noAlias || (scope && metadataOf(store, 'noalias')));
}

function metadataOf(memory: MemoryOperand, kind: string): string | undefined {
  return memory.metadata.find(({ name }) => name === kind)?.node.text;
}

function globalOf({ pointer }: MemoryOperand): string | undefined {
  return pointer?.kind === 'global' ? pointer.name.text : undefined;
}
