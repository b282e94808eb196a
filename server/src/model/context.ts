import type { Settings } from '@amdgpu-mir/shared';
import type { IrFunction } from '../ir/module.ts';
import type { MachineFunction } from '../mir/machine-function.ts';
import { getOrCreate } from '../support/get-or-create.ts';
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
  /** The store of `perSubtarget`. */
  readonly caches: Map<unknown, unknown>;
}

/**
 * Declares state, such as a cache, that each function has for each GPU. It lasts across edits of the body. It is
 * dropped when the GPUs, the RUN lines or the settings change, or what its users have read of the header or the IR.
 */
export function perSubtarget<T, Context extends ModelContext = ModelContext>(
  create: (context: Context) => T,
): (context: Context) => T {
  return (context) => getOrCreate(context.caches, create, () => create(context)) as T;
}
