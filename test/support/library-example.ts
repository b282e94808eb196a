import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

/** Runs and type-checks the example of docs/library.md in a project that has the package. */
export function assertExampleRuns(cwd: string) {
  const page = readFileSync('docs/library.md', 'utf8');
  const blockOf = (language: string) => page.match(new RegExp(`\`\`\`${language}\n([^]*?)\`\`\``))![1];
  writeFileSync(join(cwd, 'example.mjs'), blockOf('js'));
  assert.equal(execFileSync(process.execPath, ['example.mjs'], { cwd, encoding: 'utf8' }), blockOf('text'));

  const typed = blockOf('js').replace('const options', "const options: import('amdgpu-mir').Options");
  // If the declarations were lost, every value would be `any` and these would pass.
  const wrong = ["check('', { stage: 'late' });", 'document.cost().functions[0].cycles;'];
  const prelude = 'declare const console: { log(...values: unknown[]): void };\n';
  writeFileSync(join(cwd, 'example.mts'), [prelude + typed, ...wrong].join('\n// @ts-expect-error\n'));
  const flags = '--ignoreConfig --noEmit --strict --module nodenext --lib es2020 example.mts'.split(' ');
  const tsc = spawnSync(process.execPath, [resolve('node_modules/typescript/bin/tsc'), ...flags], { cwd });
  assert.equal(tsc.status, 0, String(tsc.stdout));
}
