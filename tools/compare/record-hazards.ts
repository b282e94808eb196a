// Records what llc's passes do to the hazard cases, so that `npm test` can compare without llc. `LLC` names the llc.
import { writeFileSync } from 'node:fs';
import { changes, recordingOf, runsIn } from '../../test/support/hazard-cases.ts';
import { llcOnMir, outputOf } from '../llvm.mjs';

const major = Number(process.argv[2] ?? 22);
// What llc 22 does to the cases that it gets wrong is in their comments.
const runs = [...runsIn('hazards', major), ...(major > 22 ? runsIn('beyond-llc', major) : [])];
const recording = runs.flatMap(({ name, text, pass, isRelative, settings: { mcpu, mattr } }) => {
  const done = llcOnMir(['-mtriple=amdgcn', `-mcpu=${mcpu}`, `-mattr=${mattr}`, `-run-pass=${pass}`], text);
  // A related GPU may lack some of the instructions.
  return isRelative && done.status !== 0 ? [] : [[name, changes(text, outputOf(done), major)]];
});
writeFileSync(recordingOf(major), `${JSON.stringify(Object.fromEntries(recording), undefined, 2)}\n`);
