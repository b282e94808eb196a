// What one instruction costs a wave, in shader clock cycles. docs/cost.md lists the assumptions.
import type { Settings } from '@amdgpu-mir/shared';
import { boundsOf, type Bounds, type WaitcntInfo } from '../../analysis/counters/waitcnt-info.ts';
import { inlineAsmStatements } from '../../mir/inline-asm.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import { waitsForDepctr } from '../../mir/waits.ts';
import { getOrCreate } from '../../support/get-or-create.ts';
import { DS_CNT, EXP_CNT, KM_CNT, WaitEventType, X_CNT } from '../../target/counter-events.ts';
import { hasIu4Inputs, hasNarrowInputs } from '../../target/name-patterns.ts';
import { opcodeSet, type OpcodeName } from '../../target/names.ts';
import type { Opcode } from '../../target/opcode.ts';
import type { SchedClass, SchedTable } from '../../target/sched-table.ts';
import type { Target } from '../../target/target.ts';
import { COUNTERS } from '../../target/waitcnt.ts';
import { isNop, waitStatesOf } from '../hazards/timeline.ts';

export const PIPES = ['Matrix', 'VALU', 'SALU', 'LDS', 'VMEM', 'SMEM', 'Export', 'Branch'] as const;
export type Pipe = (typeof PIPES)[number];

export interface IssueCost {
  readonly pipe: Pipe;
  /** Until the wave may issue again. */
  readonly issue: number;
  /** Until its pipe is free. */
  readonly busy: number;
  /** The resource of LLVM's model that it holds for longer than it takes to issue. */
  readonly resource: string | undefined;
  /** Until an ALU result can be read. 0 for a load, which only a wait holds anything for. */
  readonly latency: number;
  /** The same for a carry-out, which LLVM times as an SALU result. */
  readonly carryLatency: number | undefined;
  /** Of an S_NOP or S_SLEEP. */
  readonly idle: number;
  readonly accesses: readonly { readonly counter: number; readonly latency: number }[];
  /** The counts that it waits for. */
  readonly bounds: Bounds | undefined;
  readonly waitsForAlu: boolean;
}

const EMIT_NOTHING = opcodeSet('REG_SEQUENCE INSERT_SUBREG EXTRACT_SUBREG SUBREG_TO_REG S_DELAY_ALU');
const ALL_DONE = boundsOf(Object.fromEntries(COUNTERS.map((counter) => [counter, 0])));
const CYCLES_PER_SLEEP = 64;
/** By the value of a format operand: FP8, BF8, FP6, BF6, FP4. */
const FORMAT_BITS = [8, 8, 6, 6, 4] as const;

export function isMatrix({ isMFMA, isWMMA, isSWMMAC }: Opcode): boolean {
  return isMFMA || isWMMA || isSWMMAC;
}

/** For one GPU and one choice of latencies. */
export class IssueCosts {
  /** The cycles of one step of LLVM's model. Before gfx10 a wave issues on every fourth cycle. */
  readonly slot: number;
  readonly takenBranch: number;
  readonly info: WaitcntInfo;
  private readonly target: Target;
  private readonly table: SchedTable;
  private readonly settings: Settings;
  private readonly saluLatency: number;
  /** By opcode where the operands make no difference. */
  private readonly costs = new WeakMap<ParsedInstr | Opcode, IssueCost>();
  private readonly classes = new Map<string, SchedClass | undefined>();

  constructor(info: WaitcntInfo, table: SchedTable, settings: Settings) {
    const { target } = info;
    this.info = info;
    this.target = target;
    this.table = table;
    this.settings = settings;
    this.slot = target.generation < 10 ? 4 : 1;
    const latencyOf = (name: OpcodeName): number =>
      this.slot * (table.schedClass(target.isa.opcode(name)!, target)?.latency ?? 1);
    this.takenBranch = latencyOf('S_BRANCH');
    this.saluLatency = latencyOf('S_MOV_B32');
  }

  of(operation: ParsedInstr): IssueCost {
    const { opcode } = operation;
    const isPlain = opcode.isVALU && this.info.roles.of(opcode) === 'plain' && !waitsForDepctr(operation, 'va_vdst');
    const key = isPlain && formatBitsOf(operation) === 8 ? opcode : operation;
    return this.costs.get(key) ?? getOrCreate(this.costs, key, () => this.describe(operation));
  }

  private describe(operation: ParsedInstr): IssueCost {
    const { target, slot } = this;
    const { opcode } = operation;
    const bits = formatBitsOf(operation);
    const schedClass = getOrCreate(this.classes, `${opcode.name} ${bits}`, () =>
      this.table.schedClass(opcode, target, bits),
    );
    const idle = isNop(opcode)
      ? slot * waitStatesOf(operation, target)
      : opcode.name === 'S_SLEEP'
        ? CYCLES_PER_SLEEP * ((operation.immediate(0) ?? 0) & 127)
        : 0;
    const isFree = opcode.isMeta || opcode.isBundle || opcode.isPhi || isNop(opcode) || EMIT_NOTHING.has(opcode.name);
    const issue = isFree ? 0 : slot * (opcode.isInlineAsm ? inlineAsmStatements(operation).length : 1);
    const accesses = this.accessesOf(operation, schedClass);
    const { resource, busy, latency } = this.pipeUseOf(opcode, schedClass);
    return {
      pipe: pipeOf(opcode),
      issue,
      busy: isFree ? 0 : Math.max(issue, busy),
      resource: !isFree && busy > issue ? resource : undefined,
      latency: isFree || accesses.length > 0 || !(opcode.isVALU || opcode.isSALU) || opcode.isSOPP ? 0 : latency,
      carryLatency: opcode.isVALU && schedClass?.cycles.has('HWSALU') ? this.saluLatency : undefined,
      idle,
      accesses,
      bounds: this.boundsOf(operation),
      waitsForAlu: waitsForDepctr(operation, 'va_vdst'),
    };
  }

  private pipeUseOf(
    opcode: Opcode,
    schedClass: SchedClass | undefined,
  ): Pick<IssueCost, 'resource' | 'busy' | 'latency'> {
    const { target, slot } = this;
    if (!schedClass) return { resource: undefined, busy: 0, latency: 0 };
    // LLVM lists a resource once for each result, but all results come from one issue.
    const uses = Array.from(
      schedClass.cycles,
      ([name, cycles]) => [name, Math.ceil(cycles / schedClass.microOps)] as const,
    );
    const [longest, cycles] = uses.reduce((a, b) => (b[1] > a[1] ? b : a), ['', 0]);
    const latency = slot * schedClass.latency;
    if (isMatrix(opcode) && !opcode.isMFMA && cycles === 1) {
      const busy = rdnaWmmaCycles(opcode, target);
      return { resource: 'HWVALU', busy, latency: Math.max(latency, busy) };
    }
    // A wave64 passes through a SIMD32 in two halves.
    if (opcode.isVALU && target.generation >= 10 && target.waveSize === 64)
      return { resource: 'HWVALU', busy: 2 * cycles, latency: latency + 1 };
    return { resource: longest, busy: slot * cycles, latency };
  }

  private accessesOf(operation: ParsedInstr, schedClass: SchedClass | undefined): IssueCost['accesses'] {
    const { vmemLatency, ldsLatency, smemLatency } = this.settings;
    const { opcode } = operation;
    const latencyOf = (counter: number, eventTypes: number): number => {
      if (eventTypes & (WaitEventType.LDS_ACCESS | WaitEventType.GDS_ACCESS | WaitEventType.EXP_LDS_ACCESS))
        return ldsLatency;
      if (counter === EXP_CNT) return opcode.isEXP ? this.slot * (schedClass?.latency ?? 1) : this.slot;
      return counter === DS_CNT || counter === KM_CNT ? smemLatency : vmemLatency;
    };
    return this.info
      .issuesOf(operation)
      .filter(({ counter, fault }) => counter !== X_CNT && !fault)
      .map(({ counter, eventTypes }) => ({ counter, latency: latencyOf(counter, eventTypes) }));
  }

  private boundsOf(operation: ParsedInstr): Bounds | undefined {
    switch (this.info.roles.of(operation.opcode)) {
      case 'wait':
        return this.info.boundsOf(operation);
      case 'wait-idle':
      case 'call':
        return ALL_DONE;
      case 'wait-lds-dma':
        return boundsOf({ load: 0 });
      case 'interpolate':
        return boundsOf({ exp: operation.immediate('waitexp') });
      default:
        return undefined;
    }
  }
}

/** LLVM's model of gfx11 and gfx12 takes a WMMA for a plain VALU instruction. These are AMD's figures. */
function rdnaWmmaCycles(opcode: Opcode, { generation }: Target): number {
  if (generation === 11) return hasIu4Inputs(opcode) ? 16 : 32;
  return hasNarrowInputs(opcode) ? 8 : 16;
}

function formatBitsOf(operation: ParsedInstr): 8 | 6 | 4 {
  if (!isMatrix(operation.opcode)) return 8;
  const names = operation.opcode.isMFMA ? ['cbsz', 'blgp'] : ['matrix_a_fmt', 'matrix_b_fmt'];
  return FORMAT_BITS[Math.min(...names.map((name) => operation.immediate(name) ?? 0))] ?? 8;
}

function pipeOf(opcode: Opcode): Pipe {
  if (isMatrix(opcode)) return 'Matrix';
  if (opcode.isVMEM || opcode.usesTensorCnt) return opcode.isSOPP ? 'SALU' : 'VMEM';
  if (opcode.isDS || opcode.isLDSDIR) return 'LDS';
  if (opcode.isSMEM) return 'SMEM';
  if (opcode.isEXP) return 'Export';
  if (opcode.isVALU) return 'VALU';
  return opcode.isBranch || opcode.isCall || opcode.isReturn ? 'Branch' : 'SALU';
}
