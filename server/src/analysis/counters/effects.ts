// What each instruction puts on the counters, and what each wait takes off.
import type { PhysicalOperand } from '../../mir/operand.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import { waitcntOf } from '../../mir/waits.ts';
import type { Opcode } from '../../target/opcode.ts';
import type { Register } from '../../target/register.ts';
import type { Target } from '../../target/target.ts';
import { counterLimit, COUNTERS, type Counts } from '../../target/waitcnt.ts';
import type { IrFunction } from '../../ir/module.ts';
import { BVH, DS, Event, eventsByCounter, EXP, KM, LOAD, SAMPLE, STORE, X } from '../../target/counter-events.ts';
import { Holds, ReturnPath, type Hold } from './holds.ts';
import { AddressSpace, AddressSpaces, dmaPlaceOf, hasFlag, pointerOf } from './memory.ts';
import { Roles } from '../../target/counter-roles.ts';
import { exportTargetsAt } from '../../target/export-targets.ts';

/** One step up of one counter. */
export interface Issue {
  readonly counter: number;
  readonly events: number;
  readonly holds: readonly Hold[];
  /** llc 22 counts a DMA load on lgkmcnt; the hardware does not. */
  readonly isOnlyInLlvm22?: boolean;
}

/** The `kind` of a write of SCC whose barrier is not known. */
const ANY_BARRIER = 1 << 16;

/** A wait's counts by the counters' positions, for speed. */
export type Bounds = readonly number[];
export const NO_BOUND = 1 << 16;

export function boundsOf(counts: Counts): Bounds {
  return COUNTERS.map((counter) => counts[counter] ?? NO_BOUND);
}

interface DecodedWait {
  readonly counts: Counts;
  readonly bounds: Bounds;
}

/** What the functions of one GPU share. */
interface Shared {
  readonly roles: Roles;
  readonly limits: readonly number[];
  readonly events: readonly number[];
  readonly waits: WeakMap<ParsedInstr, DecodedWait>;
}

const byTarget = new WeakMap<Target, Shared>();

/** For one function on one GPU. It lasts across edits. */
export class Effects {
  readonly target: Target;
  readonly roles: Roles;
  /** By counter. */
  readonly limits: readonly number[];
  readonly eventsOf: readonly number[];
  /** Where scalar loads and messages count. */
  readonly scalarCounter: number;
  readonly spaces: AddressSpaces;
  readonly holds = new Holds();
  private readonly issues = new WeakMap<ParsedInstr, readonly Issue[]>();
  private readonly waits: Shared['waits'];

  constructor(target: Target, ir: IrFunction | undefined) {
    if (!byTarget.has(target)) {
      const limits = COUNTERS.map((counter) => counterLimit(target, counter));
      byTarget.set(target, { roles: new Roles(), limits, events: eventsByCounter(target), waits: new WeakMap() });
    }
    ({ roles: this.roles, limits: this.limits, events: this.eventsOf, waits: this.waits } = byTarget.get(target)!);
    this.target = target;
    this.scalarCounter = target.generation >= 12 ? KM : DS;
    this.spaces = new AddressSpaces(ir);
  }

  /** Empty for another instruction, and for a wait whose count is in a register. */
  countsOf(operation: ParsedInstr): Counts {
    return this.roles.of(operation.opcode) === 'wait' ? this.decoded(operation).counts : {};
  }

  boundsOf(wait: ParsedInstr): Bounds {
    return this.decoded(wait).bounds;
  }

  issuesOf(operation: ParsedInstr): readonly Issue[] {
    if (this.roles.of(operation.opcode) === 'plain') return NONE;
    let issues = this.issues.get(operation);
    if (!issues) this.issues.set(operation, (issues = this.findIssues(operation)));
    return issues;
  }

  /** Whether it is vector memory that translates an address, as opposed to LDS or a cache operation. */
  accessesVmem(operation: ParsedInstr): boolean {
    const { opcode, memory } = operation;
    if (!opcode.isVMEM || !opcode.usesVmCnt || opcode.isBufferInvalidate) return false;
    return !opcode.isFLAT || memory.length === 0 || memory.some((each) => this.spaces.of(each) !== AddressSpace.local);
  }

  private decoded(wait: ParsedInstr): DecodedWait {
    let decoded = this.waits.get(wait);
    if (!decoded) {
      const counts = waitcntOf(wait, this.target);
      this.waits.set(wait, (decoded = { counts, bounds: boundsOf(counts) }));
    }
    return decoded;
  }

  private findIssues(operation: ParsedInstr): readonly Issue[] {
    const { opcode } = operation;
    const scalar = this.scalarCounter;
    switch (this.roles.of(opcode)) {
      case 'message':
        return [{ counter: scalar, events: Event.message, holds: this.results(operation, scalar) }];
      case 'barrier-state':
        return [{ counter: scalar, events: Event.smem, holds: this.results(operation, scalar) }];
      case 'barrier-scc': {
        const scc = this.holds.onRegister(scalar, 'result', this.target.isa.special.scc, barrierOf(operation));
        return [{ counter: scalar, events: Event.sccWrite, holds: [scc] }];
      }
      case 'always-gds':
        return this.gdsIssues(operation);
      case 'memory':
        break;
      default:
        return NONE;
    }
    if (opcode.isVMEM) return this.vmemIssues(operation);
    if (opcode.isSMEM) return this.smemIssues(operation);
    if (opcode.isLDSDIR) return [{ counter: EXP, events: Event.ldsDirect, holds: this.results(operation, EXP) }];
    if (opcode.isEXP) return [{ counter: EXP, events: exportEvent(operation), holds: this.sources(operation.reads) }];
    if (!opcode.isDS || !opcode.usesLgkmCnt) return NONE;
    if (operation.immediate('gds')) return this.gdsIssues(operation);
    const holds = this.results(operation, DS);
    if (opcode.mayStore) holds.push(this.holds.onMemory(DS, 'lds-write'));
    return [{ counter: DS, events: Event.lds, holds }];
  }

  private gdsIssues(operation: ParsedInstr): Issue[] {
    return [
      { counter: DS, events: Event.gds, holds: [...this.results(operation, DS), this.holds.onMemory(DS, 'gds')] },
      { counter: EXP, events: Event.gdsSources, holds: this.sources(operation.reads.filter(isExplicit)) },
    ];
  }

  private smemIssues(operation: ParsedInstr): Issue[] {
    const counter = this.scalarCounter;
    const holds = this.results(operation, counter);
    for (const memory of operation.memory) {
      if (!hasFlag(memory, 'invariant'))
        holds.push(this.holds.onMemory(counter, 'scalar-read', pointerOf(memory), memory));
    }
    return [{ counter, events: Event.smem, holds }, ...this.translation(operation, Event.smemTranslation)];
  }

  private vmemIssues(operation: ParsedInstr): Issue[] {
    const { opcode, memory } = operation;
    const { target } = this;
    if (opcode.name === 'GLOBAL_INV') return [{ counter: LOAD, events: Event.invalidate, holds: NONE }];
    if (opcode.name === 'GLOBAL_WB' || opcode.name === 'GLOBAL_WBINV') {
      return [{ counter: STORE, events: Event.store, holds: NONE }];
    }
    const usesVmem = this.accessesVmem(operation);
    const mayBeLocal = (space: number): boolean => space === AddressSpace.local || space === AddressSpace.flat;
    const usesLds =
      opcode.isFLAT &&
      opcode.usesLgkmCnt &&
      !target.has('tgsplit') &&
      (memory.length === 0 || memory.some((each) => mayBeLocal(this.spaces.of(each))));
    const leavesEarly = usesVmem && usesLds && !opcode.isLdsDma && target.generation < 10;

    const issues: Issue[] = [];
    if (usesVmem) {
      const [counter, event] = this.vmemCounter(opcode);
      const holds = this.results(operation, counter, returnPathsOf(target, opcode));
      if (writesLdsByDma(opcode)) {
        const store = memory.find((each) => each.stores && this.spaces.of(each) === AddressSpace.local);
        holds.push(this.holds.onMemory(LOAD, 'lds-dma', dmaPlaceOf(store), store));
      }
      issues.push({ counter, events: event | (leavesEarly ? Event.flatOnLoad : 0), holds });
      issues.push(...this.translation(operation, Event.vmemTranslation));
    }
    if (usesLds) {
      const events = Event.lds | (leavesEarly ? Event.flatOnDs : 0);
      issues.push({ counter: DS, events, holds: this.results(operation, DS), isOnlyInLlvm22: opcode.isLdsDma });
    }
    if (usesVmem && opcode.mayStore && target.generation === 6) {
      const data = operation.physical('vdata');
      issues.push({ counter: EXP, events: Event.storeSources, holds: this.sources(data ? [data] : []) });
    }
    return issues;
  }

  private vmemCounter(opcode: Opcode): [counter: number, event: number] {
    const isStore = opcode.mayStore && (!opcode.mayLoad || opcode.isAtomicNoRet);
    if (isStore && this.target.has('vscnt')) return [STORE, Event.store];
    const path = this.target.generation >= 12 ? returnPathsOf(this.target, opcode) : 0;
    if (path === ReturnPath.sampler) return [SAMPLE, Event.sample];
    return path === ReturnPath.bvh ? [BVH, Event.bvh] : [LOAD, Event.vmem];
  }

  /** gfx1250 issues an access again after a page fault, so its sources must last until its address is translated. */
  private translation(operation: ParsedInstr, event: number): Issue[] {
    if (!this.target.has('wait-xcnt')) return [];
    const { scc, null: nowhere } = this.target.isa.special;
    const holds = operation.reads
      .filter(({ register }) => register.file !== 'other' && register !== scc && register !== nowhere)
      .map(({ register }) => this.holds.onRegister(X, 'source', this.widened(register), event));
    return [{ counter: X, events: event, holds }];
  }

  /** Implicit definitions on memory instructions only keep tuples alive. */
  private results({ writes }: ParsedInstr, counter: number, kind = 0): Hold[] {
    const holds: Hold[] = [];
    for (const { register, isImplicit } of writes) {
      if (isImplicit || register === this.target.isa.special.null) continue;
      holds.push(this.holds.onRegister(counter, 'result', this.widened(register), kind));
    }
    return holds;
  }

  private sources(operands: readonly PhysicalOperand[]): Hold[] {
    return operands
      .filter(({ register }) => isVector(register))
      .map(({ register }) => this.holds.onRegister(EXP, 'source', this.widened(register)));
  }

  /** On some GPUs an access to half of a register occupies all of it. */
  private widened(register: Register): Register {
    if (register.bits !== 16 || !this.target.has('d16-write-vgpr32')) return register;
    const first = register.firstUnit & ~1;
    return this.target.isa.registerAt(first, first + 2) ?? register;
  }
}

const NONE: readonly never[] = [];

export function isVector({ file }: Register): boolean {
  return file === 'vgpr' || file === 'agpr';
}

export function writesLdsByDma(opcode: Opcode): boolean {
  return opcode.isLdsDma && opcode.name !== 'BUFFER_STORE_LDS_DWORD';
}

/** The `ReturnPath` bits by which a result may come; none for a flat access, which may go to LDS. */
export function returnPathsOf(target: Target, opcode: Opcode): number {
  const { image } = opcode;
  if (!opcode.isVMEM || (opcode.isFLAT && !opcode.isFlatGlobal && !opcode.isFlatScratch)) return 0;
  if (image?.bvh) return ReturnPath.bvh;
  if (!image || !(image.sampler || image.msaa || opcode.isVSAMPLE)) return ReturnPath.plain;
  const maySkipSampler = image.pointSampleAccel && opcode.isMIMG && target.has('point-sample-accel');
  return ReturnPath.sampler | (maySkipSampler ? ReturnPath.plain : 0);
}

/** The barrier that an instruction's first operand names, as a hold's `kind`. */
export function barrierOf(operation: ParsedInstr): number {
  const id = operation.immediate(0);
  return id === undefined ? ANY_BARRIER : id & 0xffff;
}

function isExplicit(operand: PhysicalOperand): boolean {
  return !operand.isImplicit;
}

function exportEvent(operation: ParsedInstr): number {
  const kind = exportTargetsAt(operation.immediate('tgt') ?? 0)?.kind;
  return kind === 'parameter' ? Event.exportParameter : kind === 'position' ? Event.exportPosition : Event.exportColor;
}
