// LLVM's tests of the passes that insert waits, with llc 22 and FileCheck as the judge.
import { readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { FILECHECK, LLC, run } from '../../../tools/llvm.mjs';
import { check, product, withTemporaryFolder } from '../lib/product.mjs';
import { describe, isProblem, recordFault } from '../lib/tally.mjs';

const PASS = /-run-pass[= ](post-RA-hazard-rec|si-insert-waitcnts|amdgpu-wait-sgpr-hazards) /;
const EXPECTED_WAIT = /^(\s*[#;] *[\w-]+: +(?:S_NOP|S_WAITCNT|S_WAITCNT_DEPCTR|S_WAIT_\w+CNT) )(\d+)\s*$/;
const MUTANTS = 3;
const isAboutPass = (each) => isProblem(each) && /^(lit|hazard|waitcnt|sgpr-wait)\//.test(each.code);

/** The RUN lines as pairs of argument lists, or undefined unless each is `llc -run-pass=PASS ... | FileCheck ...`. */
function pipelines(text) {
  const lines = [...text.matchAll(/^# ?RUN: (.*)/gm)].map(([, line]) => line);
  const pairs = lines.map((line) => PASS.test(line) && line.match(/^llc ([^|<>\\"']*)\| *FileCheck ([^|<>\\"']*)$/));
  return pairs.length > 0 && pairs.every(Boolean)
    ? pairs.map((pair) => pair.slice(1).map((words) => words.trim().split(/ +/)))
    : undefined;
}

function passes(file, commands) {
  const named = (words) => words.map((word) => word.replace('%s', file));
  return commands.every(([compile, match]) => {
    const output = run(LLC, named(compile));
    return output.status === 0 && run(FILECHECK, named(match), output.stdout).status === 0;
  });
}

/**
 * A plain `fix` leaves a test alone. One that passes has no warning about its pass or its CHECK lines. With the number
 * of one expected wait changed so that FileCheck fails, it has a `lit/` warning.
 */
export function lit(files) {
  withTemporaryFolder((folder) => files.forEach((file) => judge(file, folder)));
}

function judge(file, folder) {
  const text = readFileSync(file, 'utf8');
  const name = basename(file);
  const commands = pipelines(text);
  if (!commands || !passes(file, commands)) return;
  recordFault(`${name}, fix`, product(['fix', '--stdout', file]).stdout !== text && 'a plain fix changes the test');
  const noise = check([file], ['--rules=llvm-22', '--llvm=22']).get(file).find(isAboutPass);
  recordFault(`${name}, as it is`, noise && describe(noise));

  const lines = text.split('\n');
  const places = lines.flatMap((line, index) => (EXPECTED_WAIT.test(line) ? [index] : []));
  const chosen = new Set(
    Array.from({ length: MUTANTS }, (_, round) => places[Math.floor((round * places.length) / MUTANTS)]),
  );
  for (const at of places.length > 0 ? chosen : []) {
    const mutant = join(folder, name);
    const changed = lines[at].replace(EXPECTED_WAIT, (_, start, count) => start + (Number(count) + 1));
    writeFileSync(mutant, lines.with(at, changed).join('\n'));
    if (passes(mutant, commands)) continue;
    const found = check([mutant], ['--rules=llvm-22', '--llvm=22']).get(mutant);
    recordFault(
      `${name}, line ${at + 1} changed`,
      !found.some((each) => isProblem(each) && each.code.startsWith('lit/')) && 'FileCheck fails, and we are silent',
    );
  }
}
