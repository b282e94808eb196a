const ORDERINGS = [undefined, 'unordered', 'monotonic', undefined, 'acquire', 'release', 'acq_rel', 'seq_cst'];

/** In the order in which the backend registers them. */
const BACKEND_SCOPES = [
  'agent',
  'workgroup',
  'wavefront',
  'cluster',
  'one-as',
  'agent-one-as',
  'workgroup-one-as',
  'wavefront-one-as',
  'singlethread-one-as',
  'cluster-one-as',
];

export function formatOrdering(value: number): string | undefined {
  return ORDERINGS[value];
}

/**
 * Only scopes 0 and 1 have fixed numbers. llc numbers the others as it meets them: first those that the file names
 * with `syncscope`, then the backend's own.
 */
export function formatScope(value: number, namedInFile: Iterable<string>): string | undefined {
  const names = new Set(['singlethread', '']);
  for (const source of [namedInFile, BACKEND_SCOPES]) {
    for (const name of source) if (names.size > value || names.add(name).size > value) break;
  }
  const name = [...names][value];
  return name === '' ? 'system' : name;
}
