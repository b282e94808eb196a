// A physical register has no one definition: what belongs together is a value, from its writes to its reads.
import { pointAfter, type Point } from '../analysis/path-walk.ts';
import {
  trackPhysical,
  reachedUses,
  reachingDefinitions,
  type Access,
  type Reach,
} from '../analysis/reaching-definitions.ts';
import { withMembers } from '../mir/bundles.ts';
import type { MachineBasicBlock } from '../mir/machine-function.ts';
import { coveredLanes, type LaneBitmask } from '../target/lane-bitmask.ts';
import type { Register } from '../target/register.ts';
import { rangeOn, type Range, type Span } from '../text/source.ts';
import { nearest, spanAt, type Cursor } from './cursor.ts';

/** A physical register under the cursor. */
export interface PhysicalUse {
  readonly register: Register;
  readonly span: Span;
  readonly role: 'read' | 'write' | 'live-in';
  /** Where the register holds the value that is meant: before a read, after a write. */
  readonly point: Point;
}

/** The lines are the function's own. */
export interface Value {
  readonly writes: readonly Range[];
  readonly reads: readonly Range[];
  readonly liveIns: readonly Range[];
}

export function physicalAt({ block, statement, instruction, operand, column }: Cursor): PhysicalUse | undefined {
  if (instruction && operand?.kind === 'physical') {
    const { register, nameSpan, isDef } = operand;
    const span = instruction.operation.spanOf(nameSpan);
    const index = instruction.index + Number(isDef);
    return { register, span, role: isDef ? 'write' : 'read', point: { block: instruction.block, index } };
  }
  const entry = statement?.kind === 'liveins' ? spanAt(statement.entries, column) : undefined;
  return entry && block && { register: entry.register, span: entry, role: 'live-in', point: { block, index: 0 } };
}

/** The writes that give the register its value; for a write, that is itself. */
export function definitionsOf(cursor: Cursor, use: PhysicalUse): Reach {
  const tracked = trackPhysical(cursor.context.target.isa, use.register);
  if (use.role !== 'write') return reachingDefinitions(tracked, use.point);
  const instruction = cursor.instruction!;
  if (!instruction.opcode.isBundle || !instruction.operation.opensBundle) {
    return { accesses: [{ instruction, span: use.span, lanes: tracked.lanes }], entered: new Map() };
  }
  return reachingDefinitions(tracked, pointAfter(withMembers(instruction).at(-1)!));
}

/** The `liveins` entries through which the value enters the function. */
export function entryLiveIns(register: Register, { entered }: Reach): Range[] {
  return liveInsOf(
    register,
    [...entered].filter(([block]) => isEntry(block)),
  );
}

/** The definitions, and every read of them; or only the `most` reads that are nearest. */
export function valueOf(cursor: Cursor, use: PhysicalUse, most = Infinity): Value {
  const definitions = definitionsOf(cursor, use);
  const starts = [
    ...definitions.accesses.map(({ instruction: { block, index }, lanes }) => ({ block, index: index + 1, lanes })),
    ...[...definitions.entered]
      .filter(([block]) => isEntry(block))
      .map(([block, lanes]) => ({ block, index: 0, lanes })),
  ];
  const uses = reachedUses(trackPhysical(cursor.context.target.isa, use.register), starts);
  const value = {
    writes: definitions.accesses.map(rangeOfAccess),
    reads: nearest(uses.accesses, ({ instruction }) => instruction.line, cursor.line, most).map(rangeOfAccess),
    liveIns: liveInsOf(use.register, new Map([...definitions.entered, ...uses.entered])),
  };
  // The walk skips `undef` reads and the operands of a bundle's header.
  const own = value[use.role === 'write' ? 'writes' : use.role === 'read' ? 'reads' : 'liveIns'];
  const isListed = own.some(({ start }) => start.line === cursor.line && start.character === use.span.start);
  if (!isListed) own.push(rangeOn(cursor.line, use.span));
  return value;
}

export function rangeOfAccess({ instruction, span }: Access): Range {
  return instruction.range(span);
}

export function isEntry(block: MachineBasicBlock): boolean {
  return block.index === 0 || block.predecessors.length === 0;
}

function liveInsOf(register: Register, blocks: Iterable<readonly [MachineBasicBlock, LaneBitmask]>): Range[] {
  return [...blocks].flatMap(([block, lanes]) =>
    block.liveInLists.flatMap(({ line, item }) =>
      item.entries
        .filter((entry) => coveredLanes(register, entry.register) & lanes)
        .map((entry) => rangeOn(line, entry)),
    ),
  );
}
