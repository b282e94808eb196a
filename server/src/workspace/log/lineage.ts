// Follows instructions from one dump to the next. Unlike `Matcher`, which proves that two instructions do the
// same, this also pairs waits, and instructions whose registers or operands a pass rewrote.
import { asWritten, keyOf } from '../../analysis/matching/naming.ts';
import type { MachineFunction, MachineInstr } from '../../mir/machine-function.ts';
import { groupBy } from '../../support/group-by.ts';

export interface Lineage {
  /** From an instruction of the later dump to the same one of the earlier. */
  readonly originals: ReadonlyMap<MachineInstr, MachineInstr>;
  readonly successors: ReadonlyMap<MachineInstr, MachineInstr>;
}

type Key = (instruction: MachineInstr) => string;

/** By the earlier function, so that the latest does not keep all before it alive. */
const known = new WeakMap<MachineFunction, { after: MachineFunction; lineage: Lineage }>();

export function lineageOf(before: MachineFunction, after: MachineFunction): Lineage {
  if (known.get(before)?.after !== after) known.set(before, { after, lineage: pairUp(before, after) });
  return known.get(before)!.lineage;
}

function pairUp(before: MachineFunction, after: MachineFunction): Lineage {
  const originals = new Map<MachineInstr, MachineInstr>();
  const successors = new Map<MachineInstr, MachineInstr>();
  let [old, now] = [before.instructions, after.instructions];
  /** Those with equal keys pair up in order, where their numbers allow. */
  const pairBy = (key: Key, allows = (was: number, is: number): boolean => was === is): void => {
    if (old.length === 0 || now.length === 0) return;
    const candidates = groupBy(old, key);
    for (const [text, copies] of groupBy(now, key)) {
      const oldCopies = candidates.get(text) ?? [];
      if (!allows(oldCopies.length, copies.length)) continue;
      copies.slice(0, oldCopies.length).forEach((copy, at) => {
        originals.set(copy, oldCopies[at]!);
        successors.set(oldCopies[at]!, copy);
      });
    }
    [old, now] = [old.filter((each) => !successors.has(each)), now.filter((each) => !originals.has(each))];
  };
  /** Adds to a key the nearest paired instruction of the block, above or below. */
  const beside = (side: 'above' | 'below', key: Key): Key => {
    const anchors = new Map<MachineInstr, number>();
    for (const { instructions } of old.length > 0 && now.length > 0 ? [...before.blocks, ...after.blocks] : []) {
      let anchor = -1;
      for (const each of side === 'above' ? instructions : instructions.toReversed()) {
        const original = successors.has(each) ? each : originals.get(each);
        if (original) anchor = original.line;
        else anchors.set(each, anchor);
      }
    }
    return (each) => `${anchors.get(each)} ${key(each)}`;
  };
  const inBlock =
    (key: Key): Key =>
    (each) =>
      `${each.block.number} ${key(each)}`;

  const opcode: Key = (each) => each.opcode.nonSoft ?? each.opcode.name;
  if (old.length === now.length && old.every((each, at) => each.operation.text === now[at]!.operation.text))
    pairBy(() => '');
  const keys = new Map<MachineInstr, string>();
  for (const [left, naming] of [[old, asWritten(before)] as const, [now, asWritten(after)] as const])
    for (const each of left) keys.set(each, keyOf(each.operation, naming));
  const whole: Key = (each) => keys.get(each)!;

  pairBy(whole, (was, is) => was === 1 && is === 1);
  pairBy(beside('below', whole));
  pairBy(beside('above', whole));
  pairBy(whole);
  pairBy(beside('below', opcode));
  pairBy(beside('above', opcode));
  pairBy(inBlock(opcode));
  pairBy(beside('below', whole), () => true);
  pairBy(inBlock(whole), () => true);
  return { originals, successors };
}
