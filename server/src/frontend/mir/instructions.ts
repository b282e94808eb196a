import { INSTRUCTION_FLAGS } from '../../release/dialect.ts';
import { parseAsmWords } from './inline-asm.ts';
import { parseMemoryOperand } from './memory-operands.ts';
import { parseImmediate, parseMetadata, parsePlainOperand } from './operands.ts';
import { parseRegister } from './registers.ts';
import { END, IDENTIFIER, type Scanner } from './scanner.ts';
import type { Word } from '../../text/source.ts';
import type { InstructionSyntax, OperandSyntax } from './tree.ts';
import type { MemoryOperand } from '../../mir/memory-operand.ts';

/** The rest of the flags, and an opcode. A word before that is a flag even if no release that we know has it. */
const BEFORE_OPCODE = /(?:[ \t]+[a-z][a-z\d-]*){0,32}[ \t]+[A-Z]/y;
const ANNOTATION =
  /(?:(?:pre|post)-instr-symbol|heap-alloc-marker|pcsections|mmra|cfi-type|deactivation-symbol|debug-instr-number|debug-location)\b/y;
const CFI_ARGUMENTS = /(?:[ \t,]*(?!debug-location)[^ \t,;]+){0,4096}/y;
const NO_FLAGS: readonly Word[] = [];
const NO_MEMORY: readonly MemoryOperand[] = [];

/** Fills itself in as it parses, so that a fault leaves what came before it. */
export class InstructionParser implements InstructionSyntax {
  readonly kind = 'instruction';
  readonly start: number;
  end: number;
  opcode: Word;
  flags = NO_FLAGS;
  readonly operands: OperandSyntax[] = [];
  operandsEnd: number;
  memory = NO_MEMORY;
  opensBundle = false;
  isBroken = true;

  constructor(start: number) {
    this.start = this.end = this.operandsEnd = start;
    this.opcode = { text: '', start, end: start };
  }

  parse(scanner: Scanner): void {
    this.parseResults(scanner);
    this.parseOpcode(scanner);
    this.parseOperands(scanner);
    if (scanner.eat('::')) this.parseMemory(scanner);
    this.end = scanner.lastEnd;
    this.opensBundle = scanner.eat('{');
    this.isBroken = false;
  }

  /** Takes the rest of the line. A brace at its end still opens a bundle, or the `}` would be a second error. */
  abandon(scanner: Scanner): void {
    const code = scanner.text.slice(this.start).split(';', 1)[0]!.trimEnd();
    this.end = this.start + code.length;
    this.opensBundle = code.endsWith('{');
  }

  private parseResults(scanner: Scanner): void {
    for (let result = parseRegister(scanner, true); result; result = parseRegister(scanner, true)) {
      this.operands.push(result);
      if (!scanner.eat(',')) break;
    }
    if (this.operands.length > 0) scanner.expect('=');
  }

  private parseOpcode(scanner: Scanner): void {
    let word = scanner.expectWord(IDENTIFIER, 'an opcode');
    while (word.text >= 'a' && isFlag(word, scanner.text)) {
      this.flags = [...this.flags, word].slice(-INSTRUCTION_FLAGS.size);
      word = scanner.expectWord(IDENTIFIER, 'an opcode');
    }
    this.opcode = word;
    this.operandsEnd = word.end;
  }

  private parseOperands(scanner: Scanner): void {
    let isAnnotated = false;
    while (!endsOperands(scanner)) {
      const operand = isAnnotated ? undefined : (parseRegister(scanner, false) ?? parseImmediate(scanner));
      if (!operand && parseAnnotation(scanner)) isAnnotated = true;
      else {
        if (isAnnotated) scanner.expected('the end of the instruction');
        this.operands.push(operand ?? parseOwnSyntax(scanner, this.opcode.text) ?? parsePlainOperand(scanner));
        this.operandsEnd = scanner.lastEnd;
      }
      if (!scanner.eat(',') && !endsOperands(scanner)) expectComma(scanner);
    }
  }

  private parseMemory(scanner: Scanner): void {
    const memory: MemoryOperand[] = (this.memory = []);
    while (scanner.peek() !== END && !scanner.sees('{')) {
      memory.push(parseMemoryOperand(scanner));
      if (!scanner.eat(',') && scanner.peek() !== END && !scanner.sees('{')) expectComma(scanner);
    }
  }
}

function isFlag({ text, end }: Word, line: string): boolean {
  BEFORE_OPCODE.lastIndex = end;
  return INSTRUCTION_FLAGS.has(text) || (!text.includes('_') && BEFORE_OPCODE.test(line));
}

function endsOperands(scanner: Scanner): boolean {
  const next = scanner.peek();
  return next === END || next === '{' || (next === ':' && scanner.sees('::'));
}

/** A comma is the likely fix only where a blank and then an operand follow. */
export function expectComma(scanner: Scanner): void {
  const next = scanner.peek();
  const isApart = scanner.position > scanner.lastEnd;
  if (isApart && /[\w$%@&(!-]/.test(next)) scanner.expect(',');
  else scanner.expected("',' or the end of the line");
}

function parseAnnotation(scanner: Scanner): boolean {
  if (scanner.peek() < 'c' || !scanner.adjacent(ANNOTATION)) return false;
  if (scanner.sees('!')) parseMetadata(scanner);
  else parsePlainOperand(scanner);
  return true;
}

function parseOwnSyntax(scanner: Scanner, opcode: string): OperandSyntax | undefined {
  if (opcode === 'CFI_INSTRUCTION') return parseCfiDirective(scanner);
  return opcode === 'INLINEASM' || opcode === 'INLINEASM_BR' ? parseAsmWords(scanner) : undefined;
}

/** A directive has commas of its own, and no rule looks inside it. */
function parseCfiDirective(scanner: Scanner): OperandSyntax {
  const { text: name, start } = scanner.expectWord(IDENTIFIER, 'a CFI directive');
  const argumentStart = scanner.position;
  const text = scanner.adjacent(CFI_ARGUMENTS) ?? '';
  const end = scanner.position;
  return { kind: 'form', from: start, to: end, name, argument: { text, from: argumentStart, to: end } };
}
