import { mirFiles } from './mir-text.mjs';

const NAMES = { plain: /\.(mir|log)$/, schedules: /\.after\.mir$/ };

/** The files that a suite judges, of those named and those under the named folders. */
export function casesFor(suite, paths) {
  const files = mirFiles(paths, NAMES[suite]);
  // A shell pattern names both files of a pair.
  return suite === 'schedules' ? files.filter((file) => NAMES.schedules.test(file)) : files;
}
