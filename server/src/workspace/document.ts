import type { Settings } from '@amdgpu-mir/shared';
import { upgrade } from '../edits/upgrade.ts';
import { LineReader, type Dialect } from '../ir/line-reader.ts';
import type { Isa } from '../isa/isa.ts';
import { ALL_CHECKS, type RuleSet } from '../rules/index.ts';
import { findingOfFailure, internalError } from '../rules/internal-error.ts';
import type { FileContext, Fix, FunctionContext } from '../rules/rule.ts';
import { notAmdgpu } from '../rules/syntax/other-version.ts';
import { LineList } from '../syntax/line-list.ts';
import { parseLlcCommands } from '../syntax/run-lines.ts';
import { rangeOn, shiftRange, SourceText, type TextEdit } from '../syntax/source.ts';
import { byPosition, placeDiagnostic, type Diagnostic } from './diagnostic.ts';
import { Findings, ruleFilter } from './findings.ts';
import { whyForeign } from './foreign.ts';
import type { Surroundings } from './function-unit.ts';
import { layOut, type Layout, type PlacedFunction } from './layout.ts';
import { applyPreferences } from './preferences.ts';
import { updateSections, type Section } from './sections.ts';
import { reconcileVersions } from './versions.ts';

export type { PlacedFunction };

export interface Outline extends Layout {
  readonly surroundings: Surroundings;
  /** Why the file is not checked, if it is not AMDGPU MIR. It then has no functions. */
  readonly foreignness: string | undefined;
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
  private sectionedLines = LineList.of([]);
  /** The last outline in which the checks of the whole file found nothing. */
  private quietOutline: Outline | undefined;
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
    if (this.isOutlineStale) this.lastOutline = this.readOutline();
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
    if (this.finished)
      return this.finished.filter((each) => each.function !== undefined && each.sectionStart === placed.start);
    const own = placed.unit.cachedDiagnostics(surroundings) ?? finish(placed.unit.analyse(surroundings));
    return this.settle(own.map((diagnostic) => placeDiagnostic(diagnostic, placed.start, this.text)));
  }

  /** The diagnostics that belong to no function. */
  fileDiagnostics(): Diagnostic[] {
    return this.finished?.filter((each) => each.function === undefined) ?? this.settle(this.checkFile());
  }

  private checkFile(): Diagnostic[] {
    const { functions, surroundings, moduleStart, isLog, foreignness } = this.outline;
    if (this.quietOutline && !foreignness && hasSameFunctions(this.quietOutline, this.outline)) {
      this.quietOutline = this.outline;
      return [];
    }
    const findings = new Findings();
    const { text } = this;
    const context: FileContext = {
      ...surroundings,
      get lines() {
        return text.lines;
      },
      moduleStart,
      isLog,
      functions: functions.map(({ start, unit }) => ({
        start,
        name: unit.text.name,
        nameRange: shiftRange(unit.nameRange, start),
        compilations: unit.compilations(surroundings),
      })),
      isEnabled: ruleFilter(this.chosen, undefined),
      report: (rule, finding) => {
        if (context.isEnabled(rule)) findings.add(rule, finding);
      },
    };
    const firstLine = rangeOn(0, { start: 0, end: text.list.at(0)!.length });
    if (foreignness) findings.add(notAmdgpu, { range: firstLine, message: `${foreignness}, so it is not checked` });
    for (const check of foreignness ? [] : this.checks.fileChecks) {
      try {
        check.run(context);
      } catch (error) {
        findings.add(internalError, findingOfFailure(check.rules, error, rangeOn(0, { start: 0, end: 0 })));
      }
    }
    const found = findings.toDiagnostics(undefined);
    this.quietOutline = found.length === 0 ? this.outline : undefined;
    return found.map((diagnostic) => placeDiagnostic(diagnostic, 0, this.text));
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
    for (let done = 0; done < functions.length; done++) {
      const { unit, start } = functions[done]!;
      let own = unit.cachedDiagnostics(surroundings);
      const steps = own ? undefined : unit.analyse(surroundings);
      while (!own) {
        const step = steps!.next();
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
    this.finished = this.settle(all.concat(this.checkFile()));
  }

  /** What the user sees of all that was found. */
  private settle(found: Diagnostic[]): Diagnostic[] {
    const reconciled = reconcileVersions(found.sort(byPosition), this.chosen, this.isa, () => this.upgrading());
    return applyPreferences(reconciled, this.chosen, this.outline.silencers, this.text.list);
  }

  private upgrading(): Fix[] {
    const { text } = this;
    const { functions, surroundings, isLog } = this.outline;
    const editsOf = ({ unit, start }: PlacedFunction): TextEdit[] =>
      text.placeEdits(upgrade(unit.context(surroundings).fn), start);
    if (isLog || !functions.some((placed) => editsOf(placed).length > 0)) return [];
    return [{ title: "Rewrite the file in LLVM 22's spelling", edits: () => functions.flatMap(editsOf) }];
  }

  private invalidate(): void {
    this.isOutlineStale = true;
    this.finished = undefined;
  }

  private readOutline(): Outline {
    const lines = this.text.list;
    this.sections = updateSections(this.sections, this.sectionedLines, lines);
    this.sectionedLines = lines;
    for (const reader of this.readers.values()) reader.forgetBeyond(lines.length + 2000);

    const layout = layOut(this.sections);
    const surroundings = this.surroundingsOf(layout);
    const [first] = layout.functions;
    const foreignness = first && whyForeign(surroundings, lines, () => first.unit.context(surroundings).fn);
    return { ...layout, functions: foreignness ? [] : layout.functions, surroundings, foreignness };
  }

  /** The same object as before where nothing in it changed, which spares each function a comparison. */
  private surroundingsOf({ module, runComments, functions }: Layout): Surroundings {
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

/** Whether the two differ at most within the functions, their names aside. */
function hasSameFunctions(a: Outline, b: Outline): boolean {
  const isSame = ({ unit }: PlacedFunction, index: number): boolean => {
    const other = b.functions[index]!.unit;
    return unit === other || unit.text.name === other.text.name;
  };
  return (
    a.surroundings === b.surroundings &&
    a.isLog === b.isLog &&
    a.functions.length === b.functions.length &&
    a.functions.every(isSame)
  );
}

function keptIfEqual(old: ReadonlySet<string> | undefined, fresh: ReadonlySet<string>): ReadonlySet<string> {
  return old?.size === fresh.size && [...fresh].every((name) => old.has(name)) ? old : fresh;
}
