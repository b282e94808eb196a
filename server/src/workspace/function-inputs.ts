// What a function's checks depend on besides its code, and the state that they keep for as long as that allows.
import type { FunctionText } from '../frontend/mir/function-text.ts';
import { continueIr, type IrFunction } from '../ir/module.ts';
import type { NameSet } from '../ir/names.ts';
import type { FunctionInfo } from '../mir/function-info.ts';
import type { Subtarget } from '../mir/subtargets.ts';
import { InputLog, type Outdated } from './input-log.ts';
import {
  viewOfGlobals,
  viewOfInfo,
  viewOfIr,
  viewOfMetadata,
  viewOfText,
  viewsOfSubtargets,
  type Inputs,
} from './input-views.ts';

/** Each version of a function hands it on to the next. All that it gives records its reads. */
export class FunctionInputs {
  subtargets: readonly Subtarget[];
  readonly globals: NameSet;
  readonly metadata: NameSet;
  private readonly log: InputLog<Inputs>;
  private info: FunctionInfo;
  private hasFailed = false;

  constructor(inputs: Inputs) {
    this.log = new InputLog(inputs);
    this.subtargets = viewsOfSubtargets(this.log);
    this.globals = viewOfGlobals(this.log);
    this.metadata = viewOfMetadata(this.log);
    this.info = viewOfInfo(this.log);
  }

  get text(): FunctionText {
    return viewOfText(this.log, this.info);
  }

  /** For the running check. */
  get ir(): IrFunction | undefined {
    return viewOfIr(this.log);
  }

  /** The store of `perSubtarget`, for one of `subtargets`. */
  cachesOf(subtarget: Subtarget): Map<unknown, unknown> {
    return this.log.store(this.subtargets.indexOf(subtarget));
  }

  /** After a check threw. An analysis may be half updated too, so the next version builds the function afresh. */
  clearCaches(): void {
    this.hasFailed = true;
    this.log.clearStores();
  }

  /** Drops the state that the new inputs outdate; without `isSameSetting`, that of all the checks. */
  update(inputs: Inputs, isSameSetting: boolean): Outdated {
    const { log } = this;
    const old = log.inputs;
    if (this.hasFailed || !isSameKind(old.text.info, inputs.text.info)) return 'analyses';
    if (isSameSetting && isEditOfBody(old, inputs)) {
      log.inputs = inputs;
      return 'nothing';
    }
    continueIr(old.ir, inputs.ir);
    const isKept = isSameSetting && !old.ir === !inputs.ir && hasSameGpus(old.subtargets, inputs.subtargets);
    const outdated = log.update(inputs, isKept);
    if (!isKept) this.subtargets = viewsOfSubtargets(log);
    if (old.text.info !== inputs.text.info) this.info = viewOfInfo(log);
    return outdated;
  }
}

function isEditOfBody(a: Inputs, b: Inputs): boolean {
  const isSame = (key: string): boolean => key === 'text' || a[key as keyof Inputs] === b[key as keyof Inputs];
  return a.text.header === b.text.header && a.text.info === b.text.info && Object.keys(a).every(isSame);
}

/** A dump's info has more fields, and its lines are read in another way. */
function isSameKind(a: FunctionInfo, b: FunctionInfo): boolean {
  return !a.banner === !b.banner && a.isExcerpt === b.isExcerpt;
}

function hasSameGpus(a: readonly Subtarget[], b: readonly Subtarget[]): boolean {
  const isSame = ({ target, origin, commands }: Subtarget, at: number): boolean =>
    target === b[at]!.target && origin === b[at]!.origin && commands.length === b[at]!.commands.length;
  return a === b || (a.length === b.length && a.every(isSame));
}
