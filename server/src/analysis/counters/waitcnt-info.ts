// What each instruction puts on the counters, and what each wait takes off.
import type { PhysicalOperand } from '../../mir/operand.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import { waitcntOf } from '../../mir/waits.ts';
import { hasFault, type LlcFault } from '../../release/llc-faults.ts';
import type { Opcode } from '../../target/opcode.ts';
import type { Register } from '../../target/register.ts';
import { AddressSpace } from '../../target/si-defines.ts';
import type { Target } from '../../target/target.ts';
import { counterLimit, COUNTERS, type Waitcnt } from '../../target/waitcnt.ts';
import type { IrFunction } from '../../ir/module.ts';
import {
  ASYNC_CNT,
  BVH_CNT,
  DS_CNT,
  WaitEventType,
  waitEventMasks,
  EXP_CNT,
  KM_CNT,
  LOAD_CNT,
  SAMPLE_CNT,
  STORE_CNT,
  TENSOR_CNT,
  X_CNT,
} from '../../target/counter-events.ts';
import { PendingEventPool, VmemType, type PendingEvent } from './pending-event.ts';
import { AddressSpaces, dmaPlaceOf, hasFlag, pointerOf } from './memory.ts';
import { Roles } from '../../target/counter-roles.ts';
import { exportTargetsAt } from '../../target/export-targets.ts';

/** One increment of one counter. */
export interface Issue {
  readonly counter: number;
  readonly eventTypes: number;
  readonly pending: readonly PendingEvent[];
  /** Only an llc with this fault counts it; the hardware does not. */
  readonly fault?: LlcFault | undefined;
  /** The hardware counts it, but an llc with this fault does not. */
  readonly missedBy?: LlcFault;
}

/** The `kind` of a write of SCC whose barrier is not known. */
const ANY_BARRIER = 1 << 16;

/** A wait's counts by the counters' positions, for speed. */
export type Bounds = readonly number[];
export const NO_BOUND = 1 << 16;

export function boundsOf(counts: Waitcnt): Bounds {
  return COUNTERS.map((counter) => counts[counter] ?? NO_BOUND);
}

export interface DecodedWait {
  readonly counts: Waitcnt;
  readonly bounds: Bounds;
}

/** What the functions of one GPU share. */
interface Shared {
  readonly roles: Roles;
  readonly limits: readonly number[];
  readonly eventMasks: readonly number[];
  readonly waits: WeakMap<ParsedInstr, DecodedWait>;
}

const byTarget = new WeakMap<Target, Shared>();

/** For one function on one GPU. It lasts across edits. */
export class WaitcntInfo {
  readonly target: Target;
  readonly roles: Roles;
  /** By counter. */
  readonly limits: readonly number[];
  readonly eventMasks: readonly number[];
  /** Those that have events. */
  readonly counters: readonly number[];
  /** Where scalar loads and messages count. */
  readonly scalarCounter: number;
  /** llc's flag or the attribute turns expert scheduling mode on for the whole function. */
  readonly isExpertMode: boolean;
  readonly spaces: AddressSpaces;
  readonly pool = new PendingEventPool();
  /** The waves of a workgroup may run on several CUs, so it has no LDS. */
  private readonly isTgSplit: boolean;
  private readonly issues = new WeakMap<ParsedInstr, readonly Issue[]>();
  private readonly waits: Shared['waits'];
  private readonly isFlatGlobal: boolean;

  /** `isFlatGlobal`: a FLAT access without memory operands is taken not to go to LDS. */
  constructor(target: Target, ir: IrFunction | undefined, isFlatGlobal = false, isExpertMode = false) {
    this.isExpertMode = isExpertMode;
    this.isFlatGlobal = isFlatGlobal;
    if (!byTarget.has(target)) {
      const limits = COUNTERS.map((counter) => counterLimit(target, counter));
      byTarget.set(target, { roles: new Roles(), limits, eventMasks: waitEventMasks(target), waits: new WeakMap() });
    }
    ({
      roles: this.roles,
      limits: this.limits,
      eventMasks: this.eventMasks,
      waits: this.waits,
    } = byTarget.get(target)!);
    this.target = target;
    this.counters = [...this.eventMasks.keys()].filter((counter) => this.eventMasks[counter] !== 0);
    this.scalarCounter = target.generation >= 12 ? KM_CNT : DS_CNT;
    this.isTgSplit =
      target.has('tgsplit') || (target.has('tgsplit-support') && !!ir?.attributes.has('amdgpu-tg-split'));
    this.spaces = new AddressSpaces(ir);
  }

  /** Empty for another instruction, and for a wait whose count is in a register. */
  countsOf(operation: ParsedInstr): Waitcnt {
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
        return [{ counter: scalar, eventTypes: WaitEventType.SQ_MESSAGE, pending: this.results(operation, scalar) }];
      case 'barrier-state':
        return [{ counter: scalar, eventTypes: WaitEventType.SMEM_ACCESS, pending: this.results(operation, scalar) }];
      case 'barrier-scc': {
        const scc = this.pool.onRegister(scalar, 'result', this.target.isa.special.scc, barrierOf(operation));
        return [{ counter: scalar, eventTypes: WaitEventType.SCC_WRITE, pending: [scc] }];
      }
      case 'always-gds':
        return this.gdsIssues(operation);
      case 'memory':
        break;
      default:
        return NONE;
    }
    if (opcode.usesTensorCnt) return this.asyncIssues(TENSOR_CNT, WaitEventType.TENSOR_ACCESS);
    if (opcode.usesAsyncCnt && opcode.isLdsDma) return this.asyncIssues(ASYNC_CNT, WaitEventType.ASYNC_ACCESS);
    if (opcode.isVMEM) return this.vmemIssues(operation);
    if (opcode.isSMEM) return this.smemIssues(operation);
    if (opcode.isLDSDIR)
      return [
        { counter: EXP_CNT, eventTypes: WaitEventType.EXP_LDS_ACCESS, pending: this.results(operation, EXP_CNT) },
      ];
    if (opcode.isEXP)
      return [{ counter: EXP_CNT, eventTypes: exportEvent(operation), pending: this.sources(operation.reads) }];
    if (!opcode.isDS || !opcode.usesLgkmCnt) return NONE;
    if (operation.immediate('gds')) return this.gdsIssues(operation);
    const pending = this.results(operation, DS_CNT);
    if (opcode.mayStore) pending.push(this.pool.onMemory(DS_CNT, 'lds-write'));
    return [{ counter: DS_CNT, eventTypes: WaitEventType.LDS_ACCESS, pending }];
  }

  private asyncIssues(counter: number, eventTypes: number): Issue[] {
    return [{ counter, eventTypes, pending: [this.pool.onAsync(counter)] }];
  }

  private gdsIssues(operation: ParsedInstr): Issue[] {
    return [
      {
        counter: DS_CNT,
        eventTypes: WaitEventType.GDS_ACCESS,
        pending: [...this.results(operation, DS_CNT), this.pool.onMemory(DS_CNT, 'gds')],
      },
      {
        counter: EXP_CNT,
        eventTypes: WaitEventType.GDS_GPR_LOCK,
        pending: this.sources(operation.reads.filter(isExplicit)),
      },
    ];
  }

  private smemIssues(operation: ParsedInstr): Issue[] {
    const counter = this.scalarCounter;
    const pending = this.results(operation, counter);
    for (const memory of operation.memory) {
      if (!hasFlag(memory, 'invariant'))
        pending.push(this.pool.onMemory(counter, 'scalar-read', pointerOf(memory), memory));
    }
    return [
      { counter, eventTypes: WaitEventType.SMEM_ACCESS, pending },
      ...this.translation(operation, WaitEventType.SMEM_GROUP),
    ];
  }

  private vmemIssues(operation: ParsedInstr): Issue[] {
    const { opcode, memory } = operation;
    const { target } = this;
    if (opcode.name === 'GLOBAL_INV')
      return [{ counter: LOAD_CNT, eventTypes: WaitEventType.GLOBAL_INV_ACCESS, pending: NONE }];
    if (opcode.name === 'GLOBAL_WB' || opcode.name === 'GLOBAL_WBINV') {
      return [{ counter: STORE_CNT, eventTypes: WaitEventType.VMEM_WRITE_ACCESS, pending: NONE }];
    }
    if (opcode.name === 'BUFFER_INV') {
      const missedBy = 'waitcnt-misses-buffer-inv';
      return [{ counter: LOAD_CNT, eventTypes: WaitEventType.GLOBAL_INV_ACCESS, pending: NONE, missedBy }];
    }
    if (opcode.name === 'BUFFER_WBL2') {
      const missedBy = 'waitcnt-misses-buffer-wbl2';
      return [{ counter: LOAD_CNT, eventTypes: WaitEventType.VMEM_ACCESS, pending: NONE, missedBy }];
    }
    const usesVmem = this.accessesVmem(operation);
    const mayBeLocal = (space: number): boolean => space === AddressSpace.local || space === AddressSpace.flat;
    const usesLds =
      opcode.isFLAT &&
      opcode.usesLgkmCnt &&
      !this.isTgSplit &&
      (memory.length === 0 ? !this.isFlatGlobal : memory.some((each) => mayBeLocal(this.spaces.of(each))));
    const leavesEarly = usesVmem && usesLds && !opcode.isLdsDma && target.generation < 10;

    const issues: Issue[] = [];
    if (usesVmem) {
      const [counter, eventType] = this.vmemCounter(opcode);
      const pending = this.results(operation, counter, vmemTypesOf(target, opcode));
      if (operation.immediate('IsAsync')) pending.push(this.pool.onAsync(LOAD_CNT));
      else if (writesLdsByDma(opcode)) {
        const store = memory.find((each) => each.stores && this.spaces.of(each) === AddressSpace.local);
        pending.push(this.pool.onMemory(LOAD_CNT, 'lds-dma', dmaPlaceOf(store), store));
      }
      issues.push({ counter, eventTypes: eventType | (leavesEarly ? WaitEventType.FLAT_ON_LOAD_CNT : 0), pending });
      issues.push(...this.translation(operation, WaitEventType.VMEM_GROUP));
    }
    if (usesLds) {
      const eventTypes = WaitEventType.LDS_ACCESS | (leavesEarly ? WaitEventType.FLAT_ON_DS_CNT : 0);
      const fault = opcode.isLdsDma ? 'waitcnt-counts-lds-dma-on-lgkmcnt' : undefined;
      issues.push({ counter: DS_CNT, eventTypes, pending: this.results(operation, DS_CNT), fault });
    }
    if (usesVmem && opcode.mayStore && target.generation === 6) {
      const data = operation.physical('vdata');
      issues.push({
        counter: EXP_CNT,
        eventTypes: WaitEventType.VMW_GPR_LOCK,
        pending: this.sources(data ? [data] : []),
      });
    }
    return issues;
  }

  private vmemCounter(opcode: Opcode): [counter: number, eventType: number] {
    const isStore = opcode.mayStore && (!opcode.mayLoad || opcode.isAtomicNoRet);
    if (isStore && this.target.has('vscnt')) return [STORE_CNT, WaitEventType.VMEM_WRITE_ACCESS];
    const path = this.target.generation >= 12 ? vmemTypesOf(this.target, opcode) : 0;
    if (path === VmemType.SAMPLER) return [SAMPLE_CNT, WaitEventType.VMEM_SAMPLER_READ_ACCESS];
    return path === VmemType.BVH
      ? [BVH_CNT, WaitEventType.VMEM_BVH_READ_ACCESS]
      : [LOAD_CNT, WaitEventType.VMEM_ACCESS];
  }

  /** gfx1250 issues an access again after a page fault, so its sources must last until its address is translated. */
  private translation(operation: ParsedInstr, eventType: number): Issue[] {
    if (!this.target.has('wait-xcnt')) return [];
    const { scc, null: nowhere } = this.target.isa.special;
    const pending = operation.reads
      .filter(({ register }) => register.file !== 'other' && register !== scc && register !== nowhere)
      .map(({ register }) => this.pool.onRegister(X_CNT, 'source', register, eventType));
    return [{ counter: X_CNT, eventTypes: eventType, pending }];
  }

  /** Implicit definitions on memory instructions only keep tuples alive. */
  private results({ writes }: ParsedInstr, counter: number, kind = 0): PendingEvent[] {
    const pending: PendingEvent[] = [];
    for (const { register, isImplicit } of writes) {
      if (isImplicit || register === this.target.isa.special.null) continue;
      pending.push(this.pool.onRegister(counter, 'result', register, kind));
    }
    return pending;
  }

  private sources(operands: readonly PhysicalOperand[]): PendingEvent[] {
    return operands
      .filter(({ register }) => isVector(register))
      .map(({ register }) => this.pool.onRegister(EXP_CNT, 'source', register));
  }
}

const NONE: readonly never[] = [];

export function isVector({ file }: Register): boolean {
  return file === 'vgpr' || file === 'agpr';
}

/** LLVM marks copies into LDS as VALU. */
export function countsAsValu(opcode: Opcode, major: number): boolean {
  return (
    opcode.isVALU && (!(opcode.isLdsDma || opcode.usesTensorCnt) || hasFault(major, 'waitcnt-takes-lds-dma-for-valu'))
  );
}

export function writesLdsByDma(opcode: Opcode): boolean {
  return opcode.isLdsDma && opcode.name !== 'BUFFER_STORE_LDS_DWORD';
}

/** The `VmemType` bits by which a result may come; none for a flat access, which may go to LDS. */
export function vmemTypesOf(target: Target, opcode: Opcode): number {
  const { image } = opcode;
  if (!opcode.isVMEM || (opcode.isFLAT && !opcode.isFlatGlobal && !opcode.isFlatScratch)) return 0;
  if (image?.bvh) return VmemType.BVH;
  if (!image || !(image.sampler || image.msaa || opcode.isVSAMPLE)) return VmemType.NOSAMPLER;
  const maySkipSampler = image.pointSampleAccel && opcode.isMIMG && target.has('point-sample-accel');
  return VmemType.SAMPLER | (maySkipSampler ? VmemType.NOSAMPLER : 0);
}

/** The barrier that an instruction's first operand names, as a pending event's `kind`. */
export function barrierOf(operation: ParsedInstr): number {
  const id = operation.immediate(0);
  return id === undefined ? ANY_BARRIER : id & 0xffff;
}

function isExplicit(operand: PhysicalOperand): boolean {
  return !operand.isImplicit;
}

function exportEvent(operation: ParsedInstr): number {
  const kind = exportTargetsAt(operation.immediate('tgt') ?? 0)?.kind;
  return kind === 'parameter'
    ? WaitEventType.EXP_PARAM_ACCESS
    : kind === 'position'
      ? WaitEventType.EXP_POS_ACCESS
      : WaitEventType.EXP_GPR_LOCK;
}
