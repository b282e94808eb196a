// Changes a block's `successors:` and `liveins:`, and adds blocks. What stays keeps its spelling.
import type { Located, MachineBasicBlock, MachineFunction, MachineInstr } from '../../mir/machine-function.ts';
import { spanFrom } from '../../mir/operand.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import type { LiveIn } from '../../mir/statements.ts';
import type { Register } from '../../target/register.ts';
import type { Span, TextEdit } from '../../text/source.ts';
import {
  deleteStatement,
  indentOf,
  insertAt,
  insertBefore,
  insertLinesAbove,
  insertLinesBelow,
  replaceSpan,
} from './lines.ts';
import { printInstruction } from './print.ts';

type Numbered = Pick<MachineBasicBlock, 'number'>;

export interface NewBlock extends Numbered {
  /** Without any, llc infers them. */
  readonly successors?: readonly Numbered[];
  /** Or a block whose lists are copied, with their lane masks. */
  readonly liveIns?: readonly Register[] | MachineBasicBlock;
  /** A string is an instruction that moves here, with its comments. */
  readonly instructions?: readonly (ParsedInstr | string)[];
}

export class BlockEditor {
  private readonly fn: MachineFunction;
  private readonly block: MachineBasicBlock;
  private readonly edits: TextEdit[];

  /** It adds to `edits`. */
  constructor(fn: MachineFunction, block: MachineBasicBlock, edits: TextEdit[]) {
    this.fn = fn;
    this.block = block;
    this.edits = edits;
  }

  /** Edges that stay keep their place and weight. An inferred list stays unwritten. */
  editSuccessors(added: readonly Numbered[], stays: (number: number) => boolean = () => true): void {
    const lists = this.block.successorLists;
    for (const list of lists)
      this.editList(list, ({ block }) => stays(block.number), list === lists.at(-1) ? added.map(referenceTo) : []);
  }

  /** One list without weights takes the place of any that is there. */
  writeSuccessors(successors: readonly Numbered[]): void {
    const [list, ...others] = this.block.successorLists;
    if (!list) return this.addList(printSuccessors(successors));
    this.edits.push(replaceSpan(list.line, list.item, printSuccessors(successors)));
    for (const { line, item } of others) this.edits.push(deleteStatement(this.fn, line, item));
  }

  /** The edge keeps its weight. */
  replaceSuccessor(old: Numbered, replacement: Numbered): void {
    for (const { line, item } of this.block.successorLists) {
      for (const { block } of item.entries.filter((entry) => entry.block.number === old.number))
        this.edits.push(replaceSpan(line, spanFrom(0, block), referenceTo(replacement)));
    }
  }

  addLiveIns(added: readonly Register[]): void {
    const list = this.block.liveInLists.at(-1);
    if (list) this.editList(list, () => true, added);
    else this.addList(printLiveIns(added));
  }

  /** Where nothing is added, a line that loses all its registers goes too. */
  editLiveIns(stays: (entry: LiveIn) => boolean, added: readonly Register[] = []): void {
    const lists = this.block.liveInLists;
    if (lists.length === 0 && added.length > 0) this.addLiveIns(added);
    for (const list of lists) {
      const { entries } = list.item;
      if (added.length > 0 || entries.length === 0 || entries.some(stays))
        this.editList(list, stays, list === lists[0] ? added : []);
      else this.edits.push(deleteStatement(this.fn, list.line, list.item));
    }
  }

  /** Below this block, which first gains `ending`. The new one is indented as `like` is. */
  addBlock(added: NewBlock, like = this.block, ending: readonly ParsedInstr[] = []): void {
    const own = ending.map((each) => this.indentIn(this.block) + printInstruction(each));
    this.edits.push(insertLinesBelow(this.fn, this.block.lastLine, [...own, ...this.print(added, like)]));
  }

  /** The new block takes the instructions from `first` on, which must start its line. */
  splitAt(first: MachineInstr, added: NewBlock): void {
    this.edits.push(insertLinesAbove(first.line, this.print(added, this.block)));
  }

  private print(
    { number, successors = [], liveIns = [], instructions = [] }: NewBlock,
    like: MachineBasicBlock,
  ): string[] {
    const { fn } = this;
    const statements = successors.length > 0 ? [printSuccessors(successors)] : [];
    if ('liveInLists' in liveIns)
      statements.push(...liveIns.liveInLists.map(({ line, item }) => fn.lines[line]!.slice(item.start, item.end)));
    else if (liveIns.length > 0) statements.push(printLiveIns(liveIns));
    statements.push(...instructions.map((each) => (typeof each === 'string' ? each : printInstruction(each))));
    return ['', `${indentOf(fn, like.line)}bb.${number}:`, ...statements.map((text) => this.indentIn(like) + text)];
  }

  private indentIn({ successorLists, liveInLists, instructions, line }: MachineBasicBlock): string {
    const first = successorLists[0] ?? liveInLists[0] ?? instructions[0];
    return first && first.line > line ? indentOf(this.fn, first.line) : `${indentOf(this.fn, line)}  `;
  }

  /** Below the label and the successors. */
  private addList(text: string): void {
    const { fn, block } = this;
    const line = block.successorLists.at(-1)?.line ?? block.line;
    const [first] = block.instructions;
    this.edits.push(
      first?.line === line
        ? insertBefore(fn, first, [text])
        : insertLinesBelow(fn, line, [this.indentIn(block) + text]),
    );
  }

  /** Each run of entries goes with one comma. */
  private editList<Entry extends Span>(
    { line, item }: Located<Span & { readonly entries: readonly Entry[] }>,
    stays: (entry: Entry) => boolean,
    added: readonly (string | Register)[],
  ): void {
    const { entries } = item;
    const kept = entries.map(stays);
    for (let first = kept.indexOf(false); first >= 0;) {
      const next = kept.indexOf(true, first);
      const start = next < 0 && first > 0 ? entries[first - 1]!.end : entries[first]!.start;
      this.edits.push(replaceSpan(line, { start, end: entries[next]?.start ?? entries.at(-1)!.end }, ''));
      first = next < 0 ? -1 : kept.indexOf(false, next);
    }
    const separator = kept.includes(true) ? ', ' : kept.length === 0 ? ' ' : '';
    if (added.length > 0) this.edits.push(insertAt(line, item.end, separator + added.join(', ')));
  }
}

function referenceTo({ number }: Numbered): string {
  return `%bb.${number}`;
}

function printSuccessors(successors: readonly Numbered[]): string {
  return `successors: ${successors.map(referenceTo).join(', ')}`.trimEnd();
}

function printLiveIns(registers: readonly Register[]): string {
  return `liveins: ${registers.join(', ')}`;
}
