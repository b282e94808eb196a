import type { Diagnostic } from '../../workspace/diagnostic.ts';
import { safeFixes } from '../../workspace/fix-all.ts';
import { placeOf, type Reporter } from './reporter.ts';

export function jsonReporter(): Reporter {
  const head = '{"files":[';
  let count = 0;
  return {
    file: ({ path, llvm, diagnostics }) =>
      `${count++ === 0 ? head : ','}\n${JSON.stringify({ path, llvm, diagnostics: diagnostics.map(toJson) })}`,
    end: (failures) => `${count === 0 ? head : ''}\n],"failures":${JSON.stringify(failures)}}\n`,
  };
}

function toJson(diagnostic: Diagnostic): object {
  return {
    code: diagnostic.code,
    severity: diagnostic.severity,
    ...placeOf(diagnostic.range),
    function: diagnostic.function ?? null,
    message: diagnostic.message,
    gpus: diagnostic.gpus,
    pass: diagnostic.passes?.first,
    lastPass: diagnostic.passes?.last,
    dumps: diagnostic.passes?.dumps,
    related: diagnostic.related.map(({ range, message }) => ({ ...placeOf(range), message })),
    fixes: diagnostic.fixes.map((fix, index) => ({
      title: fix.title,
      safe: index === 0 && safeFixes(diagnostic, fix),
    })),
  };
}
