/** `Map.getOrInsertComputed`, which Node 20 lacks; also for a WeakMap. A stored `undefined` counts. */
export function getOrCreate<Key, Value>(
  map: { get(key: Key): Value | undefined; has(key: Key): boolean; set(key: Key, value: Value): unknown },
  key: Key,
  create: (key: Key) => NoInfer<Value>,
): Value {
  let value = map.get(key);
  if (value === undefined && !map.has(key)) map.set(key, (value = create(key)));
  return value as Value;
}
