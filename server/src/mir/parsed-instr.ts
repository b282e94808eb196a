import { depctrOfMnemonic } from '../target/depctr.ts';
import { isAnyWait } from '../target/name-patterns.ts';
import type { Opcode } from '../target/opcode.ts';
import type { Register, RegisterMask } from '../target/register.ts';
import type { Target } from '../target/target.ts';
import type { Span, Word } from '../text/source.ts';
import type { MemoryOperand } from './memory-operand.ts';
import {
  spanFrom,
  type InstrPart,
  type OperandSpan,
  type BlockReference,
  type MachineOperand,
  type PhysicalOperand,
} from './operand.ts';

/** What could be read of a broken instruction. It serves navigation and completion; rules conclude nothing from it. */
export interface PartialInstr {
  readonly opcode: Opcode | undefined;
  readonly operands: readonly MachineOperand[];
  /** Every `%name` on the line, since any of them may be a definition. */
  readonly virtualNames: readonly string[];
  readonly mayBranch: boolean;
}

/** What an instruction has besides its opcode and operands. It spans the instruction without a bundle's `{`. */
export interface InstrParts extends Span {
  /** Empty when a broken line has none. */
  readonly opcode: Word;
  /** `nsw`, `frame-setup`, ... */
  readonly flags: readonly Word[];
  /** Where another operand would be appended. */
  readonly operandsEnd: number;
  readonly memory: readonly MemoryOperand[];
  readonly opensBundle: boolean;
  readonly readInlineAsm?: InlineAsmReader | undefined;
  readonly fetchesInactive?: boolean;
  /** Without it, the operands are the instruction's own, and count from column 0. */
  readonly locate?: OperandLocator | undefined;
}

/** The column that a part of a shared operand counts from. */
export type OperandLocator = (operation: ParsedInstr, part: OperandSpan) => number;

/** What the string of an INLINEASM assembles to on one GPU. */
export interface InlineAsmBody {
  /** In the order of the text. None for a comment, and when there is a problem. */
  readonly instructions: readonly ParsedInstr[];
  /** Some of them may run more than once, or not at all. */
  readonly hasBranches: boolean;
  /** Why it could not be read. It may then do anything. */
  readonly problem: InlineAsmProblem | undefined;
}

export interface InlineAsmProblem {
  readonly message: string;
  readonly span: Span;
}

export type InlineAsmReader = (operation: ParsedInstr, target: Target) => InlineAsmBody;

const NONE: readonly never[] = [];
// The constructor sorts the operands into these. An array that was grown by `push` keeps room for 16 more.
const EXPLICIT: MachineOperand[] = [];
const READS: PhysicalOperand[] = [];
const WRITES: PhysicalOperand[] = [];

/**
 * What one instruction does, apart from where it stands. Lines with the same text share one, also across
 * edits, so results may be cached by its identity.
 */
export class ParsedInstr implements Span {
  readonly kind = 'operation';
  /** What the spans index: in MIR the whole line. Empty for an instruction from `buildMI`. */
  readonly text: string;
  readonly start: number;
  readonly end: number;
  /** The tables' unknown opcode when the instruction is broken. */
  readonly opcode: Opcode;
  readonly opcodeWord: Word;
  readonly flags: readonly Word[];
  /** In the order of the text. */
  readonly operands: readonly MachineOperand[];
  /** Where another operand would be appended. */
  readonly operandsEnd: number;
  /** The operands that the opcode's description numbers. */
  readonly explicit: readonly MachineOperand[];
  readonly memory: readonly MemoryOperand[];
  /** Physical uses and definitions, implicit and `undef` ones included. */
  readonly reads: readonly PhysicalOperand[];
  readonly writes: readonly PhysicalOperand[];
  /** The explicit ones among them. */
  readonly sources: readonly PhysicalOperand[];
  readonly results: readonly PhysicalOperand[];
  /** The signatures of all that it reads, and of all that it may write. */
  readonly readSignature: number;
  readonly writeSignature: number;
  /** A call's register mask. */
  readonly mask: RegisterMask | undefined;
  readonly blocks: readonly BlockReference[];
  readonly hasVirtualRegisters: boolean;
  /** An immediate is spelt in words that LLVM 22 lacks, such as `.Lgkmcnt_0`. */
  readonly hasWords: boolean;
  readonly opensBundle: boolean;
  /** Set when the instruction is broken. It then has no operands, and may do anything. */
  readonly partial: PartialInstr | undefined;
  /** Set for an INLINEASM; see `inlineAsmBodyOf`. */
  readonly readInlineAsm: InlineAsmReader | undefined;
  /** DPP's `fi:1` in assembly, for which the pseudo opcodes have no operand. */
  readonly fetchesInactive: boolean;
  /** The verifier's note of where it last found no problem in it, such as on one GPU. A set of these is far slower. */
  validIn: object | undefined = undefined;
  private readonly locate: OperandLocator | undefined;

  constructor(
    text: string,
    parts: InstrParts,
    opcode: Opcode,
    operands: readonly MachineOperand[],
    partial?: PartialInstr,
  ) {
    let explicitCount = 0;
    let readCount = 0;
    let writeCount = 0;
    let readSignature = 0;
    let writeSignature = 0;
    let blocks: BlockReference[] | undefined;
    let mask: RegisterMask | undefined;
    let hasVirtualRegisters = false;
    let hasWords = false;
    for (let index = 0; index < operands.length; index++) {
      const operand = operands[index]!;
      const { kind } = operand;
      if (kind === 'physical' && operand.isDef) {
        WRITES[writeCount++] = operand;
        writeSignature |= operand.register.signature;
      } else if (kind === 'physical') {
        READS[readCount++] = operand;
        readSignature |= operand.register.signature;
      } else if (kind === 'virtual') hasVirtualRegisters = true;
      else if (kind === 'block') (blocks ??= []).push(operand);
      else if (kind === 'mask') mask = operand.mask;
      else if (kind === 'mnemonic' || (kind === 'immediate' && operand.isInWords)) hasWords = true;
      const isImplicit = (kind === 'physical' || kind === 'virtual' || kind === 'no-register') && operand.isImplicit;
      if (!isImplicit) EXPLICIT[explicitCount++] = operand;
    }
    this.text = text;
    this.start = parts.start;
    this.end = parts.end;
    this.opcode = opcode;
    this.opcodeWord = parts.opcode;
    this.flags = parts.flags;
    this.operands = operands;
    this.operandsEnd = parts.operandsEnd;
    this.explicit = explicitCount === operands.length ? operands : EXPLICIT.slice(0, explicitCount);
    this.memory = partial ? NONE : parts.memory;
    this.reads = firstOf(READS, readCount);
    this.writes = firstOf(WRITES, writeCount);
    this.sources = explicitOf(this.reads);
    this.results = explicitOf(this.writes);
    this.readSignature = readSignature;
    this.writeSignature = mask ? -1 : writeSignature;
    this.mask = mask;
    this.blocks = blocks ?? NONE;
    this.hasVirtualRegisters = hasVirtualRegisters;
    this.hasWords = hasWords && (opcode.isInlineAsm || isAnyWait(opcode));
    this.opensBundle = parts.opensBundle;
    this.partial = partial;
    this.readInlineAsm = parts.readInlineAsm;
    this.fetchesInactive = parts.fetchesInactive ?? false;
    this.locate = parts.locate;
  }

  get isBroken(): boolean {
    return this.partial !== undefined;
  }

  /** It bears on the edges of its block. */
  get isTerminatorOrRef(): boolean {
    return this.blocks.length > 0 || this.opcode.isTerminator;
  }

  /** The operand that the opcode's description calls `name`. */
  named(name: string): MachineOperand | undefined {
    const index = this.opcode.operandIndex(name);
    return index < 0 ? undefined : this.explicit[index];
  }

  physical(name: string): PhysicalOperand | undefined {
    const operand = this.named(name);
    return operand?.kind === 'physical' ? operand : undefined;
  }

  /** By name or explicit position. A value beyond 53 bits gives its low 32; the operand holds all of them. */
  immediate(which: string | number): number | undefined {
    const operand = typeof which === 'number' ? this.explicit[which] : this.named(which);
    if (operand?.kind === 'mnemonic' && this.opcode.name === 'S_WAITCNT_DEPCTR') return depctrOfMnemonic(operand.text);
    if (operand?.kind !== 'immediate') return undefined;
    return typeof operand.value === 'number' ? operand.value : Number(BigInt.asIntN(32, operand.value));
  }

  readsRegister(register: Register): boolean {
    return (this.readSignature & register.signature) !== 0 && overlapsAny(this.reads, register);
  }

  /** A call writes what its mask clobbers. */
  writesRegister(register: Register): boolean {
    if ((this.writeSignature & register.signature) === 0) return false;
    return overlapsAny(this.writes, register) || (this.mask?.clobbers(register) ?? false);
  }

  /** The same instruction, in the same text, with other operands. */
  withOperands(operands: readonly MachineOperand[], opcode = this.opcode, text = this.text): ParsedInstr {
    const { start, end, opcodeWord, flags, operandsEnd, memory, opensBundle, fetchesInactive } = this;
    const parts = { start, end, opcode: opcodeWord, flags, operandsEnd, memory, opensBundle, fetchesInactive };
    return new ParsedInstr(text, parts, opcode, operands);
  }

  /** Like `withOperands`, but it stands in no text, so an origin prints it anew. */
  changed(operands: readonly MachineOperand[], opcode = this.opcode): ParsedInstr {
    return this.withOperands(operands, opcode, '');
  }

  /** Its columns in `text`. They are found anew each time, so a check asks only once it has something to report. */
  spanOf(part: InstrPart): Span {
    return 'start' in part ? part : spanFrom(this.locate?.(this, part) ?? 0, part);
  }

  textOf(part: InstrPart): string {
    const { start, end } = this.spanOf(part);
    return this.text.slice(start, end);
  }

  /** In MIR, it stands left of the `=`. */
  isBeforeOpcode(operand: MachineOperand): boolean {
    return this.spanOf(operand).start < this.opcodeWord.start;
  }
}

/** Of a block reference or its name, which stands in `operation` or else in a list of successors. */
export function spanOfReference(part: OperandSpan, operation: ParsedInstr | undefined): Span {
  return operation?.spanOf(part) ?? spanFrom(0, part);
}

export function overlapsAny(operands: readonly PhysicalOperand[], register: Register): boolean {
  for (let index = 0; index < operands.length; index++) if (operands[index]!.register.overlaps(register)) return true;
  return false;
}

function explicitOf(operands: readonly PhysicalOperand[]): readonly PhysicalOperand[] {
  let count = 0;
  while (count < operands.length && !operands[count]!.isImplicit) count++;
  if (count === operands.length) return operands;
  for (let index = count + 1; index < operands.length; index++)
    if (!operands[index]!.isImplicit) return operands.filter((operand) => !operand.isImplicit);
  return firstOf(operands, count);
}

function firstOf(operands: readonly PhysicalOperand[], count: number): readonly PhysicalOperand[] {
  return count === 0 ? NONE : count === 1 ? operands[0]!.alone : operands.slice(0, count);
}
