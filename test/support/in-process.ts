// `check`, `diff` and `fix --stdout` without a process: what the conformance kit's suites need of the command line.
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { DEFAULT_SETTINGS } from '@amdgpu-mir/shared';
import { ApiDocument } from '../../server/src/workspace/api-document.ts';
import { fixed } from './analyse.ts';
import { releases } from './isa.ts';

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
  const texts = paths.map((path) => readFileSync(path, 'utf8'));
  try {
    const document = new ApiDocument(texts.at(-1)!, { releases, settings: { ...DEFAULT_SETTINGS, ...settings } });
    document.requireUnderstood();
    if (command === 'fix') return { status: 0, stdout: fixed(document.text, settings) };
    const result = command === 'diff' ? document.diff(texts[0]!) : document.check();
    return {
      status: result.diagnostics.some(({ severity }) => severity === 'error' || severity === 'warning') ? 1 : 0,
      stdout: JSON.stringify({ files: [{ path: paths.at(-1), ...result }], failures: [] }),
    };
  } catch (error) {
    if (error.code !== 'ERR_BAD_TEXT') throw error;
    return { status: 2, stdout: '', stderr: error.cause };
  }
}
