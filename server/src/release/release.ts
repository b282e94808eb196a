import { RELEASES } from '@amdgpu-mir/shared';
import { AsmTable } from '../target/asm-table.ts';
import { Isa } from '../target/isa.ts';
import { SchedTable } from '../target/sched-table.ts';
import { functionSchemaOf, type MappingSchema } from './function-schema.ts';
import { isIn, type Lifetime } from './lifetime.ts';
import { latePassesOf } from './passes.ts';

/** What differs between versions of LLVM. A file is read as from one of them. */
export class Release {
  readonly major: number;
  /** False for a user's tables of a version that we do not ship, whose keys and spellings may be any. */
  readonly isKnown: boolean;
  /** From si-insert-waitcnts on, in llc's order. */
  readonly latePasses: readonly string[];
  /** The shipped release before it, whose files a fix can upgrade. */
  readonly previous: Release | undefined;
  private keys: MappingSchema | undefined;
  private tables: Isa | (() => Isa);
  private scheduling: SchedTable | (() => SchedTable);
  private assembly: AsmTable | (() => AsmTable);

  constructor(
    major: number,
    tables: Isa | (() => Isa),
    assembly: () => AsmTable,
    scheduling: () => SchedTable,
    isKnown: boolean,
    previous?: Release,
  ) {
    this.previous = previous;
    this.major = major;
    this.isKnown = isKnown;
    this.latePasses = latePassesOf(major);
    this.tables = tables;
    this.scheduling = scheduling;
    this.assembly = assembly;
  }

  /** The tables are read when first asked for. */
  get isa(): Isa {
    return typeof this.tables === 'function' ? (this.tables = this.tables()) : this.tables;
  }

  get asmTable(): AsmTable {
    return typeof this.assembly === 'function' ? (this.assembly = this.assembly()) : this.assembly;
  }

  /** Read only when a cost is asked for. */
  get schedTable(): SchedTable {
    return typeof this.scheduling === 'function' ? (this.scheduling = this.scheduling()) : this.scheduling;
  }

  get schema(): MappingSchema {
    return (this.keys ??= functionSchemaOf(this.major));
  }

  has(lifetime: Lifetime): boolean {
    return isIn(this.major, lifetime);
  }
}

/** Those that a file may be read as, the newest first. */
export type Releases = readonly [Release, ...Release[]];

/** `read` gives the text of a file in server/tables. */
export function shippedReleases(read: (name: string) => string): Releases {
  const releases: Release[] = [];
  for (const major of RELEASES) {
    const assembly = (): AsmTable => new AsmTable(read(`llvm-${major}.asm.txt`));
    const scheduling = (): SchedTable => new SchedTable(read(`llvm-${major}.sched.txt`));
    releases.unshift(
      new Release(Number(major), () => new Isa(read(`llvm-${major}.txt`)), assembly, scheduling, true, releases[0]),
    );
  }
  return releases as [Release, ...Release[]];
}

/** With a user's own tables, every file is read by them. */
export function releasesOfTables(isa: Isa, assembly: () => AsmTable, scheduling: () => SchedTable): Releases {
  const isKnown = RELEASES.some((major) => Number(major) === isa.major) && !isa.llvmVersion.endsWith('git');
  return [new Release(isa.major, isa, assembly, scheduling, isKnown)];
}
