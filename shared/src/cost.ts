// The JSON of `amdgpu-mir cost`, which docs/cost.md describes.

/** The cycles that the timing model assumed for an access. */
export type Latencies = Readonly<Record<'vmem' | 'lds' | 'smem', number>>;

/** Lines count from 1. */
export interface FunctionCost {
  readonly name: string;
  readonly line: number;
  /** In a log, the pass in the dump's banner. */
  readonly pass?: string;
  readonly gpu: string;
  readonly vgprs: number;
  readonly agprs: number;
  readonly sgprs: number;
  readonly lds: number;
  /** Null for a GPU that the scheduling tables lack. */
  readonly occupancy: number | null;
  readonly maxOccupancy: number;
  readonly limitedBy: readonly ('vgprs' | 'sgprs' | 'lds' | 'work-group-size' | 'waves-per-eu')[];
  readonly toGainWave: { readonly vgprs: number; readonly sgprs: number } | null;
  /** Registers are not allocated yet. */
  readonly estimate: boolean;
  /** False when some line could not be read. */
  readonly complete: boolean;
  readonly notes: readonly string[];
  readonly loops: readonly LoopCost[];
  readonly blocks: readonly { readonly name: string; readonly line: number; readonly cycles: number }[];
}

export interface LoopCost {
  readonly header: string;
  readonly line: number;
  readonly depth: number;
  /** The blocks of the trip. */
  readonly path: readonly string[];
  readonly cycles: number;
  readonly stallCycles: number;
  readonly matrixCycles: number;
  /** The figures are the mean of this many trips, which repeat. The stalls are those of the slowest. */
  readonly period: number;
  readonly stalls: readonly StallCost[];
}

export interface StallCost {
  readonly line: number;
  readonly cycles: number;
  readonly cause: 'wait' | 'counter-full' | 'dependence' | 'pipe' | 'nop';
  readonly message: string;
}

/** After less before, for the functions and loops that both versions have. */
export interface CostDifference extends Pick<FunctionCost, 'name' | 'gpu' | 'vgprs' | 'agprs' | 'sgprs' | 'occupancy'> {
  readonly loops: readonly Pick<LoopCost, 'header' | 'cycles'>[];
}
