// Asks llc 22 and 23 about each row of docs/hardware.md, and records the answers. LLC and LLC_23 name the two programs.
import { writeFileSync } from 'node:fs';
import { groupBy } from '../../server/src/support/group-by.ts';
import { diagnose } from '../../test/support/analyse.ts';
import { SECTIONS } from '../docs/hardware-rows/index.ts';
import { ANSWERS, type Answers } from '../docs/hardware-rows/page.ts';
import { probesOf, questionOf, waitStatesIn } from '../docs/hardware-rows/row.ts';
import { LLC, outputOf, run } from '../llvm.mjs';

const PROGRAMS = { 22: LLC, 23: process.env.LLC_23 ?? 'out/llvm-23/llc-23' };

const questions = SECTIONS.flatMap(({ rows }) =>
  rows.flatMap((row) => probesOf(row).map((probe) => ({ row, probe, ...questionOf(row, probe) }))),
);
type Question = (typeof questions)[number];

const compile = (program: string, flags: string[], input: string): string =>
  outputOf(run(program, [...flags, '-x', 'mir', '-o', '-'], input));

/** One run answers all that have the same flags. */
function waitStatesInserted(program: string, batch: Question[]): [string, number][] {
  const input = batch.map((each, index) => each.input.replace('name: example', `name: f${index}`)).join('');
  const functions = compile(program, batch[0].flags, input)
    .split(/^name: /m)
    .slice(1);
  return batch.map(({ key, input }, index) => [key, waitStatesIn(functions[index]) - waitStatesIn(input)]);
}

function isFixed(release: string, program: string, { row, probe, flags, input }: Question): boolean {
  const renamed = probe.renamed?.[release];
  const output = `# RUN: llc ${flags.slice(0, -1).join(' ')} -run-pass=none %s -o -\n${compile(program, flags, renamed ? input.replaceAll(...renamed) : input)}`;
  if (probe.inserts) return output.includes(probe.inserts);
  // llc prints this in wave32, and cannot read it back.
  const found = diagnose(output.replace(/(implicit(?:-def)? (?:\w+ )*\$vcc)_lo/g, '$1'), {
    llvm: release,
    stage: 'final',
  });
  // A line that is not read would hide the hazard.
  const unread = found.find(({ code, severity }) => code.startsWith('syntax/') && severity === 'error');
  if (unread) throw new Error(`llc ${release}'s output for "${row.what}": ${unread.message}`);
  return !found.some(({ code }) => row.rules!.includes(code));
}

const answers: Answers = {};
for (const [release, program] of Object.entries(PROGRAMS)) {
  const batches = groupBy(
    questions.filter(({ probe }) => probe.needs !== undefined),
    ({ flags }) => flags.join(' '),
  );
  const others = questions.filter(({ probe }) => probe.needs === undefined);
  const entries: [string, number | boolean][] = [
    ...[...batches.values()].flatMap((batch) => waitStatesInserted(program, batch)),
    ...others.map((each): [string, boolean] => [each.key, isFixed(release, program, each)]),
  ];
  answers[release] = Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1)));
}
writeFileSync(ANSWERS, `${JSON.stringify(answers, undefined, 2)}\n`);
