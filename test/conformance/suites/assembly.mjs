// The same code as MIR and as assembly must get the same fixes. llc prints the assembly.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { llcOnMir, llvmMc } from '../../../tools/llvm.mjs';
import { nameOfRun } from '../lib/llc.mjs';
import { dropEveryThird, runLines, targetFlags } from '../lib/mir-text.mjs';
import { fix, withTemporaryFolder } from '../lib/product.mjs';
import { record } from '../lib/tally.mjs';

const WAIT = /^ +S_(NOP|WAITCNT|WAIT_(LOAD|DS|KM)CNT) .*\n/gm;

/** Function name -> its instructions as the assembler prints them, each run of s_nop folded into its total. */
function instructions(target, text) {
  const printed = llvmMc([`-triple=${target.triple}`, ...targetFlags(target)], text);
  const found = new Map();
  if (printed.status !== 0) return found;
  let lines = [];
  for (const line of printed.stdout.split('\n').map((each) => each.replace(/;.*/, '').trim())) {
    const nop = line.match(/^s_nop (\w+)/);
    const earlier = nop && lines.at(-1)?.match(/^<(\d+) wait states>$/);
    if (earlier) lines.pop();
    if (/^[\w$][\w.$]*:$/.test(line)) found.set(line.slice(0, -1), (lines = []));
    else if (nop) lines.push(`<${Number(nop[1]) + 1 + Number(earlier?.[1] ?? 0)} wait states>`);
    else if (/^[a-z]+_\w+( |$)|^exp /.test(line)) lines.push(line);
  }
  return found;
}

const withoutWaits = (lines) => String(lines.filter((line) => !line.startsWith('s_wait')));

/**
 * For finished code, with every third wait and NOP deleted. Safe: only counter waits differ, and ours are more,
 * since assembly has no memory operands to rule a dependence out.
 */
export function assembly(files) {
  withTemporaryFolder((folder) => {
    for (const file of files) {
      const text = dropEveryThird(WAIT, readFileSync(file, 'utf8'));
      for (const target of runLines(text)) judge(text, target, nameOfRun(file, target), folder);
    }
  });
}

function judge(text, target, where, folder) {
  const [mir, source] = ['mir', 's'].map((extension) => join(folder, `code.${extension}`));
  const flags = targetFlags(target);
  const emit = (input) => llcOnMir([`-mtriple=${target.triple}`, ...flags, '-start-before=branch-relaxation'], input);
  const fixedText = (path) => fix(path, ['--only=hazard,waitcnt', ...flags]).stdout;
  const damaged = emit(text);
  writeFileSync(mir, text);
  const wanted = instructions(target, emit(fixedText(mir)).stdout);
  if (damaged.status !== 0 || wanted.size === 0) {
    console.log(`left out, LLVM cannot assemble it: ${where}`);
    return;
  }
  writeFileSync(source, damaged.stdout);
  const fixed = instructions(target, fixedText(source));
  for (const [name, theirs] of [...wanted].filter(([, lines]) => lines.length > 0)) {
    const ours = fixed.get(name) ?? [];
    const at = theirs.findIndex((line, index) => line !== ours[index]);
    const isSafe = withoutWaits(ours) === withoutWaits(theirs) && ours.length > theirs.length;
    record(
      String(ours) === String(theirs) ? 'right' : isSafe ? 'safe' : 'wrong',
      `${where} ${name}`,
      `from MIR "${theirs[at]}", from assembly "${ours[at]}"`,
    );
  }
}
