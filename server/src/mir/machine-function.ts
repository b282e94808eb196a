// Line numbers here count from the start of the function's section, so edits above it change nothing.
import { partitionPoint } from '../support/partition-point.ts';
import type { Isa } from '../target/isa.ts';
import type { OpcodeName } from '../target/names.ts';
import type { Opcode } from '../target/opcode.ts';
import { rangeOn, type Range, type Span, type TextEdit } from '../text/source.ts';
import type { FunctionInfo } from './function-info.ts';
import { ANALYSES, currentReader, readingAs } from './input-reader.ts';
import type { InstrPart, MachineOperand } from './operand.ts';
import type { ParsedInstr } from './parsed-instr.ts';
import {
  readAbove,
  readAll,
  readBlock,
  readFact,
  readInstruction,
  readLast,
  readLinks,
  readShape,
  recording,
} from './reads.ts';
import type { Label, LineError, LiveInList, SuccessorList } from './statements.ts';

/**
 * Where instructions are written, and in which syntax: the one link from an instruction to text. All the statements
 * of a body share one; each expansion of a macro, and each string of inline assembly, would have its own.
 */
export interface Origin {
  /** What expands to these instructions, if they are written elsewhere. An edit then changes every expansion. */
  readonly callSite?: Range;
  /** `part` has columns in the text of the instruction's `operation`. */
  rangeOf(instruction: MachineInstr, part: Span): Range;
  print(operation: ParsedInstr): string;
  /** Within the instruction's bundle, if it is in one. */
  insertBefore(instruction: MachineInstr, added: readonly ParsedInstr[]): TextEdit;
  /** After a bundle's last member they land outside the bundle. */
  insertAfter(instruction: MachineInstr, added: readonly ParsedInstr[]): TextEdit;
  insertAtStart(block: MachineBasicBlock, added: readonly ParsedInstr[]): TextEdit;
  remove(instruction: MachineInstr): TextEdit;
  replace(instruction: MachineInstr, replacement: ParsedInstr): TextEdit;
  replaceOpcode(instruction: MachineInstr, name: OpcodeName): TextEdit;
  replaceOperand(instruction: MachineInstr, old: MachineOperand, replacement: MachineOperand): TextEdit;
}

export interface Located<T> {
  line: number;
  readonly item: T;
}

/**
 * An operation at its place in a function. An edit may move it: only the newest version's are right.
 * It is also the cursor of a cached check: each way from it to other code is recorded.
 */
export class MachineInstr {
  readonly operation: ParsedInstr;
  readonly opcode: Opcode;
  readonly origin: Origin;
  /** An edit of a label may move it to another. */
  block: MachineBasicBlock;
  /** Within the block. Bundle headers and members count one by one. */
  index: number;
  /** Where it takes effect: for an expanded instruction, the line of the call site. It never falls along a function. */
  line: number;
  /** For an instruction between braces, the one that opened them. */
  readonly bundle: MachineInstr | undefined;

  constructor(
    operation: ParsedInstr,
    block: MachineBasicBlock,
    origin: Origin,
    line: number,
    bundle: MachineInstr | undefined,
  ) {
    this.operation = operation;
    this.opcode = operation.opcode;
    this.origin = origin;
    this.block = block;
    this.index = block.instructions.length;
    this.line = line;
    this.bundle = bundle;
  }

  get previous(): MachineInstr | undefined {
    return this.block.above(this.index);
  }

  get next(): MachineInstr | undefined {
    return this.block.at(this.index + 1);
  }

  /** The range of an operand or other part; of the opcode by default. */
  range(part: InstrPart = this.operation.opcodeWord): Range {
    return this.origin.rangeOf(this, this.operation.spanOf(part));
  }
}

/** A stretch of a block's instructions that splits no bundle: the unit of reuse within a function. */
export interface Segment {
  /** The same object in every version of the function in which these operations stand unchanged. */
  readonly identity: object;
  readonly start: number;
  readonly end: number;
}

/** A block's place among the others. It is the same object while that, and the block's lists, stay the same. */
export interface BlockLinks {
  /** Written or inferred, without repeats. */
  readonly successors: readonly MachineBasicBlock[];
  /** In the order in which llc adds them. */
  readonly predecessors: readonly MachineBasicBlock[];
  /** The neighbours in the text. */
  readonly previous: MachineBasicBlock | undefined;
  readonly next: MachineBasicBlock | undefined;
  /** Its last instruction is not a barrier, whatever the successor list says. */
  readonly fallsThrough: boolean;
  /** A broken line hides some successors. Those listed are still real. */
  readonly hasUnknownEdges: boolean;
}

// prettier-ignore
const UNLINKED: BlockLinks = {
  successors: [], predecessors: [], previous: undefined, next: undefined, fallsThrough: false, hasUnknownEdges: false,
};

let lastRevision = 0;

/**
 * It lasts across edits for as long as its label does. Only its FunctionBuilder and the front end that drives it change
 * it. Its accessors record the read.
 */
export class MachineBasicBlock {
  /** The label's line. */
  line: number;
  /** The last line that holds a statement of the block. */
  lastLine: number;
  segments: readonly Segment[] = [];
  /** Its place in a cache's arrays. Unlike `index`, a label above leaves it as it is. */
  slot = -1;
  /** The blocks that have a cached result which was read from this one. */
  readers: Set<MachineBasicBlock> | undefined = undefined;
  /** No other block has it. It changes with the block, and with each block that has it among its `readers`. */
  revision = ++lastRevision;
  private place = -1;
  private readonly written: Label | undefined;
  private readonly ownNumber: number;
  private readonly list: MachineInstr[] = [];
  private readonly refs: MachineInstr[] = [];
  private readonly broken: MachineInstr[] = [];
  private readonly writtenSuccessors: Located<SuccessorList>[] = [];
  private readonly writtenLiveIns: Located<LiveInList>[] = [];
  private hasBrokenLine = false;
  private ownStamp: object = {};
  private ownLinks = UNLINKED;

  constructor(label: Label | undefined, line: number) {
    this.written = label;
    this.ownNumber = label?.number ?? -1;
    this.line = this.lastLine = line;
  }

  /** The place in the layout. A label above changes it, so a cached check had better ask `isEntry`. */
  get index(): number {
    return readShape(this.place);
  }

  set index(value: number) {
    this.place = value;
  }

  get isEntry(): boolean {
    return this.links.previous === undefined;
  }

  get label(): Label | undefined {
    readLinks(this);
    return this.written;
  }

  /** The N of `bb.N`; -1 when the label is broken or missing. */
  get number(): number {
    readLinks(this);
    return this.ownNumber;
  }

  /** With none, the successors are inferred. */
  get successorLists(): Located<SuccessorList>[] {
    readLinks(this);
    return this.writtenSuccessors;
  }

  get liveInLists(): Located<LiveInList>[] {
    readLinks(this);
    return this.writtenLiveIns;
  }

  get links(): BlockLinks {
    readLinks(this);
    return this.ownLinks;
  }

  set links(value: BlockLinks) {
    this.ownLinks = value;
    this.revise();
  }

  get successors(): readonly MachineBasicBlock[] {
    return this.links.successors;
  }

  get predecessors(): readonly MachineBasicBlock[] {
    return this.links.predecessors;
  }

  get previous(): MachineBasicBlock | undefined {
    return this.links.previous;
  }

  get next(): MachineBasicBlock | undefined {
    return this.links.next;
  }

  get fallsThrough(): boolean {
    return this.links.fallsThrough;
  }

  get hasUnknownEdges(): boolean {
    return this.links.hasUnknownEdges;
  }

  /** The same object for as long as its instructions, and `isBroken`, stay the same. */
  get stamp(): object {
    readBlock(this);
    return this.ownStamp;
  }

  set stamp(value: object) {
    this.ownStamp = value;
    this.revise();
  }

  /** Those of its instructions that are terminators or name a block. */
  get terminatorsAndRefs(): MachineInstr[] {
    readBlock(this);
    return this.refs;
  }

  /** Those that could be read only in part. */
  get brokenInstructions(): MachineInstr[] {
    readBlock(this);
    return this.broken;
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

  /** The instruction above the one at `index`. */
  above(index: number): MachineInstr | undefined {
    readAbove(this, index);
    return index > 0 ? this.list[index - 1] : undefined;
  }

  /** A cached check that goes up from it by `previous` depends only on the segments that it reaches. */
  get last(): MachineInstr | undefined {
    if (this.segments.length > 1) readLast(this, this.list.length - 1);
    else readBlock(this);
    return this.list.at(-1);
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
    return this.label?.name ?? (this.number < 0 ? 'an unnamed block' : `bb.${this.number}`);
  }

  get range(): Range {
    return rangeOn(this.line, this.label ?? { start: 0, end: 0 });
  }

  /** It has left its function, so no result that was read from it holds. */
  retire(): void {
    this.stamp = {};
    this.links = { ...UNLINKED };
    this.segments = [];
  }

  private revise(): void {
    this.revision = ++lastRevision;
    this.readers?.forEach((reader) => (reader.revision = ++lastRevision));
    this.readers = undefined;
  }
}

/** Of two blocks with one number, the first has it. */
export class BlockNumbering {
  private readonly blocks = new Map<number, MachineBasicBlock>();

  constructor(blocks: readonly MachineBasicBlock[]) {
    for (const block of blocks)
      if (block.number >= 0 && !this.blocks.has(block.number)) this.blocks.set(block.number, block);
  }

  /** A block that loses its number to another has unknown edges, and so new links. */
  get(number: number): MachineBasicBlock | undefined {
    const block = this.blocks.get(number);
    if (!block) return readShape(undefined);
    readLinks(block);
    return block;
  }

  has(number: number): boolean {
    return this.get(number) !== undefined;
  }
}

/** What a front end knows of a function before it reads the code. */
export interface FunctionSource {
  readonly name: string;
  readonly info: FunctionInfo;
  /** The whole section. */
  readonly lines: readonly string[];
}

/** What a FunctionBuilder makes. */
export type FunctionCode = Omit<MachineFunction, keyof FunctionSource | 'isa' | 'supersede' | 'assertCurrent'>;

/**
 * One version of a function. What an edit of the body can change is behind accessors that record the read, and that
 * throw once a later version has taken the blocks over.
 */
export class MachineFunction implements FunctionSource {
  readonly name: string;
  readonly info: FunctionInfo;
  readonly isa: Isa;
  private readonly text: readonly string[];
  private current: FunctionCode | undefined;

  constructor({ name, info, lines }: FunctionSource, isa: Isa, code: FunctionCode) {
    this.name = name;
    this.info = info;
    this.isa = isa;
    this.text = lines;
    this.current = code;
  }

  /** That of its own statements. */
  get origin(): Origin {
    return this.code.origin;
  }

  /** The same object for as long as the blocks and their edges stay the same. */
  get shape(): AnalysisCache {
    return this.code.shape;
  }

  /** The same object in all the versions that were patched from one another. */
  get lasting(): AnalysisCache {
    return this.code.lasting;
  }

  /** Of this version. */
  get analyses(): AnalysisCache {
    return this.code.analyses;
  }

  get blocks(): readonly MachineBasicBlock[] {
    return readShape(this.code.blocks);
  }

  get blockByNumber(): BlockNumbering {
    return this.code.blockByNumber;
  }

  /** Some block has unknown edges, so any block may have more predecessors than it lists. */
  get hasUnknownEdges(): boolean {
    return readFact(MachineFunction.unknownEdgesOf, this);
  }

  private static readonly unknownEdgesOf = (fn: MachineFunction): boolean => fn.code.hasUnknownEdges;

  get lines(): readonly string[] {
    this.assertCurrent();
    return readAll(this.text);
  }

  /** In the order of the text. */
  get instructions(): readonly MachineInstr[] {
    return readAll(this.code.instructions);
  }

  /** Each one that occurs, once: a quick way to see that a rule has nothing to do. */
  get opcodes(): readonly Opcode[] {
    return readAll(this.code.opcodes);
  }

  /** For the instruction that opens a bundle, the line of its `}`. */
  get bundleEnds(): ReadonlyMap<MachineInstr, number> {
    return readAll(this.code.bundleEnds);
  }

  /** At most one a line. */
  get errors(): readonly Located<LineError>[] {
    return readAll(this.code.errors);
  }

  get hasVirtualRegisters(): boolean {
    return readAll(this.code.hasVirtualRegisters);
  }

  supersede(): void {
    this.current = undefined;
  }

  assertCurrent(): void {
    if (!this.current) throw new Error(`This version of ${this.name || 'the function'} was superseded by an edit`);
  }

  private get code(): FunctionCode {
    this.assertCurrent();
    return this.current!;
  }
}

/** Results by the function that made them. */
export type AnalysisCache = Map<unknown, unknown>;

/** Makes an analysis run once for each version of a function, when it is first asked for. */
export function perFunction<T>(analyse: (fn: MachineFunction) => T): (fn: MachineFunction) => T {
  const cached = cachedBy((fn) => fn.analyses, analyse);
  return (fn) => readFact(cached, fn);
}

/** The same for an analysis of the edges alone, which most edits leave as they are. It must read no list or instruction. */
export function perShape<T>(analyse: (fn: MachineFunction) => T): (fn: MachineFunction) => T {
  return cachedBy(
    (fn) => readShape(fn.shape),
    (fn) => recording(undefined, () => analyse(fn)),
  );
}

/**
 * Declares state that lasts across edits of the body, and brings itself up to date. Only an analysis may use it: what a
 * check reads of the header or the IR drops that check's own state, and would leave this stale.
 */
export function perBody<T>(create: (fn: MachineFunction) => T): (fn: MachineFunction) => T {
  return cachedBy((fn) => {
    if (currentReader() !== ANALYSES) throw new Error('The state of perBody is used outside an analysis');
    return fn.lasting;
  }, create);
}

function cachedBy<T>(
  cacheOf: (fn: MachineFunction) => AnalysisCache,
  analyse: (fn: MachineFunction) => T,
): (fn: MachineFunction) => T {
  return (fn) => {
    const cache = cacheOf(fn);
    let result = cache.get(analyse);
    if (result === undefined && !cache.has(analyse))
      cache.set(analyse, (result = readingAs(ANALYSES, () => analyse(fn))));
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
