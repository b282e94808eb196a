// Writes docs/hardware.md from the rows and from llc's recorded answers.
import { readFileSync } from 'node:fs';
import { HAZARD_RULES } from '../../../server/src/model/hazards/index.ts';
import { ALL_RULES } from '../../../server/src/rules/index.ts';
import { table } from '../markdown.ts';
import { SECTIONS } from './index.ts';
import { gpuOf, hazards, probesOf, questionOf, type Probe, type Row, type Section } from './row.ts';

export const ANSWERS = 'tools/docs/hardware-rows/answers.json';

/** By release, then by question: the wait states that llc inserted, or whether its output is free of the hazard. */
export type Answers = Record<string, Record<string, number | boolean>>;

/** For a row whose instructions changed since `npm run record:hardware`. A test fails on it. */
export const NOT_ASKED = 'not asked';

const INTRODUCTION = `Each row is a hazard that AMD's manuals, Mesa or a later LLVM states, in our words, with the rule that reports it or the
reason why none does. A rule reports a warning where a manual or a merged change establishes it. It reports an *info* where
only one source has it or the sources disagree, and a plain \`fix\` leaves that alone. Nothing here was run on a GPU.

The llc columns come from running each release on a few instructions for the row. "Needs" is in wait states, and "yes" means
that llc inserts at least as many. A row without a number has "yes" if its rules find nothing in llc's output.
\`npm run record:hardware\` asks again, and \`npm test\` checks the rules on the same instructions.`;

const SOURCES = `We read the manuals of Vega, Vega 7nm, CDNA1 to CDNA5 and RDNA1 to RDNA4 in the unofficial Markdown conversions of the
repository kuhar/amdgpu-isa-manuals, not as AMD's PDFs.

| Manual | What we could not read |
|---|---|
| Southern Islands, Sea Islands, GCN3 | All of it. For gfx6 to gfx8 the sources are LLVM and Mesa |
| CDNA1 to CDNA4 | Some cells of the conversion. Their numbers are from other public transcriptions, or from the same row of Vega |
| CDNA4 | One of the 16x16 DGEMM's numbers. The VALU's read and write share a row, so both have the 19 that LLVM gives the read |
| CDNA5 | The numbers of the WMMA table. A public summary has none above those of LLVM's main branch |
| RDNA3.5 | The WMMA table, which is a picture. We read the text above it |`;

export function hardwarePage(): string[] {
  const answers: Answers = JSON.parse(readFileSync(ANSWERS, 'utf8'));
  const sections = SECTIONS.flatMap((section) => [
    `## ${section.title}`,
    section.introduction,
    tableOf(section, answers),
  ]);
  return [
    '# The hardware, row by row',
    INTRODUCTION,
    ...sections,
    ...withoutRow(),
    '## The copies that we read',
    SOURCES,
  ];
}

/** A new hazard is listed from its declaration, so that adding one needs no llc. */
function withoutRow(): string[] {
  const covered = new Set(SECTIONS.flatMap(({ rows }) => rows.flatMap(({ rules = [] }) => rules)));
  const rows = HAZARD_RULES.filter(({ recognizer, name }) => !recognizer && !covered.has(`hazard/${name}`)).map(
    ({ name, source = '' }) => [rulesOf({ what: name, rules: hazards(name) }), source],
  );
  return rows.length === 0 ? [] : ["## Further hazards, without llc's answers", table(['Rule', 'Source'], rows)];
}

function tableOf({ rows }: Section, answers: Answers): string {
  const columns: [string, (row: Row) => string][] = [
    ['Row', ({ what }) => what],
    ['Source', ({ source = '' }) => source],
    ['Needs', (row) => numbersOf(probesOf(row), ({ needs }) => needs)],
    ['Rule', rulesOf],
    ...Object.entries(answers).map(([release, own]): [string, (row: Row) => string] => [
      `llc ${release}`,
      (row) => answerOf(row, own),
    ]),
  ];
  const used = columns.filter(([, cell]) => rows.some((row) => cell(row) !== ''));
  return table(
    used.map(([name]) => name),
    rows.map((row) => used.map(([, cell]) => cell(row))),
  );
}

function rulesOf({ rules = [], note }: Row): string {
  const links = rules.map((code) => {
    const [group, name] = code.split('/');
    const isInfo = ALL_RULES.find((rule) => rule.code === code)!.severity === 'info';
    return `[${name}](rules/${group}.md#${group}${name})${isInfo ? ' (info)' : ''}`;
  });
  return [links.join(', ') || 'None', note].filter(Boolean).join('. ');
}

/** One number for each first instruction, in order; by GPU where the GPUs differ. */
function numbersOf(probes: readonly Probe[], numberOf: (probe: Probe) => number | undefined): string {
  const byGpu = new Map<string, Map<string, number>>();
  for (const probe of probes.filter(({ needs }) => needs !== undefined)) {
    const first = /bb\.0:\n(.*)/.exec(probe.text)![1];
    const numbers = byGpu.get(gpuOf(probe)) ?? new Map<string, number>();
    byGpu.set(gpuOf(probe), numbers.set(first, Math.min(numberOf(probe)!, numbers.get(first) ?? Infinity)));
  }
  const gpusByText = new Map<string, string[]>();
  for (const [gpu, numbers] of byGpu) {
    const all = [...numbers.values()];
    const text = (new Set(all).size === 1 ? all.slice(0, 1) : all).join(', ');
    gpusByText.set(text, [...(gpusByText.get(text) ?? []), gpu]);
  }
  return Array.from(gpusByText, ([text, gpus], index) =>
    index === 0 ? text : `${text} on ${gpus.join(' and ')}`,
  ).join('; ');
}

function answerOf(row: Row, answers: Answers[string]): string {
  const probes = probesOf(row);
  if (probes.length === 0) return '';
  const answer = (probe: Probe): number | boolean | undefined => answers[questionOf(row, probe).key];
  if (probes.some((probe) => answer(probe) === undefined)) return NOT_ASKED;
  const inserted = (): string => numbersOf(probes, (probe) => Number(answer(probe)));
  if (probes.every(({ needs }) => needs === 0)) return inserted();
  const met = probes.filter((probe) => Number(answer(probe)) >= (probe.needs ?? 1));
  if (met.length === probes.length) return 'yes';
  if (probes.every((probe) => !answer(probe))) return '**no**';
  return inserted() ? `**only ${inserted()}**` : '**in part**';
}
