// Edits of the `successors:` and `liveins:` lines at the top of a block.
import type { MachineBasicBlock, Located, MachineFunction } from '../mir/machine-function.ts';
import type { Span, TextEdit } from '../text/source.ts';
import {
  deleteListEntries,
  deleteStatement,
  indentOf,
  insertAt,
  insertBefore,
  insertLinesBelow,
} from '../frontend/mir/lines.ts';
import { addUndefPhiInputs, dropPhiInputs } from './phis.ts';

interface List<Entry> extends Span {
  readonly entries: readonly Entry[];
}

/** The indentation of the block's statements. */
export function statementIndent(fn: MachineFunction, block: MachineBasicBlock): string {
  const first = block.successorLists[0] ?? block.liveInLists[0] ?? block.instructions[0];
  return first && first.line > block.line ? indentOf(fn, first.line) : `${indentOf(fn, block.line)}  `;
}

/**
 * Gives the block exactly these successors. Edges that stay keep their place and weight, an inferred list stays
 * unwritten, and the PHIs at the far ends lose or gain their input from this block.
 */
export function setSuccessors(
  fn: MachineFunction,
  block: MachineBasicBlock,
  wanted: readonly MachineBasicBlock[],
): TextEdit[] {
  const added = [...new Set(wanted)].filter((other) => !block.successors.includes(other));
  const dropped = block.successors.filter((other) => !wanted.includes(other));
  const listed = new Set<number>();
  const stays = (number: number): boolean =>
    wanted.some((other) => other.number === number) && listed.size < listed.add(number).size;
  const lists = block.successorLists.flatMap((list, index, all) =>
    editList(list, (entry) => stays(entry.block.number), index === all.length - 1 ? added.map(referenceTo) : []),
  );
  return [
    ...lists,
    ...dropped.flatMap((other) => dropPhiInputs(other, block)),
    ...added.flatMap((other) => addUndefPhiInputs(fn, other, block)),
  ];
}

/** The same, and it writes an inferred list out. */
export function writeSuccessors(
  fn: MachineFunction,
  block: MachineBasicBlock,
  wanted: readonly MachineBasicBlock[],
): TextEdit[] {
  const list = `successors: ${wanted.map(referenceTo).join(', ')}`.trimEnd();
  return [
    ...(block.successorLists.length > 0 ? [] : addListLine(fn, block, list)),
    ...setSuccessors(fn, block, wanted),
  ];
}

export function referenceTo({ number }: Pick<MachineBasicBlock, 'number'>): string {
  return `%bb.${number}`;
}

/** `registers` are written with their `$`. */
export function addLiveIns(fn: MachineFunction, block: MachineBasicBlock, registers: readonly string[]): TextEdit[] {
  const list = block.liveInLists.at(-1);
  if (list) return appendToList(list, registers);
  return addListLine(fn, block, `liveins: ${registers.join(', ')}`);
}

/** Puts a `successors:` or `liveins:` line below the label and the successors. */
function addListLine(fn: MachineFunction, block: MachineBasicBlock, text: string): TextEdit[] {
  const line = block.successorLists.at(-1)?.line ?? block.line;
  const [first] = block.instructions;
  if (first?.line === line) return [insertBefore(fn, first, [text])];
  return [insertLinesBelow(fn, line, [statementIndent(fn, block) + text])];
}

/** A line that loses all its registers goes too. */
export function dropLiveIns(fn: MachineFunction, block: MachineBasicBlock, unwanted: ReadonlySet<Span>): TextEdit[] {
  return block.liveInLists.flatMap((list) =>
    list.item.entries.length > 0 && list.item.entries.every((entry) => unwanted.has(entry))
      ? [deleteStatement(fn, list.line, list.item)]
      : editList(list, (entry) => !unwanted.has(entry), []),
  );
}

export function setLiveIns(
  fn: MachineFunction,
  block: MachineBasicBlock,
  unwanted: ReadonlySet<Span>,
  added: readonly string[],
): TextEdit[] {
  if (added.length === 0) return dropLiveIns(fn, block, unwanted);
  if (block.liveInLists.length === 0) return addLiveIns(fn, block, added);
  return block.liveInLists.flatMap((list, index) =>
    editList(list, (entry) => !unwanted.has(entry), index === 0 ? added : []),
  );
}

export function appendToList(list: Located<List<Span>>, added: readonly string[]): TextEdit[] {
  return editList(list, () => true, added);
}

function editList<Entry extends Span>(
  { line, item }: Located<List<Entry>>,
  stays: (entry: Entry) => boolean,
  added: readonly string[],
): TextEdit[] {
  const kept = item.entries.map(stays);
  const edits: TextEdit[] = [];
  for (let first = kept.indexOf(false); first >= 0;) {
    const next = kept.indexOf(true, first);
    edits.push(deleteListEntries(line, item.entries, first, (next < 0 ? kept.length : next) - 1));
    first = next < 0 ? -1 : kept.indexOf(false, next);
  }
  const separator = kept.includes(true) ? ', ' : kept.length === 0 ? ' ' : '';
  return added.length > 0 ? [...edits, insertAt(line, item.end, separator + added.join(', '))] : edits;
}
