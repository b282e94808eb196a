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
import { readAll, readBlock, readFact, readInstruction, readShape } from './reads.ts';
import type { Tally } from './tally.ts';

export interface Located<T> {
  readonly line: number;
  readonly item: T;
}

/**
 * An operation at its place in a function. An edit may move it: only the newest version's are right.
 * It is also the cursor of a cached check: each way from it to other code is recorded.
 */
export class MachineInstr {
  readonly operation: ParsedInstr;
  readonly opcode: Opcode;
  private readonly parent: MachineBasicBlock;
  /** Within the block. Bundle headers and members count one by one. */
  index: number;
  line: number;
  /** For an instruction between braces, the one that opened them. */
  readonly bundle: MachineInstr | undefined;

  constructor(operation: ParsedInstr, block: MachineBasicBlock, line: number, bundle: MachineInstr | undefined) {
    this.operation = operation;
    this.opcode = operation.opcode;
    this.parent = block;
    this.index = block.instructions.length;
    this.line = line;
    this.bundle = bundle;
  }

  get block(): MachineBasicBlock {
    return readShape(this.parent);
  }

  get previous(): MachineInstr | undefined {
    return this.parent.at(this.index - 1);
  }

  get next(): MachineInstr | undefined {
    return this.parent.at(this.index + 1);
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
  private readonly list: MachineInstr[] = [];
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
  private hasBrokenLine = false;
  /** A broken line hides some successors. Those listed are still real. */
  hasUnknownEdges = false;

  constructor(index: number, label: Label | undefined, line: number) {
    this.index = index;
    this.number = label?.number ?? -1;
    this.label = label;
    this.line = this.lastLine = line;
  }

  get instructions(): MachineInstr[] {
    readBlock(this);
    return this.list;
  }

  /** Undefined past either end. A cached check that uses it depends on less than with `instructions`. */
  at(index: number): MachineInstr | undefined {
    readInstruction(this, index);
    return index < 0 ? undefined : this.list[index];
  }

  /** It holds a broken line, which may define, use or branch to anything. */
  get isBroken(): boolean {
    readBlock(this);
    return this.hasBrokenLine;
  }

  set isBroken(value: boolean) {
    this.hasBrokenLine = value;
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

type FunctionParts = Omit<MachineFunction, 'analyses'>;

/** One version of a function. What an edit of the body can change is behind accessors that record the read. */
export class MachineFunction implements FunctionText {
  readonly name: string;
  readonly header: Header;
  readonly banner: Banner | undefined;
  readonly reader: LineReader;
  /** The same object for as long as the blocks, their edges and their terminators stay the same. */
  readonly shape: AnalysisCache;
  /** Of this version. */
  readonly analyses: AnalysisCache = new Map();
  private readonly parts: FunctionParts;

  constructor(parts: FunctionParts) {
    this.name = parts.name;
    this.header = parts.header;
    this.banner = parts.banner;
    this.reader = parts.reader;
    this.shape = parts.shape;
    this.parts = parts;
  }

  get blocks(): readonly MachineBasicBlock[] {
    return readShape(this.parts.blocks);
  }

  get blockByNumber(): ReadonlyMap<number, MachineBasicBlock> {
    return readShape(this.parts.blockByNumber);
  }

  /** Some block has unknown edges, so any block may have more predecessors than it lists. */
  get hasUnknownEdges(): boolean {
    return readShape(this.parts.hasUnknownEdges);
  }

  get lines(): readonly string[] {
    return readAll(this.parts.lines);
  }

  get body(): BodyExtent {
    return readAll(this.parts.body);
  }

  /** The parse of each body line; the first is that of line `body.start`. */
  get bodyLines(): readonly Line[] {
    return readAll(this.parts.bodyLines);
  }

  /** In the order of the text. */
  get instructions(): readonly MachineInstr[] {
    return readAll(this.parts.instructions);
  }

  /** Each one that occurs, once: a quick way to see that a rule has nothing to do. */
  get opcodes(): readonly Opcode[] {
    return readAll(this.parts.opcodes);
  }

  /** For the instruction that opens a bundle, the line of its `}`. */
  get bundleEnds(): ReadonlyMap<MachineInstr, number> {
    return readAll(this.parts.bundleEnds);
  }

  /** At most one a line. */
  get errors(): readonly Located<LineError>[] {
    return readAll(this.parts.errors);
  }

  get hasVirtualRegisters(): boolean {
    return readAll(this.parts.hasVirtualRegisters);
  }

  get hasOperandsInWords(): boolean {
    return readAll(this.parts.hasOperandsInWords);
  }

  /** A comment goes on past the end of its line. */
  get hasBlockComments(): boolean {
    return readAll(this.parts.hasBlockComments);
  }

  /** The fewest spaces that a line of the body starts with. */
  get leastIndent(): number {
    return readAll(this.parts.leastIndent);
  }

  get tally(): Tally {
    return readAll(this.parts.tally);
  }
}

/** Results by the function that made them. */
export type AnalysisCache = Map<unknown, unknown>;

/** Makes an analysis run once for each version of a function, when it is first asked for. */
export function perFunction<T>(analyse: (fn: MachineFunction) => T): (fn: MachineFunction) => T {
  const cached = cachedBy((fn) => fn.analyses, analyse);
  return (fn) => readFact(cached, fn);
}

/** The same for an analysis of the edges alone, which most edits leave as they are. */
export function perShape<T>(analyse: (fn: MachineFunction) => T): (fn: MachineFunction) => T {
  return cachedBy((fn) => readShape(fn.shape), analyse);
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
