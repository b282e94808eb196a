/** Kinds of code actions. Clients bind keys to them. */
export const REORDER_ACTIONS = {
  up: 'refactor.reorder.up',
  down: 'refactor.reorder.down',
  clusterExports: 'refactor.reorder.clusterExports',
  shortenStall: 'refactor.reorder.shortenStall',
  reach: 'refactor.reorder.reach',
  pin: 'refactor.reorder.pin',
  unpin: 'refactor.reorder.unpin',
} as const;

/** For `workspace/executeCommand`. The first argument of each is the file's URI. */
export const REORDER_COMMANDS = {
  pin: 'amdgpuMir.reorder.pin',
  unpin: 'amdgpuMir.reorder.unpin',
  /** Second argument: a line. Answer: `Reach`, or null where the line holds no instruction. */
  reach: 'amdgpuMir.reorder.reach',
  /** The same, but the server shows the answer as a message. */
  showReach: 'amdgpuMir.reorder.showReach',
} as const;

/** Request: the edits of one move, for a client that applies them itself. Answer: `MoveAnswer`, or null for a file that is not open. */
export const GET_MOVE = 'amdgpuMir/move';
export interface MoveParams {
  readonly uri: string;
  readonly selection: Range;
  readonly direction: keyof Reach;
}

/** `version` is that of the text which the answer is for. `selection` is where the given one is after the edits. */
export type MoveAnswer = { readonly version: number } & (
  | { readonly edits: readonly { readonly range: Range; readonly newText: string }[]; readonly selection: Range }
  | { readonly refusal: string }
);

type Range = Readonly<Record<'start' | 'end', { readonly line: number; readonly character: number }>>;

/** Notification: pins a text that the client has kept, until the file is closed. It may come before the file opens. */
export const SET_BASELINE = 'amdgpuMir/setBaseline';
export interface SetBaselineParams {
  readonly uri: string;
  /** Null unpins. */
  readonly text: string | null;
}

/** How far an instruction can move. */
export type Reach = Readonly<Record<'up' | 'down', ReachLimit>>;

/** Lines count from 0. */
export interface ReachLimit {
  /** How many instructions it can pass. */
  readonly steps: number;
  /** The farthest line that it can pass; its own when it cannot move. */
  readonly line: number;
  /** The line of the instruction that stops it, if one does. */
  readonly obstacle?: number;
  /** Completes "because ...". */
  readonly reason: string;
}
