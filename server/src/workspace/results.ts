// What the command line and the library both answer, and what they both refuse.
import type { FixResult, Place, ReportedDiagnostic } from '@amdgpu-mir/shared';
import type { Range } from '../text/source.ts';
import type { Diagnostic } from './diagnostic.ts';
import type { MirDocument } from './document.ts';
import { applyFixes, safeFixes, whyLeftAlone } from './fix-all.ts';
import { finish } from './steps.ts';

export function placeOf({ start, end }: Range): Place {
  return { line: start.line + 1, column: start.character + 1, endLine: end.line + 1, endColumn: end.character + 1 };
}

export function reportOf(diagnostic: Diagnostic): ReportedDiagnostic {
  const { passes } = diagnostic;
  return {
    code: diagnostic.code,
    severity: diagnostic.severity,
    ...placeOf(diagnostic.range),
    function: diagnostic.function ?? null,
    message: diagnostic.message,
    gpus: [...diagnostic.gpus],
    ...(passes && { pass: passes.first, lastPass: passes.last, dumps: passes.dumps }),
    related: diagnostic.related.map(({ range, message }) => ({ ...placeOf(range), message })),
    fixes: diagnostic.fixes.map((fix, index) => ({
      title: fix.title,
      safe: index === 0 && safeFixes(diagnostic, fix),
    })),
  };
}

/** A plain fix keeps the meaning. Any other applies the first fix of every diagnostic. */
export function fixDocument(document: MirDocument, isPlain: boolean): Pick<FixResult, 'applied' | 'leftAlone'> {
  const leftAlone = isPlain ? whyLeftAlone(document) : undefined;
  return leftAlone
    ? { applied: 0, leftAlone }
    : { applied: finish(applyFixes(document, isPlain ? safeFixes : () => true)) };
}

/** A text of which nothing was understood must not look like one that passed. Another target's MIR was understood. */
export function whyNotUnderstood({ outline, source }: MirDocument): string | undefined {
  const { functions, parts, hasForeignDumps } = outline;
  if (functions.length > 0 || hasForeignDumps || parts.some(({ foreignness }) => foreignness?.isMir)) return undefined;
  if (outline.surroundings.assembly?.problems.length) return undefined;
  const foreignness = parts.find((part) => part.foreignness)?.foreignness;
  if (foreignness) return `it is ${foreignness.what}`;
  return `it ${source.lines.every((line) => line.trim() === '') ? 'is empty, and ' : ''}holds no machine function`;
}

export function whyNoBaseline({ outline }: MirDocument): string | undefined {
  return outline.functions.length === 0 ? 'it holds no machine function to compare with' : undefined;
}
