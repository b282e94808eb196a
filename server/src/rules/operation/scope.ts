import { virtualRegistersOf, type VirtualRegister } from '../../analysis/virtual-registers.ts';
import { perFunction, type MachineFunction } from '../../mir/machine-function.ts';
import { recording } from '../../mir/reads.ts';
import { localNamesOf, type LocalNames } from '../../ir/module.ts';
import { perSubtarget } from '../../model/context.ts';
import type { FunctionContext } from '../rule.ts';

/** A number that rises when a virtual register's class or type changes. A new register leaves it as it is. */
const redeclarationsOf = perSubtarget(() => {
  const known = new Map<string, Pick<VirtualRegister, 'className' | 'type' | 'isUncertain'>>();
  let count = 0;
  return perFunction((fn) => {
    for (const { name, className, type, isUncertain } of virtualRegistersOf(fn).values()) {
      const old = known.get(name);
      if (old && old.className === className && old.type === type && old.isUncertain === isUncertain) continue;
      if (old) count++;
      known.set(name, { className, type, isUncertain });
    }
    return count;
  });
});

/** What a check of an instruction may read in one version of its function. */
export class Scope {
  readonly context: FunctionContext;
  readonly fn: MachineFunction;
  private knownRegisters: ReadonlyMap<string, VirtualRegister> | undefined;
  private readonly redeclarations: (fn: MachineFunction) => number;

  constructor(context: FunctionContext) {
    this.context = context;
    this.fn = context.fn;
    this.redeclarations = redeclarationsOf(context);
  }

  /** For their classes and types: a cached result does not depend on their uses and definitions. */
  get registers(): ReadonlyMap<string, VirtualRegister> {
    this.redeclarations(this.fn);
    return (this.knownRegisters ??= recording(undefined, () => virtualRegistersOf(this.fn)));
  }

  /** Undefined when the file has IR that lacks this function. */
  get irNames(): LocalNames | undefined {
    const { ir, hasIr } = this.context;
    return ir || !hasIr ? localNamesOf(ir) : undefined;
  }
}
