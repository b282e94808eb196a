import type { Example } from './rule.ts';

/** The whole file that an example stands for. */
export function fileOfExample({ mcpu, mattr, ir, header, body, after }: Example): string {
  const features = mattr ? ` -mattr=${mattr}` : '';
  const lines = linesOf(body);
  const labelled = lines.some(isLabel) ? lines : ['bb.0:', ...lines];
  return [
    ...(mcpu ? [`# RUN: llc -mtriple=amdgcn -mcpu=${mcpu}${features} -run-pass=none %s -o -`] : []),
    ...(ir ? ['--- |', ...linesOf(ir).map((line) => `  ${line}`), '...'] : []),
    '---',
    'name: example',
    ...linesOf(header ?? ''),
    'body: |',
    ...labelled.map((line) => (isLabel(line) ? `  ${line.trim()}` : `    ${line.trim()}`).trimEnd()),
    '...',
    ...linesOf(after ?? ''),
    '',
  ].join('\n');
}

function isLabel(line: string): boolean {
  return line.trimStart().startsWith('bb.');
}

/** Without the blank ends and the shared indentation of a template string. */
function linesOf(text: string): string[] {
  if (text.trim() === '') return [];
  const lines = text
    .replace(/^\s*\n/, '')
    .trimEnd()
    .split('\n');
  const indent = lines[0]!.search(/\S/);
  return lines.map((line) => line.slice(Math.min(indent, line.search(/\S|$/))));
}
