// The quick way to read an instruction that is spelt as llc prints it: the line is cut at its separators, and each piece
// is looked up by its text. Every other line, and every error, is left to `parseLine`.
import type { MemoryOperand } from '../../mir/memory-operand.ts';
import { isRegisterOperand, type MachineOperand, type OperandSpan } from '../../mir/operand.ts';
import { ParsedInstr } from '../../mir/parsed-instr.ts';
import type { LiveIn, LiveInList } from '../../mir/statements.ts';
import { INSTRUCTION_FLAGS } from '../../release/dialect.ts';
import type { Isa } from '../../target/isa.ts';
import type { Word } from '../../text/source.ts';
import { parseMemoryOperand } from './memory-operands.ts';
import { parsePlainOperand } from './operands.ts';
import { parseRegister } from './registers.ts';
import { Fault, Scanner } from './scanner.ts';
import type { OperandSyntax } from './tree.ts';

/** Finding a column takes a walk along the line. */
const LONGEST_LINE = 4000;
const COMMA = ', ';
const LIVE_INS = 'liveins: ';
const MEMORY = ' :: ';
const DEBUG_LOCATION = / debug-location (?:!\d+|!DILocation\([\w !,:]*\))/y;
const NONE: readonly never[] = [];

/** By text. */
type OperandPool = Map<string, MachineOperand>;

export class PrintedLineReader {
  private readonly isa: Isa;
  private readonly bind: (syntax: OperandSyntax) => MachineOperand | undefined;
  /** The same text is another operand left of the `=`. */
  private readonly results: OperandPool = new Map();
  private readonly arguments: OperandPool = new Map();
  /** What stands for an operand in an instruction that has it already. */
  private readonly copies = new Map<MachineOperand, MachineOperand>();
  private readonly implicitLists = new Map<string, readonly MachineOperand[]>();
  private readonly memoryLists = new Map<string, readonly MemoryOperand[]>();

  constructor(isa: Isa, bind: PrintedLineReader['bind']) {
    this.isa = isa;
    this.bind = bind;
  }

  read(text: string, indent: number): ParsedInstr | undefined {
    if (text.length > LONGEST_LINE) return undefined;
    let start = indent;
    while (start < text.length && text.charCodeAt(start) <= 32 && ' \t'.includes(text.charAt(start))) start++;
    let end = text.indexOf(';', start);
    if (end < 0) end = text.length;
    while (end > start && text.charCodeAt(end - 1) === 32) end--;
    if (end === start) return undefined;
    const opensBundle = text.charCodeAt(end - 1) === 123 && text.startsWith(' {', end - 2);
    if (opensBundle) end -= 2;

    const equals = indexBefore(text, ' = ', start, end);
    let flags: readonly Word[] = NONE;
    let at = equals < end ? equals + 3 : start;
    let word = text.slice(at, indexBefore(text, ' ', at, end));
    while (word >= 'a' && INSTRUCTION_FLAGS.has(word) && flags.length < INSTRUCTION_FLAGS.size) {
      flags = [...flags, { text: word, start: at, end: at + word.length }];
      at += word.length + 1;
      word = text.slice(at, indexBefore(text, ' ', at, end));
    }
    // Labels and lists are in lower case, and the tables are slow to find that they lack a name.
    const opcode = word < 'a' ? this.isa.opcode(word) : undefined;
    if (!opcode || opcode.isInlineAsm || opcode.name === 'CFI_INSTRUCTION') return undefined;
    const opcodeEnd = at + word.length;

    const memoryStart = indexBefore(text, MEMORY, opcodeEnd, end);
    const memory = memoryStart < end ? this.memoryOf(text.slice(memoryStart + MEMORY.length, end)) : NONE;
    const operandsEnd = endOfOperands(text, opcodeEnd, memoryStart);
    const operands: MachineOperand[] = [];
    if (!memory || (equals < end && !this.addOperands(operands, text, start, equals, this.results))) return undefined;
    if (operandsEnd > opcodeEnd && !this.addArguments(operands, text, opcodeEnd + 1, operandsEnd)) return undefined;
    const opcodeWord = { text: opcode.name, start: at, end: opcodeEnd };
    const parts = { start, end, opcode: opcodeWord, flags, operandsEnd, memory, opensBundle, locate };
    return new ParsedInstr(text, parts, opcode, operands.slice());
  }

  /** A list without lane masks. */
  readLiveIns(text: string, start: number): LiveInList | undefined {
    if (!text.startsWith(LIVE_INS, start)) return undefined;
    const entries: LiveIn[] = [];
    for (let at = start + LIVE_INS.length; at <= text.length;) {
      const end = indexBefore(text, COMMA, at, text.length);
      const register = text.charCodeAt(at) === 36 ? this.isa.register(text.slice(at + 1, end)) : undefined;
      if (!register) return undefined;
      entries.push({ start: at, end, register, laneMask: undefined });
      at = end + COMMA.length;
    }
    return { kind: 'liveins', start, end: text.length, entries: entries.slice(), isBroken: false };
  }

  /** Most instructions end in one of a few lists of implicit operands. */
  private addArguments(operands: MachineOperand[], text: string, start: number, end: number): boolean {
    const blank = indexBefore(text, ' implicit', start - 1, end);
    if (blank === end) return this.addOperands(operands, text, start, end, this.arguments);
    const explicitEnd = blank - 1;
    if (blank >= start && text.charCodeAt(explicitEnd) !== 44) return false;
    if (blank >= start && !this.addOperands(operands, text, start, explicitEnd, this.arguments)) return false;
    const implicit = this.implicitOf(text.slice(blank + 1, end));
    if (!implicit) return false;
    for (let index = 0; index < implicit.length; index++) operands.push(implicit[index]!);
    return true;
  }

  private implicitOf(text: string): readonly MachineOperand[] | undefined {
    const known = this.implicitLists.get(text);
    if (known) return known;
    const operands: MachineOperand[] = [];
    if (!this.addOperands(operands, text, 0, text.length, this.arguments)) return undefined;
    // An explicit one could be the same object as one before the list.
    if (!operands.every((operand) => isRegisterOperand(operand) && operand.isImplicit)) return undefined;
    this.implicitLists.set(text, operands);
    return operands;
  }

  private addOperands(
    operands: MachineOperand[],
    text: string,
    start: number,
    end: number,
    pool: OperandPool,
  ): boolean {
    for (let at = start; at <= end;) {
      const pieceEnd = indexBefore(text, COMMA, at, end);
      const piece = text.slice(at, pieceEnd);
      // Most virtual registers are defined once.
      const isShared = pool !== this.results || piece.charCodeAt(0) !== 37;
      let operand = isShared ? pool.get(piece) : undefined;
      let taken: MachineOperand | undefined;
      while (operand && operands.includes(operand)) operand = this.copies.get((taken = operand));
      if (!operand) {
        const syntax = parseWhole(piece, pool === this.results ? parseResult : parseArgument);
        operand = syntax?.from === 0 ? this.bind(syntax) : undefined;
        if (!operand) return false;
        if (taken) this.copies.set(taken, operand);
        else if (isShared) pool.set(piece, operand);
      }
      operands.push(operand);
      at = pieceEnd + COMMA.length;
    }
    return true;
  }

  private memoryOf(text: string): readonly MemoryOperand[] | undefined {
    let memory = this.memoryLists.get(text);
    if (!memory && (memory = parseWhole(text, parseMemoryList))) this.memoryLists.set(text, memory);
    return memory;
  }
}

/** `end` where the token does not lie wholly before it. */
function indexBefore(text: string, token: string, start: number, end: number): number {
  const index = text.indexOf(token, start);
  return index < 0 || index + token.length > end ? end : index;
}

/** A debug location follows operands after a comma, and a bare opcode without one. */
function endOfOperands(text: string, opcodeEnd: number, end: number): number {
  const location = (DEBUG_LOCATION.lastIndex = indexBefore(text, ' debug-location ', opcodeEnd, end));
  if (location === end || !DEBUG_LOCATION.test(text) || DEBUG_LOCATION.lastIndex !== end) return end;
  if (location === opcodeEnd) return location;
  return text.charCodeAt(location - 1) === 44 ? location - 1 : end;
}

function parseWhole<T>(text: string, parse: (scanner: Scanner) => T): T | undefined {
  const scanner = new Scanner(text);
  try {
    const result = parse(scanner);
    return scanner.lastEnd === text.length ? result : undefined;
  } catch (fault) {
    if (!(fault instanceof Fault)) throw fault;
    return undefined;
  }
}

function parseResult(scanner: Scanner): OperandSyntax | undefined {
  return parseRegister(scanner, true);
}

function parseArgument(scanner: Scanner): OperandSyntax {
  return parseRegister(scanner, false) ?? parsePlainOperand(scanner);
}

function parseMemoryList(scanner: Scanner): MemoryOperand[] {
  const memory = [parseMemoryOperand(scanner)];
  while (scanner.eat(',')) memory.push(parseMemoryOperand(scanner));
  return memory;
}

/** An operand counts from its own first column, and a memory operand from that of the list. */
function locate({ operands, start, opcodeWord, operandsEnd, text }: ParsedInstr, part: OperandSpan): number {
  let index = operands.indexOf((part.operand ?? part) as MachineOperand);
  if (index < 0) index = operands.findIndex((operand) => holds(operand, part));
  if (index < 0) return text.indexOf(MEMORY, operandsEnd) + MEMORY.length;
  // The results end at the `=`, if there is one.
  const resultsEnd = text.lastIndexOf('=', opcodeWord.start);
  let column = resultsEnd < 0 ? opcodeWord.end + 1 : start;
  for (let at = 0; at < index; at++) {
    column += operands[at]!.to + COMMA.length;
    if (column === resultsEnd + 1) column = opcodeWord.end + 1;
  }
  return column;
}

function holds(operand: MachineOperand, part: OperandSpan): boolean {
  const fields: object = isRegisterOperand(operand) ? (operand.suffixes ?? NONE) : operand;
  return Object.values(fields).flat().includes(part);
}
