// Pairs the instructions of two versions of a function.
import { computesNothing } from '../dependence/effects.ts';
import { isWaitcnt } from '../../target/waitcnt.ts';
import { groupBy } from '../../support/group-by.ts';
import type { MachineBasicBlock, MachineInstr, MachineFunction } from '../../mir/machine-function.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import type { Opcode } from '../../target/opcode.ts';
import { commonEnds } from '../../text/line-list.ts';
import { asPrinted, asWritten, byRole, keyOf, type Naming } from './naming.ts';

export interface Matching {
  /** From an instruction of the new version to the same one of the baseline, in the same block. */
  readonly originals: ReadonlyMap<MachineInstr, MachineInstr>;
  /** The same, for those that changed blocks. */
  readonly migrants: ReadonlyMap<MachineInstr, MachineInstr>;
  /** From a block of the baseline to that of the new version. */
  readonly blocks: ReadonlyMap<MachineBasicBlock, MachineBasicBlock>;
  readonly lost: readonly MachineInstr[];
  readonly added: readonly MachineInstr[];
}

const NAMINGS = [
  [asWritten, asWritten],
  [asPrinted, asWritten],
  [asWritten, asPrinted],
  [byRole, byRole],
] as const;

/** Here one changed line is taken for an edit, not a renaming, so that typing stays fast. */
const LARGE_FUNCTION = 1000;

/** Under the naming that leaves the fewest instructions over. */
export function matchInstructions(before: MachineFunction, after: MachineFunction): Matching {
  const faults = ({ lost, added, migrants }: Matching): number => lost.length + added.length + migrants.size;
  let best: Matching | undefined;
  for (const [nameBefore, nameAfter] of NAMINGS) {
    const matching = matchUnder(nameBefore(before), nameAfter(after));
    if (!best || faults(matching) < faults(best)) best = matching;
    const mayBeRenamed = (best.lost.length > 0 && best.added.length > 0) || best.migrants.size > 0;
    if (!mayBeRenamed || (faults(best) <= 2 && before.instructions.length > LARGE_FUNCTION)) break;
  }
  return best!;
}

function matchUnder(before: Naming, after: Naming): Matching {
  const originals = new Map<MachineInstr, MachineInstr>();
  const blocks = new Map<MachineBasicBlock, MachineBasicBlock>();
  const unpaired = groupBy(before.fn.blocks, ({ number }) => before.block(number));
  for (const block of after.fn.blocks) {
    const old = unpaired.get(after.block(block.number))?.shift();
    if (!old) continue;
    blocks.set(old, block);
    matchBlock(old.instructions.filter(counts), block.instructions.filter(counts), before, after, originals);
  }
  const matched = new Set(originals.values());
  const leftOver = before.fn.instructions.filter((each) => !matched.has(each) && counts(each));
  const byKey = groupBy(leftOver, ({ operation }) => keyOf(operation, before));
  const migrants = new Map<MachineInstr, MachineInstr>();
  const added: MachineInstr[] = [];
  for (const instruction of after.fn.instructions.filter((each) => !originals.has(each) && counts(each))) {
    const original = byKey.get(keyOf(instruction.operation, after))?.shift();
    if (original) migrants.set(instruction, original);
    else added.push(instruction);
  }
  return { originals, migrants, blocks, added, lost: [...byKey.values()].flat() };
}

function matchBlock(
  old: readonly MachineInstr[],
  current: readonly MachineInstr[],
  before: Naming,
  after: Naming,
  originals: Map<MachineInstr, MachineInstr>,
): void {
  // Equal text saves working out the keys, unless it may name different things.
  const isVerbatim = before.isAsWritten && after.isAsWritten && !after.fn.info.isAssembly;
  const isSame = ({ operation: a }: MachineInstr, { operation: b }: MachineInstr): boolean =>
    (isVerbatim && a.text === b.text && a.start === b.start && !a.text.includes('%fixed-stack')) ||
    keyOf(a, before) === keyOf(b, after);
  const { prefix, suffix } = commonEnds(old, current, isSame);
  for (let at = 0; at < prefix; at++) originals.set(current[at]!, old[at]!);
  for (let at = 1; at <= suffix; at++) originals.set(current.at(-at)!, old.at(-at)!);

  const middle = current.slice(prefix, current.length - suffix);
  const oldByKey = groupBy(old.slice(prefix, old.length - suffix), ({ operation }) => keyOf(operation, before));
  const uneven: [MachineInstr[], MachineInstr[]][] = [];
  for (const [key, copies] of groupBy(middle, ({ operation }) => keyOf(operation, after))) {
    const oldCopies = oldByKey.get(key) ?? [];
    // Equal instructions keep their order among themselves.
    if (oldCopies.length === copies.length) copies.forEach((copy, at) => originals.set(copy, oldCopies[at]!));
    else if (oldCopies.length > 0) uneven.push([oldCopies, copies]);
  }
  // Where one of several equal instructions was added or removed, their neighbours tell which.
  const expected = new Map<MachineInstr, number>();
  let index = old[prefix - 1]?.index ?? -1;
  for (const instruction of middle) expected.set(instruction, (index = originals.get(instruction)?.index ?? index + 1));
  for (const [oldCopies, copies] of uneven) {
    const distance = (was: number, now: number): number =>
      Math.abs(oldCopies[was]!.index - expected.get(copies[now]!)!);
    for (let was = 0, now = 0; was < oldCopies.length && now < copies.length;) {
      const surplus = oldCopies.length - was - (copies.length - now);
      if (surplus > 0 && distance(was + 1, now) < distance(was, now)) was++;
      else if (surplus < 0 && distance(was, now + 1) < distance(was, now)) now++;
      else originals.set(copies[now++]!, oldCopies[was++]!);
    }
  }
}

const results = new WeakMap<Opcode, boolean>();

function counts({ operation }: MachineInstr): boolean {
  return isCompared(operation);
}

/** False for what computes nothing. A wait is compared by what it covers, unless its count cannot be read. */
export function isCompared(operation: ParsedInstr): boolean {
  const { opcode, partial: remains } = operation;
  const own = remains?.opcode ?? opcode;
  const count = own.isSOPK && operation.physical('sdst');
  if ((remains || (count && count.register.name !== 'sgpr_null')) && isWaitcnt(own)) return true;
  let result = results.get(own);
  if (result === undefined) {
    result = !own.isDebug && !own.isBundle && own.name !== 'CFI_INSTRUCTION' && !computesNothing(own);
    results.set(own, result);
  }
  return result;
}
