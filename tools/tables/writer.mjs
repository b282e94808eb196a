// Collects the lines of a table file. docs/tables.md describes the format.

export class TableWriter {
  #lines = [];
  #shared = new Map();

  /** An empty or missing field is written as `-`. */
  add(section, key, ...fields) {
    this.#lines.push([section, key, ...fields.map((field) => (field === '' ? '-' : (field ?? '-')))].join(' '));
  }

  /** The key of a row that many others point to. Equal rows are written once. */
  share(section, fields) {
    if (!this.#shared.has(section)) this.#shared.set(section, new Map());
    const keys = this.#shared.get(section);
    const content = fields.join(' ');
    if (!keys.has(content)) {
      keys.set(content, keys.size.toString(36));
      this.add(section, keys.get(content), ...fields);
    }
    return keys.get(content);
  }

  /** The key of a set of numbers, given in rising order. */
  shareNumbers(numbers) {
    const ranges = [];
    for (const number of numbers)
      if (ranges.at(-1)?.[1] === number - 1) ranges.at(-1)[1] = number;
      else ranges.push([number, number]);
    return this.share(
      'set',
      ranges.map(([first, last]) => (first === last ? first : `${first}-${last}`)),
    );
  }

  /** `value@set` for each value that some GPUs have. The set holds positions in `gpus`. */
  byGpu(gpus, valueOf) {
    return [...groupBy(gpus.keys(), (gpu) => valueOf(gpus[gpu]))]
      .filter(([value]) => value !== undefined)
      .map(([value, group]) => `${value}@${this.shareNumbers(group)}`);
  }

  /** `format` is the kind of file and its version. */
  text(format, llvmVersion) {
    const body = this.#lines.toSorted((a, b) => (a < b ? -1 : 1));
    return [`${format} llvm ${llvmVersion}`, ...body, '~end', ''].join('\n');
  }
}

export function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** `3+_vi` drops three characters and appends `_vi`, so that related opcodes can share a row. */
export function nameEdit(from, to) {
  let common = 0;
  while (common < from.length && from[common] === to[common]) common++;
  return `${from.length - common}+${to.slice(common)}`;
}
