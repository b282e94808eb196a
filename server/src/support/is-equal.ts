/** By value for arrays, maps and plain objects, in order; by identity for anything else. */
export function isEqual(a: unknown, b: unknown): boolean {
  if (Object.is(a, b)) return true;
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((each, at) => isEqual(each, b[at]));
  if (a instanceof Map && b instanceof Map) return isEqual([...a], [...b]);
  return isPlain(a) && isPlain(b) && isEqual(Object.entries(a), Object.entries(b));
}

function isPlain(value: unknown): value is object {
  return typeof value === 'object' && value?.constructor === Object;
}
