import type { Place, ReportedDiagnostic, Settings } from '@amdgpu-mir/shared';
import { groupOf, type Rule, type Severity } from '../../rules/rule.ts';
import { counted } from '../../support/wording.ts';
import { worstOf } from '../../workspace/limits.ts';
import { paint, printable, type Style } from '../terminal.ts';
import { excerptOf } from './excerpt.ts';
import type { CheckedFile, Reporter } from './reporter.ts';
import { Tally } from './tally.ts';

const MAX_SHOWN = 200;
const COLOURS: Record<Severity | 'note', Style> = {
  error: 'red',
  warning: 'yellow',
  info: 'blue',
  hint: 'cyan',
  note: 'dim',
};

export function textReporter({ only = [] }: Partial<Settings>): Reporter {
  const tally = new Tally();
  const foldedGroups = new Set<string>();
  let fileCount = 0;
  return {
    *file(file) {
      fileCount++;
      tally.add(file.diagnostics);
      const wanted = file.diagnostics.filter(({ severity, code }) => {
        const isFolded = severity === 'hint' && only.length === 0;
        if (isFolded) foldedGroups.add(groupOf(code as Rule['code']));
        return !isFolded;
      });
      const shown = worstOf(wanted, MAX_SHOWN);
      for (const diagnostic of shown) yield describe(diagnostic, file);
      if (shown.length < wanted.length)
        yield `${printable(file.path)}: ${wanted.length - shown.length} more left out; --format=json gives all\n\n`;
    },
    end(failures) {
      if (fileCount === 0) return '';
      const sentences = [`${tally.toString() || 'No problems'} in ${counted(fileCount, 'file')}.`];
      if (failures.length > 0) sentences.push(`${failures.length} could not be checked.`);
      if (foldedGroups.size > 0) sentences.push(`--only=${[...foldedGroups].join()} shows the hints.`);
      return `${sentences.join(' ')}\n`;
    },
  };
}

function describe(diagnostic: ReportedDiagnostic, file: CheckedFile): string {
  const { severity, message, code, related, fixes } = diagnostic;
  const lines = [
    ...entry(file, diagnostic, severity, `${printable(message)} ${paint('dim', `[${code}]`)}`),
    ...related.flatMap((note) => entry(file, note, 'note', printable(note.message))),
    ...fixes.slice(0, 1).map(({ title }) => `  ${paint('green', 'fix:')} ${printable(title)}`),
  ];
  return `${lines.join('\n')}\n\n`;
}

function entry({ path, lines }: CheckedFile, place: Place, kind: keyof typeof COLOURS, message: string): string[] {
  const { line, column, endLine, endColumn } = place;
  const source = lines[line]!;
  const end = endLine === line ? endColumn - 1 : source.length;
  const { text, indent, width } = excerptOf(source, { start: column - 1, end });
  const number = String(line).padStart(5);
  return [
    `${paint('bold', `${printable(path)}:${line}:${column}:`)} ${paint(COLOURS[kind], `${kind}:`)} ${message}`,
    `${number} | ${text}`,
    `${' '.repeat(number.length)} | ${' '.repeat(indent)}${paint(COLOURS[kind], '^'.padEnd(width, '~'))}`,
  ];
}
