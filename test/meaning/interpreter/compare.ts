// Runs the changed blocks of two versions of a function, and compares what can be seen of them.
import { addressesIn } from './ir-addresses.ts';
import { Machine } from './machine.ts';
import { Program, type Block } from './reader.ts';
import { Values, type Value } from './values.ts';

export interface Difference {
  /** `result`: it computes something else. The others are faults that `check` can see in the new version alone. */
  readonly kind: 'result' | 'stale-flag' | 'early-read';
  readonly message: string;
}

/** Makes the judge of a function's later versions, which must have the same blocks. */
export function judgeOf(text: string) {
  const before = new Program(text);
  const addressOf = addressesIn(before.ir);
  return (changed: string): Difference | undefined => {
    const [after, values] = [new Program(changed), new Values()];
    const differences = [...before.blocks.values()].flatMap((block) => {
      const other = after.blocks.get(block.name)!;
      if (block.lines.join() === other.lines.join()) return [];
      const [old, fresh] = [
        new Machine(before, block, values, addressOf),
        new Machine(after, other, values, addressOf),
      ];
      return compare(old, fresh, values, (lane) => isLiveOut(before, block, lane)) ?? [];
    });
    return differences.find(({ kind }) => kind === 'result') ?? differences[0];
  };
}

function compare(
  old: Machine,
  fresh: Machine,
  values: Values,
  isLive: (lane: string) => boolean,
): Difference | undefined {
  const result = (message: string) => ({ kind: 'result' as const, message });
  const unmatched = (olds: readonly Value[], news: readonly Value[]) => {
    const left = [...olds];
    const take = (isMatch: (each: Value) => boolean) => left.some((each, at) => isMatch(each) && left.splice(at, 1));
    return news
      .filter((each) => !take((other) => other === each))
      .find((each) => !take((other) => values.refines(other, each)));
  };
  if (old.stores.length !== fresh.stores.length) return result('a store is lost or added');
  const store = unmatched(old.stores, fresh.stores);
  if (store) return result(`changed: ${values.show(store)}`);
  for (const [kind, sequence] of old.sequences.entries()) {
    const other = fresh.sequences[kind]!;
    if (sequence.length !== other.length) return result('a side effect is lost or added');
    const effect = sequence.find((each, at) => !values.refines(each, other[at]!));
    if (effect) return result(`changed: ${values.show(effect)}`);
  }
  for (const [barrier, accesses] of fresh.races.entries()) {
    const access = unmatched(old.races[barrier]!, accesses);
    if (access) return result(`under way at barrier ${barrier}: ${values.show(access)}`);
  }
  for (const lane of new Set([...old.registers.keys(), ...fresh.registers.keys()])) {
    if (!values.refines(old.valueOf(lane), fresh.valueOf(lane)) && isLive(lane)) return result(`changed: ${lane}`);
  }
  if (fresh.earlyReads.length > 0 && old.earlyReads.length === 0)
    return { kind: 'early-read', message: `${fresh.earlyReads[0]} is read before its load is awaited` };
  if (fresh.staleFlags.length > 0 && old.staleFlags.length === 0)
    return { kind: 'stale-flag', message: `${fresh.staleFlags[0]} is read after 'killed' or 'dead'` };
  return undefined;
}

function isLiveOut(program: Program, block: Block, lane: string) {
  const reached = new Set(block.successors);
  for (const name of reached) {
    const next = program.blocks.get(name)!;
    const instructions = program.instructionsOf(next).filter(({ opcode }) => !/^(?:BUNDLE|DBG_)/.test(opcode));
    const touches = instructions.map(({ opcode, uses, defs }) => ({
      reads: uses.some(
        ({ lanes, flags, text, isImplicit }) =>
          lanes.includes(lane) && !flags.includes('undef') && !(isImplicit && /gpr\d+_/.test(text)),
      ),
      writes:
        defs.some(({ lanes, allLanes, flags }) => (flags.includes('undef') ? allLanes : lanes).includes(lane)) ||
        (opcode === 'SI_CALL' && lane.startsWith('$')),
    }));
    const first = touches.find(({ reads, writes }) => reads || writes);
    if (first?.reads) return true;
    if (!first) for (const successor of next.successors) reached.add(successor);
  }
  return false;
}
