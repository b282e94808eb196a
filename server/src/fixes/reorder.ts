// Moves whole lines within a block, and repairs the flags that describe the old order.
import { groupBy } from '../support/group-by.ts';
import type { MachineInstr, MachineFunction } from '../mir/machine-function.ts';
import { isRegisterOperand, type PhysicalOperand, type VirtualOperand } from '../mir/operand.ts';
import type { ParsedInstr } from '../mir/parsed-instr.ts';
import type { Position, TextEdit } from '../text/source.ts';
import { deleteLine, insertLinesAbove, insertLinesBelow, editedLine } from '../frontend/mir/lines.ts';
import { AsmFunction } from '../frontend/asm/build.ts';
import { asMir } from '../frontend/mir/mir-function.ts';
import { dropFlag, addFlag } from './flags.ts';

type NamedRegister = PhysicalOperand | VirtualOperand;

/** Lines that move as one, from the first to the last. */
export interface MovedLines {
  readonly first: number;
  readonly last: number;
}

/** Nothing but a comment, or the brace that it opens, shares its line. */
export function hasOwnLine(fn: MachineFunction, instruction: MachineInstr): boolean {
  if (fn instanceof AsmFunction) return fn.asmOrigin.hasOwnLine(instruction);
  const { line } = instruction;
  const own = asMir(fn).bodyLines[line - asMir(fn).body.start];
  return own?.statements.length === 1 && own.openComment === undefined && !/\*\/|body:/.test(beforeCode(fn, line));
}

/**
 * Puts the ranges, in the given order, above the line `destination`. `order`
 * is the new order of every instruction that moves or is passed.
 */
export function moveLines(
  fn: MachineFunction,
  ranges: readonly MovedLines[],
  destination: number,
  order: readonly MachineInstr[],
): TextEdit[] {
  const repairs = groupBy(repairFlags(order), ({ range }) => range.start.line);
  const lines = ranges.flatMap(({ first, last }) => Array.from({ length: last - first + 1 }, (_, at) => first + at));
  const texts = lines.map((line) => {
    const edits = repairs.get(line) ?? [];
    repairs.delete(line);
    return editedLine(fn.lines[line]!, edits);
  });
  // A file's last line has no line end. Each line then moves with the line end before it, not after it.
  const isAtEnd = destination === fn.lines.length || lines.includes(fn.lines.length - 1);
  const endOf = (line: number): Position => ({ line, character: fn.lines[line]!.length });
  const deletions = lines.map((line) =>
    isAtEnd ? { range: { start: endOf(line - 1), end: endOf(line) }, newText: '' } : deleteLine(fn, line),
  );
  const insertion = isAtEnd ? insertLinesBelow(fn, destination - 1, texts) : insertLinesAbove(destination, texts);
  return [insertion, ...deletions, ...[...repairs.values()].flat()];
}

export function registersOf({ operands }: ParsedInstr): NamedRegister[] {
  return operands.filter(
    (operand): operand is NamedRegister => isRegisterOperand(operand) && operand.kind !== 'no-register',
  );
}

/** A flag on a part of a virtual register speaks of all of it. */
export function sharesRegister(a: NamedRegister, b: NamedRegister): boolean {
  if (a.kind === 'virtual') return b.kind === 'virtual' && a.name === b.name;
  return b.kind === 'physical' && a.register.overlaps(b.register);
}

function beforeCode(fn: MachineFunction, line: number): string {
  return fn.lines[line]!.slice(0, asMir(fn).bodyLines[line - asMir(fn).body.start]!.statements[0]!.start);
}

interface Mention {
  readonly instruction: MachineInstr;
  readonly operand: NamedRegister;
}

function repairFlags(order: readonly MachineInstr[]): TextEdit[] {
  const byRegister = groupBy(
    order
      .filter(({ opcode }) => !opcode.isDebug)
      .flatMap((instruction) => registersOf(instruction.operation).map((operand) => ({ instruction, operand }))),
    ({ operand }) => (operand.kind === 'virtual' ? `%${operand.name}` : operand.register.family),
  );
  return [...byRegister.values()].flatMap((mentions) => {
    const flagged = new Set<Mention>();
    return mentions.flatMap((mention, place) => repairMention(mention, place, mentions, flagged));
  });
}

/** `mentions` are in the new order. `flagged` holds those that were already given a flag. */
function repairMention(own: Mention, place: number, mentions: readonly Mention[], flagged: Set<Mention>): TextEdit[] {
  const { instruction, operand } = own;
  const isPart = operand.kind === 'virtual' && operand.isDef && operand.subregister !== undefined;
  if (!operand.isKilled && !isPart) return [];
  const related = (others: readonly Mention[]): Mention[] =>
    others.filter((other) => sharesRegister(operand, other.operand));
  const sunk = related(mentions.slice(place)).filter((other) => other.instruction.index < instruction.index);
  const give = (next: Mention | undefined, flag: 'killed' | 'undef'): TextEdit[] => {
    if (!next || flagged.has(next)) return [];
    flagged.add(next);
    return [addFlag(next, flag)];
  };

  if (operand.isKilled) {
    if (sunk.length === 0) return [];
    const last = sunk.findLast((other) => !other.instruction.bundle);
    const isSame =
      operand.kind === 'virtual' || (last?.operand.kind === 'physical' && last.operand.register === operand.register);
    const isPlainRead =
      last && last === sunk.at(-1) && !last.operand.isDef && !last.operand.isUndef && !last.operand.isKilled;
    return [dropFlag(own, 'killed'), ...give(isSame && isPlainRead ? last : undefined, 'killed')];
  }
  // The first write of a part carries `undef`, and only the last can be `dead`.
  const risen = related(mentions.slice(0, place)).find(
    (other) => other.operand.isDef && other.instruction.index > instruction.index,
  );
  const handsOver = operand.isUndef && risen !== undefined;
  return [
    ...(sunk.length > 0 && operand.isDead ? [dropFlag(own, 'dead')] : []),
    ...(handsOver ? [dropFlag(own, 'undef')] : []),
    ...give(handsOver && !risen.operand.isUndef ? risen : undefined, 'undef'),
  ];
}
