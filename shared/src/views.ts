// What the extension draws. Both requests take a `PlaceParams`, and speak of the function at or below its line. They answer null
// for a file without functions.

export interface PlaceParams {
  readonly uri: string;
  /** Counts from 0, as do the lines of the answers. */
  readonly line: number;
}

/** Request: what the function is checked for, and why. */
export const GET_ASSUMPTIONS = 'amdgpuMir/assumptions';
export interface Assumptions {
  /** Empty when nothing names a GPU. */
  readonly gpus: readonly AssumedGpu[];
  /** The release that the file is read as. */
  readonly llvm: number;
  readonly llvmReason: string;
  /** A few words, such as `final` or `before allocation`. */
  readonly stage: string;
  /** Completes "because ...", as does a GPU's reason. */
  readonly stageReason: string;
  /** Nothing but the code tells the stage, and it leaves room for doubt. */
  readonly isStageAssumed: boolean;
  /** Whole sentences on what the user may not expect: a choice that has no effect, a RUN line without `-mcpu`. */
  readonly notes: readonly string[];
}

export interface AssumedGpu {
  /** `generic` for a RUN line without `-mcpu`. */
  readonly name: string;
  readonly reason: string;
  readonly waveSize: number;
  readonly waveSizeReason: string;
  /** Those that the GPU can run. */
  readonly waveSizes: readonly number[];
  /** The features that are asked for, as for llc's `-mattr`. */
  readonly mattr: string;
}

/** Request: the function's control-flow graph. */
export const GET_GRAPH = 'amdgpuMir/graph';
export interface Graph {
  readonly name: string;
  /** In the order of the text. */
  readonly blocks: readonly GraphBlock[];
}

export interface GraphBlock {
  /** As written, such as `bb.1.loop`. */
  readonly label: string;
  readonly line: number;
  readonly lastLine: number;
  readonly instructionCount: number;
  readonly isReachable: boolean;
  /** `to` is a place in `Graph.blocks`. */
  readonly edges: readonly { readonly to: number; readonly isBackEdge: boolean }[];
  /** The worst first. Of the hints, only missing waits. */
  readonly findings: readonly GraphFinding[];
}

export interface GraphFinding {
  readonly line: number;
  readonly severity: 'error' | 'warning' | 'info' | 'hint';
  readonly message: string;
  /** The places of the blocks that lead from its cause to it; empty when those are one block. */
  readonly path: readonly number[];
}

/** From the extension to the page that draws a request's answer. */
export interface ViewUpdate<Answer> {
  readonly answer: Answer | null;
  /** The cursor's. */
  readonly line: number;
}
