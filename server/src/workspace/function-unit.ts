import type { Settings } from '@amdgpu-mir/shared';
import type { ExpandedFile } from '../frontend/asm/expander.ts';
import { buildFunction } from '../frontend/mir/build.ts';
import { leadingNameOf, readFunctionText, type FunctionText } from '../frontend/mir/function-text.ts';
import { usesPercentRegisters, type Dialect, type LineReader } from '../frontend/mir/line-reader.ts';
import { patchFunction } from '../frontend/mir/patch.ts';
import { stageOf } from '../mir/stage.ts';
import { subtargetsOf, type Subtarget, type FileFacts } from '../mir/subtargets.ts';
import { findingOfFailure, internalError } from '../rules/internal-error.ts';
import { holdsIn, isPending } from '../rules/needs.ts';
import { withWaitsInWords } from '../fixes/wait-words.ts';
import { asMir } from '../frontend/mir/mir-function.ts';
import { SPELLINGS } from '../release/dialect.ts';
import type { FunctionCheck, FunctionContext, Finding, Rule } from '../rules/rule.ts';
import { assumedStage, messageOfAssumedStage } from '../rules/verify/assumed-stage.ts';
import { impliedIrOf, isGap } from '../frontend/mir/dump.ts';
import { scalarAt } from '../frontend/mir/header.ts';
import type { CommonEnds } from '../text/line-list.ts';
import type { IrFunction } from '../ir/module.ts';
import type { NameSet } from '../ir/names.ts';
import { ANALYSES, currentReader, readingAs } from '../mir/input-reader.ts';
import { isEqual } from '../support/is-equal.ts';
import { getOrCreate } from '../support/get-or-create.ts';
import { rangeOn, type Range } from '../text/source.ts';
import { detached, withFixes, type Diagnostic } from './diagnostic.ts';
import { Findings, ruleFilter } from './findings.ts';
import { FunctionInputs } from './function-inputs.ts';
import { finish } from './steps.ts';
import type { MirFunction } from '../frontend/mir/mir-function.ts';
import type { MachineFunction } from '../mir/machine-function.ts';
import type { Fix } from '../fixes/fix.ts';
import { mayPause, resumable } from '../support/resumable.ts';

/** What a function's findings depend on besides its own text. */
export interface Surroundings extends FileFacts {
  readonly globals: NameSet;
  readonly metadata: NameSet;
  readonly checks: readonly FunctionCheck[];
  readerFor(dialect: Dialect): LineReader;
  /** Set for an assembly file. */
  readonly assembly?: ExpandedFile;
}

/** What one version of a function hands on to the next. */
interface Inheritance {
  readonly text: FunctionText;
  /** What the lines of `text` share with the new ones. */
  readonly ends: CommonEnds;
  /** Each is used once, since the new version may patch it in place. */
  readonly built: Map<LineReader, MirFunction>;
  readonly setup: Setup | undefined;
}

interface Setup {
  readonly surroundings: Surroundings;
  readonly ir: IrFunction | undefined;
  readonly subtargets: readonly Subtarget[];
  /** Undefined once the memory is released, and with it the record of what the checks read. */
  readonly inputs: FunctionInputs | undefined;
}

/** Reads what decides whether a check runs at all, and the stage, which an edit of the body may change too. */
const DRIVER = {};

/** One version of one function's text, and all that has been worked out about it. Everything is lazy. */
export class FunctionUnit {
  private readonly lines: readonly string[];
  private inherited: Inheritance | undefined;
  private cut: FunctionText | undefined;
  private readonly built = new Map<LineReader, MirFunction>();
  private knownName: string | undefined;
  private knownNameRange: Range | undefined;
  private percentRegisters: boolean | undefined;
  private setup: Setup | undefined;
  /** In place of the released ones. */
  private reloaded: FunctionInputs | undefined;
  private diagnostics: readonly Diagnostic[] | undefined;

  constructor(lines: readonly string[], previous: FunctionUnit | undefined, ends: CommonEnds) {
    this.lines = lines;
    const isUsed = previous?.cut && (previous.built.size > 0 || !previous.inherited);
    const older = previous?.inherited;
    const setup = previous?.setup ?? older?.setup;
    if (isUsed) this.inherited = { text: previous.text, ends, built: previous.built, setup };
    else if (older) {
      const prefix = Math.min(older.ends.prefix, ends.prefix);
      const suffix = Math.min(older.ends.suffix, ends.suffix);
      this.inherited = { ...older, ends: { prefix, suffix }, setup };
    }
    if (previous) previous.setup = previous.inherited = undefined;
  }

  /** For another document. It shares the header, but builds its own function, since an edit changes that in place. */
  fork(): FunctionUnit {
    const unit = new FunctionUnit(this.lines, undefined, { prefix: 0, suffix: 0 });
    unit.cut = this.cut;
    return unit;
  }

  get text(): FunctionText {
    if (!this.cut) mayPause(this);
    return (this.cut ??= readFunctionText(this.lines, this.inherited?.text, this.inherited?.ends));
  }

  get name(): string {
    return (this.knownName ??= (this.cut ? undefined : leadingNameOf(this.lines)) ?? this.text.name);
  }

  /** The name, or the section's first line when there is none. */
  get nameRange(): Range {
    return (this.knownNameRange ??=
      scalarAt(this.text.header, 'name')?.range ?? rangeOn(0, { start: 0, end: this.lines[0]!.length }));
  }

  get hasPercentRegisters(): boolean {
    const { lines, body } = this.text;
    return (this.percentRegisters ??= usesPercentRegisters(lines, body.start, body.end));
  }

  subtargets(surroundings: Surroundings): readonly Subtarget[] {
    return this.setUp(surroundings).subtargets;
  }

  /** The function as its first GPU sees it, for features other than diagnostics. It reports nowhere. */
  context(surroundings: Surroundings): FunctionContext {
    const inputs = this.inputsOf(this.setUp(surroundings));
    return this.contextOf(surroundings, inputs, inputs.subtargets[0]!, () => undefined);
  }

  /** Undefined when `analyse` has work to do. */
  cachedDiagnostics(surroundings: Surroundings): readonly Diagnostic[] | undefined {
    this.setUp(surroundings);
    return this.diagnostics;
  }

  /** Yields between checks, and within a long one. Only a finished analysis is kept. */
  *analyse(surroundings: Surroundings): Generator<void, readonly Diagnostic[]> {
    const setup = this.setUp(surroundings);
    const inputs = this.inputsOf(setup);
    const findings = new Findings();
    for (const [round, subtarget] of inputs.subtargets.entries()) {
      // Those of a check that pauses are dropped, since it will report them again.
      const reports: [Rule, Finding, reader: object][] = [];
      const sink: FunctionContext['report'] = (rule, finding) => reports.push([rule, finding, currentReader()]);
      const context = yield* resumable(() => this.contextOf(surroundings, inputs, subtarget, sink));
      let gpu: string | undefined;
      const keepReports = (): void => {
        for (const [rule, finding, reader] of reports.splice(0)) {
          const adapted = readingAs(reader, () => this.adapt(rule, finding, context));
          if (adapted) findings.add(rule, adapted, gpu, round, () => fixesOf(adapted, context, reader));
        }
      };
      const holds = (rule: Rule): boolean => context.isEnabled(rule) && holdsIn(rule, context);
      for (const check of surroundings.checks) {
        const isPerGpu = check.isPerGpu ?? check.rules.some((rule) => rule.appliesTo);
        if ((round > 0 && !isPerGpu) || !readingAs(DRIVER, () => check.rules.some(holds))) continue;
        yield;
        gpu = isPerGpu && context.hasGpu ? subtarget.target.name : undefined;
        try {
          yield* resumable(() => {
            reports.length = 0;
            readingAs(check, () => check.run({ ...context, ir: inputs.ir }));
          });
          if (reports.length > 0) keepReports();
        } catch (error) {
          findings.add(internalError, findingOfFailure(check.rules, error, this.nameRange));
          inputs.clearCaches();
          reports.length = 0;
        }
      }
      const doubtful = context.stage.assumed.find((group) => findings.hasGroup(group));
      if (doubtful)
        context.report(assumedStage, {
          range: this.nameRange,
          message: messageOfAssumedStage(context.stage, doubtful),
        });
      keepReports();
    }
    const found = findings.toDiagnostics(this.text.name);
    const diagnostics = this.text.info.banner ? inDump(found, this.text) : found;
    if (this.setup === setup) this.diagnostics = diagnostics;
    this.inherited = undefined;
    return diagnostics;
  }

  /** Frees the header, the code and its caches. They are built again if they are asked for, as by the edits of a fix. */
  releaseMemory(): void {
    this.diagnostics &&= this.diagnostics.map((each, index) =>
      detached(each, () => finish(this.analyse(this.setup!.surroundings))[index]!),
    );
    // The checks of the file ask for these.
    [this.knownName, this.knownNameRange] = [this.name, this.nameRange];
    this.cut = undefined;
    this.built.clear();
    this.setup &&= { ...this.setup, inputs: undefined };
    this.reloaded = undefined;
  }

  protected irOf({ module }: Surroundings): IrFunction | undefined {
    const { name, info, lines } = this.text;
    return module?.functions.get(name) ?? (info.banner && impliedIrOf(lines));
  }

  protected subtargetsFor(surroundings: Surroundings, ir: IrFunction | undefined): Subtarget[] {
    return subtargetsOf(surroundings, ir);
  }

  /** The finding as this kind of file shows it, if it does. */
  protected adapt(_rule: Rule, finding: Finding, _context: FunctionContext): Finding | undefined {
    return finding;
  }

  private setUp(surroundings: Surroundings): Setup {
    if (this.setup?.surroundings === surroundings) return this.setup;
    const ir = this.irOf(surroundings);
    const old = this.setup ?? this.inherited?.setup;
    const isSame = old !== undefined && isSameSetting(old.surroundings, surroundings);
    const hasSameGpus =
      isSame && hasSameCommands(old.surroundings, surroundings) && isEqual(old.ir?.attributes, ir?.attributes);
    const subtargets = hasSameGpus ? old.subtargets : this.subtargetsFor(surroundings, ir);
    const { globals, metadata } = surroundings;
    const fresh = { text: this.text, ir, subtargets, globals, metadata };
    const outdated = old?.inputs?.update(fresh, isSame) ?? 'analyses';
    if (outdated !== 'nothing') this.diagnostics = undefined;
    if (outdated !== 'analyses') return (this.setup = { surroundings, ir, subtargets, inputs: old!.inputs });
    for (const built of [this.built, this.inherited?.built]) {
      built?.forEach((fn) => fn.supersede());
      built?.clear();
    }
    return (this.setup = { surroundings, ir, subtargets, inputs: new FunctionInputs(fresh) });
  }

  private inputsOf({ surroundings: { globals, metadata }, ir, subtargets, inputs }: Setup): FunctionInputs {
    return inputs ?? (this.reloaded ??= new FunctionInputs({ text: this.text, ir, subtargets, globals, metadata }));
  }

  protected functionFor({ target }: Subtarget, surroundings: Surroundings, text: FunctionText): MachineFunction {
    const reader = surroundings.readerFor({ waveSize: target.waveSize, percentRegisters: this.hasPercentRegisters });
    return getOrCreate(this.built, reader, () => {
      const { built, ends } = this.inherited ?? {};
      const previous = built?.get(reader);
      // Either may pause, but only before it changes `previous`.
      const fn = (previous && patchFunction(previous, text, ends!)) ?? buildFunction(text, reader, previous);
      built?.delete(reader);
      return fn;
    });
  }

  private contextOf(
    surroundings: Surroundings,
    inputs: FunctionInputs,
    subtarget: Subtarget,
    sink: FunctionContext['report'],
  ): FunctionContext {
    const settings: Settings = surroundings.settings;
    const fn = readingAs(ANALYSES, () => this.functionFor(subtarget, surroundings, inputs.text));
    const { target } = subtarget;
    const hasGpu = subtarget.origin !== 'none';
    const isEnabled = ruleFilter(settings, hasGpu ? target : undefined);
    const context: FunctionContext = {
      fn,
      release: surroundings.release,
      target,
      hasGpu,
      stage: readingAs(DRIVER, () => stageOf(fn, subtarget.commands, settings.stage, surroundings.release)),
      subtargets: inputs.subtargets,
      settings,
      ir: inputs.ir,
      attributes: subtarget.attributes,
      hasIr: surroundings.module !== undefined,
      globals: inputs.globals,
      metadata: inputs.metadata,
      isEnabled,
      report: (rule, finding) => {
        if (isEnabled(rule) && holdsIn(rule, context))
          sink(rule, isPending(rule, context) && !finding.isBeyondLlc ? { ...finding, severity: 'hint' } : finding);
      },
      on: (other) => this.contextOf(surroundings, inputs, other, sink),
      caches: inputs.cachesOf(subtarget),
    };
    return context;
  }
}

/** llc never reads a dump, so nothing in one is fixed. */
function inDump(diagnostics: readonly Diagnostic[], { info, lines }: FunctionText): Diagnostic[] {
  return diagnostics
    .filter(({ range }) => !info.isExcerpt || !isGap(lines[range.start.line]!))
    .map((diagnostic) => withFixes(diagnostic, () => []));
}

/** A fix reads lines and instructions that the next version moves, so it must not outlive its own. */
function fixesOf(finding: Finding, { fn, target, release }: FunctionContext, reader: object): Fix[] {
  fn.assertCurrent();
  const isInWords =
    !fn.info.isAssembly &&
    release.has(SPELLINGS.operandsInWords) &&
    (fn.info.isPrintedByLlc || asMir(fn).tally.hasOperandsInWords);
  return (readingAs(reader, () => finding.fixes) ?? []).map((fix) => ({
    ...fix,
    edits: () => {
      fn.assertCurrent();
      const edits = readingAs(reader, () => fix.edits());
      return isInWords ? withWaitsInWords(edits, fn, target) : edits;
    },
  }));
}

function isSameSetting(a: Surroundings, b: Surroundings): boolean {
  return a.release === b.release && a.settings === b.settings && !a.module === !b.module;
}

function hasSameCommands(a: Surroundings, b: Surroundings): boolean {
  return a.commands === b.commands && a.module?.triple === b.module?.triple;
}
