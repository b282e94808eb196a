// All that the fixtures need from the server.
import { SourceText } from '../../server/src/text/source.ts';
import { Baseline } from '../../server/src/workspace/baseline.ts';
import { open } from './analyse.ts';

export { diffOf } from '../../server/src/ide/rule-reference.ts';
export { ALL_RULES } from '../../server/src/rules/index.ts';

/** What `check` reports, or what `diff` does where there is a baseline. */
export function findingsOf(text: string, baseline?: string) {
  const document = open(text);
  const diagnostics =
    baseline === undefined ? document.diagnostics() : new Baseline(SourceText.of(baseline)).compare(document);
  return { source: document.source, diagnostics };
}
