import type { Reporter } from './reporter.ts';

export function jsonReporter(): Reporter {
  const head = '{"files":[';
  let count = 0;
  return {
    file: ({ path, llvm, diagnostics }) =>
      `${count++ === 0 ? head : ','}\n${JSON.stringify({ path, llvm, diagnostics })}`,
    end: (failures) => `${count === 0 ? head : ''}\n],"failures":${JSON.stringify(failures)}}\n`,
  };
}
