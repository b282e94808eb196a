// Each verdict here is that of FileCheck 22.
import assert from 'node:assert/strict';
import { DirectiveReader } from '../../server/src/frontend/filecheck/directive.ts';
import { blocksOf, matchBlock } from '../../server/src/frontend/filecheck/match.ts';
import { PatternMatcher } from '../../server/src/frontend/filecheck/pattern.ts';

/** `pass`, `unknown`, or the first failure as "DIRECTIVE kind". `checks` is separated by `|C`. */
function verdictOn(checks: string, input: string, budget = 1e6) {
  const reader = new DirectiveReader(new Set(['C']), new Set(['COM']));
  const directives = checks.split(/ \| (?=C)/).flatMap((line) => reader.read(`# ${line}`) ?? []);
  const matcher = Object.assign(new PatternMatcher(), { budget });
  for (const { first, last, start, end } of blocksOf(directives, input, matcher)) {
    const { failure } = matchBlock(directives.slice(first, last), input.slice(start, end), matcher);
    if (failure) return failure === 'unknown' ? failure : `${first + failure.index} ${failure.kind}`;
  }
  return 'pass';
}

const CASES = [
  ['C: a | C: b', 'a\nx\nb\n', 'pass'],
  ['C: b | C: a', 'a\nb\n', '1 absent'],
  ['C:   a \t b ', 'a b\n', 'pass'],
  ['C: a | C-NEXT: b', 'a\nx\nb\n', '1 misplaced'],
  ['C: a | C-NEXT: b', 'a b\nb\n', '1 misplaced'],
  ['C: a | C-SAME: b', 'a b\n', 'pass'],
  ['C: a | C-SAME: b', 'a\nb\n', '1 misplaced'],
  ['C: a | C-EMPTY: | C-NEXT: b', 'a\n\nb\n', 'pass'],
  ['C: a | C-EMPTY:', 'a\nb\n\nc\n', '1 misplaced'],
  ['C: a | C-NOT: x | C: b', 'a\nb\nx\n', 'pass'],
  ['C: a | C-NOT: x', 'a\nb\nx\n', '1 excluded'],
  ['C-COUNT-2: a | C-NEXT: b', 'a\na\nb\n', 'pass'],
  ['C-COUNT-3: a', 'a\na\nb\n', '0 absent'],
  ['C-DAG: b | C-DAG: a | C: c', 'a\nb\nc\n', 'pass'],
  ['C-DAG: a | C-DAG: a', 'a\nb\n', '1 absent'],
  ['C-DAG: b | C-NOT: x | C-DAG: a', 'a\nb\n', '2 absent'],
  ['C-LABEL: f | C: b | C-LABEL: g', 'f\na\ng\nb\n', '1 absent'],
  ['C-LABEL: f | C-NOT: b | C-LABEL: g', 'f\na\ng\nb\n', 'pass'],
  ['C: [[R:v[0-9]+]] = | C: use [[R]]{{$}}', 'v12 = x\nuse v12\n', 'pass'],
  ['C: [[R:v[0-9]+]] = | C: use [[R]]{{$}}', 'v12 = x\nuse v1\n', '1 absent'],
  ['C: {{(x)?}}[[R:a|ab]] | C-SAME: b', 'ab\n', '1 absent'],
  ['C: a{{[^x]*}}b', 'a\nb\n', '0 absent'],
  ['C: {{\\d}}', '1\n', '0 absent'],
  ['C: $a.({{[[:digit:]]+}})', '$a.(12)\n', 'pass'],
  ['C{LITERAL}: [[a]]', '[[a]]\n', 'pass'],
  ['C: a | COM: C: b', 'a\n', 'pass'],
] as const;

describe("FileCheck's matching", () => {
  for (const [checks, input, verdict] of CASES)
    it(`${checks} on ${JSON.stringify(input)}`, () => assert.equal(verdictOn(checks, input), verdict));

  it('does not judge what it cannot match in linear time, or does not read', () => {
    for (const pattern of [
      '[[A:a]] [[A]]',
      '{{(a)\\1}}',
      '[[#N+1]]',
      '[[UNDEFINED]]',
      '{{a',
      '{{(}}',
      '{{(a{999}){999} }}',
    ])
      assert.equal(verdictOn(`C: ${pattern}`, 'b\n'), 'unknown', pattern);
  });

  it('ends on a pattern that makes a backtracking matcher hang', () => {
    assert.equal(verdictOn('C: {{(a*)*(a|aa)+b}}', `${'a'.repeat(5000)}\n`), '0 absent');
  });

  it('gives up when the budget is spent', () => {
    assert.equal(verdictOn('C-COUNT-999999999999: {{x*}}', 'a\n', 1e4), 'unknown');
    assert.equal(verdictOn('C: {{b+}}', `${'a'.repeat(1e5)}b\n`, 1e4), 'unknown');
  });
});
