import type {
  CheckResult,
  CostResult,
  Document,
  Edit,
  FixResult,
  ReportedDiagnostic,
  Settings,
} from '@amdgpu-mir/shared';
import { withoutRecording } from '../analysis/check-cache.ts';
import type { IncludeReader } from '../frontend/asm/expander.ts';
import type { Releases } from '../release/release.ts';
import type { Rule } from '../rules/rule.ts';
import type { Steps } from '../support/in-steps.ts';
import { SourceText, type TextEdit } from '../text/source.ts';
import { Baseline } from './baseline.ts';
import { costOfDocument, latenciesOf, whyNoCost } from './cost.ts';
import type { Diagnostic } from './diagnostic.ts';
import { MirDocument, type Progress } from './document.ts';
import { applyFixes, editsOfFixes, safeFixes, whyLeftAlone, type FixFilter } from './fix-all.ts';
import { MAX_FILE_SIZE, TOO_LARGE } from './limits.ts';
import { placeOf, refuse, reportOf, textEditsOf, whyNotUnderstood } from './results.ts';
import { finish } from './steps.ts';

const BYTE_ORDER_MARK = '\uFEFF';

/** All that a text is read with. */
export interface Setup {
  readonly releases: Releases;
  readonly settings: Settings;
  readonly include?: IncludeReader | undefined;
}

/** The fixes that keep the meaning, the first fix of every diagnostic, or that of each with one code. */
export type FixChoice = 'safe' | 'all' | Rule['code'];

/**
 * The library's document, which the command line and the server use too. What `Document` declares is published, and gives
 * plain data. The methods that work in steps are the server's, and refuse no text: an editor's may be half typed.
 */
export class ApiDocument implements Document {
  #mir: MirDocument;
  #mark = '';
  #baseline: Baseline | undefined;
  /** The text that `diff` made the baseline of. */
  #before: string | undefined;
  /** A new one for each version, since fixes hold only for the version that they were found in. */
  #reported = new WeakMap<ReportedDiagnostic, Diagnostic>();
  #isExcused = false;

  constructor(text: string, setup: Setup) {
    this.#mir = new MirDocument('', setup.releases, setup.settings);
    this.configure(setup);
    this.text = text;
  }

  /** The analysis, for questions about a line or a pass. Its text and settings change only through this class. */
  get mir(): MirDocument {
    return this.#mir;
  }

  get text(): string {
    return this.#mark + this.#mir.source.toString();
  }

  set text(text: string) {
    this.change(sourceOf(text, 'text'));
    this.#mark = text.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : '';
  }

  get baseline(): Baseline | undefined {
    return this.#baseline;
  }

  /** Why the safe fixes leave the whole text alone, if they do. */
  get leftAlone(): string | undefined {
    return whyLeftAlone(this.#mir);
  }

  configure({ releases, settings, include }: Setup): void {
    const { source } = this.#mir;
    // Nothing that was worked out with other tables holds.
    if (releases !== this.#mir.releases) this.#mir = new MirDocument('', releases, settings);
    this.#mir.settings = settings;
    this.#mir.include = include;
    if (source !== this.#mir.source) this.#mir.source = source;
    this.#reported = new WeakMap();
  }

  edit(edits: readonly Edit[]): void {
    const { source } = this.#mir;
    this.change(source.applyEdits(textEditsOf(edits, source)));
  }

  /** Undefined unpins. */
  pin(source: SourceText | undefined): void {
    this.#baseline = source && new Baseline(source);
    this.#before = undefined;
  }

  /** Throws if nothing of the text was understood, unless the caller `excuses` that: then no later question does. */
  requireUnderstood(excuses?: (cause: string) => boolean): void {
    const cause = this.#isExcused ? undefined : whyNotUnderstood(this.#mir);
    if (cause && excuses?.(cause)) this.#isExcused = true;
    else refuseText('text', cause);
  }

  check(): CheckResult {
    this.requireUnderstood();
    return this.#resultOf(this.#mir.diagnostics());
  }

  /** For a caller that asks nothing afterwards: it keeps nothing for an edit, and frees each function once it is checked. */
  checkOnce(): CheckResult {
    this.#mir.freesFunctions = true;
    return withoutRecording(() => this.check());
  }

  /** What `check` finds, and the reorderings since the baseline. After an edit between two steps it starts over. */
  checkInSteps(): Generator<Progress, [found: readonly Diagnostic[], reorderings: readonly Diagnostic[]]> {
    return this.#afterAnalysis(findingsOf);
  }

  /** Makes the first edit as quick to compare with the baseline as any other. */
  prepareInSteps(): Generator<Progress, void> {
    return this.#afterAnalysis(function* (mir, baseline) {
      if (baseline) yield* baseline.prepare(mir);
    });
  }

  fix(choice: FixChoice = this.#mir.settings.only.length === 0 ? 'safe' : 'all'): FixResult {
    this.requireUnderstood();
    const leftAlone = choice === 'safe' ? this.leftAlone : undefined;
    const applied = leftAlone ? 0 : finish(applyFixes(this.#mir, filterOf(choice)));
    if (applied > 0) this.#reported = new WeakMap();
    return { text: this.text, applied, ...(leftAlone && { leftAlone }), ...this.check() };
  }

  /** The edits that `fix` would make, also to a text that it leaves alone. The document stays as it is. */
  fixInSteps(choice: FixChoice): Generator<Progress, TextEdit[]> {
    return editsOfFixes(this.#mir, filterOf(choice));
  }

  diff(before: string): CheckResult {
    this.requireUnderstood();
    if (this.#before === undefined || this.#before !== before) {
      this.pin(sourceOf(before, 'before'));
      const earlier = this.#baseline!.readLike(this.#mir);
      refuseText('before', whyNotUnderstood(earlier));
      if (earlier.outline.functions.length === 0) refuseText('before', 'it holds no machine function to compare with');
      this.#before = before;
    }
    return this.#resultOf(this.#baseline!.diff(this.#mir));
  }

  /** `gpuOption` is how the user names a GPU. */
  cost(gpuOption = 'the option mcpu'): CostResult {
    this.requireUnderstood();
    refuseText('text', whyNoCost(this.#mir, gpuOption));
    return { latencies: latenciesOf(this.#mir.settings), functions: costOfDocument(this.#mir) };
  }

  editsOfFix(diagnostic: ReportedDiagnostic, index = 0): Edit[] {
    const found = this.#reported.get(diagnostic);
    if (!found) refuse('ERR_BAD_EDIT', 'the diagnostic is not one of this document as it is now; check it again');
    const fix = found.fixes[index];
    if (!fix) refuse('ERR_BAD_EDIT', `${found.code} has no fix with the index ${index}`);
    return fix.edits().map(({ range, newText }) => ({ ...placeOf(range), text: newText }));
  }

  protected change(source: SourceText): void {
    this.#mir.source = source;
    this.#reported = new WeakMap();
  }

  *#afterAnalysis<Result>(work: (mir: MirDocument, baseline?: Baseline) => Steps<Result>): Generator<Progress, Result> {
    for (;;) {
      const mir = this.#mir;
      yield* mir.analyse();
      const [version, baseline, total] = [this.#reported, this.#baseline, mir.outline.functions.length];
      const steps = work(mir, baseline);
      while (this.#mir === mir && this.#reported === version && this.#baseline === baseline) {
        const step = steps.next();
        if (step.done) return step.value;
        yield { done: total - 1, total };
      }
    }
  }

  #resultOf(found: readonly Diagnostic[]): CheckResult {
    const diagnostics = found.map(reportOf);
    for (const [index, reported] of diagnostics.entries()) this.#reported.set(reported, found[index]!);
    return { llvm: this.#mir.release.major, diagnostics };
  }
}

export function withoutMark(text: string): string {
  return text.startsWith(BYTE_ORDER_MARK) ? text.slice(1) : text;
}

function filterOf(choice: FixChoice): FixFilter {
  return choice === 'safe' ? safeFixes : ({ code }) => choice === 'all' || code === choice;
}

function sourceOf(text: string, name: string): SourceText {
  if (typeof text !== 'string') refuseText(name, "it is not a string; read a file with the encoding 'utf8'");
  if (text.length > MAX_FILE_SIZE) refuseText(name, TOO_LARGE);
  return SourceText.of(withoutMark(text));
}

/** The command line puts a file's path before the error's `cause`, in place of the argument's name. */
function refuseText(name: string, cause: string | undefined): void {
  if (cause) refuse('ERR_BAD_TEXT', `${name}: ${cause}`, { cause });
}

function* findingsOf(mir: MirDocument, baseline?: Baseline): Steps<[readonly Diagnostic[], readonly Diagnostic[]]> {
  return [mir.diagnostics(), baseline ? yield* baseline.compareInSteps(mir) : []];
}
