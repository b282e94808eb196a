import type { Reporter } from './reporter.ts';

export function jsonReporter(): Reporter {
  const head = '{"files":[';
  let count = 0;
  return {
    *file({ path, llvm, diagnostics }) {
      yield `${count++ === 0 ? head : ','}\n${JSON.stringify({ path, llvm }).slice(0, -1)},"diagnostics":[`;
      for (const [index, each] of diagnostics.entries()) yield (index > 0 ? ',' : '') + JSON.stringify(each);
      yield ']}';
    },
    end: (failures) => `${count === 0 ? head : ''}\n],"failures":${JSON.stringify(failures)}}\n`,
  };
}
