// Matches one RUN line's directives against the predicted output, and keeps only the failures that we are sure of.
import type { CheckDirective } from '../../frontend/filecheck/directive.ts';
import { blocksOf, matchBlock, type BlockResult, type CheckFailure } from '../../frontend/filecheck/match.ts';
import { canonical, type PatternMatcher } from '../../frontend/filecheck/pattern.ts';
import { upToOpcode } from '../../frontend/mir/print-body.ts';
import { partitionPoint } from '../../support/partition-point.ts';
import type { PlacedFunction } from '../outline.ts';
import type { PredictedLine, Prediction } from './predict.ts';
import type { CheckLine } from './test.ts';

export interface PredictedFunction {
  readonly placed: PlacedFunction;
  readonly prediction: Prediction;
}

export interface FailedCheck extends CheckLine, PredictedFunction {
  readonly kind: CheckFailure['kind'];
  /** What llc prints where the directive looks, or else the nearest line with the same opcode. */
  readonly printed: PredictedLine | undefined;
}

export interface RunResult {
  readonly failures: readonly FailedCheck[];
  /** By the line within the file of a `cause`: the first directive that matches what the pass did there. */
  readonly expecting: ReadonlyMap<number, CheckLine>;
}

/** The verdicts on the last version's blocks, by their input. */
export type BlockResults = Map<string, BlockResult & { readonly directives: readonly CheckDirective[] }>;

/** One line of a body, or all the text between two bodies. */
interface OutputPart {
  readonly start: number;
  readonly of: PredictedFunction | undefined;
  readonly line: PredictedLine | undefined;
}

const OPCODE = /(?<![\w[$%.@-])(?:[A-Z][A-Z\d]*_[A-Z\d]\w*|[A-Z]{3,}\b)/;
/** We print next to nothing of the IR and the headers, so only a pattern that cannot match there is judged. */
const OF_BODY = new RegExp(String.raw`${OPCODE.source}|\bbb\.|successors:|liveins: \$`);
const OF_FRAME = /^\s*(?:name|body):/;
/** What llc may spell otherwise at the end of a line. */
const TAIL = / ::|,? debug-|,? (?:pre|post)-instr/;

export function runChecks(
  checks: readonly CheckLine[],
  ir: string,
  functions: readonly PredictedFunction[],
  matcher: PatternMatcher,
  cache: BlockResults,
): RunResult {
  const { text, parts } = outputOf(ir, functions);
  const indexAt = (offset: number): number => partitionPoint(parts, ({ start }) => start <= offset) - 1;
  const directives = checks.map(({ directive }) => directive);
  const failures: FailedCheck[] = [];
  const expecting = new Map<number, CheckLine>();
  const known = new Map(cache);
  cache.clear();
  /** A label may have been found in the wrong place, since the last one that names a function. */
  let isInDoubt = false;
  for (const { first, last, start, end } of blocksOf(directives, text, matcher)) {
    const [own, input] = [directives.slice(first, last), text.slice(start, end)];
    const covered = parts.slice(indexAt(start), indexAt(end - 1) + 1);
    isInDoubt = (isInDoubt && covered[0]!.of !== undefined) || covered.some(({ of }) => of?.prediction.doubt);
    if (isInDoubt) continue;
    const old = known.get(input);
    const isSame = old?.directives.length === own.length && old.directives.every((each, at) => each === own[at]);
    const { matches, failure } = isSame ? old : matchLeniently(own, input, covered, matcher);
    if (matcher.budget > 0) cache.set(input, { directives: own, matches, failure });

    for (const [index, span] of matches) {
      const { of, line } = parts[indexAt(start + span.start)]!;
      const cause = line?.cause === undefined ? undefined : of!.placed.start + line.cause;
      if (cause !== undefined && !expecting.has(cause)) expecting.set(cause, checks[first + index]!);
    }
    if (typeof failure !== 'object') continue;
    const rest = parts.slice(indexAt(start + failure.at), indexAt(end - 1) + 1);
    const failed = isSure(own, failure, rest[0]!) && describe(checks[first + failure.index]!, failure, rest);
    if (failed) failures.push(failed);
  }
  return { failures, expecting };
}

function outputOf(ir: string, functions: readonly PredictedFunction[]): { text: string; parts: OutputPart[] } {
  const [texts, parts]: [string[], OutputPart[]] = [[], []];
  let start = 0;
  const add = (text: string, of?: PredictedFunction, line?: PredictedLine): void => {
    parts.push({ start, of, line });
    texts.push(text);
    start += text.length;
  };
  add(`--- |\n${ir}\n`);
  for (const each of functions) {
    const { lines, texts: own } = each.prediction;
    add(`...\n---\nname: ${each.placed.unit.text.name}\n`);
    add('alignment: 1\nbody: |\n', each);
    lines.forEach((line, index) => add(own[index]!, each, line));
  }
  add('...\n');
  return { text: texts.join(''), parts };
}

/** A block that fails gets a second chance, without the parts of its patterns that are about unsure text. */
function matchLeniently(
  directives: readonly CheckDirective[],
  input: string,
  covered: readonly OutputPart[],
  matcher: PatternMatcher,
): BlockResult {
  const strict = matchBlock(directives, input, matcher);
  const unsure = covered.flatMap(({ line }) => (line?.surePart === undefined ? [] : line));
  if (typeof strict.failure !== 'object' || unsure.length === 0) return strict;
  const opcodes = new Set(
    unsure.flatMap(({ text, surePart, opcode }) =>
      opcode && surePart === upToOpcode(text, opcode) ? opcode.name : [],
    ),
  );
  const shortened = directives.map((directive) => {
    const pattern = canonical(directive.pattern);
    const opcode = OPCODE.exec(pattern);
    const hasUnsureOperands = opcode && [...opcodes].some((name) => name.includes(opcode[0]));
    const end = hasUnsureOperands ? opcode.index + opcode[0].length : pattern.search(TAIL);
    return end < 0 || directive.suffix === 'NOT' ? directive : { ...directive, pattern: pattern.slice(0, end) };
  });
  const lenient = matchBlock(shortened, input, matcher);
  const failed = typeof lenient.failure === 'object' ? directives[lenient.failure.index]! : undefined;
  const mayBeOfUnsureText = failed && (failed.suffix === 'SAME' || !OPCODE.test(failed.pattern));
  return mayBeOfUnsureText ? { ...lenient, failure: 'unknown' } : lenient;
}

function isSure(directives: readonly CheckDirective[], { index, kind }: CheckFailure, { line }: OutputPart): boolean {
  if (kind === 'excluded' && (!line || line.surePart !== undefined)) return false;
  const follows = ({ suffix }: CheckDirective): boolean => suffix === 'NEXT' || suffix === 'SAME' || suffix === 'EMPTY';
  const isPlaced = (directive: CheckDirective): boolean =>
    follows(directive) ||
    directive.suffix === 'LABEL' ||
    directive.suffix === 'NOT' ||
    OF_BODY.test(directive.pattern) ||
    OF_FRAME.test(directive.pattern);
  const failed = directives[index]!;
  const isOfBody = kind === 'excluded' || OF_BODY.test(failed.pattern) || (follows(failed) && line !== undefined);
  return isOfBody && directives.slice(0, index).every(isPlaced);
}

/** `rest` is the block from where the failure is. */
function describe(check: CheckLine, { kind }: CheckFailure, rest: readonly OutputPart[]): FailedCheck | undefined {
  const { suffix, pattern } = check.directive;
  const opcode = OPCODE.exec(pattern)?.[0];
  const printed =
    kind === 'excluded' || suffix === 'SAME'
      ? rest[0]!.line
      : suffix === 'NEXT' || suffix === 'EMPTY'
        ? rest[1]?.line
        : rest.slice(1).find(({ line }) => opcode && line?.opcode?.name === opcode)?.line;
  const of = rest.find((part) => part.of)?.of;
  return of && { ...check, ...of, kind, printed };
}
