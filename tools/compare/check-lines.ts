// Writes the CHECK lines of every function, and has llc and FileCheck judge them: `npx tsx tools/compare/check-lines.ts FILE...`.
// A RUN line without FileCheck gets it, with one prefix of its own and one that all share.
import { readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { whyNotWritable, writeChecks } from '../../server/src/workspace/lit/write-checks.ts';
import { withTemporaryFolder } from '../../test/conformance/lib/product.mjs';
import { open } from '../../test/support/analyse.ts';
import { FILECHECK, llcOnMir, run } from '../llvm.mjs';

const llvm = process.env.RULES === 'llvm-23' ? '23' : '22';
let [written, unsure, faults] = [0, 0, 0];

function withFileCheck(text: string): string {
  let count = 0;
  return text.replace(/^# RUN: llc [^|\n]*$/gm, (line) => `${line} | FileCheck -check-prefixes=CHECK,GPU${++count} %s`);
}

function judge(file: string, folder: string): void {
  const { lit, source, outline } = open(withFileCheck(readFileSync(file, 'utf8')), { llvm });
  const [predictor] = lit.predictors;
  if (!predictor) return console.log(`left out, no RUN line to predict: ${basename(file)}`);
  const reasons = outline.functions.map((placed) => whyNotWritable(lit, placed, predictor));
  for (const [index, reason] of reasons.entries())
    if (reason) console.log(`unsure: ${basename(file)} ${outline.functions[index]!.unit.text.name}: ${reason}`);
  unsure += reasons.filter(Boolean).length;
  written += reasons.filter((reason) => !reason).length;
  if (reasons.every(Boolean)) return;

  const text = source.applyEdits(writeChecks(lit, outline.functions, predictor)).toString();
  const path = join(folder, basename(file));
  writeFileSync(path, text);
  const fail = (why: string): void => {
    faults++;
    console.log(`wrong: ${basename(file)}: ${why}`);
  };
  for (const { llc, prefixes } of lit.test.waitRuns) {
    const flags = [
      `-mtriple=${llc.triple ?? 'amdgcn'}`,
      `-mcpu=${llc.mcpu?.name ?? ''}`,
      `-mattr=${llc.mattr}`,
      `-run-pass=${llc.passes.join()}`,
      ...Object.entries(llc.options).map(([name, value]) => `-${name}=${value}`),
    ];
    const output = llcOnMir(flags, text);
    const verdict =
      output.status === 0
        ? run(FILECHECK, [`-check-prefixes=${prefixes.join()}`, '-dump-input=never', path], output.stdout)
        : output;
    if (verdict.status !== 0) fail(`${flags.join(' ')}\n${verdict.stderr.split('\n').slice(0, 12).join('\n')}`);
  }

  const again = open(text, { llvm, only: ['lit'] });
  const warning = again.diagnostics().find(({ severity }) => severity === 'warning');
  if (warning) fail(`we report the result on line ${warning.range.start.line + 1}: ${warning.message}`);
  const edits = writeChecks(again.lit, again.outline.functions, again.lit.predictors[0]!);
  if (again.source.applyEdits(edits).toString() !== text) fail('writing them again changes the file');
}

withTemporaryFolder((folder: string) => process.argv.slice(2).forEach((file) => judge(file, folder)));
console.log(`CHECK lines: ${written} functions written, ${unsure} unsure, ${faults} faults`);
process.exitCode = faults === 0 && written > 0 ? 0 : 1;
