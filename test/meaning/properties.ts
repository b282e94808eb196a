// Edits one function at random, as a user would, and holds the product's answers against the interpreter's.
import { clusterExports } from '../../server/src/ide/cluster-exports.ts';
import { moveInstruction } from '../../server/src/ide/move.ts';
import { SourceText } from '../../server/src/text/source.ts';
import { Baseline } from '../../server/src/workspace/baseline.ts';
import { open } from '../support/analyse.ts';
import { judgeOf } from './interpreter/compare.ts';
import { MUTATIONS, type Random } from './mutations.ts';

export interface Fault {
  readonly property: string;
  readonly message: string;
  readonly before: string;
  readonly after: string;
}

export class Results {
  /** How often each property had something to judge. */
  readonly counts = new Map<string, number>();
  readonly faults: Fault[] = [];

  count(property: string) {
    this.counts.set(property, (this.counts.get(property) ?? 0) + 1);
  }
}

/** The fixes that are not safe, and yet promise to change no value that is defined. */
const KEEPS_MEANING =
  /^(?:Merge into|Export the positions|(?:Move|Mark|Drop) .*(?:definition|write))|^(?:Move|Take|Hand) .*'undef'/;
const isProblem = ({ severity }: { severity: string }) => severity === 'error' || severity === 'warning';
const labelsOf = (text: string) => String(text.match(/^\s*bb\.\d+/gm));

/** `text` is a file with one function and a RUN line. */
export class Trial {
  private readonly text: string;
  private readonly lines: string[];
  private readonly places: number[];
  private readonly random: Random;
  private readonly results: Results;
  private readonly document;
  private readonly judge;

  constructor(text: string, random: Random, results: Results) {
    [this.text, this.random, this.results] = [text, random, results];
    this.lines = text.split('\n');
    const body = this.lines.findIndex((line) => line.startsWith('body:'));
    const all = this.lines.flatMap((line, at) =>
      at > body && /^ {4}(?!successors|liveins)[^\s;}]/.test(line) ? [at] : [],
    );
    // Real code is mostly arithmetic, so the rest is picked more often.
    const rare = all.filter((at) =>
      /::|WAIT|BARRIER|undef|\$exec\w* =|SAVEEXEC|CALL|S_SET|INLINEASM/.test(this.lines[at]!),
    );
    this.places = [...all, ...rare, ...rare, ...rare];
    this.document = open(text);
    this.judge = judgeOf(text);
  }

  /** Holds the key down on an instruction or a selection. */
  moves(times: number) {
    for (let time = 0; time < times; time++) {
      this.load(this.text);
      const [direction, size] = [this.random(2) ? 'up' : 'down', this.random(2) * (1 + this.random(3))] as const;
      let line = this.place();
      for (let presses = 1 + this.random(6); presses > 0; presses--, line += direction === 'up' ? -1 : 1) {
        const move = moveInstruction(this.document, line, direction, line + size);
        if (!move || 'refusal' in move) break;
        this.document.source = this.document.source.applyEdits(move.edits());
        if (!this.keeps(size > 0 ? 'group move' : 'move', this.text, this.document.source.toString())) break;
      }
    }
  }

  clustering() {
    const line = this.lines.findIndex((each) => /^\s+EXP/.test(each));
    const move = line < 0 ? undefined : clusterExports(this.load(this.text), line);
    if (move && 'edits' in move)
      this.keeps('clustering', this.text, this.document.source.applyEdits(move.edits()).toString());
  }

  /** Those of the text as it is, and after a mistake. */
  fixes(mistakes: number, mostFixes: number) {
    for (let time = 0; time <= mistakes; time++) {
      const before = time === 0 ? this.text : this.mutate().text;
      const offered = this.load(before)
        .diagnostics()
        .flatMap(({ code, fixes }) => fixes.map((fix) => ({ code, fix })))
        .filter(
          ({ code, fix }) => (fix.isSafe || KEEPS_MEANING.test(fix.title)) && (time === 0 || !code.startsWith('merge')),
        );
      const chosen = Array.from(
        { length: Math.min(mostFixes, offered.length) },
        () => offered.splice(this.random(offered.length), 1)[0]!,
      );
      const edited = chosen.map(({ fix }) => this.document.source.applyEdits(fix.edits()).toString());
      for (const [at, { code, fix }] of chosen.entries()) {
        const property = fix.isSafe ? 'safe fix' : `${code.split('/')[0]} fix`;
        if (labelsOf(edited[at]!) === labelsOf(before)) this.keeps(property, before, edited[at]!, `${fix.title}: `);
      }
    }
  }

  diffs(times: number) {
    const baseline = new Baseline(SourceText.of(this.text));
    for (let time = 0; time < times; time++) {
      const { name, text } = this.mutate();
      const difference = text === this.text ? undefined : this.judge(text);
      if (!difference) continue;
      this.results.count(`diff of a ${name}`);
      if (baseline.diff(this.load(text)).some(isProblem)) continue;
      // A stale flag is an error of the new version by itself, whatever it is compared with.
      if (difference.kind === 'stale-flag' && this.reports(text, /^(?:verify|flow)/)) continue;
      this.results.faults.push({
        property: `diff of a ${name}`,
        message: difference.message,
        before: this.text,
        after: text,
      });
    }
  }

  private keeps(property: string, before: string, after: string, prefix = '') {
    this.results.count(property);
    const difference = (before === this.text ? this.judge : judgeOf(before))(after);
    // In finished code a move may leave its wait behind, which is then reported with its fix.
    if (!difference || (difference.kind === 'early-read' && this.reports(after, /^waitcnt/))) return !difference;
    this.results.faults.push({ property, message: prefix + difference.message, before, after });
    return false;
  }

  private reports(text: string, codes: RegExp) {
    return this.load(text)
      .diagnostics()
      .some((each) => isProblem(each) && codes.test(each.code));
  }

  private load(text: string) {
    this.document.source = SourceText.of(text);
    return this.document;
  }

  private place() {
    return this.places[this.random(this.places.length)]!;
  }

  private mutate() {
    const [name, mutation] = MUTATIONS[this.random(MUTATIONS.length)]!;
    return { name, text: mutation(this.lines, this.place(), this.random).join('\n') };
  }
}

/** The lines that differ, with a few around them. */
export function describeFault({ property, message, before, after }: Fault) {
  const [old, fresh] = [before.split('\n'), after.split('\n')];
  const start = old.findIndex((line, at) => line !== fresh[at]);
  const end = old.findLastIndex((line, at) => line !== fresh[at + fresh.length - old.length]) - old.length + 1;
  const part = (lines: string[]) => lines.slice(start - 1, lines.length + end + 1).join('\n');
  return `${property}: ${message}\n  before:\n${part(old)}\n  after:\n${part(fresh)}`;
}
