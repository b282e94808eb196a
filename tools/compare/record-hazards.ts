// Records what llc's passes do to test/cases/hazards, so that `npm test` can compare without llc.
import { writeFileSync } from 'node:fs';
import { changes, RECORDING, runsIn } from '../../test/support/hazard-cases.ts';
import { llcOnMir, outputOf } from '../llvm.mjs';

const recording = runsIn('hazards').map(({ name, text, pass, settings: { mcpu, mattr } }) => {
  const flags = ['-mtriple=amdgcn', `-mcpu=${mcpu}`, `-mattr=${mattr}`, `-run-pass=${pass}`];
  const output = outputOf(llcOnMir(flags, text));
  return [name, changes(text, output)];
});
writeFileSync(RECORDING, `${JSON.stringify(Object.fromEntries(recording), undefined, 2)}\n`);
