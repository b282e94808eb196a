/** By value for arrays, maps and plain objects, in order; by identity for anything else. */
export function isEqual(a: unknown, b: unknown): boolean {
  if (Object.is(a, b)) return true;
  if (typeof a !== 'object' || typeof b !== 'object') return false;
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((each, at) => isEqual(each, b[at]));
  if (a instanceof Map && b instanceof Map) return isEqual([...a.keys(), ...a.values()], [...b.keys(), ...b.values()]);
  return isPlain(a) && isPlain(b) && isEqual(Object.entries(a), Object.entries(b));
}

function isPlain(value: unknown): value is object {
  return typeof value === 'object' && value?.constructor === Object;
}
