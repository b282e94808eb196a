// Line numbers here count from the start of the function's section, so edits above it change nothing.
import type { Opcode } from '../target/opcode.ts';
import type { Banner } from '../frontend/mir/dump.ts';
import type { Header } from '../frontend/mir/header.ts';
import type { BodyExtent } from '../frontend/mir/sections.ts';
import { rangeOn, type Range, type Span } from '../text/source.ts';
import type { Label, LineError, SuccessorList } from '../frontend/mir/tree.ts';
import type { Line, LineReader, LiveInList } from '../frontend/mir/line-reader.ts';
import type { ParsedInstr } from './parsed-instr.ts';
import { partitionPoint } from '../support/partition-point.ts';
import type { Tally } from './tally.ts';

export interface Located<T> {
  readonly line: number;
  readonly item: T;
}

/** An operation at its place in a function. An edit may move it: only the newest version's are right. */
export class MachineInstr {
  readonly operation: ParsedInstr;
  readonly opcode: Opcode;
  readonly block: MachineBasicBlock;
  /** Within the block. Bundle headers and members count one by one. */
  index: number;
  line: number;
  /** For an instruction between braces, the one that opened them. */
  readonly bundle: MachineInstr | undefined;

  constructor(operation: ParsedInstr, block: MachineBasicBlock, line: number, bundle: MachineInstr | undefined) {
    this.operation = operation;
    this.opcode = operation.opcode;
    this.block = block;
    this.index = block.instructions.length;
    this.line = line;
    this.bundle = bundle;
  }

  get previous(): MachineInstr | undefined {
    return this.index > 0 ? this.block.instructions[this.index - 1] : undefined;
  }

  get next(): MachineInstr | undefined {
    return this.block.instructions[this.index + 1];
  }

  /** The range of an operand or other part; of the opcode by default. */
  range(span: Span = this.operation.opcodeWord): Range {
    return rangeOn(this.line, span);
  }
}

/** A stretch of a block's instructions that splits no bundle: the unit of reuse within a function. */
export interface Segment {
  /** The same object in every version of the function in which these operations stand unchanged. */
  readonly identity: object;
  readonly start: number;
  readonly end: number;
}

/** Only the builder and the patcher change a block. */
export class MachineBasicBlock {
  /** The place in the layout; the entry block is 0. */
  readonly index: number;
  /** The N of `bb.N`; -1 when the label is broken or missing. */
  readonly number: number;
  readonly label: Label | undefined;
  /** The label's line. */
  line: number;
  /** The last line that holds a statement of the block. */
  lastLine: number;
  readonly instructions: MachineInstr[] = [];
  /** Those of its instructions that are terminators or name a block. */
  readonly terminatorsAndRefs: MachineInstr[] = [];
  segments: readonly Segment[] = [];
  /** The same object for as long as its instructions and the function's `shape` stay the same. */
  stamp: object = {};
  /** Written or inferred, without repeats. */
  successors: MachineBasicBlock[] = [];
  /** In the order in which llc adds them. */
  predecessors: MachineBasicBlock[] = [];
  /** With none, the successors are inferred. */
  readonly successorLists: Located<SuccessorList>[] = [];
  readonly liveInLists: Located<LiveInList>[] = [];
  /** The next block in the text. */
  next: MachineBasicBlock | undefined = undefined;
  /** Its last instruction is no barrier, whatever the successor list says. */
  fallsThrough = false;
  /** It holds a broken line, which may define, use or branch to anything. */
  isBroken = false;
  /** A broken line hides some successors. Those listed are still real. */
  hasUnknownEdges = false;

  constructor(index: number, label: Label | undefined, line: number) {
    this.index = index;
    this.number = label?.number ?? -1;
    this.label = label;
    this.line = this.lastLine = line;
  }

  get name(): string {
    return this.number < 0 ? 'an unnamed block' : `bb.${this.number}`;
  }

  get range(): Range {
    return rangeOn(this.line, this.label ?? { start: 0, end: 0 });
  }
}

/** A function's text, cut up. */
export interface FunctionText {
  /** The whole section. */
  readonly lines: readonly string[];
  readonly name: string;
  readonly header: Header;
  readonly body: BodyExtent;
  /** Set for a dump in a log. Its lines are respelt, and its header holds only the name and the properties. */
  readonly banner: Banner | undefined;
}

export interface MachineFunction extends FunctionText {
  readonly reader: LineReader;
  /** The parse of each body line; the first is that of line `body.start`. */
  readonly bodyLines: readonly Line[];
  readonly blocks: readonly MachineBasicBlock[];
  readonly blockByNumber: ReadonlyMap<number, MachineBasicBlock>;
  /** In the order of the text. */
  readonly instructions: readonly MachineInstr[];
  /** Each one that occurs, once: a quick way to see that a rule has nothing to do. */
  readonly opcodes: readonly Opcode[];
  /** For the instruction that opens a bundle, the line of its `}`. */
  readonly bundleEnds: ReadonlyMap<MachineInstr, number>;
  /** At most one a line. */
  readonly errors: readonly Located<LineError>[];
  readonly hasVirtualRegisters: boolean;
  readonly hasOperandsInWords: boolean;
  /** A comment goes on past the end of its line. */
  readonly hasBlockComments: boolean;
  /** The fewest spaces that a line of the body starts with. */
  readonly leastIndent: number;
  readonly tally: Tally;
  /** The same object for as long as the blocks, their edges and their terminators stay the same. */
  readonly shape: AnalysisCache;
  /** Of this version. */
  readonly analyses: AnalysisCache;
  /** Some block has unknown edges, so any block may have more predecessors than it lists. */
  readonly hasUnknownEdges: boolean;
}

/** Results by the function that made them. */
export type AnalysisCache = Map<unknown, unknown>;

/** Makes an analysis run once for each version of a function, when it is first asked for. */
export function perFunction<T>(analyse: (fn: MachineFunction) => T): (fn: MachineFunction) => T {
  return cachedBy((fn) => fn.analyses, analyse);
}

/** The same for an analysis of the edges alone, which most edits leave as they are. */
export function perShape<T>(analyse: (fn: MachineFunction) => T): (fn: MachineFunction) => T {
  return cachedBy((fn) => fn.shape, analyse);
}

function cachedBy<T>(
  cacheOf: (fn: MachineFunction) => AnalysisCache,
  analyse: (fn: MachineFunction) => T,
): (fn: MachineFunction) => T {
  return (fn) => {
    const cache = cacheOf(fn);
    let result = cache.get(analyse);
    if (result === undefined && !cache.has(analyse)) cache.set(analyse, (result = analyse(fn)));
    return result as T;
  };
}

/** The index of the first item on or after a line. */
export function firstFrom(items: readonly { readonly line: number }[], line: number): number {
  return partitionPoint(items, (item) => item.line < line);
}

/** In the order of the text. It costs nothing in a function that has none. */
export function instructionsWith(fn: MachineFunction, isWanted: (opcode: Opcode) => boolean): MachineInstr[] {
  return fn.opcodes.some(isWanted) ? fn.instructions.filter(({ opcode }) => isWanted(opcode)) : [];
}
