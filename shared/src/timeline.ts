// The timing model's view of one block or loop. Lines count from 0, and cycles from the start of the block or trip.

/** Command that a client may implement; its arguments are a file's URI and a line. */
export const SHOW_TIMELINE_COMMAND = 'amdgpuMir.showTimeline';

/** Request with a `PlaceParams`: the innermost loop whose trip holds the line, or else its block. Null outside the blocks. */
export const GET_TIMELINE = 'amdgpuMir/timeline';
export interface Timeline {
  readonly title: string;
  /** The figures, or why there are none. */
  readonly summary: string;
  /** Of a loop whose whole trip is given: its cycles. */
  readonly period?: number;
  /** In the order of issue. Of long code, only those around the line. */
  readonly issues: readonly TimelineIssue[];
}

export interface TimelineIssue {
  readonly line: number;
  readonly opcode: string;
  readonly pipe: string;
  readonly start: number;
  /** The cycles for which its pipe is busy. */
  readonly busy: number;
  /** llc will insert it, for the instruction on `line`. */
  readonly isPredicted: boolean;
  /** It ends at `start`. */
  readonly stall?: { readonly cycles: number; readonly cause: string; readonly message: string };
  /** Of a memory access: when it is done, and when the wave gets past the wait for it. Both may lie in a later trip. */
  readonly access?: { readonly done: number; readonly awaited?: number | undefined };
  /** The VGPRs and AGPRs, and the SGPRs, that are live after it. */
  readonly live: readonly [vector: number, scalar: number];
}
