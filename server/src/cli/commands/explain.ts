import { parseArgs } from 'node:util';
import { describeRule, GROUP_TOPICS, type RuleDescription } from '../../ide/rule-reference.ts';
import { shippedReleases } from '../../release/release.ts';
import { ALL_RULES } from '../../rules/index.ts';
import { groupOf, GROUPS, isSelected, type Group } from '../../rules/rule.ts';
import { EXIT, Refusal } from '../command.ts';
import { readExamples, readTables } from '../installation.ts';
import { paint, print } from '../terminal.ts';

export async function run(args: string[]): Promise<number> {
  const { positionals } = parseArgs({ args, allowPositionals: true });
  const parts = positionals.length === 0 ? GROUPS.map(listGroup) : positionals.flatMap(explain);
  await print(parts.join('\n'));
  return EXIT.clean;
}

function explain(name: string): string[] {
  const group = GROUPS.find((each) => each === name);
  const rules = ALL_RULES.filter(({ code }) => isSelected(code, [name]));
  if (!group && rules.length === 0) {
    const similar = ALL_RULES.filter(({ code }) => code.includes(name)).map(({ code }) => code);
    const advice = similar.length > 0 ? `similar: ${similar.join(', ')}` : "'amdgpu-mir explain' lists them";
    throw new Refusal(`unknown group or code '${name}'; ${advice}`);
  }
  const releases = shippedReleases(readTables);
  const examples = readExamples();
  return [
    ...(group ? [listGroup(group)] : []),
    ...rules.map((rule) => textOf(describeRule(rule, releases, examples[rule.code]))),
  ];
}

function listGroup(group: Group): string {
  const rules = ALL_RULES.filter(({ code }) => groupOf(code) === group);
  const rows = rules.map(({ code, severity }) => `  ${severity.padEnd(8)} ${code}\n`);
  return `${paint('bold', group)}: ${GROUP_TOPICS[group]}\n${rows.join('')}`;
}

function textOf({ code, explanation, facts, example }: RuleDescription): string {
  const indented = (lines: readonly string[]): string => lines.map((line) => `    ${line}`.trimEnd()).join('\n');
  const paragraphs = [
    paint('bold', code),
    explanation,
    facts.map(([name, value]) => `${`${name}:`.padEnd(11)}${value}`).join('\n'),
  ];
  if (example?.baseline) paragraphs.push('Baseline:', indented(example.baseline));
  if (example) paragraphs.push('Example:', indented(example.lines), example.finding);
  if (example?.fix) paragraphs.push(`Fix: ${example.fix.title}`, indented(example.fix.diff));
  return `${paragraphs.join('\n\n')}\n`;
}
