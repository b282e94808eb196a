import { virtualRegistersOf, type VirtualRegister } from '../../analysis/virtual-registers.ts';
import type { MachineFunction } from '../../mir/machine-function.ts';
import { itemsAt, scalarAt, type YamlNode } from '../../frontend/mir/header.ts';
import { localNamesOf, type LocalNames } from '../../frontend/mir/llvm-module.ts';
import type { FunctionContext } from '../rule.ts';

/** The header's lists of numbered objects, by the prefix that refers to them. */
export const OBJECT_LISTS = {
  stack: ['stack'],
  'fixed-stack': ['fixedStack'],
  const: ['constants'],
  'jump-table': ['jumpTable', 'entries'],
} as const;

export type ObjectKind = keyof typeof OBJECT_LISTS;

/** What a verdict on an operation may draw on in one version of its function. */
export class Scope {
  readonly context: FunctionContext;
  readonly fn: MachineFunction;
  private readonly objects = new Map<ObjectKind, Map<number, YamlNode>>();
  private knownRegisters: ReadonlyMap<string, VirtualRegister> | undefined;

  constructor(context: FunctionContext) {
    this.context = context;
    this.fn = context.fn;
  }

  get registers(): ReadonlyMap<string, VirtualRegister> {
    return (this.knownRegisters ??= virtualRegistersOf(this.fn));
  }

  /** Undefined when the file has IR that lacks this function. */
  get irNames(): LocalNames | undefined {
    const { ir, hasIr } = this.context;
    return ir || !hasIr ? localNamesOf(ir) : undefined;
  }

  objectsOf(kind: ObjectKind): ReadonlyMap<number, YamlNode> {
    let rows = this.objects.get(kind);
    if (!rows) {
      rows = new Map(
        itemsAt(this.fn.header, ...OBJECT_LISTS[kind]).map((row) => [Number(scalarAt(row, 'id')?.value), row]),
      );
      this.objects.set(kind, rows);
    }
    return rows;
  }
}
