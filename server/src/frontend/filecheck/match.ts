// FileCheck's matching: the labels cut the input into blocks, and each block is checked until a directive fails.
import type { Span } from '../../text/source.ts';
import type { CheckDirective } from './directive.ts';
import type { PatternMatcher, Search } from './pattern.ts';

/** It spans the input from the start of its label to the end of the next label. */
export interface CheckBlock extends Span {
  /** Where its directives start and end in the list. The first is its label, unless it is the first block. */
  readonly first: number;
  readonly last: number;
}

export interface CheckFailure {
  /** Among the block's directives. */
  readonly index: number;
  /** `misplaced`: a -NEXT, -SAME or -EMPTY matches on another line. `excluded`: a -NOT matches. */
  readonly kind: 'absent' | 'misplaced' | 'excluded';
  /** Where the search began; for `excluded`, where the match is. */
  readonly at: number;
}

export interface BlockResult {
  /** What the directives before the failure matched, by their index. A -COUNT spans all its matches. */
  readonly matches: ReadonlyMap<number, Span>;
  readonly failure: CheckFailure | 'unknown' | undefined;
}

/** As in FileCheck, nothing after a label that is not found is checked; nor is the block before it. */
export function blocksOf(directives: readonly CheckDirective[], input: string, matcher: PatternMatcher): CheckBlock[] {
  const blocks: CheckBlock[] = [];
  let [first, start, from] = [0, 0, 0];
  for (const [index, { suffix, pattern, isLiteral }] of directives.entries()) {
    if (suffix !== 'LABEL') continue;
    const label = matcher.search(pattern, isLiteral, input, from, new Map());
    if (typeof label === 'string') return blocks;
    if (index > first) blocks.push({ first, last: index + 1, start, end: label.end });
    [first, start, from] = [index, label.start, label.end];
  }
  return [...blocks, { first, last: directives.length, start, end: input.length }];
}

/** `input` is the block's, and canonical. Variables of other blocks are not known. */
export function matchBlock(directives: readonly CheckDirective[], input: string, matcher: PatternMatcher): BlockResult {
  const block = new BlockMatcher(directives, input, matcher);
  return { failure: block.run(), matches: block.matches };
}

type Outcome = BlockResult['failure'];

class BlockMatcher {
  readonly matches = new Map<number, Span>();
  private readonly variables = new Map<string, string>();
  private readonly directives: readonly CheckDirective[];
  private readonly input: string;
  private readonly matcher: PatternMatcher;
  /** The end of the last match. */
  private position = 0;
  /** The -NOTs since then. */
  private excluded: number[] = [];

  constructor(directives: readonly CheckDirective[], input: string, matcher: PatternMatcher) {
    this.directives = directives;
    this.input = input;
    this.matcher = matcher;
  }

  run(): Outcome {
    const { directives } = this;
    for (let index = 0; index < directives.length; index++) {
      const first = index;
      const { suffix } = directives[index]!;
      while (suffix === 'DAG' && directives[index + 1]?.suffix === 'DAG') index++;
      if (suffix === 'NOT') this.excluded.push(index);
      else {
        const failure = suffix === 'DAG' ? this.matchDags(first, index) : this.matchInOrder(index);
        if (failure) return failure;
      }
    }
    return this.advance({ start: this.input.length, end: this.input.length });
  }

  private matchInOrder(index: number): Outcome {
    const { suffix, count } = this.directives[index]!;
    let all: Span | undefined;
    for (let round = 0; round < count; round++) {
      const at = all?.end ?? this.position;
      const found = this.search(index, at);
      if (typeof found === 'string') return found === 'unknown' ? found : { index, kind: 'absent', at };
      all = { start: all?.start ?? found.start, end: found.end };
    }
    if (!all) return 'unknown';
    const lineEnds = suffix === 'SAME' ? 0 : suffix === 'NEXT' || suffix === 'EMPTY' ? 1 : undefined;
    if (lineEnds !== undefined && this.input.slice(this.position, all.start).split('\n', 3).length - 1 !== lineEnds)
      return { index, kind: 'misplaced', at: this.position };
    this.matches.set(index, all);
    return this.advance(all);
  }

  /** They match in any order, and not where another of the group has. */
  private matchDags(first: number, last: number): Outcome {
    const taken: Span[] = [];
    for (let index = first; index <= last; index++) {
      for (let from = this.position; !this.matches.has(index);) {
        const found = this.search(index, from);
        if (typeof found === 'string')
          return found === 'unknown' ? found : { index, kind: 'absent', at: this.position };
        this.matcher.budget -= taken.length;
        const other = taken.find(({ start, end }) => start < found.end && found.start < end);
        if (other) from = other.end;
        else this.matches.set(index, taken[taken.push(found) - 1]!);
      }
    }
    return this.advance(taken.reduce((a, b) => ({ start: Math.min(a.start, b.start), end: Math.max(a.end, b.end) })));
  }

  /** Moves past a match, unless a -NOT matches on the way to it. */
  private advance({ start, end }: Span): Outcome {
    for (const index of this.excluded) {
      const found = this.search(index, this.position, this.input.slice(0, start));
      if (found !== 'absent') return found === 'unknown' ? found : { index, kind: 'excluded', at: found.start };
    }
    [this.position, this.excluded] = [end, []];
    return undefined;
  }

  private search(index: number, from: number, input = this.input): Search {
    const { suffix, pattern, isLiteral } = this.directives[index]!;
    if (suffix !== 'EMPTY') return this.matcher.search(pattern, isLiteral, input, from, this.variables);
    const end = input.indexOf('\n\n', from);
    return end < 0 ? 'absent' : { start: end + 1, end: end + 1 };
  }
}
