// Records what llc's passes do to test/cases/hazards, so that `npm test` can compare without llc.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { changes, RECORDING, runsIn } from '../test/support/hazard-cases.ts';

const recording = runsIn('hazards').map(({ name, text, pass, settings: { mcpu, mattr } }) => {
  const flags = ['-mtriple=amdgcn', `-mcpu=${mcpu}`, `-mattr=${mattr}`, `-run-pass=${pass}`, '-x', 'mir', '-o', '-'];
  const output = execFileSync(process.env.LLC ?? 'llc-22', flags, {
    input: text,
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  });
  return [name, changes(text, output)];
});
writeFileSync(RECORDING, `${JSON.stringify(Object.fromEntries(recording), undefined, 2)}\n`);
