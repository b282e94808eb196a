import type { Settings } from '@amdgpu-mir/shared';
import { upgrade } from '../fixes/upgrade.ts';
import { LineReader, type Dialect } from '../frontend/mir/line-reader.ts';
import type { Isa } from '../target/isa.ts';
import { ALL_CHECKS, type RuleSet } from '../rules/index.ts';
import type { FunctionContext } from '../rules/rule.ts';
import { LineList } from '../text/line-list.ts';
import { SourceText, type TextEdit } from '../text/source.ts';
import { byPosition, placeDiagnostic, type Diagnostic } from './diagnostic.ts';
import { FileChecker } from './file-checker.ts';
import { layOut } from './layout.ts';
import { outlineOf, type Outline, type PlacedFunction } from './outline.ts';
import { applyPreferences, checkSilencers } from './preferences.ts';
import { updateSections, type Section } from './sections.ts';
import { reconcileVersions } from './versions.ts';

export type { Outline, PlacedFunction };

export interface Progress {
  readonly done: number;
  readonly total: number;
}

/** One file and its caches. After an edit, only the functions that it touched are analysed again. */
export class MirDocument {
  readonly isa: Isa;
  private readonly checks: RuleSet;
  private readonly fileChecker: FileChecker;
  private text: SourceText;
  private chosen: Settings;
  private readonly readers = new Map<string, LineReader>();
  private sections: readonly Section[] = [];
  private sectionedLines = LineList.of([]);
  private lastOutline: Outline | undefined;
  private isOutlineStale = true;
  private finished: readonly Diagnostic[] | undefined;

  constructor(text: string, isa: Isa, settings: Settings, checks: RuleSet = ALL_CHECKS) {
    this.text = SourceText.of(text);
    this.isa = isa;
    this.chosen = settings;
    this.checks = checks;
    this.fileChecker = new FileChecker(checks.fileChecks);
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
  contextOf({ unit, part }: PlacedFunction): FunctionContext {
    return unit.context(part.surroundings);
  }

  /** One function's diagnostics, without waiting for the rest of the file. */
  diagnosticsOf(placed: PlacedFunction): Diagnostic[] {
    const { surroundings } = placed.part;
    if (this.finished)
      return this.finished.filter((each) => each.function !== undefined && each.sectionStart === placed.start);
    const own = placed.unit.cachedDiagnostics(surroundings) ?? finish(placed.unit.analyse(surroundings));
    return this.settle(own.map((diagnostic) => placeDiagnostic(diagnostic, placed.start, this.text)));
  }

  /** The diagnostics that belong to no function. */
  fileDiagnostics(): Diagnostic[] {
    return this.finished?.filter((each) => each.function === undefined) ?? this.settle(this.checkFile(this.outline));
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
    const { functions } = outline;
    const all: Diagnostic[] = [];
    const said = new Set<string>();
    for (let done = 0; done < functions.length; done++) {
      const { unit, start, part } = functions[done]!;
      const { surroundings } = part;
      let own = unit.cachedDiagnostics(surroundings);
      const steps = own ? undefined : unit.analyse(surroundings);
      while (!own) {
        const step = steps!.next();
        if (step.done) own = step.value;
        yield { done, total: functions.length };
        if (this.isOutlineStale || this.lastOutline !== outline) return;
      }
      for (const diagnostic of own) {
        if (diagnostic.rule.isOncePerFile && said.size === said.add(diagnostic.message).size) continue;
        all.push(placeDiagnostic(diagnostic, start, this.text));
      }
    }
    this.finished = this.settle(all.concat(this.checkFile(outline)));
  }

  private checkFile(outline: Outline): Diagnostic[] {
    return [...this.fileChecker.check(outline, this.text), ...checkSilencers(outline, this.chosen, this.text)];
  }

  /** What the user sees of all that was found. */
  private settle(found: Diagnostic[]): Diagnostic[] {
    const reconciled = reconcileVersions(found.sort(byPosition), this.chosen, this.isa, () => this.editsOfUpgrade());
    return applyPreferences(reconciled, this.chosen, this.outline, this.text.list);
  }

  private editsOfUpgrade(): TextEdit[] {
    const written = this.outline.functions.filter(({ unit }) => !unit.text.banner);
    return written.flatMap((placed) => this.text.placeEdits(upgrade(this.contextOf(placed).fn), placed.start));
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

    const environment = {
      isa: this.isa,
      settings: this.chosen,
      checks: this.checks.functionChecks,
      readerFor: (dialect: Dialect): LineReader => this.readerFor(dialect),
    };
    return outlineOf(layOut(this.sections), lines, environment, this.lastOutline);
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
