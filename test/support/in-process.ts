// `check`, `diff` and `fix --stdout` without a process: what the conformance kit's suites need of the command line.
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { Refusal } from '../../server/src/cli/command.ts';
import { jsonReporter } from '../../server/src/cli/reporters/json.ts';
import { requireUnderstood } from '../../server/src/cli/understood.ts';
import { Baseline } from '../../server/src/workspace/baseline.ts';
import { fixed, open } from './analyse.ts';

const OPTIONS = {
  format: { type: 'string' },
  stdout: { type: 'boolean' },
  stage: { type: 'string' },
  only: { type: 'string', multiple: true },
} as const;

export function inProcess(args: string[]) {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  const { format: _format, stdout: _stdout, ...settings } = values;
  const [command, ...paths] = positionals;
  try {
    const documents = paths.map((path) => {
      const text = readFileSync(path, 'utf8');
      const document = open(text, settings);
      requireUnderstood(document, { path, text, mark: '', stats: undefined, isNamed: true });
      return document;
    });
    const [path, document] = [paths.at(-1)!, documents.at(-1)!];
    if (command === 'fix') return { status: 0, stdout: fixed(document.source.toString(), settings) };
    const diagnostics = command === 'diff' ? new Baseline(documents[0]!.source).diff(document) : document.diagnostics();
    const reporter = jsonReporter();
    return {
      status: diagnostics.some(({ severity }) => severity === 'error' || severity === 'warning') ? 1 : 0,
      stdout: reporter.file({ path, lines: document.source.lines, diagnostics }) + reporter.end([]),
    };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { status: 2, stdout: '', stderr: error.message };
  }
}
