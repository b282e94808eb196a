// Who is reading a function's header or IR; workspace/input-log.ts keeps each one's reads.

/** The analyses of a function, whose results every check may share. */
export const ANALYSES = {};
/** The editor's features, and whatever else is neither a check nor an analysis. */
export const FEATURES = {};

/** Checks are synchronous, so one at a time is running. */
let current: object = FEATURES;

export function currentReader(): object {
  return current;
}

export function readingAs<T>(reader: object, run: () => T): T {
  const outer = current;
  current = reader;
  try {
    return run();
  } finally {
    current = outer;
  }
}
