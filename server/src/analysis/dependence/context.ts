import type { MachineFunction } from '../../ir/machine-function.ts';
import type { Stage } from '../../ir/stage.ts';
import type { Compilation } from '../../ir/targets.ts';
import type { Target } from '../../isa/target.ts';
import type { IrFunction } from '../../syntax/llvm-module.ts';

/** What the graph knows of a function. A rule's `FunctionContext` is one. */
export interface GraphContext {
  readonly fn: MachineFunction;
  readonly target: Target;
  readonly hasGpu: boolean;
  readonly compilations: readonly Compilation[];
  readonly stage: Stage;
  readonly ir: IrFunction | undefined;
}
