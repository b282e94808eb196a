// The library. It knows neither files nor Node.js, so it also runs in a browser.
import {
  DEFAULT_SETTINGS,
  type CheckResult,
  type CostResult,
  type Document,
  type Edit,
  type FixResult,
  type InputError,
  type Library,
  type Options,
  type ReportedDiagnostic,
  type Settings,
} from '@amdgpu-mir/shared';
import type { IncludeReader } from './frontend/asm/expander.ts';
import { shippedReleases, type Releases } from './release/release.ts';
import { didYouMean, nearestNames } from './rules/nearest.ts';
import { comparePositions, SourceText, type Position, type TextEdit } from './text/source.ts';
import { Baseline } from './workspace/baseline.ts';
import { costOfDocument, latenciesOf, whyNoCost } from './workspace/cost.ts';
import type { Diagnostic } from './workspace/diagnostic.ts';
import { MirDocument } from './workspace/document.ts';
import { MAX_FILE_SIZE, TOO_LARGE } from './workspace/limits.ts';
import { fixDocument, placeOf, reportOf, whyNoBaseline, whyNotUnderstood } from './workspace/results.ts';
import { isMapping, nameOfSetting, overlay, readSettings } from './workspace/settings.ts';

const BYTE_ORDER_MARK = '\uFEFF';
const OPTION_NAMES = [...Object.keys(DEFAULT_SETTINGS).filter((key) => key !== 'tables'), 'includes'];

/** `readTables` gives a file of server/tables by its name, when it is first needed. */
export function createLibrary(readTables: (name: string) => string): Library {
  const releases = shippedReleases(readTables);
  const open: Library['open'] = (text, options = {}) => new OpenDocument(text, options, releases);
  return {
    open,
    check: (text, options) => open(text, options).check(),
    fix: (text, options) => open(text, options).fix(),
    diff: (before, after, options) => open(after, options).diff(before),
    cost: (text, options) => open(text, options).cost(),
  };
}

class OpenDocument implements Document {
  readonly #document: MirDocument;
  #mark = '';
  #baseline: { text: string; analysis: Baseline } | undefined;
  /** Fixes hold only for the version that they were found in. */
  #reported = new WeakMap<ReportedDiagnostic, Diagnostic>();

  constructor(text: string, options: Options, releases: Releases) {
    this.#document = new MirDocument('', releases, settingsOf(options, releases));
    this.#document.include = includeReaderOf(options.includes ?? {});
    this.text = text;
  }

  get text(): string {
    return this.#mark + this.#document.source.toString();
  }

  set text(text: string) {
    this.#change(sourceOf(text, 'text'));
    this.#mark = text.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : '';
  }

  edit(edits: readonly Edit[]): void {
    const { source } = this.#document;
    this.#change(source.applyEdits(textEditsOf(edits, source)));
  }

  check(): CheckResult {
    return this.#resultOf(this.#understood().diagnostics());
  }

  fix(): FixResult {
    const document = this.#understood();
    const outcome = fixDocument(document, document.settings.only.length === 0);
    if (outcome.applied > 0) this.#reported = new WeakMap();
    return { text: this.text, ...outcome, ...this.check() };
  }

  diff(before: string): CheckResult {
    const document = this.#understood();
    if (!this.#baseline || this.#baseline.text !== before) {
      const analysis = new Baseline(sourceOf(before, 'before'));
      const earlier = analysis.readLike(document);
      refuseText('before', whyNotUnderstood(earlier) ?? whyNoBaseline(earlier));
      this.#baseline = { text: before, analysis };
    }
    return this.#resultOf(this.#baseline.analysis.diff(document));
  }

  cost(): CostResult {
    const document = this.#understood();
    refuseText('text', whyNoCost(document, 'the option mcpu'));
    return { latencies: latenciesOf(document.settings), functions: costOfDocument(document) };
  }

  editsOfFix(diagnostic: ReportedDiagnostic, index = 0): Edit[] {
    const found = this.#reported.get(diagnostic);
    if (!found) refuse('ERR_BAD_EDIT', 'the diagnostic is not one of this document as it is now; check it again');
    const fix = found.fixes[index];
    if (!fix) refuse('ERR_BAD_EDIT', `${found.code} has no fix with the index ${index}`);
    return fix.edits().map(({ range, newText }) => ({ ...placeOf(range), text: newText }));
  }

  #change(source: SourceText): void {
    this.#document.source = source;
    this.#reported = new WeakMap();
  }

  #understood(): MirDocument {
    refuseText('text', whyNotUnderstood(this.#document));
    return this.#document;
  }

  #resultOf(found: readonly Diagnostic[]): CheckResult {
    const diagnostics = found.map(reportOf);
    for (const [index, reported] of diagnostics.entries()) this.#reported.set(reported, found[index]!);
    return { llvm: this.#document.release.major, diagnostics };
  }
}

function settingsOf(options: Options, releases: Releases): Settings {
  if (!isMapping(options)) refuse('ERR_BAD_OPTION', 'the options are not an object');
  const unknown = Object.keys(options).find((key) => !OPTION_NAMES.includes(key));
  if (unknown !== undefined)
    refuse('ERR_BAD_OPTION', `unknown option '${unknown}'${didYouMean(nearestNames(unknown, OPTION_NAMES))}`);
  const { valid, problems } = readSettings(options, releases);
  if (problems[0]) refuse('ERR_BAD_OPTION', `${nameOfSetting(problems[0])}: ${problems[0].message}`);
  return overlay(DEFAULT_SETTINGS, { ...valid, only: [...(valid.only ?? [])] });
}

function includeReaderOf(includes: Readonly<Record<string, string>>): IncludeReader {
  if (!isMapping(includes) || Object.values(includes).some((text) => typeof text !== 'string'))
    refuse('ERR_BAD_OPTION', 'includes: it does not map names to strings');
  const texts = new Map(Object.entries(includes));
  return (path) => (texts.has(path) ? { path, text: withoutMark(texts.get(path)!) } : 'its text was not given');
}

function sourceOf(text: string, name: string): SourceText {
  if (typeof text !== 'string') refuseText(name, "it is not a string; read a file with the encoding 'utf8'");
  if (text.length > MAX_FILE_SIZE) refuseText(name, TOO_LARGE);
  return SourceText.of(withoutMark(text));
}

function withoutMark(text: string): string {
  return text.startsWith(BYTE_ORDER_MARK) ? text.slice(1) : text;
}

/** An editor would clamp a wrong place. In a program it is a bug, and clamping would change other code than was meant. */
function textEditsOf(edits: readonly Edit[], { list }: SourceText): TextEdit[] {
  const positionOf = (line: number, column: number): Position => {
    const text = Number.isInteger(line) && line >= 1 && line <= list.length ? list.at(line - 1) : undefined;
    if (text === undefined || !Number.isInteger(column) || column < 1 || column > text.length + 1)
      refuse('ERR_BAD_EDIT', `line ${line}, column ${column} is not in the text; both count from 1`);
    return { line: line - 1, character: column - 1 };
  };
  if (!(Array.isArray(edits) as boolean)) refuse('ERR_BAD_EDIT', 'the edits are not a list');
  const converted = edits.map(({ line, column, endLine, endColumn, text }) => {
    const range = { start: positionOf(line, column), end: positionOf(endLine, endColumn) };
    if (typeof text !== 'string') refuse('ERR_BAD_EDIT', `the edit on line ${line} has no text`);
    if (comparePositions(range.start, range.end) > 0)
      refuse('ERR_BAD_EDIT', `the edit on line ${line} ends before it starts`);
    return { range, newText: text };
  });
  converted.sort(({ range: a }, { range: b }) => comparePositions(a.start, b.start) || comparePositions(a.end, b.end));
  const overlapping = converted.find(
    ({ range }, index) => index > 0 && comparePositions(converted[index - 1]!.range.end, range.start) > 0,
  );
  if (overlapping) refuse('ERR_BAD_EDIT', `two edits overlap on line ${overlapping.range.start.line + 1}`);
  return converted;
}

function refuseText(name: string, cause: string | undefined): void {
  if (cause) refuse('ERR_BAD_TEXT', `${name}: ${cause}`);
}

function refuse(code: InputError['code'], message: string): never {
  throw Object.assign(new Error(message), { code });
}
