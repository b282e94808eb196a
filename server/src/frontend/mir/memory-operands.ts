import { MEMORY_FLAGS } from '../../release/dialect.ts';
import { parseMetadata, parseOffset, parsePlainOperand } from './operands.ts';
import { parseType } from './registers.ts';
import { DIGITS, IDENTIFIER, type Scanner } from './scanner.ts';
import type { MemoryOperand } from '../../mir/memory-operand.ts';
import { operandWord, type OperandWord, type PlainOperand } from '../../mir/operand.ts';
import { bitsOfType } from '../../mir/generic-type.ts';

/** Also one that no release that we know has, where `load` or `store` follows. */
const FLAG = new RegExp(
  `(?:${MEMORY_FLAGS.join('|')})\\b|(?!(?:load|store)\\b)[a-z][a-z-]*(?=(?: +[a-z"-]+){0,8}? +(?:load|store)\\b)`,
  'y',
);
const ORDERING = /(?:unordered|monotonic|acquire|release|acq_rel|seq_cst)\b/y;
const UNTYPED_SIZE = /\d+|unknown-size/y;
const PSEUDO_SOURCE = /(?:stack|got|jump-table|constant-pool|unknown-address)\b/y;
const NUMBERED_FIELD = /(?:align|basealign|addrspace)\b/y;

export function parseMemoryOperand(scanner: Scanner): MemoryOperand {
  const from = scanner.start();
  scanner.expect('(');
  const flags: OperandWord[] = [];
  for (let flag = parseFlag(scanner); flag; flag = parseFlag(scanner)) flags.push(flag);
  const loads = scanner.eat('load');
  const stores = scanner.eat('store');
  if (!loads && !stores) scanner.expected("'load' or 'store'");
  const syncScope = scanner.eat('syncscope') ? scanner.group('(', ')').text.replaceAll('"', '') : undefined;
  const ordering = scanner.match(ORDERING);
  // A compare-and-swap has a second ordering, for when it fails.
  if (ordering) scanner.match(ORDERING);
  const size = parseSize(scanner);
  const pointer = parsePointer(scanner, loads && stores ? 'on' : loads ? 'from' : 'into');
  const offset = pointer?.kind === 'global' ? pointer.offset : parseOffset(scanner);

  let align: number | undefined;
  let addressSpace = 0;
  const metadata: { name: string; node: OperandWord }[] = [];
  while (scanner.eat(',')) {
    if (scanner.eat('!')) {
      metadata.push({ name: scanner.expectWord(IDENTIFIER, 'a metadata kind').text, node: parseMetadata(scanner) });
      continue;
    }
    const field = scanner.match(NUMBERED_FIELD) ?? scanner.expected("'align', 'addrspace' or metadata");
    const value = Number(scanner.match(DIGITS) ?? scanner.expected('a number'));
    if (field === 'addrspace') addressSpace = value;
    else if (field === 'align') align = value;
  }
  scanner.expect(')');
  const [to, bits] = [scanner.position, bitsOfSize(size.text)];
  // prettier-ignore
  return { from, to, loads, stores, flags, syncScope, ordering, size, bits, pointer, offset, align, addressSpace, metadata };
}

function bitsOfSize(size: string): number | undefined {
  return size.charAt(0) <= '9' ? Number(size) * 8 : bitsOfType(size);
}

function parseFlag(scanner: Scanner): OperandWord | undefined {
  const word = scanner.sees('"') ? scanner.name('a flag') : scanner.word(FLAG);
  return word && operandWord(word);
}

function parseSize(scanner: Scanner): OperandWord {
  if (!scanner.eat('(')) return operandWord(scanner.expectWord(UNTYPED_SIZE, 'a size such as (s32)'));
  const type = parseType(scanner);
  scanner.expect(')');
  return type;
}

function parsePointer(scanner: Scanner, preposition: string): PlainOperand | undefined {
  const word = scanner.word(IDENTIFIER);
  if (!word) return undefined;
  if (word.text !== preposition) scanner.fail(`Expected '${preposition}' for this kind of access`, word, preposition);
  const next = scanner.peek();
  if (next === '`') return { kind: 'word', ...operandWord(scanner.through('`')) };
  if (next === '%' || next === '@' || scanner.eat('call-entry')) return parsePlainOperand(scanner);
  if (scanner.eat('custom') && scanner.sees('"')) return { kind: 'word', ...operandWord(scanner.through('"')) };
  return { kind: 'word', ...operandWord(scanner.expectWord(PSEUDO_SOURCE, 'an IR value such as %ir.name')) };
}
