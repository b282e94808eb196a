export interface FileParts {
  /** Without one the file has no RUN line. */
  readonly mcpu?: string;
  readonly mattr?: string;
  /** Embedded IR, which must define `@example`. */
  readonly ir?: string;
  /** Header lines besides `name:`. */
  readonly header?: string;
  /** Text after the function. */
  readonly after?: string;
}

/** A whole file around a body, for gfx900 unless told otherwise. A body without a label becomes `bb.0`. */
export function mir(body: string, parts: FileParts = {}): string {
  const { mcpu, mattr, ir, header, after } = { mcpu: 'gfx900', ...parts };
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
