import { getOrCreate } from './get-or-create.ts';

/**
 * Remembers every result but `undefined`. Keys are copied: a name that was cut out of a document would otherwise keep
 * the whole document in memory.
 */
export function memoize<T>(compute: (key: string) => T): (key: string) => T {
  const known = new Map<string, T>();
  return (key) => {
    let value = known.get(key);
    if (value === undefined) {
      value = compute(key);
      if (value !== undefined) known.set(key.split('').join(''), value);
    }
    return value;
  };
}

/** Works a result out once for each object, and keeps it while the object lives. */
export function perObject<Key extends object, T>(compute: (key: Key) => T): (key: Key) => T {
  const known = new WeakMap<Key, T>();
  return (key) => getOrCreate(known, key, compute);
}
