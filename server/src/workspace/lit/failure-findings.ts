// Words and fixes for the CHECK lines that will fail.
import type { Fix } from '../../fixes/fix.ts';
import { spanOfPattern } from '../../frontend/filecheck/directive.ts';
import { escapePattern } from '../../frontend/filecheck/pattern.ts';
import { replaceSpan } from '../../frontend/mir/lines.ts';
import type { Finding } from '../../rules/rule.ts';
import { groupBy } from '../../support/group-by.ts';
import { listOf } from '../../support/wording.ts';
import { rangeOn } from '../../text/source.ts';
import type { Predictor } from './predictor.ts';
import type { FailedCheck, RunResult } from './run-checks.ts';
import type { WaitRun } from './test.ts';
import { whyNotWritable, writeChecks, type TestVersion } from './write-checks.ts';
import { withGetter } from '../../support/with-getter.ts';

const UNUSED_DEPCTR_BITS = 0x60;

/** One for each line, with all the GPUs that it fails on. */
export function findingsOfFailures(
  results: ReadonlyMap<WaitRun, RunResult>,
  version: TestVersion,
  predictor: Predictor,
): Finding[] {
  const all = [...results.values()].flatMap(({ failures }) => failures);
  const older = version.outline.surroundings.settings.llvm === 'auto' ? all.find(isOfOlderLlc) : undefined;
  if (older) {
    const message = `An llc before LLVM 22 prints this, so the CHECK lines are not matched: llc ${predictor.release.major} ${reasonOf(older)}`;
    return [{ range: rangeOn(older.line, spanOfPattern(older.directive)), severity: 'info', message }];
  }
  const byLine = groupBy(all, ({ line }) => line);
  return Array.from(byLine.values(), (failures) => {
    const { line, directive, placed } = failures[0]!;
    const sentences = Array.from(groupBy(failures, reasonOf), ([reason, same], index) => {
      const gpus = listOf([...new Set(same.map(({ prediction }) => prediction.gpu))]);
      return `${index === 0 ? 'This check will fail on' : 'On'} ${gpus}: llc ${predictor.release.major} ${reason}`;
    });
    const span = spanOfPattern(directive);
    const finding = {
      range: rangeOn(line, span.start < span.end ? span : directive),
      message: sentences.join('. '),
    };
    return withGetter(finding, 'fixes', () => {
      const readers = [...results.keys()].filter(({ prefixes }) => prefixes.includes(directive.prefix));
      const isSameForAll = sentences.length === 1 && failures.length === readers.length;
      const rewrite: Fix = {
        title: `Update the CHECK lines of ${placed.unit.text.name}`,
        edits: () => writeChecks(version, [placed], predictor),
      };
      return [
        ...(isSameForAll ? fixOfLine(failures[0]!) : []),
        ...(whyNotWritable(version, placed, predictor) ? [] : [rewrite]),
      ];
    });
  });
}

/** Before LLVM 22, llc set the unused bits of S_WAITCNT_DEPCTR, and put at most 8 wait states in one S_NOP. */
function isOfOlderLlc({ directive: { pattern }, printed }: FailedCheck): boolean {
  const depctr = Number(/\bS_WAITCNT_DEPCTR\s+(\d+)/.exec(pattern)?.[1]);
  const nop = Number(/\bS_NOP (\d+)/.exec(printed?.text ?? '')?.[1]);
  return (depctr & UNUSED_DEPCTR_BITS) === UNUSED_DEPCTR_BITS || (nop > 7 && /\bS_NOP\s+7\b/.test(pattern));
}

function reasonOf({ kind, printed, directive: { suffix, count } }: FailedCheck): string {
  const text = printed && (printed.text === '' ? 'a blank line' : `'${printed.text.trim()}'`);
  if (kind === 'excluded') return `prints ${text}`;
  if (suffix === 'NEXT' || suffix === 'EMPTY')
    return text ? `prints ${text} on the next line` : 'prints no instruction on the next line';
  if (suffix === 'SAME') return text ? `prints ${text} on that line` : 'does not print this on that line';
  if (count > 1) return `prints this fewer than ${count} times after the last match`;
  return `does not print this after the last match${text ? `, but ${text}` : ''}`;
}

/** Where the line has the right opcode and other operands. */
function fixOfLine({ line, directive, printed, kind }: FailedCheck): Fix[] {
  const { suffix, pattern, isLiteral } = directive;
  const hasOpcode = printed?.opcode && pattern.split(/\W+/).includes(printed.opcode.name);
  if (!hasOpcode || kind === 'excluded' || (suffix && suffix !== 'NEXT') || isLiteral || pattern.includes('[['))
    return [];
  const text = escapePattern((printed.surePart ?? printed.text).trim());
  const anchor = pattern.trimEnd().endsWith('{{$}}') && printed.surePart === undefined ? '{{$}}' : '';
  return [{ title: `Expect ${text}`, edits: () => [replaceSpan(line, spanOfPattern(directive), text + anchor)] }];
}
