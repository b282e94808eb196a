// How the file's machine functions and its IR fit together.
import type { Fix } from '../../fixes/fix.ts';
import { insertLinesBelow } from '../../frontend/mir/lines.ts';
import { endOfSection } from '../../frontend/mir/sections.ts';
import { rangeOn } from '../../text/source.ts';
import { defineRule } from '../define.ts';
import { didYouMean, nearestNames } from '../nearest.ts';
import type { FileContext } from '../rule.ts';
import { writing } from './header-rule.ts';

const FACTS = { severity: 'error', source: 'MIRParser.cpp', certainty: 'llc' } as const;
/** More than this are not typos, and each search reads every name. */
const MOST_ADVISED = 20;

export const functionNotInIr = defineRule({
  ...FACTS,
  code: 'syntax/function-not-in-ir',
  explanation:
    'A file that embeds IR must define each machine function there. The fix adds a stub, or uses the most similar name.',
  checkFile(context, report) {
    const { module, functions } = context;
    const missing =
      module && !context.isLog ? functions.filter(({ name }) => name !== '' && !module.functions.has(name)) : [];
    if (missing.length === 0) return;
    const taken = new Set(functions.map(({ name }) => name));
    const free = [...module!.functions.keys()].filter((name) => !taken.has(name));
    for (const [index, { name, nameRange }] of missing.entries()) {
      const names = index < MOST_ADVISED ? nearestNames(name, free) : [];
      report({
        range: nameRange,
        message: `The IR above has no function @${name}${didYouMean(names)}`,
        fixes: [...names.map((text) => writing(nameRange, text)), addingStub(context, name)],
      });
    }
  },
});

function addingStub(context: FileContext, name: string): Fix {
  const { lines, moduleStart } = context;
  const edits: Fix['edits'] = () => {
    const section = lines.slice(moduleStart, endOfSection(lines, moduleStart));
    const isIr = (line: string): boolean => /^ +\S/.test(line);
    const indent = /^ +/.exec(section.find(isIr) ?? '  ')![0];
    const last = Math.max(
      section.findLastIndex(isIr),
      section.findIndex((line) => line.includes('|')),
    );
    const global = /^[\w.$-]+$/.test(name) ? name : JSON.stringify(name);
    return [insertLinesBelow(context, moduleStart + last, [`${indent}define void @${global}() { ret void }`])];
  };
  return { title: `Define @${name} in the IR`, edits };
}

export const duplicateFunction = defineRule({
  ...FACTS,
  code: 'syntax/duplicate-function',
  explanation: 'Two machine functions have the same name.',
  checkFile({ functions, isLog }, report) {
    const first = new Map<string, (typeof functions)[number]>();
    for (const each of isLog ? [] : functions) {
      const earlier = first.get(each.name);
      if (!earlier) first.set(each.name, each);
      else if (each.name !== '') {
        const related = [{ range: earlier.nameRange, message: 'The first one' }];
        report({ range: each.nameRange, message: `A function ${each.name} is already defined`, related });
      }
    }
  },
});

export const emptyFeature = defineRule({
  ...FACTS,
  code: 'syntax/empty-target-feature',
  explanation: 'LLVM 22 refuses IR whose "target-features" has an empty entry, as earlier versions printed it.',
  source: 'Verifier.cpp',
  checkFile({ module, lines, moduleStart }, report) {
    const isFaulty = (features: string | undefined): boolean => features !== undefined && /^,|,,|,$/.test(features);
    if (![...(module?.functions.values() ?? [])].some(({ attributes }) => isFaulty(attributes.get('target-features'))))
      return;
    for (let line = moduleStart, end = endOfSection(lines, moduleStart); line < end; line++) {
      const found = /^([^;]*"target-features"=")([^"]*)/.exec(lines[line]!);
      if (!found || !isFaulty(found[2])) continue;
      const range = rangeOn(line, { start: found[1]!.length, end: found[0].length });
      const fix = writing(range, found[2]!.split(',').filter(Boolean).join(','));
      report({
        range,
        message: '"target-features" has an empty entry',
        fixes: [{ ...fix, title: 'Remove the comma', isSafe: true }],
      });
    }
  },
});
