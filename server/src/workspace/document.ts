import type { Settings } from '@amdgpu-mir/shared';
import { upgradeInParts } from '../fixes/upgrade.ts';
import type { IncludeReader } from '../frontend/asm/expander.ts';
import { asMir } from '../frontend/mir/mir-function.ts';
import { LineReader, type Dialect } from '../frontend/mir/line-reader.ts';
import type { Release, Releases } from '../release/release.ts';
import type { Isa } from '../target/isa.ts';
import { ALL_CHECKS, type RuleSet } from '../rules/index.ts';
import type { FunctionContext } from '../rules/rule.ts';
import { getOrCreate } from '../support/get-or-create.ts';
import { LineList } from '../text/line-list.ts';
import { SourceText, type TextEdit } from '../text/source.ts';
import { assemblyOutlineOf, expand, isAssembly, type Expansion } from './assembly.ts';
import { byPosition, placeDiagnostic, type Diagnostic } from './diagnostic.ts';
import { FileChecker } from './file-checker.ts';
import { layOut } from './layout.ts';
import { LitCaches, LitChecker } from './lit/checker.ts';
import { atFirstAppearance } from './log/first-appearance.ts';
import { passDumpsOf, type PassDump } from './log/history.ts';
import { outlineOf, runCommandsOf, type Outline, type PlacedFunction } from './outline.ts';
import { applyPreferences, checkSilencers } from './preferences.ts';
import { candidatesOf, FITTING_GROUPS, misfitOf, type Candidates } from './release-choice.ts';
import { updateSections, type Section } from './sections.ts';
import { finish } from './steps.ts';
import { reconcileVersions } from './versions.ts';
import type { Steps } from '../support/in-steps.ts';
import { mayPause, resumable } from '../support/resumable.ts';

export type { Outline, PlacedFunction };

export interface Progress {
  readonly done: number;
  readonly total: number;
}

/** Functions share many lines, whose parse is worth keeping up to some tens of megabytes. */
const LINES_KEPT_WHEN_FREEING = 50_000;

/** One file and its caches. After an edit, only the functions that it touched are analysed again. */
export class MirDocument {
  readonly releases: Releases;
  /** For a caller that makes no edits and wants only diagnostics: each function is freed once it is checked. */
  freesFunctions = false;
  private readonly checks: RuleSet;
  private readonly fileChecker: FileChecker;
  private text: SourceText;
  private includeReader: IncludeReader | undefined;
  private chosen: Settings;
  private readers = new Map<string, LineReader>();
  private candidates: Candidates | undefined;
  /** The candidate that the last analysis found to fit best. */
  private bestFit: Release | undefined;
  /** The same text as each candidate's parser and verifier see it. */
  private readonly trials = new Map<Release, MirDocument>();
  private sections: readonly Section[] = [];
  private sectionedLines = LineList.of([]);
  private lastOutline: Outline | undefined;
  private isOutlineStale = true;
  /** Of the current text, settings and includes. Reading the outline may pause after it. */
  private expansion: Expansion | undefined;
  private readonly litCaches = new LitCaches((release, dialect) => this.readerFor(release, dialect));
  private litChecker: LitChecker | undefined;
  private dumps: readonly PassDump[] | undefined;
  private finished: readonly Diagnostic[] | undefined;

  constructor(text: string, releases: Releases, settings: Settings, checks: RuleSet = ALL_CHECKS) {
    this.text = SourceText.of(text);
    this.releases = releases;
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

  get include(): IncludeReader | undefined {
    return this.includeReader;
  }

  /** How assembly's `.include` finds its files. Set it again when one of them has changed. */
  set include(include: IncludeReader | undefined) {
    if (include !== this.includeReader && (this.expansion ?? this.lastOutline?.surroundings.assembly))
      this.invalidate();
    this.includeReader = include;
  }

  get outline(): Outline {
    if (this.isOutlineStale) this.lastOutline = this.readOutline();
    this.isOutlineStale = false;
    return this.lastOutline!;
  }

  /** `outline` has nothing to read. */
  get hasOutline(): boolean {
    return !this.isOutlineStale;
  }

  /** The outline of the text at the last step. */
  *outlineInSteps(): Steps<Outline> {
    while (this.isOutlineStale) {
      yield* resumable(() => this.outline);
      yield;
    }
    return this.outline;
  }

  /** Where the text shows no release, `analyse` may still find that another fits better. */
  get release(): Release {
    return this.outline.surroundings.release;
  }

  /** Completes "because ...". */
  get reasonForRelease(): string {
    const [release, { releases, reason }] = [this.release, this.candidates!];
    return release === releases[0] ? reason : `the file does not fit LLVM ${releases[0].major}`;
  }

  get isa(): Isa {
    return this.release.isa;
  }

  /** Its RUN lines expect something of its text. */
  get isTest(): boolean {
    return this.litCaches.isTest(this.outline);
  }

  /** The file as a lit test. */
  get lit(): LitChecker {
    const { outline, release } = this;
    if (this.litChecker?.outline !== outline) {
      // The candidates before the best fit do not read the file.
      const { releases } = this.candidates!;
      const possible = releases.slice(releases.indexOf(release));
      this.litChecker = new LitChecker(outline, this.text, this.sections, possible, this.litCaches);
    }
    return this.litChecker;
  }

  /** The file as a log. */
  get passDumps(): readonly PassDump[] {
    const { outline } = this;
    return (this.dumps ??= passDumpsOf(outline, this.sections));
  }

  /** The release that `analyse` ends with. It analyses the file only if the text leaves a choice. */
  chooseRelease(): Release {
    if (this.outline && this.candidates!.releases.length > 1) this.diagnostics();
    return this.release;
  }

  /** The same text, read as the same release, to be edited apart. It shares the parse of lines, headers and IR. */
  fork(): MirDocument {
    const fork = new MirDocument('', [this.release], this.chosen, this.checks);
    fork.text = this.text;
    fork.includeReader = this.includeReader;
    fork.readers = this.readers;
    fork.sections = this.sections.map((section) => ({ ...section, unit: section.unit?.fork() }));
    fork.sectionedLines = this.sectionedLines;
    return fork;
  }

  functionAt(line: number): PlacedFunction | undefined {
    return this.outline.functions.find(({ start, end }) => start <= line && line < end);
  }

  /** Between functions, as on a RUN line, the next one is meant; below them all, the last. */
  functionFrom(line: number): PlacedFunction | undefined {
    const { functions } = this.outline;
    return functions.find(({ end }) => line < end) ?? functions.at(-1);
  }

  /** The function's IR, target and stage. It builds the function, but runs no check. */
  contextOf({ unit, part }: PlacedFunction): FunctionContext {
    return unit.context(part.surroundings);
  }

  contextInSteps(placed: PlacedFunction): Steps<FunctionContext> {
    return resumable(() => this.contextOf(placed));
  }

  /** Does the slow part of `diagnosticsOf`. */
  *analyseFunction({ unit, part }: PlacedFunction): Steps {
    if (!unit.cachedDiagnostics(part.surroundings)) yield* unit.analyse(part.surroundings);
  }

  /** One function's diagnostics, without waiting for the rest of the file. A dump has those of earlier dumps too. */
  diagnosticsOf(placed: PlacedFunction): Diagnostic[] {
    const { surroundings } = placed.part;
    if (this.finished && !placed.part.invocation)
      return this.finished.filter((each) => each.function !== undefined && each.sectionStart === placed.start);
    const own = placed.unit.cachedDiagnostics(surroundings) ?? finish(placed.unit.analyse(surroundings));
    return this.settle(own.map((diagnostic) => placeDiagnostic(diagnostic, placed.start, this.text)));
  }

  /** The diagnostics that belong to no function. */
  fileDiagnostics(): Diagnostic[] {
    return (
      this.finished?.filter((each) => each.function === undefined) ??
      this.settle(this.withLitFindings(this.checkFile(this.outline)))
    );
  }

  diagnostics(): readonly Diagnostic[] {
    return finish(this.analyse());
  }

  /**
   * Works in small steps, so that the caller can do other things between them or stop; finished functions
   * stay cached. After an edit between two steps it starts over, so the result is always for the current text.
   */
  *analyse(): Generator<Progress, readonly Diagnostic[]> {
    let switchedTo: Outline | undefined;
    while (!this.finished) {
      for (const _ of this.outlineInSteps()) yield { done: 0, total: 1 };
      const { outline, release } = this;
      const found = yield* this.analyseVersion(outline);
      const best = found && (outline === switchedTo ? release : yield* this.findBestFit(outline, found));
      if (best === release && !this.isStale(outline) && this.isTest)
        yield* this.whileCurrent(outline, this.lit.prepare());
      const once = best === release && !this.isStale(outline) ? yield* this.followLog(outline, found!) : undefined;
      if (!best || this.isStale(outline)) continue;
      this.bestFit = best;
      if (best === release) this.finished = this.settle(this.withLitFindings(once!));
      else {
        this.invalidate();
        switchedTo = this.outline;
      }
    }
    return this.finished;
  }

  private isStale(outline: Outline): boolean {
    return this.isOutlineStale || this.lastOutline !== outline;
  }

  /** `found` is what the outline's release finds. A file that fits the first candidate costs nothing more. */
  private *findBestFit(outline: Outline, found: readonly Diagnostic[]): Generator<Progress, Release | undefined> {
    const { releases } = this.candidates!;
    let [best, least] = [releases[0], Infinity];
    for (const release of releases.length > 1 ? releases : []) {
      const isKnown = release === outline.surroundings.release && this.chosen.only.length === 0;
      const trial = isKnown ? undefined : this.trialOf(release);
      const ownOutline = trial && (yield* this.whileCurrent(outline, trial.outlineInSteps()));
      const own = trial ? ownOutline && (yield* this.whileCurrent(outline, trial.analyseVersion(ownOutline))) : found;
      if (!own || this.isStale(outline)) return undefined;
      const penalty = misfitOf(own);
      if (penalty < least) [best, least] = [release, penalty];
      if (least === 0) break;
    }
    if (this.freesFunctions) this.trials.clear();
    return best;
  }

  private trialOf(release: Release): MirDocument {
    const settings = { ...this.chosen, only: FITTING_GROUPS };
    const trial = this.trials.get(release) ?? new MirDocument('', [release], settings, this.checks);
    this.trials.set(release, trial);
    trial.readers = this.readers;
    trial.freesFunctions = this.freesFunctions;
    trial.settings = settings;
    trial.include = this.includeReader;
    if (trial.text !== this.text) trial.source = this.text;
    return trial;
  }

  /** Undefined after an edit between two steps. */
  private *analyseVersion(outline: Outline): Generator<Progress, Diagnostic[] | undefined> {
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
        if (this.isStale(outline)) return undefined;
      }
      this.free(functions[done]!);
      for (const diagnostic of unit.cachedDiagnostics(surroundings) ?? own) {
        if (diagnostic.rule.isOncePerFile && said.size === said.add(diagnostic.message).size) continue;
        all.push(placeDiagnostic(diagnostic, start, this.text));
      }
    }
    return all.concat(this.checkFile(outline));
  }

  /** The checks of a log and of a lit test come back to functions, so those of a short one are not built twice. */
  private free({ unit, part }: PlacedFunction): void {
    if (!this.freesFunctions) return;
    if ((part.invocation || this.isTest) && this.text.list.length <= LINES_KEPT_WHEN_FREEING) return;
    unit.releaseMemory();
    for (const reader of this.readers.values()) reader.forgetBeyond(LINES_KEPT_WHEN_FREEING);
  }

  private checkFile(outline: Outline): Diagnostic[] {
    return [...this.fileChecker.check(outline, this.text), ...checkSilencers(outline, this.chosen, this.text)];
  }

  /** Undefined after an edit between two steps. */
  private *followLog(outline: Outline, found: Diagnostic[]): Generator<Progress, Diagnostic[] | undefined> {
    if (!outline.parts.some(({ invocation }) => invocation)) return found;
    const steps = atFirstAppearance(found, this.passDumps, this.text, (placed) => this.free(placed));
    return yield* this.whileCurrent(outline, steps);
  }

  /** For the work that follows the functions' checks. Undefined after an edit between two steps. */
  private *whileCurrent<T>(outline: Outline, steps: Generator<unknown, T>): Generator<Progress, T | undefined> {
    const total = outline.functions.length;
    while (!this.isStale(outline)) {
      const step = steps.next();
      if (step.done) return step.value;
      yield { done: total - 1, total };
    }
    return undefined;
  }

  private withLitFindings(found: Diagnostic[]): Diagnostic[] {
    return this.isTest ? found.concat(this.lit.diagnostics()) : found;
  }

  /** What the user sees of all that was found. */
  private settle(found: Diagnostic[]): Diagnostic[] {
    const { release } = this;
    const hasWords = (placed: PlacedFunction): boolean => asMir(this.contextOf(placed).fn).tally.hasOperandsInWords;
    const mayBeNewer = (): boolean =>
      this.candidates!.mayBeNewer || (release === this.releases[0] && this.outline.functions.some(hasWords));
    const upgradeAll = (): TextEdit[] => finish(this.editsOfUpgrade(release));
    const reconciled = reconcileVersions(found.sort(byPosition), this.chosen, release, mayBeNewer, upgradeAll);
    const { isTest } = this;
    const expected = isTest ? this.lit.withExpectations(reconciled) : reconciled;
    return applyPreferences(expected, this.chosen, this.outline, this.text.list, isTest);
  }

  /** Rewrites the file for a release, which need not be the one that it is read as. */
  *editsOfUpgrade(release: Release): Steps<TextEdit[]> {
    const { functions } = yield* this.outlineInSteps();
    if (release !== this.release) return yield* this.trialOf(release).editsOfUpgrade(release);
    const edits: TextEdit[] = [];
    for (const placed of functions) {
      if (placed.unit.text.info.banner) continue;
      yield;
      const { fn } = yield* this.contextInSteps(placed);
      for (const part of upgradeInParts(fn, release)) {
        for (const edit of this.text.placeEdits(part, placed.start)) edits.push(edit);
        yield;
      }
    }
    return edits;
  }

  private invalidate(): void {
    this.isOutlineStale = true;
    this.expansion = undefined;
    this.finished = undefined;
    this.dumps = undefined;
  }

  private readOutline(): Outline {
    const lines = this.text.list;
    const isMir = !isAssembly(lines);
    if (isMir ? lines !== this.sectionedLines : !this.expansion) mayPause(lines);
    if (!isMir && !this.expansion) {
      this.expansion = expand(lines.all, this.includeReader, this.chosen);
      mayPause(this.expansion);
    }
    this.sections = isMir ? updateSections(this.sections, this.sectionedLines, lines) : [];
    this.sectionedLines = isMir ? lines : LineList.of([]);
    for (const reader of this.readers.values()) reader.forgetBeyond(lines.length + 2000);

    const layout = layOut(this.sections);
    const commands = runCommandsOf(layout, this.lastOutline?.surroundings.assembly ? undefined : this.lastOutline);
    this.candidates = candidatesOf(this.releases, layout, commands, this.chosen);
    const { releases } = this.candidates;
    const release = releases.find((each) => each === this.bestFit) ?? releases[0];
    const environment = {
      release,
      settings: this.chosen,
      checks: this.checks.functionChecks,
      readerFor: (dialect: Dialect): LineReader => this.readerFor(release, dialect),
    };
    if (!isMir) return assemblyOutlineOf(this.expansion!, environment, this.lastOutline);
    const old = this.lastOutline?.surroundings.assembly ? undefined : this.lastOutline;
    return outlineOf(layout, commands, lines, environment, old);
  }

  private readerFor(release: Release, dialect: Dialect): LineReader {
    const key = [release.major, ...Object.values(dialect)].join();
    return getOrCreate(this.readers, key, () => new LineReader(release, dialect));
  }
}
