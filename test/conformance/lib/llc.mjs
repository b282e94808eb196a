// What llc does with a file, on the GPU of a RUN line.
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { llcOnMir } from '../../../tools/llvm.mjs';
import { bodies, firstLine, GROUP_OF_PASS, runLines, targetFlags, withoutSchedMode } from './mir-text.mjs';

export const runPass = (target, pass, text, more = []) =>
  llcOnMir(
    [`-mtriple=${target.triple}`, ...targetFlags(target), ...(target.options ?? []), `-run-pass=${pass}`, ...more],
    text,
  );

export const complaintOf = ({ stderr }) =>
  stderr.match(/(?:error|ERROR|Bad machine code): .*/)?.[0] ?? firstLine(stderr);

/** Why llc's parser or verifier refuses the text; undefined if they accept it. */
export function refusalOf(target, text) {
  const verdict = runPass(target, 'none', text, ['-verify-machineinstrs']);
  return verdict.status === 0 ? undefined : complaintOf(verdict) || 'it crashes';
}

/** Function bodies after `pass`, less memory operands and what llc's counter pass adds on every run. */
export function bodiesAfter(target, pass, text) {
  const printed = runPass(target, pass, text);
  const release = /^( +S_NOP 0\n)? +S_SENDMSG 3,.*\n/gm;
  const plain = printed.stdout.replace(/ :: .*?( \{)?$/gm, '$1');
  return {
    printed,
    found: bodies(target.pass === 'si-insert-waitcnts' ? withoutSchedMode(plain.replace(release, '')) : plain),
  };
}

/** Every RUN line that names one of the passes that insert waits. */
export function* passRuns(files) {
  for (const file of files) {
    const text = readFileSync(file, 'utf8');
    for (const target of runLines(text).filter(({ pass }) => pass in GROUP_OF_PASS)) {
      const where = nameOfRun(file, target);
      const reference = bodiesAfter(target, target.pass, text);
      const flags = [`--only=${GROUP_OF_PASS[target.pass]}`, ...targetFlags(target)];
      if (reference.printed.status === 0) yield { file, text, target, where, flags, reference: reference.found };
      else console.log(`left out, llc refuses it: ${where}: ${complaintOf(reference.printed)}`);
    }
  }
}

export const nameOfRun = (file, { mcpu, mattr }) => [basename(file), mcpu, mattr].filter(Boolean).join(' ');
