import type { MachineBasicBlock, MachineInstr } from '../mir/machine-function.ts';

export interface StateOperations<State> {
  copy(state: State): State;
  equals(a: State, b: State): boolean;
}

interface Passage<State> {
  readonly entry: State;
  readonly exit: State;
  readonly isMarked: boolean;
}

/** Below this, copying and comparing states costs more than the visit. */
const SHORTEST_REMEMBERED_BLOCK = 48;
/** A loop's block is entered with a few different states before they settle. */
const PASSAGES_PER_RUN = 4;

/**
 * Lets a forward scan step over the runs that an edit cannot have reached. It outlives a version of the
 * function, so a state may hold operations but no instructions, blocks or lines.
 */
export class RunMemo<State> {
  /** A visit may set this. A run that is stepped over sets it if its visit did; a scan starts with it unset. */
  isMarked = false;
  private readonly states: StateOperations<State>;
  private readonly passages = new WeakMap<object, Passage<State>[]>();

  constructor(states: StateOperations<State>) {
    this.states = states;
  }

  /**
   * Gives the state at the block's end, which the caller may change; `entry` stays as it is. `visit`
   * changes the state, and may depend only on it and on the instruction's operation and bundle. It returns
   * true when it found something: such a run is visited again every time.
   */
  scan(block: MachineBasicBlock, entry: State, visit: (state: State, instruction: MachineInstr) => boolean): State {
    const { states } = this;
    this.isMarked = false;
    if (block.instructions.length < SHORTEST_REMEMBERED_BLOCK) {
      const state = states.copy(entry);
      for (const instruction of block.instructions) visit(state, instruction);
      return state;
    }
    let current = states.copy(entry);
    for (const { identity, start, end } of block.segments) {
      const before = current;
      const passages = this.passages.get(identity) ?? [];
      const known =
        passages.find((passage) => passage.entry === before) ??
        passages.find((passage) => states.equals(passage.entry, before));
      current = known?.exit ?? states.copy(before);
      const wasMarked: boolean = this.isMarked;
      this.isMarked = known ? known.isMarked || wasMarked : false;
      if (known) continue;
      let found = false;
      for (let index = start; index < end; index++) found = visit(current, block.instructions[index]!) || found;
      const passage = { entry: before, exit: current, isMarked: this.isMarked };
      if (!found) this.passages.set(identity, [passage, ...passages].slice(0, PASSAGES_PER_RUN));
      this.isMarked ||= wasMarked;
    }
    return states.copy(current);
  }
}
