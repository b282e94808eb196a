import type { RegisterSet } from './register-set.ts';

/** `scalar` is every register of an SGPR class in LLVM: also VCC, EXEC, M0, SCC, null and the `src_*` values. */
export type RegisterFile = 'vgpr' | 'agpr' | 'scalar' | 'other';

/** Finds the register that covers exactly these units. */
export type RegisterFinder = (firstUnit: number, endUnit: number) => Register | undefined;

export interface RegisterFacts {
  name: string;
  shortName: string;
  firstUnit: number;
  endUnit: number;
  bits: number;
  file: RegisterFile;
  family: string;
  index: number;
}

/** A physical register: a range of 16-bit units, which starts on an even unit unless it is a high half. */
export class Register {
  readonly name: string;
  /** As in assembly: `v[4:7]`, `s3`, `vcc_lo`. */
  readonly shortName: string;
  readonly firstUnit: number;
  /** Exclusive. */
  readonly endUnit: number;
  readonly bits: number;
  readonly file: RegisterFile;
  /** `vgpr`, `agpr`, `sgpr`, `ttmp`, or the name of the widest special register that holds this one. */
  readonly family: string;
  /** The number, within the family, of the first 32-bit register. */
  readonly index: number;
  /** Registers that overlap have a bit of this in common, so one test rules out many at once. */
  readonly signature: number;
  private readonly registerAt: RegisterFinder;

  constructor(facts: RegisterFacts, registerAt: RegisterFinder) {
    this.name = facts.name;
    this.shortName = facts.shortName;
    this.firstUnit = facts.firstUnit;
    this.endUnit = facts.endUnit;
    this.bits = facts.bits;
    this.file = facts.file;
    this.family = facts.family;
    this.index = facts.index;
    this.signature = signatureOf(facts);
    this.registerAt = registerAt;
  }

  overlaps(other: Register): boolean {
    return this.firstUnit < other.endUnit && other.firstUnit < this.endUnit;
  }

  contains(other: Register): boolean {
    return this.firstUnit <= other.firstUnit && other.endUnit <= this.endUnit;
  }

  /** As in LLVM, there is none for an index that covers the whole register or gives a misaligned SGPR tuple. */
  subregister(index: SubregisterIndex): Register | undefined {
    const first = this.firstUnit + index.offset / 16;
    const end = first + index.bits / 16;
    if (end > this.endUnit || (first === this.firstUnit && end === this.endUnit)) return undefined;
    return this.registerAt(first, end);
  }

  toString(): string {
    return `$${this.name}`;
  }
}

/** As many as V8 holds in a small integer. */
const SIGNATURE_BITS = 30;

function signatureOf({ firstUnit, endUnit }: RegisterFacts): number {
  let signature = 0;
  for (let dword = firstUnit >> 1; dword << 1 < endUnit; dword++) signature |= 1 << (dword % SIGNATURE_BITS);
  return signature;
}

export interface SubregisterIndex {
  readonly name: string;
  /** LLVM's number, which MIR accepts in place of `%subreg.name`. */
  readonly id: number;
  /** In bits. */
  readonly offset: number;
  readonly bits: number;
  readonly laneMask: bigint;
}

/** The registers that a call leaves alone. */
export class RegisterMask {
  readonly name: string;
  private readonly preserved: RegisterSet;

  constructor(name: string, preserved: RegisterSet) {
    this.name = name;
    this.preserved = preserved;
  }

  /** For the 32-bit register that starts at this unit, without decoding it. */
  preservesDwordAt(unit: number): boolean {
    return this.preserved.has(unit, unit + 2);
  }

  /** A tuple is clobbered unless all of it is preserved. */
  clobbers(register: Register): boolean {
    return !this.preserved.has(register.firstUnit, register.endUnit);
  }
}

export interface RegisterClassFacts {
  name: string;
  id: number;
  bits: number;
  flags: readonly string[];
  members: RegisterSet;
  superclasses: ReadonlySet<number>;
  indices: () => ReadonlySet<number>;
}

export class RegisterClass {
  readonly name: string;
  /** LLVM's number, which the flags of inline assembly hold. */
  readonly id: number;
  readonly bits: number;
  readonly isAllocatable: boolean;
  readonly hasVGPRs: boolean;
  readonly hasAGPRs: boolean;
  readonly hasSGPRs: boolean;
  private readonly facts: RegisterClassFacts;
  private readonly registerAt: RegisterFinder;
  private readonly partsKnown = new Map<number, boolean>();

  constructor(facts: RegisterClassFacts, registerAt: RegisterFinder) {
    this.name = facts.name;
    this.id = facts.id;
    this.bits = facts.bits;
    this.isAllocatable = facts.flags.includes('allocatable');
    this.hasVGPRs = facts.flags.includes('vgpr');
    this.hasAGPRs = facts.flags.includes('agpr');
    this.hasSGPRs = facts.flags.includes('sgpr');
    this.facts = facts;
    this.registerAt = registerAt;
  }

  contains(register: Register): boolean {
    return this.facts.members.has(register.firstUnit, register.endUnit);
  }

  /** True for the class itself. */
  isSubclassOf(other: RegisterClass): boolean {
    return this.facts.superclasses.has(other.id);
  }

  /** In the order of their units, which is not the order of allocation. */
  members(): Register[] {
    return this.facts.members.ranges().map(([first, end]) => this.registerAt(first, end)!);
  }

  /** Whether every member has this part. */
  supports(index: SubregisterIndex): boolean {
    return this.facts.indices().has(index.id);
  }

  /** Whether this part of every member is in `other`: what llc asks of `%0.sub1` in an operand of that class. */
  partIsIn(index: SubregisterIndex, other: RegisterClass): boolean {
    const key = index.id * 0x10000 + other.id;
    let result = this.partsKnown.get(key);
    if (result === undefined) {
      const [from, to] = [index.offset / 16, (index.offset + index.bits) / 16];
      result =
        this.supports(index) &&
        this.facts.members.ranges().every(([first]) => other.facts.members.has(first + from, first + to));
      this.partsKnown.set(key, result);
    }
    return result;
  }
}
