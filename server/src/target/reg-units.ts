/** 16 bits of the register files. Two physical registers overlap when they share one. */
export type RegUnit = number;

/** A `Register` is one. */
export interface RegUnitRange {
  readonly firstUnit: RegUnit;
  readonly endUnit: RegUnit;
}

/** Which of the units from `32 * key` on lie in a range, which must hold one of them. */
export function bitsOfRange(key: number, first: RegUnit, end: RegUnit): number {
  const base = key << 5;
  return (-1 << Math.max(first - base, 0)) & (-1 >>> Math.max(base + 32 - end, 0));
}

/** As LiveRegUnits, a bit for each unit. Sets that are combined or compared have the same size. */
export class RegUnitSet {
  /** A plain array: a typed one of this size costs far more to copy. */
  readonly words: number[];

  private constructor(words: number[]) {
    this.words = words;
  }

  static empty(unitCount: number): RegUnitSet {
    return new RegUnitSet(Array<number>(Math.ceil(unitCount / 32)).fill(0));
  }

  get isEmpty(): boolean {
    return this.words.every((word) => word === 0);
  }

  has(unit: RegUnit): boolean {
    return (this.words[unit >>> 5]! & (1 << unit)) !== 0;
  }

  overlaps({ firstUnit, endUnit }: RegUnitRange): boolean {
    for (let key = firstUnit >>> 5; key << 5 < endUnit; key++) {
      if (this.words[key]! & bitsOfRange(key, firstUnit, endUnit)) return true;
    }
    return false;
  }

  addUnit(unit: RegUnit): void {
    this.words[unit >>> 5]! |= 1 << unit;
  }

  add({ firstUnit, endUnit }: RegUnitRange): void {
    const { words } = this;
    for (let key = firstUnit >>> 5; key << 5 < endUnit; key++) words[key]! |= bitsOfRange(key, firstUnit, endUnit);
  }

  remove({ firstUnit, endUnit }: RegUnitRange): void {
    const { words } = this;
    for (let key = firstUnit >>> 5; key << 5 < endUnit; key++) words[key]! &= ~bitsOfRange(key, firstUnit, endUnit);
  }

  addAll({ words }: RegUnitSet): void {
    for (let key = 0; key < words.length; key++) this.words[key]! |= words[key]!;
  }

  removeAll({ words }: RegUnitSet): void {
    for (let key = 0; key < words.length; key++) this.words[key]! &= ~words[key]!;
  }

  fill(isSet: boolean): void {
    this.words.fill(isSet ? -1 : 0);
  }

  copy(): RegUnitSet {
    return new RegUnitSet(this.words.slice());
  }

  equals({ words }: RegUnitSet): boolean {
    for (let key = 0; key < words.length; key++) if (this.words[key] !== words[key]) return false;
    return true;
  }
}
