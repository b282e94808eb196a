import { describeRule, GROUP_TOPICS, type RuleDescription } from '../../server/src/ide/rule-reference.ts';
import type { Releases } from '../../server/src/release/release.ts';
import { ALL_RULES } from '../../server/src/rules/index.ts';
import { groupOf, GROUPS, type Group } from '../../server/src/rules/rule.ts';
import { readExamples } from '../../test/fixtures/format.mjs';
import { hardwarePage } from './hardware-rows/page.ts';
import { matrixTables } from './matrix-tables.ts';

const EXAMPLES = readExamples();
const NOTICE = '<!-- Generated from the rules and their fixtures by `npm run docs`. -->';

const INTRODUCTION = `A diagnostic's code is \`group/rule\`. Each rule's entry gives its GPUs, source, certainty and an example that the tests
run. \`amdgpu-mir explain CODE\` prints the same entry, and a diagnostic's link in the editor opens it.`;

const SEVERITY_TABLE = `| Severity | Means |
|---|---|
| \`error\` | llc refuses the file |
| \`warning\` | llc accepts it, and it is wrong on the GPU |
| \`info\` | Likely wrong by a heuristic, or worth knowing |
| \`hint\` | An improvement, or a wait that llc will still insert |`;

/** The rule reference, by path: an index and a page for each group. */
export function rulePages(releases: Releases): Map<string, string> {
  const rows = GROUPS.map((group) => `| [\`${group}\`](rules/${group}.md) | ${GROUP_TOPICS[group]} |`);
  const index = ['# Rules', INTRODUCTION, ['| Group | About |', '|---|---|', ...rows].join('\n'), SEVERITY_TABLE];
  return new Map([
    ['docs/rules.md', page(index)],
    ['docs/hardware.md', page(hardwarePage())],
    ['docs/matrix-hazards.md', page(matrixTables(releases))],
    ...GROUPS.map((group) => [`docs/rules/${group}.md`, groupPage(group, releases)] as const),
  ]);
}

function groupPage(group: Group, releases: Releases): string {
  const rules = ALL_RULES.filter(({ code }) => groupOf(code) === group).sort((a, b) => (a.code < b.code ? -1 : 1));
  const entries = rules.flatMap((rule) => entryOf(describeRule(rule, releases, EXAMPLES[rule.code])));
  return page([
    `# The \`${group}\` rules`,
    `${GROUP_TOPICS[group]}. See also [the other groups](../rules.md).`,
    ...entries,
  ]);
}

function entryOf({ code, explanation, facts, example }: RuleDescription): string[] {
  const list = facts.map(([name, value]) => `- **${name}:** ${prose(value)}`);
  const paragraphs = [`## ${code}`, prose(explanation).replace(/`docs\/([\w-]+\.md)`/, '[$1](../$1)'), list.join('\n')];
  if (example?.baseline) paragraphs.push('Baseline:', fenced('mir', example.baseline), 'Now:');
  if (example) paragraphs.push(fenced('mir', example.lines), `> ${prose(example.finding)}`);
  if (example?.fix) paragraphs.push(`Fix: ${prose(example.fix.title)}`, fenced('diff', example.fix.diff));
  return paragraphs;
}

function page(paragraphs: readonly string[]): string {
  return `${[NOTICE, ...paragraphs].join('\n\n')}\n`;
}

function fenced(language: string, lines: readonly string[]): string {
  return ['```' + language, ...lines, '```'].join('\n');
}

/** Outside code spans, Markdown would read `$a and $b` as a formula, `<x>` as a tag and `A_* or B_*` as emphasis. */
function prose(text: string): string {
  return text.replace(/(`[^`]*`)|[$<*]/g, (match, code) => (code ? match : `\\${match}`));
}
