// Turns the numbers of a dump into names, by way of the anchors.

/** A reason why no table can be written, as opposed to a fault in the generator. */
export class TableError extends Error {}

export class Namer {
  /** `complain` hears of gaps: an anchor that this LLVM lacks, or a number that no anchor names. */
  constructor(records, complain) {
    this.records = new Map(records.map((record) => [record.name, record]));
    this.complain = complain;
  }

  /**
   * Each anchor is [name, record's name, a function that reads the number from that record]. The result names a number;
   * its second argument says where the number was met.
   */
  enumeration(what, anchors, fallback) {
    const names = new Map();
    for (const [name, anchor, numberOf] of anchors) {
      const record = this.#find(anchor, `${what} "${name}"`);
      if (!record) continue;
      const number = numberOf(record);
      if ((names.get(number) ?? name) !== name)
        throw new TableError(`${anchor} says that ${what} ${number} is "${name}", but it is "${names.get(number)}"`);
      names.set(number, name);
    }
    return (number, place) => {
      if (!names.has(number)) {
        this.complain(`${what} ${number}, met in ${place}, has no anchor`);
        names.set(number, fallback);
      }
      return names.get(number);
    };
  }

  /** Each pin is [position, a record that has it, one that lacks it]. A pin that fails would make the table lie. */
  checkPins(pins, isSet) {
    for (const [name, [position, ...anchors]] of Object.entries(pins))
      anchors.forEach((anchor, lacks) => {
        const record = this.#find(anchor, name);
        if (record && isSet(record, position) === Boolean(lacks))
          throw new TableError(`${name} is no longer at ${position}: ${anchor} should ${lacks ? 'lack' : 'have'} it`);
      });
  }

  #find(anchor, purpose) {
    const record = anchor
      .split('|')
      .map((name) => this.records.get(name))
      .find(Boolean);
    if (!record) this.complain(`${anchor}, the anchor of ${purpose}, is not in this LLVM`);
    return record;
  }
}
