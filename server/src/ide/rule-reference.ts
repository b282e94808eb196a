// What `explain`, the rule pages and a diagnostic's link say about a rule.
import { DEFAULT_SETTINGS } from '@amdgpu-mir/shared';
import type { Releases } from '../release/release.ts';
import type { Isa } from '../target/isa.ts';
import type { Certainty, Group, Rule } from '../rules/rule.ts';
import { Target } from '../target/target.ts';
import { SourceText, type TextEdit } from '../text/source.ts';
import { Baseline } from '../workspace/baseline.ts';
import { MirDocument } from '../workspace/document.ts';
import { EditLog } from '../workspace/edit-log.ts';
import { gfxNames } from '../workspace/settings.ts';

export const GROUP_TOPICS: Readonly<Record<Group, string>> = {
  syntax: "What llc's parser refuses",
  verify: "What llc's verifier refuses, and wrong code that it accepts",
  flow: 'Dominance, skip blocks, dead branches and EXEC masks',
  export: 'The order and the flags of exports',
  merge: 'Memory accesses that could be one',
  waitcnt: 'Missing counter waits, the job of si-insert-waitcnts',
  hazard: 'Missing wait states and workarounds, the job of post-RA-hazard-rec',
  'sgpr-wait': 'Missing waits for SGPR writes, the job of amdgpu-wait-sgpr-hazards',
  spare: 'NOPs and waits that nothing needs',
  order: 'Reorderings that break a dependence',
  lit: 'RUN and CHECK lines that do not fit the code',
};

const CERTAINTIES: Readonly<Record<Certainty, string>> = {
  llc: 'llc does the same',
  documented: "stated by later LLVM, a public report or AMD's manuals",
  inferred: 'inferred from a known rule, and not confirmed',
  heuristic: 'a heuristic: usually a mistake',
};

/** Features that users switch, and on which a rule may depend. */
const MODES = ['+wavefrontsize64', '+wavefrontsize32', '+xnack', '-xnack', '+cumode', '-cumode'];

/** The first case of the rule's fixture. */
export interface Example {
  readonly text: string;
  /** The earlier version, for a rule that compares two. */
  readonly baseline?: string;
}

export interface RuleDescription {
  readonly code: Rule['code'];
  readonly explanation: string;
  readonly facts: readonly (readonly [name: string, value: string])[];
  readonly example: WorkedExample | undefined;
}

interface WorkedExample {
  /** The earlier version, for a rule that compares two. */
  readonly baseline: readonly string[] | undefined;
  readonly lines: readonly string[];
  readonly finding: string;
  /** The diff's lines start with a space, `-` or `+`. */
  readonly fix: { readonly title: string; readonly diff: readonly string[] } | undefined;
}

export function describeRule(rule: Rule, releases: Releases, example?: Example): RuleDescription {
  const facts: [string, string][] = [
    ['Severity', rule.severity],
    ['GPUs', gpusOf(rule, releases[0].isa)],
  ];
  // A rule about our own working has no outside source to be certain of.
  if (rule.source !== 'amdgpu-mir') facts.push(['Source', rule.source], ['Certainty', CERTAINTIES[rule.certainty]]);
  for (const release of releases.toReversed())
    if (!release.has(rule))
      facts.push([`LLVM ${release.major}`, `lacks this rule, so --rules=llvm-${release.major} leaves it out`]);
  return {
    code: rule.code,
    explanation: rule.explanation,
    facts,
    example: example && workExample(rule, example, releases),
  };
}

function gpusOf({ appliesTo }: Rule, isa: Isa): string {
  if (!appliesTo) return 'all';
  const names = gfxNames(isa);
  let rest = names;
  const parts: string[] = [];
  for (const mattr of ['', ...MODES]) {
    const found = rest.filter((mcpu) => {
      const target = Target.get(isa, { mcpu, mattr })!;
      return (target.waveSize === 64 || target.generation >= 10) && appliesTo(target);
    });
    if (found.length === 0) continue;
    rest = rest.filter((name) => !found.includes(name));
    parts.push((found.length === names.length ? 'all' : found.join(', ')) + (mattr && ` with -mattr=${mattr}`));
  }
  return parts.join('; ') || 'none by default';
}

function workExample({ code }: Rule, example: Example, releases: Releases): WorkedExample | undefined {
  const document = new MirDocument(example.text, releases, DEFAULT_SETTINGS);
  const baseline = example.baseline === undefined ? undefined : new Baseline(SourceText.of(example.baseline));
  const diagnostic = (baseline?.compare(document) ?? document.diagnostics()).find((each) => each.code === code);
  if (!diagnostic) return undefined;
  const [fix] = diagnostic.fixes;
  return {
    baseline: baseline?.source.lines.slice(0, -1),
    lines: document.source.lines.slice(0, -1),
    finding: `Line ${diagnostic.range.start.line + 1}: ${diagnostic.message}`,
    fix: fix && { title: fix.title, diff: diffOf(document.source, fix.edits()) },
  };
}

/** From the line before the first change to the line after the last. */
export function diffOf(source: SourceText, edits: readonly TextEdit[]): string[] {
  const log = new EditLog(source);
  log.record(edits);
  const marked = (mark: string, lines: readonly string[]): string[] => lines.map((line) => (mark + line).trimEnd());
  const diff: string[] = [];
  let next: number | undefined;
  for (const { range, newText } of log.editsTo(source.applyEdits(edits))) {
    const removed = source.lines.slice(range.start.line, range.end.line);
    const added = newText.split('\n').slice(0, -1);
    let kept = 0;
    while (kept < removed.length && removed[kept] === added[kept]) kept++;
    const first = range.start.line + kept;
    diff.push(...marked(' ', source.lines.slice(next ?? Math.max(first - 1, 0), first)));
    diff.push(...marked('-', removed.slice(kept)), ...marked('+', added.slice(kept)));
    next = range.end.line;
  }
  return [...diff, ...marked(' ', source.lines.slice(next).slice(0, 1).filter(Boolean))];
}
