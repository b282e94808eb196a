// A getter in an object literal makes V8 allocate in its old space. All that the getter can reach, such as a whole
// version of a function, then outlives every minor collection. A shared getter allocates nothing there.
import { getOrCreate } from './get-or-create.ts';

const getters = new Map<string, { readonly slot: symbol; readonly descriptor: PropertyDescriptor }>();

/** Adds `get key()`. Use it for any object that is made anew after each edit. */
export function withGetter<T extends object, Key extends string, Value>(
  object: T,
  key: Key,
  get: () => Value,
): T & Readonly<Record<Key, Value>> {
  const { slot, descriptor } = getOrCreate(getters, key, () => {
    const own = Symbol(key);
    return { slot: own, descriptor: descriptorFor(own) };
  });
  Object.defineProperty(object, slot, { value: get });
  return Object.defineProperty(object, key, descriptor) as T & Record<Key, Value>;
}

function descriptorFor(slot: symbol): PropertyDescriptor {
  return {
    enumerable: true,
    get(this: Record<symbol, () => unknown>) {
      return this[slot]!();
    },
  };
}
