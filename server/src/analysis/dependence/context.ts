import type { MachineFunction } from '../../mir/machine-function.ts';
import type { Stage } from '../../mir/stage.ts';
import type { Subtarget } from '../../mir/subtargets.ts';
import type { Target } from '../../target/target.ts';
import type { IrFunction } from '../../ir/module.ts';

/** What the graph knows of a function. A rule's `FunctionContext` is one. */
export interface GraphContext {
  readonly fn: MachineFunction;
  readonly target: Target;
  readonly hasGpu: boolean;
  readonly subtargets: readonly Subtarget[];
  readonly stage: Stage;
  readonly ir: IrFunction | undefined;
}
