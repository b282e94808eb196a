// Spells an instruction of MIR as assembly, as AMDGPUMCInstLower and AMDGPUInstPrinter do.
import { valueKeyOf, type MachineOperand } from '../../mir/operand.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import type { AsmForm, AsmOperand, AsmTable } from '../../target/asm-table.ts';
import { depctrOfMnemonic } from '../../target/depctr.ts';
import { formatExportTarget } from '../../target/export-targets.ts';
import { valueOfDelayMnemonic } from '../../target/immediates/delay-alu.ts';
import { hex } from '../../target/immediates/named-numbers.ts';
import type { ByOpcode, OpcodeName } from '../../target/names.ts';
import type { Opcode } from '../../target/opcode.ts';
import { Register } from '../../target/register.ts';
import { SrcMods } from '../../target/si-defines.ts';
import type { Target } from '../../target/target.ts';
import { decodeWait, encodeWait, isCounterWait } from '../../target/waitcnt.ts';
import { isSourceType, printConstant } from './constants.ts';
import { PARAMETERS } from './match.ts';
import type { MCValue } from './mc-inst.ts';
import { defaultOf, printModifier } from './modifiers.ts';
import { isOnByDefault, isPackedKeyword, packedBitsOf } from './packed-modifiers.ts';
import { counterpart } from './pseudo.ts';
import { printRegister } from './registers.ts';
import { printCalls } from './symbolic.ts';

/** AMDGPUMCInstLower has these in its code. Their operands go by position. */
const LOWERED: ByOpcode<OpcodeName> = {
  S_SETPC_B64_return: 'S_SETPC_B64',
  SI_CALL: 'S_SWAPPC_B64',
  SI_TCRETURN: 'S_SETPC_B64',
  SI_TCRETURN_GFX: 'S_SETPC_B64',
  SI_TCRETURN_CHAIN: 'S_SETPC_B64',
};

/** Undefined for what the GPU has no encoding of: meta and generic instructions, and pseudos that a pass expands. */
export function printAssembly(operation: ParsedInstr, table: AsmTable, target: Target): string | undefined {
  const own = operation.opcode;
  const lowered = LOWERED[own.name] ?? own.nonSoft ?? halfAccessOf(operation);
  const opcode = (lowered && target.isa.opcode(lowered)) || own;
  const form = table.formOf(target.encoding(opcode) ?? opcode);
  if (!form || operation.isBroken) return undefined;
  const values = form.opcode.operands.map(({ name, classSlot }, position) => {
    const operand = operation.explicit[counterpart(form.opcode, position, LOWERED[own.name] ? form.opcode : own)];
    const value = operand ? valueOf(operand, own, target) : defaultOf(name);
    // A memory instruction names the whole register of a half.
    const isHalf = value instanceof Register && value.bits === 16 && classSlot >= 0 && opcode !== own;
    return isHalf ? target.isa.registerAt(value.firstUnit & ~1, (value.firstUnit & ~1) + 2) : value;
  });
  return printValues(form, opcode, values, target);
}

/** A `_t16` load or store becomes the form for the half that it names. */
function halfAccessOf({ opcode, explicit }: ParsedInstr): OpcodeName | undefined {
  const half = explicit.find((each) => each.kind === 'physical' && each.register.bits === 16);
  return opcode.forms.d16?.[half?.kind === 'physical' ? half.register.firstUnit % 2 : 0];
}

function valueOf(operand: MachineOperand, opcode: Opcode, target: Target): MCValue {
  switch (operand.kind) {
    case 'physical':
      return operand.register;
    case 'virtual':
      return valueKeyOf(operand);
    case 'immediate':
      return operand.value;
    case 'block':
      return `.LBB_${operand.number}`;
    case 'mnemonic':
      if (isCounterWait(opcode))
        return encodeWait(target, opcode.nonSoft ?? opcode.name, decodeWait(target, opcode, operand.text));
      return opcode.name === 'S_DELAY_ALU' ? valueOfDelayMnemonic(operand.text) : depctrOfMnemonic(operand.text);
    case 'global':
    case 'symbol': {
      const flag = operand.targetFlags?.[0]?.text.replace(/^amdgpu/, '').replaceAll('-', '@') ?? '';
      const offset = operand.offset > 0 ? `+${operand.offset}` : operand.offset < 0 ? String(operand.offset) : '';
      return operand.name.text + (operand.name.text.includes('@') ? '' : flag) + offset;
    }
    case 'stack':
    case 'fixed-stack':
      return `%${operand.kind}.${operand.number}`;
    case 'form':
      return operand.argument.text;
    default:
      return undefined;
  }
}

/** `values` are the operands of the real opcode, and `pseudo` is its pseudo. */
export function printValues(form: AsmForm, pseudo: Opcode, values: readonly MCValue[], target: Target): string {
  const [first, second] = form.mnemonic.split('::');
  let text = first + form.suffix;
  for (const word of form.syntax) {
    let piece = word.kind === 'literal' ? word.text : printOperand(word, form.opcode, pseudo, values, target);
    if (piece === 'vcc' && word.kind === 'literal') piece = target.vcc.name;
    if (piece === '::') piece = `:: ${second}`;
    if (piece !== '') text += piece === ',' || piece === ']' || text.endsWith('[') ? piece : ` ${piece}`;
  }
  return text;
}

function printOperand(
  word: AsmOperand,
  real: Opcode,
  pseudo: Opcode,
  values: readonly MCValue[],
  target: Target,
): string {
  const { keyword, isOptional, positions } = word;
  const numberAt = (position: number): number => Number(values[position] ?? 0);
  if (keyword && isPackedKeyword(keyword)) {
    const fallback = Number(isOnByDefault(real, keyword));
    const bits = packedBitsOf(real, keyword).map(({ position, bit }) =>
      position < 0 ? Number(fallback && !real.isMAI) : Number((numberAt(position) & bit) !== 0),
    );
    return bits.every((bit) => bit === fallback) ? '' : `${keyword}[${bits.join()}]`;
  }
  const position = positions[0]!;
  const { name, type, classSlot } = real.operands[position]!;
  const number = numberAt(position);
  if (isOptional && values[position] === defaultOf(name)) return '';
  if (keyword) return printModifier(name, keyword, number, pseudo, target);
  if (positions.length > 1) return `attr${number}.${'xyzw'[numberAt(position + 1)]}`;
  if (name === 'tgt') return formatExportTarget(target, number) ?? `invalid_target_${number}`;
  if ((real.isVINTRP || real.operandIndex('attr') >= 0) && classSlot < 0) return PARAMETERS[number] ?? String(number);

  let value = values[position];
  if (real.isEXP) {
    const source = Number(name.at(-1));
    const isCompressed = numberAt(real.operandIndex('compr')) !== 0;
    const isOn = (numberAt(real.operandIndex('en')) >> source) & 1;
    value = isOn ? values[isCompressed ? position - source + (source >> 1) : position] : undefined;
  }
  if (value === undefined) return 'off';
  let text: string;
  if (typeof value === 'string') text = value;
  else if (value instanceof Register) text = printRegister(value);
  else if (isSourceType(type)) text = printConstant(value, type, target);
  else
    text =
      (real.isSALU ? printCalls(number & 0xffff, pseudo, position, target) : undefined) ??
      printField(number, type, pseudo);

  // Packed math has lists for these bits.
  const modifiers = real.operandIndex('neg_lo') < 0 ? numberAt(real.operandIndex(`${name}_modifiers`)) : 0;
  if (modifiers & SrcMods.sext) return `sext(${text})`;
  if (modifiers & SrcMods.abs) return `${modifiers & SrcMods.neg ? '-' : ''}|${text}|`;
  return modifiers & SrcMods.neg
    ? typeof value === 'object' || typeof value === 'string'
      ? `-${text}`
      : `neg(${text})`
    : text;
}

function printField(value: number, type: string, opcode: Opcode): string {
  if (opcode.isSMEM) return value < 0 ? `-${hex(-value)}` : hex(value);
  const isHex = opcode.isSOPK || isCounterWait(opcode) || opcode.name === 'S_CLAUSE' || value > 64;
  return isHex && type !== 'pc-relative' ? hex(value < 0 ? value & 0xffff : value) : String(value);
}
