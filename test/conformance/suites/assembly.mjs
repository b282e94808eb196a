// The same code as MIR and as assembly must get the same fixes. llc prints the assembly.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { runLines } from '../lib/mir-text.mjs';
import { LLC, product, run, targetFlags } from '../lib/programs.mjs';
import { record } from '../lib/tally.mjs';

const { LLVM_MC = 'llvm-mc-22' } = process.env;

const dropEveryThirdWait = (text) => {
  let seen = 0;
  return text.replace(/^ +S_(NOP|WAITCNT|WAIT_(LOAD|DS|KM)CNT) .*\n/gm, (line) => (seen++ % 3 === 1 ? '' : line));
};

/** Function name -> its instructions as the assembler prints them, each run of s_nop folded into its total. */
function instructions(target, text) {
  const printed = run(LLVM_MC, [`-triple=${target.triple}`, ...targetFlags(target)], text);
  const found = new Map();
  let lines = [];
  for (const line of printed.status === 0
    ? printed.stdout.split('\n').map((each) => each.replace(/;.*/, '').trim())
    : []) {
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
  const folder = mkdtempSync(join(tmpdir(), 'assembly-'));
  const [mir, source] = ['mir', 's'].map((extension) => join(folder, `code.${extension}`));
  for (const file of files) {
    const text = dropEveryThirdWait(readFileSync(file, 'utf8'));
    for (const target of runLines(text)) {
      const where = [basename(file), target.mcpu, target.mattr].filter(Boolean).join(' ');
      const emit = (input) =>
        run(
          LLC,
          [
            `-mtriple=${target.triple}`,
            ...targetFlags(target),
            '-start-before=branch-relaxation',
            '-x',
            'mir',
            '-o',
            '-',
          ],
          input,
        );
      const fix = (path) =>
        product(['fix', '--stdout', '--stage=final', '--only=hazard,waitcnt', ...targetFlags(target), path]).stdout;
      const damaged = emit(text);
      writeFileSync(mir, text);
      const wanted = instructions(target, emit(fix(mir)).stdout);
      if (damaged.status !== 0 || wanted.size === 0) {
        console.log(`left out, LLVM cannot assemble it: ${where}`);
        continue;
      }
      writeFileSync(source, damaged.stdout);
      const fixed = instructions(target, fix(source));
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
  }
  rmSync(folder, { recursive: true });
}
