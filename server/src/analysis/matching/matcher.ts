// Finds the naming under which a version of a function has the fewest instructions that its baseline lacks.
import type { MachineFunction, MachineInstr } from '../../mir/machine-function.ts';
import { forEachInSteps, type Steps } from '../../support/in-steps.ts';
import { virtualRegistersOf, type VirtualRegister } from '../virtual-registers.ts';
import { KeyTable, WrittenKeys, type Keyed } from './keys.ts';
import { Matching } from './matching.ts';
import { asPrinted, byLayout, byRole, hasNames, keyOf, mentionsOf, withoutNames, type Naming } from './naming.ts';

/** Up to this many instructions, every naming of the whole function is tried after each edit. */
const SMALL_FUNCTION = 1000;
/** Beyond that, only if this many registers may have new names. Fewer are renamed alone, so that typing stays fast. */
const MANY_REGISTERS = 400;

type Both<T> = readonly [before: T, after: T];

/** For one baseline. It lasts across the edits of the other version. */
export class Matcher {
  private readonly fn: MachineFunction;
  private readonly written: WrittenKeys;
  private asWritten: Keyed | undefined;
  private asPrinted: Keyed | undefined;

  constructor(baseline: MachineFunction) {
    this.fn = baseline;
    this.written = new WrittenKeys(baseline);
  }

  /** Does ahead of time what `match` would do once. */
  *prepare(): Steps {
    yield* this.printed();
    // V8 takes several times as long over loops that it has not yet run with a difference, so they run once here.
    const { naming, keys, starts } = this.asWritten!;
    const edited = keys.map((key, at) => (at % 100 === 50 ? keys[at - 7]! : key));
    for (const block of [naming.block, (number: number) => number + 1, naming.block]) {
      yield;
      new Matching(
        this.asWritten!,
        { naming: { ...naming, block }, keys: edited, starts },
        this.written.table.size,
      ).windows();
    }
  }

  /** The baseline as llc would print it. */
  private *printed(): Steps<Keyed> {
    const written = (this.asWritten ??= yield* this.written.of(this.fn));
    if (this.asPrinted) return this.asPrinted;
    virtualRegistersOf(this.fn);
    yield;
    const printed = yield* renamedWhole(this.written.table, written, asPrinted(this.fn));
    const isSame =
      printed.keys.every((key, at) => key === written.keys[at]) &&
      this.fn.blocks.every(({ number, index }) => number === index);
    return (this.asPrinted = isSame ? written : printed);
  }

  *match(fn: MachineFunction): Steps<Matching> {
    const before = (this.asWritten ??= yield* this.written.of(this.fn));
    const after = yield* this.written.of(fn);
    let best = new Matching(before, after, this.written.table.size);
    const isSmall = this.fn.instructions.length <= SMALL_FUNCTION;
    // With every instruction found, a label was added or deleted.
    const isRegrouped = best.unmatched.added.length === 0 && fn.blocks.length !== this.fn.blocks.length;
    if (!mayBeRenamed(best) || (isRegrouped && !isSmall)) return best;

    const printed = yield* this.printed();
    const table = new KeyTable(this.written.table);
    const isSettledBy = (old: Keyed, now: Keyed): boolean => {
      const matching = new Matching(old, now, table.size);
      if (faultsOf(matching) < faultsOf(best)) best = matching;
      return !mayBeRenamed(best);
    };
    if (printed !== before && isSettledBy(printed, after)) return best;

    if (isSmall || (yield* needsWholeRenaming(best))) {
      const newPrinted = asPrinted(fn);
      if (isSettledBy(before, yield* renamedWhole(table, after, newPrinted))) return best;
      const all = [[...virtualRegistersOf(this.fn).values()], [...virtualRegistersOf(fn).values()]] as const;
      const [old, now] = yield* byRole([asPrinted(this.fn), newPrinted], all);
      if (isSettledBy(yield* renamedWhole(table, before, old), yield* renamedWhole(table, after, now))) return best;
    }

    const inLayout = (keyed: Keyed): Steps<Keyed> => {
      const references = keyed.naming.fn.blocks.flatMap((block) => block.terminatorsAndRefs);
      return table.renamed(keyed, byLayout(keyed.naming), references);
    };
    const hasMovedBlock = this.fn.blocks.some((block) => best.newBlockOf(block)?.index !== block.index);
    if (hasMovedBlock && isSettledBy(yield* inLayout(best.before), yield* inLayout(best.after))) return best;

    const suspects = suspectsOf(best, yield* renameableIn(best));
    if (suspects.some(({ length }) => length === 0)) return best;
    const [old, now] = yield* byRole([best.before.naming, best.after.naming], suspects);
    const oldByRole = yield* table.renamed(best.before, old, mentionsOf(suspects[0]));
    if (isSettledBy(oldByRole, yield* table.renamed(best.after, now, mentionsOf(suspects[1])))) return best;
    // In very regular code, numbers that all shifted by one still match but for the two ends.
    if (!isSmall && hasNumberNotIn(fn, suspects[0]) && hasNumberNotIn(this.fn, suspects[1]))
      isSettledBy(before, yield* renamedWhole(table, after, asPrinted(fn)));
    return best;
  }
}

function faultsOf({ unmatched: { lost, added, migrations } }: Matching): number {
  return migrations.reduce((sum, { count }) => sum + count, lost.length + added.length);
}

function mayBeRenamed({ unmatched: { lost, added, migrations } }: Matching): boolean {
  return (lost.length > 0 && added.length > 0) || migrations.length > 0;
}

function hasNumberNotIn(other: MachineFunction, registers: readonly VirtualRegister[]): boolean {
  return registers.some(({ name }) => /^\d+$/.test(name) && !virtualRegistersOf(other).has(name));
}

function renamedWhole(table: KeyTable, keyed: Keyed, naming: Naming): Steps<Keyed> {
  const named = naming.fn.instructions.filter(({ operation }) => hasNames(operation));
  return table.renamed(keyed, naming, named);
}

function* needsWholeRenaming(matching: Matching): Steps<boolean> {
  const renameable = yield* renameableIn(matching);
  if (renameable[0].some(({ operation }) => operation.operands.some(({ kind }) => kind === 'stack'))) return true;
  const isMany = (lists: Both<unknown[]>): boolean => lists.every(({ length }) => length >= MANY_REGISTERS);
  return isMany(renameable) && isMany(suspectsOf(matching, renameable));
}

/** The lost and the added instructions that differ from one of the others only in names. */
function* renameableIn({ before, after, unmatched: { lost, added } }: Matching): Steps<Both<MachineInstr[]>> {
  if (lost.length === 0 || added.length === 0) return [[], []];
  const [old, now] = [yield* keysOf(lost, before), yield* keysOf(added, after)];
  const [inOld, inNew] = [new Set(old), new Set(now)];
  return [lost.filter((_, at) => inNew.has(old[at]!)), added.filter((_, at) => inOld.has(now[at]!))];
}

/** The registers that may have new names: half of their mentions or more are in those instructions. */
function suspectsOf({ before, after }: Matching, renameable: Both<MachineInstr[]>): Both<VirtualRegister[]> {
  const suspectsIn = (fn: MachineFunction, instructions: readonly MachineInstr[]): VirtualRegister[] => {
    const counts = new Map<string, number>();
    for (const { operation } of instructions) {
      for (const operand of operation.operands)
        if (operand.kind === 'virtual') counts.set(operand.name, (counts.get(operand.name) ?? 0) + 1);
    }
    return [...counts].flatMap(([name, count]) => {
      const register = virtualRegistersOf(fn).get(name)!;
      let room = 2 * count - register.defs.length;
      const isSuspect =
        room >= 0 && register.uses.every(({ instruction }) => instruction.opcode.isDebug || --room >= 0);
      return isSuspect ? register : [];
    });
  };
  return [suspectsIn(before.naming.fn, renameable[0]), suspectsIn(after.naming.fn, renameable[1])];
}

function* keysOf(instructions: readonly MachineInstr[], { naming }: Keyed): Steps<string[]> {
  const [keys, blind] = [[] as string[], withoutNames(naming)];
  yield* forEachInSteps(instructions, ({ operation }) => keys.push(keyOf(operation, blind)));
  return keys;
}
