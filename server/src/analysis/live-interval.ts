// The values of a virtual register that is defined more than once, as LiveIntervals finds them: by the data, whatever
// `killed` and `dead` say. It visits the register's own operands and the blocks that it is live in, and nothing else.
import type { MachineBasicBlock, MachineFunction, MachineInstr } from '../mir/machine-function.ts';
import { groupBy } from '../support/group-by.ts';
import { readsValue } from './virtual-flow.ts';
import type { Occurrence, VirtualRegister } from './virtual-registers.ts';

/** What one instruction, or one bundle, does with the register. It reads before it writes. */
export interface Slot {
  readonly head: MachineInstr;
  readonly defs: readonly Occurrence[];
  /** With those that read nothing: `undef`, `internal` and debug uses. */
  readonly uses: readonly Occurrence[];
  /** It needs the value from above. */
  readonly reads: boolean;
}

export interface LiveInterval {
  readonly register: VirtualRegister;
  /** In the order of the text. */
  readonly slots: ReadonlyMap<MachineBasicBlock, readonly Slot[]>;
}

/** A definition that keeps nothing of the earlier value: of the whole register, or of a part with `undef`. */
export function startsValue({ operand }: Occurrence): boolean {
  return !operand.subregister || operand.isUndef;
}

/** That of a register in which more than one definition starts a value. */
export function redefinedIntervalOf(fn: MachineFunction, register: VirtualRegister): LiveInterval | undefined {
  if (register.startCount < 2 || register.isUncertain) return undefined;
  const isInPhi = register.occurrences.some(({ instruction }) => instruction.opcode.isPhi);
  return isInPhi || fn.hasUnknownEdges ? undefined : intervalOf(register);
}

export function intervalOf(register: VirtualRegister): LiveInterval {
  const byHead = groupBy([...register.defs, ...register.uses], ({ instruction }) => instruction.bundle ?? instruction);
  const slots = Array.from(byHead, ([head, all]): Slot => {
    const defs = all.filter(({ operand }) => operand.isDef);
    const uses = all.filter(({ operand }) => !operand.isDef);
    const keeps = defs.some(({ operand }) => readsValue(operand)) && !defs.some(startsValue);
    return { head, defs, uses, reads: keeps || uses.some(isRead) };
  }).sort(({ head: a }, { head: b }) => a.block.index - b.block.index || a.index - b.index);
  return { register, slots: groupBy(slots, ({ head }) => head.block) };
}

export function isRead({ instruction, operand }: Occurrence): boolean {
  return readsValue(operand) && !instruction.opcode.isDebug;
}

/** A definition, or the start of a block where values meet. */
type Value = Slot | MachineBasicBlock;

export interface Components {
  /** The operands of each set of connected values that has a definition, in the order of the text. */
  readonly components: readonly (readonly Occurrence[])[];
  /** Nothing reads one of the definitions. */
  readonly hasDeadValue: boolean;
}

/** As ConnectedVNInfoEqClasses: values are connected where they meet, and where an instruction reads one to write the next. */
export function connectedComponentsOf({ slots }: LiveInterval): Components {
  const parents = new Map<Value, Value>();
  const rootOf = (value: Value): Value => {
    let root = value;
    for (let parent = parents.get(root); parent; parent = parents.get(root)) root = parent;
    for (let at = value; at !== root;) {
      const next = parents.get(at)!;
      parents.set(at, root);
      at = next;
    }
    return root;
  };
  const connect = (a: Value, b: Value): void => {
    const [first, second] = [rootOf(a), rootOf(b)];
    if (first !== second) parents.set(second, first);
  };

  const used = new Set<Value>();
  const lastValues = new Map<MachineBasicBlock, Value>();
  const operands: [Occurrence, Value][] = [];
  for (const [block, own] of slots) {
    let current: Value = block;
    for (const slot of own) {
      if (slot.reads) used.add(current);
      const next: Value = slot.defs.length > 0 ? slot : current;
      if (slot.reads) connect(current, next);
      for (const occurrence of [...slot.defs, ...slot.uses]) operands.push([occurrence, next]);
      current = next;
    }
    lastValues.set(block, current);
  }
  for (const value of used) {
    for (const before of 'predecessors' in value ? value.predecessors : []) {
      const last = lastValues.get(before) ?? before;
      used.add(last);
      connect(value, last);
    }
  }
  const all = [...groupBy(operands, ([, value]) => rootOf(value)).values()].map((list) => list.map(([each]) => each));
  return {
    components: all.filter((list) => list.some(({ operand }) => operand.isDef)),
    hasDeadValue: [...slots.values()].flat().some((slot) => slot.defs.length > 0 && !used.has(slot)),
  };
}
