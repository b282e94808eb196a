import { SourceText } from '../../server/src/text/source.ts';
import { Baseline } from '../../server/src/workspace/baseline.ts';
import { open } from './analyse.ts';

export { SEGMENT_LENGTH } from '../../server/src/mir/segments.ts';

/** An open file. Its findings are what `check` reports, or what `diff` does where there is a baseline. */
export function openCase(text: string, baseline?: string) {
  const document = open(text);
  const pinned = baseline === undefined ? undefined : new Baseline(SourceText.of(baseline));
  return {
    findings: () => ({ source: document.source, diagnostics: pinned?.compare(document) ?? document.diagnostics() }),
    replaceLines(line: number, count: number, newText: string) {
      const range = { start: { line, character: 0 }, end: { line: line + count, character: 0 } };
      document.source = document.source.applyEdits([{ range, newText }]);
    },
  };
}
