// The use-def lists of MachineRegisterInfo, in one typed array: an entry for each mention of a virtual register, in
// the order of the text, linked to the register's next. An edit reads only its own operands. Moving and linking the
// other entries takes a few nanoseconds each, and spares the lists any allocation and sorting.

const REGISTER = 0;
const POSITION = 1;
const DETAIL = 2;
const NEXT = 3;
const STRIDE = 4;

/** Ends a list. */
export const NO_ENTRY = -1;

/** Entries on their way into the lists. */
export class NewEntries {
  fields = new Int32Array(4 * STRIDE);
  length = 0;
  /** Above the highest register among them. */
  registerCount = 0;

  add(register: number, position: number, detail: number): void {
    if (this.length === this.fields.length) this.fields = resized(this.fields, 2 * this.length);
    const { fields, length } = this;
    fields[length + REGISTER] = register;
    fields[length + POSITION] = position;
    fields[length + DETAIL] = detail;
    this.length += STRIDE;
    this.registerCount = Math.max(this.registerCount, register + 1);
  }
}

export class UseDefLists {
  private fields = new Int32Array(0);
  private length = 0;
  /** By register. */
  private heads = new Int32Array(0);
  private tails = new Int32Array(0);

  first(register: number): number {
    return register < this.heads.length ? this.heads[register]! : NO_ENTRY;
  }

  /** Of a register that has an entry. */
  last(register: number): number {
    return this.tails[register]!;
  }

  next(entry: number): number {
    return this.fields[entry + NEXT]!;
  }

  positionOf(entry: number): number {
    return this.fields[entry + POSITION]!;
  }

  detailOf(entry: number): number {
    return this.fields[entry + DETAIL]!;
  }

  /** Visits the registers of the entries at the positions from `first` up to `end`. */
  forEachBetween(first: number, end: number, visit: (register: number) => void): void {
    for (let at = this.entryAt(first), last = this.entryAt(end); at < last; at += STRIDE)
      visit(this.fields[at + REGISTER]!);
  }

  /** Replaces the entries at the positions from `first` up to `end`. The later positions move by `shift`. */
  replace(first: number, end: number, shift: number, added: NewEntries): void {
    const [start, oldEnd] = [this.entryAt(first), this.entryAt(end)];
    const newEnd = start + added.length;
    const length = newEnd + this.length - oldEnd;
    if (length > this.fields.length) this.fields = resized(this.fields, withRoom(length));
    this.fields.copyWithin(newEnd, oldEnd, this.length).set(added.fields.subarray(0, added.length), start);
    this.length = length;
    if (added.registerCount > this.heads.length) {
      this.heads = new Int32Array(withRoom(added.registerCount));
      this.tails = new Int32Array(this.heads.length);
    }
    link(this.fields, length, this.heads.fill(NO_ENTRY), this.tails, newEnd, shift);
  }

  /** The first one at or after the position. */
  private entryAt(position: number): number {
    let [low, high] = [0, this.length / STRIDE];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.positionOf(middle * STRIDE) < position) low = middle + 1;
      else high = middle;
    }
    return low * STRIDE;
  }
}

function resized(fields: Int32Array, length: number): Int32Array<ArrayBuffer> {
  const copy = new Int32Array(length);
  copy.set(fields);
  return copy;
}

function withRoom(length: number): number {
  return length + (length >> 4);
}

/** Also moves the positions from entry `moved` on. It has no branch that only an edit takes, so it stays compiled. */
function link(
  fields: Int32Array,
  length: number,
  heads: Int32Array,
  tails: Int32Array,
  moved: number,
  shift: number,
): void {
  for (let entry = length - STRIDE; entry >= 0; entry -= STRIDE) {
    const register = fields[entry + REGISTER]!;
    fields[entry + POSITION]! += entry >= moved ? shift : 0;
    if ((fields[entry + NEXT] = heads[register]!) === NO_ENTRY) tails[register] = entry;
    heads[register] = entry;
  }
}
