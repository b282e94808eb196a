// Line numbers here count from the start of the function's section, so edits above it change nothing.
import { partitionPoint } from '../support/partition-point.ts';
import type { Isa } from '../target/isa.ts';
import type { OpcodeName } from '../target/names.ts';
import type { Opcode } from '../target/opcode.ts';
import { rangeOn, type Range, type Span, type TextEdit } from '../text/source.ts';
import type { FunctionInfo } from './function-info.ts';
import type { MachineOperand, RegisterOperand } from './operand.ts';
import type { ParsedInstr } from './parsed-instr.ts';
import { readAbove, readAll, readBlock, readFact, readInstruction, readLast, readShape } from './reads.ts';
import type { Label, LineError, LiveInList, SuccessorList } from './statements.ts';

/**
 * Where instructions are written, and in which syntax: the one link from an instruction to text. All the statements
 * of a body share one; each expansion of a macro, and each string of inline assembly, would have its own.
 */
export interface Origin {
  /** What expands to these instructions, if they are written elsewhere. An edit then changes every expansion. */
  readonly callSite?: Range;
  /** `part` is the instruction's `operation`, or one of its operands or words. */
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
  /** No edits, where the syntax leaves them unwritten. */
  addImplicitOperands(instruction: MachineInstr, added: readonly RegisterOperand[]): TextEdit[];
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
  private readonly parent: MachineBasicBlock;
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
    this.parent = block;
    this.index = block.instructions.length;
    this.line = line;
    this.bundle = bundle;
  }

  get block(): MachineBasicBlock {
    return readShape(this.parent);
  }

  get previous(): MachineInstr | undefined {
    return this.parent.above(this.index);
  }

  get next(): MachineInstr | undefined {
    return this.parent.at(this.index + 1);
  }

  /** The range of an operand or other part; of the opcode by default. */
  range(span: Span = this.operation.opcodeWord): Range {
    return this.origin.rangeOf(this, span);
  }
}

/** A stretch of a block's instructions that splits no bundle: the unit of reuse within a function. */
export interface Segment {
  /** The same object in every version of the function in which these operations stand unchanged. */
  readonly identity: object;
  readonly start: number;
  readonly end: number;
}

/** Only its FunctionBuilder and the front end that drives it change a block. */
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
  /** Its last instruction is not a barrier, whatever the successor list says. */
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

  /** The same object for as long as the blocks, their edges and their terminators stay the same. */
  get shape(): AnalysisCache {
    return this.code.shape;
  }

  /** Of this version. */
  get analyses(): AnalysisCache {
    return this.code.analyses;
  }

  get blocks(): readonly MachineBasicBlock[] {
    return readShape(this.code.blocks);
  }

  get blockByNumber(): ReadonlyMap<number, MachineBasicBlock> {
    return readShape(this.code.blockByNumber);
  }

  /** Some block has unknown edges, so any block may have more predecessors than it lists. */
  get hasUnknownEdges(): boolean {
    return readShape(this.code.hasUnknownEdges);
  }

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
