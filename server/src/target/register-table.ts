import { memoize } from '../support/memoize.ts';
import { RegisterSet } from './register-set.ts';
import {
  Register,
  RegisterClass,
  RegisterMask,
  type RegisterFile,
  type RegisterFinder,
  type SubregisterIndex,
} from './register.ts';
import { decodeNumberSet, type TableFile } from './table-file.ts';

/** Registers that are named by number, with their tuples and halves. */
interface Family {
  name: string;
  firstUnit: number;
  file: RegisterFile;
  members: RegisterSet;
}

const WIDEST_REGISTER = 256;

/** Decodes the sections on registers. */
export class RegisterTable {
  readonly register: (name: string) => Register | undefined;
  readonly registerClass: (name: string) => RegisterClass | undefined;
  readonly classById: (id: string) => RegisterClass | undefined;
  readonly subregisterIndex: (name: string) => SubregisterIndex | undefined;
  readonly mask: (name: string) => RegisterMask | undefined;
  private readonly file: TableFile;
  private readonly families: readonly Family[];
  private readonly byRange = new Map<number, Register>();

  constructor(file: TableFile) {
    this.file = file;
    const registerSet = file.sharedDecoder('runs', (row) => new RegisterSet(row));
    const numberSet = file.sharedDecoder('set', decodeNumberSet);
    this.families = file.keys('family').map((name) => {
      const row = file.get('family', name);
      return { name, firstUnit: row.number(), file: row.text() as RegisterFile, members: registerSet(row.text()) };
    });
    this.register = memoize((name) => this.findByName(name));
    this.registerClass = file.decoder('class', (row, name) => {
      const [id, bits, flags] = [row.number(), row.number(), row.list()];
      const [members, superclasses, indices] = [registerSet(row.text()), numberSet(row.text()), row.text()];
      const facts = { name, id, bits, flags, members, superclasses, indices: () => numberSet(indices) };
      return new RegisterClass(facts, this.registerAt);
    });
    this.classById = file.decoder('class-id', (row) => this.registerClass(row.text()));
    this.subregisterIndex = file.decoder('index', (row, name) => ({
      name,
      id: row.number(),
      offset: row.number(),
      bits: row.number(),
      laneMask: BigInt(`0x${row.text()}`),
    }));
    this.mask = file.decoder('mask', (row, name) => new RegisterMask(name, registerSet(row.text())));
  }

  readonly registerAt: RegisterFinder = (firstUnit, endUnit) => {
    const width = endUnit - firstUnit;
    if (width <= 0 || width >= WIDEST_REGISTER) return undefined;
    const key = firstUnit * WIDEST_REGISTER + width;
    let register = this.byRange.get(key);
    if (!register) {
      register = this.numberedRegister(firstUnit, endUnit) ?? this.specialRegister(firstUnit, endUnit);
      if (register) this.byRange.set(key, register);
    }
    return register;
  };

  private findByName(name: string): Register | undefined {
    const match = /^([a-z]+)(\d+)(?:_(lo|hi)16)?/.exec(name);
    const family = match && this.families.find((candidate) => candidate.name === match[1]);
    if (family) {
      const firstUnit = family.firstUnit + 2 * Number(match[2]) + (match[3] === 'hi' ? 1 : 0);
      const register = this.registerAt(firstUnit, firstUnit + (match[3] ? 1 : 2 * name.split('_').length));
      if (register?.name === name) return register;
    }
    const row = this.file.find('register', name);
    return row && this.registerAt(row.number(), row.number());
  }

  private numberedRegister(firstUnit: number, endUnit: number): Register | undefined {
    const family = this.families.find(({ members }) => members.has(firstUnit, endUnit));
    if (!family) return undefined;
    const index = (firstUnit - family.firstUnit) >> 1;
    const bits = (endUnit - firstUnit) * 16;
    const { name, shortName } = numberedNames(family.name, index, bits, firstUnit % 2 === 1);
    const facts = { name, shortName, firstUnit, endUnit, bits, file: family.file, family: family.name, index };
    return new Register(facts, this.registerAt);
  }

  private specialRegister(firstUnit: number, endUnit: number): Register | undefined {
    const name = this.file.find('register-at', `${firstUnit}-${endUnit}`)?.text();
    if (name === undefined) return undefined;
    const row = this.file.get('register', name);
    return new Register(
      {
        name,
        shortName: name,
        firstUnit: row.number(),
        endUnit: row.number(),
        bits: row.number(),
        file: row.text() as RegisterFile,
        family: row.text(),
        index: row.number(),
      },
      this.registerAt,
    );
  }
}

function numberedNames(
  family: string,
  index: number,
  bits: number,
  isHigh: boolean,
): { name: string; shortName: string } {
  const prefix = family.replace(/gpr$/, '');
  if (bits === 16)
    return {
      name: `${family}${index}_${isHigh ? 'hi' : 'lo'}16`,
      shortName: `${prefix}${index}.${isHigh ? 'h' : 'l'}`,
    };
  const count = bits / 32;
  return {
    name: Array.from({ length: count }, (_, at) => family + (index + at)).join('_'),
    shortName: count === 1 ? prefix + index : `${prefix}[${index}:${index + count - 1}]`,
  };
}
