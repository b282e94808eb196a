import type { Settings } from '@amdgpu-mir/shared';
import { LineReader, type Dialect } from '../ir/line-reader.ts';
import type { Isa } from '../isa/isa.ts';
import { ALL_CHECKS, type RuleSet } from '../rules/index.ts';
import { findingOfFailure, internalError } from '../rules/internal-error.ts';
import type { FileContext, FunctionContext } from '../rules/rule.ts';
import type { IrModule } from '../syntax/llvm-module.ts';
import { parseLlcCommands, type RunComment } from '../syntax/run-lines.ts';
import { rangeOn, shiftRange, SourceText } from '../syntax/source.ts';
import { byPosition, placeDiagnostic, type Diagnostic } from './diagnostic.ts';
import { Findings, isRuleEnabled } from './findings.ts';
import type { FunctionUnit, Surroundings } from './function-unit.ts';
import { updateSections, type Section } from './sections.ts';

/** A function and its place in the file. The lines within it count from `start`. */
export interface PlacedFunction {
  readonly start: number;
  readonly end: number;
  readonly unit: FunctionUnit;
}

/** How a version of the file is laid out. */
export interface Outline {
  readonly functions: readonly PlacedFunction[];
  readonly surroundings: Surroundings;
  /** The line at which the IR's section starts. */
  readonly moduleStart: number;
  readonly runComments: readonly RunComment[];
}

export interface Progress {
  readonly done: number;
  readonly total: number;
}

/** One file and its caches. After an edit, only the functions that it touched are analysed again. */
export class MirDocument {
  readonly isa: Isa;
  private readonly checks: RuleSet;
  private text: SourceText;
  private chosen: Settings;
  private readonly readers = new Map<string, LineReader>();
  private sections: readonly Section[] = [];
  private sectionedLines: readonly string[] = [];
  private lastOutline: Outline | undefined;
  private isOutlineStale = true;
  private finished: readonly Diagnostic[] | undefined;

  constructor(text: string, isa: Isa, settings: Settings, checks: RuleSet = ALL_CHECKS) {
    this.text = SourceText.of(text);
    this.isa = isa;
    this.chosen = settings;
    this.checks = checks;
  }

  get source(): SourceText {
    return this.text;
  }

  /** It costs nothing until something is asked. */
  set source(source: SourceText) {
    this.text = source;
    this.invalidate();
  }

  get settings(): Settings {
    return this.chosen;
  }

  set settings(settings: Settings) {
    if (JSON.stringify(settings) === JSON.stringify(this.chosen)) return;
    this.chosen = settings;
    this.invalidate();
  }

  get outline(): Outline {
    if (this.isOutlineStale) this.lastOutline = this.layOut();
    this.isOutlineStale = false;
    return this.lastOutline!;
  }

  functionAt(line: number): PlacedFunction | undefined {
    return this.outline.functions.find(({ start, end }) => start <= line && line < end);
  }

  /** The function's IR, target and stage. It builds the function, but runs no check. */
  contextOf({ unit }: PlacedFunction): FunctionContext {
    return unit.context(this.outline.surroundings);
  }

  /** One function's diagnostics, without waiting for the rest of the file. */
  diagnosticsOf(placed: PlacedFunction): Diagnostic[] {
    const { surroundings } = this.outline;
    const own = placed.unit.cachedDiagnostics(surroundings) ?? finish(placed.unit.analyse(surroundings));
    return own.map((diagnostic) => placeDiagnostic(diagnostic, placed.start, this.text)).sort(byPosition);
  }

  /** The diagnostics that belong to no function. */
  fileDiagnostics(): Diagnostic[] {
    const { functions, surroundings, moduleStart } = this.outline;
    const findings = new Findings();
    const context: FileContext = {
      ...surroundings,
      lines: this.text.lines,
      moduleStart,
      functions: functions.map(({ start, unit }) => ({
        start,
        name: unit.text.name,
        nameRange: shiftRange(unit.nameRange, start),
        compilations: unit.compilations(surroundings),
      })),
      isEnabled: (rule) => isRuleEnabled(rule, this.chosen, undefined),
      report: (rule, finding) => {
        if (context.isEnabled(rule)) findings.add(rule, finding);
      },
    };
    for (const check of this.checks.fileChecks) {
      try {
        check.run(context);
      } catch (error) {
        findings.add(internalError, findingOfFailure(check.rules, error, rangeOn(0, { start: 0, end: 0 })));
      }
    }
    return findings.toDiagnostics(undefined).map((diagnostic) => placeDiagnostic(diagnostic, 0, this.text));
  }

  diagnostics(): readonly Diagnostic[] {
    return finish(this.analyse());
  }

  /**
   * Works in small steps, so that the caller can do other things between them or stop; finished functions
   * stay cached. After an edit between two steps it starts over, so the result is always for the current text.
   */
  *analyse(): Generator<Progress, readonly Diagnostic[]> {
    while (!this.finished) yield* this.analyseVersion(this.outline);
    return this.finished;
  }

  private *analyseVersion(outline: Outline): Generator<Progress, void> {
    const { functions, surroundings } = outline;
    const all: Diagnostic[] = [];
    const failures = new Set<string>();
    for (const [done, { unit, start }] of functions.entries()) {
      let own = unit.cachedDiagnostics(surroundings);
      for (const steps = unit.analyse(surroundings); !own;) {
        const step = steps.next();
        if (step.done) own = step.value;
        yield { done, total: functions.length };
        if (this.isOutlineStale || this.lastOutline !== outline) return;
      }
      for (const diagnostic of own) {
        // A check that fails on every function is worth saying once.
        if (diagnostic.rule === internalError && failures.size === failures.add(diagnostic.message).size) continue;
        all.push(placeDiagnostic(diagnostic, start, this.text));
      }
    }
    this.finished = all.concat(this.fileDiagnostics()).sort(byPosition);
  }

  private invalidate(): void {
    this.isOutlineStale = true;
    this.finished = undefined;
  }

  private layOut(): Outline {
    const { lines } = this.text;
    this.sections = updateSections(this.sections, this.sectionedLines, lines);
    this.sectionedLines = lines;
    for (const reader of this.readers.values()) reader.forgetBeyond(lines.length + 2000);

    const functions: PlacedFunction[] = [];
    const runComments: RunComment[] = [];
    let [start, moduleStart] = [0, 0];
    let module: IrModule | undefined;
    for (const section of this.sections) {
      const end = start + section.lines.length;
      if (section.unit) functions.push({ start, end, unit: section.unit });
      if (section.module && !module) [module, moduleStart] = [section.module, start];
      for (const comment of section.runComments) runComments.push({ ...comment, line: comment.line + start });
      start = end;
    }
    return { functions, moduleStart, runComments, surroundings: this.surroundingsOf(module, runComments, functions) };
  }

  /** The same object as before where nothing in it changed, which spares each function a comparison. */
  private surroundingsOf(
    module: IrModule | undefined,
    runComments: readonly RunComment[],
    functions: readonly PlacedFunction[],
  ): Surroundings {
    const old = this.lastOutline?.surroundings;
    const isSameRun = JSON.stringify(runComments) === JSON.stringify(this.lastOutline?.runComments);
    const isSame = old && isSameRun && old.module === module && old.settings === this.chosen;
    if (isSame && module) return old;
    const names = module ? module.globals.keys() : functions.map(({ unit }) => unit.text.name);
    const globals = keptIfEqual(old?.globals, new Set(names));
    if (isSame && globals === old.globals) return old;
    return {
      isa: this.isa,
      settings: this.chosen,
      commands: old && isSameRun ? old.commands : parseLlcCommands(runComments),
      module,
      globals,
      metadata: keptIfEqual(old?.metadata, new Set(module?.metadata)),
      checks: this.checks.functionChecks,
      readerFor: (dialect) => this.readerFor(dialect),
    };
  }

  private readerFor(dialect: Dialect): LineReader {
    const key = Object.values(dialect).join();
    if (!this.readers.has(key)) this.readers.set(key, new LineReader(this.isa, dialect));
    return this.readers.get(key)!;
  }
}

/** Runs stepwise work to its end. */
export function finish<Result>(steps: Generator<unknown, Result>): Result {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

function keptIfEqual(old: ReadonlySet<string> | undefined, fresh: ReadonlySet<string>): ReadonlySet<string> {
  return old?.size === fresh.size && [...fresh].every((name) => old.has(name)) ? old : fresh;
}
