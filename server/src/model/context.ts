import type { Settings } from '@amdgpu-mir/shared';
import type { IrFunction } from '../ir/module.ts';
import type { MachineFunction } from '../mir/machine-function.ts';
import type { Target } from '../target/target.ts';

/** One function on one GPU, as the models see it. */
export interface ModelContext {
  readonly fn: MachineFunction;
  readonly target: Target;
  /** False when nothing names a GPU; `target` is then a stand-in. */
  readonly hasGpu: boolean;
  readonly settings: Settings;
  readonly ir: IrFunction | undefined;
  /** The IR function's, after the RUN line's options of the same names. */
  readonly attributes: ReadonlyMap<string, string>;
  /**
   * State that lasts across edits of the body, one for each `create` function and GPU. It is dropped when
   * the header, the IR, the RUN lines or the settings change.
   */
  memo<T>(create: () => T): T;
}
