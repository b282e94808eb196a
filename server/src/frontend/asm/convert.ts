// Gives each operand of the real opcode its value, once a syntax fits.
import { groupBy } from '../../support/group-by.ts';
import type { Opcode } from '../../target/opcode.ts';
import { SrcMods } from '../../target/si-defines.ts';
import type { Target } from '../../target/target.ts';
import type { Span } from '../../text/source.ts';
import type { Slot, Syntax } from './asm-syntax.ts';
import { bitsOfFloat, bitsOfInteger, isSourceType } from './constants.ts';
import { ATTRIBUTE, exportTargetOf, modifierOf, PARAMETERS, registerFor, type WrittenOperands } from './match.ts';
import type { MCOperand, MCValue } from './mc-inst.ts';
import { defaultOf, parseModifier } from './modifiers.ts';
import { isOnByDefault, isPackedKeyword, packedBitsOf } from './packed-modifiers.ts';
import { parseCalls } from './symbolic.ts';
import type { WrittenOperand } from './written-operand.ts';

export function convertOperands(syntax: Syntax, written: WrittenOperands, mnemonic: Span, target: Target): MCOperand[] {
  const { slots, form } = syntax;
  const { opcode } = form;
  const operands = Array.from<MCOperand | undefined>({ length: opcode.operands.length });
  const set = (position: number, value: MCValue, { start, end }: Span): void => {
    if (position >= 0) operands[position] = { value, start, end };
  };
  const fill = (slot: Slot, operand: WrittenOperand): void => {
    if (slot.kind === 'list') return slot.items.forEach((item, at) => fill(item, operand.items[at]!));
    if (slot.position < 0) return;
    set(slot.position, valueOf(slot, operand, syntax, target), operand);
    if (slot.kind === 'attribute') set(slot.position + 1, 'xyzw'.indexOf(operand.name.at(-1)!), operand);
    set(slot.modifiers, operand.modifiers, operand);
  };
  slots.forEach((slot, at) => fill(slot, written[at]!));

  const given = groupBy(written.slice(slots.length), (word) => modifierOf(syntax, word)!);
  const setBits = (keyword: string, bits: number): void =>
    packedBitsOf(opcode, keyword).forEach(({ position, bit }, at) => {
      const old = operands[position];
      if ((bits >> at) & 1) set(position, Number(old?.value ?? 0) | bit, old ?? mnemonic);
    });
  for (const [{ operand, position, keyword }, words] of given) {
    const value = parseModifier(operand, words, syntax.opcodes[0]!, target);
    if (isPackedKeyword(keyword)) setBits(keyword, value);
    set(position, isPackedKeyword(keyword) ? 0 : value, { start: words[0]!.start, end: words.at(-1)!.end });
  }
  const high = syntax.keywords.get('op_sel_hi:');
  if (high && !given.has(high) && isOnByDefault(opcode, high.keyword)) setBits('op_sel_hi:', -1);
  // The word is part of the asm string where the operand has only one value.
  if (syntax.keywords.get('gds')?.position === -1) set(opcode.operandIndex('gds'), 1, mnemonic);
  if (opcode.isEXP) packExport(opcode, operands, mnemonic);

  const { start, end } = mnemonic;
  return opcode.operands.map(({ name, classSlot, tiedTo }, position) => {
    const own = operands[position];
    if (own) return own;
    if (classSlot < 0) return { value: defaultOf(name), start, end };
    // The one register that is neither written nor tied is the `vcc` of an SDWA compare on gfx8.
    if (name === 'sdst' && opcode.isSDWA) return { value: target.isa.special.vcc, start, end };
    const partner = position < opcode.defCount ? opcode.operands.findIndex((each) => each.tiedTo === position) : tiedTo;
    return operands[partner] ?? operands[0]!;
  });
}

function valueOf(slot: Slot, operand: WrittenOperand, syntax: Syntax, target: Target): MCValue {
  const { kind, name, value, modifiers } = operand;
  if (slot.kind === 'attribute') return Number(ATTRIBUTE.exec(name)![1]);
  if (slot.kind === 'parameter') return PARAMETERS.indexOf(name);
  if (slot.kind === 'export-target') return exportTargetOf(operand, target);
  if (operand.registers.length > 0) return registerFor(slot, operand);
  if (kind === 'calls') {
    const number = parseCalls(operand, syntax.opcodes[0]!, slot.position, target);
    return syntax.form.opcode.isSOPK ? sopkValue(number, syntax.opcodes[0]!) : number;
  }
  const { type } = slot.info!;
  if (value === undefined) return type === 'register' ? undefined : operand.text;
  if (syntax.form.opcode.isSOPK && slot.info!.name === 'simm16') return sopkValue(Number(value), syntax.opcodes[0]!);
  if (type.endsWith('64') && kind !== 'float' && /lit64\s*\(\s*$/.test(operand.source.slice(0, operand.start)))
    return value;
  if (kind !== 'float') return isSourceType(type) ? bitsOfInteger(value, type, target) : value;
  if (slot.modifiers >= 0) return bitsOfFloat(Number(value), type);
  const size = modifiers & SrcMods.abs ? Math.abs(Number(value)) : Number(value);
  return bitsOfFloat(modifiers & SrcMods.neg ? -size : size, type);
}

/** The assembler takes 16 bits with or without a sign. MIR has the number that the instruction sees. */
function sopkValue(value: number, { forms }: Opcode): number {
  if (value < -0x8000 || value > 0xffff) return value;
  return forms.sopkIsZext ? value & 0xffff : (value << 16) >> 16;
}

/** `en` has a bit for each source that is not `off`. With `compr`, each of two registers is written twice. */
function packExport(opcode: Opcode, operands: (MCOperand | undefined)[], { start, end }: Span): void {
  const first = opcode.operandIndex('src0');
  let enabled = [0, 1, 2, 3].reduce((bits, at) => bits | (operands[first + at]!.value ? 1 << at : 0), 0);
  if (operands[opcode.operandIndex('compr')]?.value) {
    enabled = (enabled & 1 ? 3 : 0) | (enabled & 4 ? 12 : 0);
    operands[first + 1] = operands[first + 2];
    operands[first + 2] = operands[first + 3] = { value: undefined, start, end };
  }
  operands[opcode.operandIndex('en')] = { value: enabled, start, end };
}
