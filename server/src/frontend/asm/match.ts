// Whether the written operands fit a syntax, and if not, why.
import { formatExportTarget } from '../../target/export-targets.ts';
import type { Register } from '../../target/register.ts';
import type { Target } from '../../target/target.ts';
import type { Word } from '../../text/source.ts';
import type { Modifier, Slot, Syntax } from './asm-syntax.ts';
import { isSourceType } from './constants.ts';
import { unknownValue } from './expression.ts';
import { isNegatedFlag } from './modifiers.ts';
import { AsmError } from './scanner.ts';
import type { WrittenOperand } from './written-operand.ts';

export const ATTRIBUTE = /^attr(\d+)\.([xyzw])$/;
export const PARAMETERS = ['p10', 'p20', 'p0'];
const EXPORT_TARGETS = 64;

/** Keywords with a value come last, wherever they were written. */
export type WrittenOperands = readonly WrittenOperand[];

/** How many of the operands fit. One more than there are if the instruction is complete too. */
export function countFitting(syntax: Syntax, operands: WrittenOperands, target: Target): number {
  const { slots, required } = syntax;
  for (let at = 0; at < operands.length; at++) {
    const operand = operands[at]!;
    if (at < slots.length ? !fits(slots[at]!, operand, syntax, target) : !modifierOf(syntax, operand)) return at;
  }
  const isComplete = operands.length >= slots.length && required.every((each) => isGiven(each, syntax, operands));
  return operands.length + Number(isComplete);
}

export function modifierOf({ keywords }: Syntax, { kind, name }: WrittenOperand): Modifier | undefined {
  if (kind === 'keyword') return keywords.get(`${name}:`);
  // `a16` is a flag as well as an AGPR.
  if (kind !== 'word' && kind !== 'register') return undefined;
  const negated = isNegatedFlag(name) ? keywords.get(name.slice(2)) : undefined;
  return keywords.get(name) ?? (negated?.isRequired ? undefined : negated);
}

function isGiven(modifier: Modifier, syntax: Syntax, operands: WrittenOperands): boolean {
  return operands.some((operand, at) => at >= syntax.slots.length && modifierOf(syntax, operand) === modifier);
}

function fits(slot: Slot, operand: WrittenOperand, syntax: Syntax, target: Target): boolean {
  const { kind, name, registers } = operand;
  switch (slot.kind) {
    case 'off':
      return isOff(operand);
    case 'vcc':
      return registers[0] === target.vcc;
    case 'm0':
      return registers[0] === target.isa.special.m0;
    case 'list':
      return (
        kind === 'list' &&
        operand.items.length === slot.items.length &&
        slot.items.every((item, at) => fits(item, operand.items[at]!, syntax, target))
      );
    case 'attribute':
      return ATTRIBUTE.test(name);
    case 'parameter':
      return PARAMETERS.includes(name);
    case 'export-target':
      return exportTargetOf(operand, target) !== undefined;
    case 'operand':
      break;
  }
  const { type } = slot.info!;
  if (operand.modifiers !== 0 && slot.modifiers < 0 && kind !== 'float') return false;
  if (registers.length > 0) return registerFor(slot, operand) !== undefined;
  if (isOff(operand)) return syntax.form.opcode.isEXP;
  if (type === 'register' || type === 'sdwa-vopc-dst') return false;
  if (kind === 'float') return isSourceType(type);
  if (kind === 'calls') return !syntax.form.opcode.isVALU && !syntax.form.opcode.isSMEM && !slot.registerClass;
  if (kind !== 'integer' && kind !== 'word') return false;
  // Only a literal or a branch can wait for the linker.
  return operand.value !== undefined || /^(?:reg-imm|kimm|pc-relative)/.test(type);
}

function isOff({ kind, name }: WrittenOperand): boolean {
  return kind === 'word' && name === 'off';
}

export function registerFor({ registerClass, info }: Slot, { registers }: WrittenOperand): Register | undefined {
  if (!registerClass) return undefined;
  for (const register of registers) if (registerClass.contains(register)) return register;
  // These read like inline constants, at any width.
  return registers[0]!.name.startsWith('src_') && isSourceType(info!.type) ? registers[0] : undefined;
}

export function exportTargetOf({ text }: WrittenOperand, target: Target): number | undefined {
  const name = text.toLowerCase();
  for (let id = 0; id < EXPORT_TARGETS; id++) if (formatExportTarget(target, id) === name) return id;
  return undefined;
}

/** For the syntaxes that got furthest, the likeliest first. */
export function mismatchOf(
  best: readonly Syntax[],
  operands: WrittenOperands,
  mnemonic: Word,
  target: Target,
): AsmError {
  const syntax = best.find(({ slots }) => slots.length === operands.length) ?? best[0]!;
  const at = countFitting(syntax, operands, target);
  const [operand, slot] = [operands[at], syntax.slots[at]];
  if (!operand || (slot && operand.kind !== 'register' && modifierOf(syntax, operand))) {
    const missing = slot
      ? describe(slot, target)
      : syntax.required.find((each) => !isGiven(each, syntax, operands))!.keyword;
    return new AsmError(`${mnemonic.text} has too few operands: it needs ${missing}`, operand ?? mnemonic);
  }
  if (!slot) {
    const isModifier = operand.kind === 'keyword' || operand.kind === 'word';
    const problem = isModifier ? `takes no ${operand.name} here` : `has no operand for ${operand.text}`;
    return new AsmError(`${mnemonic.text} ${problem} on ${target.name}`, operand);
  }
  // Older kernels are written so.
  if (slot.kind === 'off' && syntax.form.opcode.isFLAT && operand.registers[0]?.file === 'scalar') {
    const address = operands[syntax.slots.findIndex(({ info }) => info?.name === 'vaddr')];
    if (address?.registers[0]?.bits === 64)
      return new AsmError(`With the base in ${operand.text}, the offset is one VGPR, not ${address.text}`, address);
  }
  const isUnknown = (operand.kind === 'integer' || operand.kind === 'word') && operand.value === undefined;
  if (isUnknown && slot.kind === 'operand' && slot.info!.type !== 'register' && !isOff(operand))
    return unknownValue(operand.source, operand);
  const [register] = operand.registers;
  const wanted = slot.registerClass;
  if (register && wanted?.name.endsWith('align2') && wanted.bits === register.bits && register.index % 2 === 1)
    return new AsmError(`${operand.text} must start at an even register on ${target.name}`, operand);
  if (operand.modifiers !== 0 && slot.modifiers < 0)
    return new AsmError(`This operand of ${mnemonic.text} takes no source modifiers`, operand);
  const choices = new Set(best.flatMap(({ slots }) => (slots[at] ? describe(slots[at], target) : [])));
  return new AsmError(
    `${mnemonic.text} needs ${[...choices].slice(0, 4).join(' or ')} here, not ${operand.text}`,
    operand,
  );
}

function describe({ kind, registerClass, info, items }: Slot, target: Target): string {
  if (kind === 'vcc') return `${target.vcc.name} (wave${target.waveSize})`;
  if (kind === 'list') return `a list of ${items.length} addresses`;
  if (kind === 'attribute') return 'an attribute such as attr0.x';
  if (kind === 'parameter') return 'p0, p10 or p20';
  if (kind === 'export-target') return `an export target of ${target.name}`;
  if (kind !== 'operand') return kind;
  if (!registerClass) return info!.type === 'pc-relative' ? 'a label' : 'a number';
  const { bits, hasVGPRs, hasAGPRs, hasSGPRs } = registerClass;
  const kinds = [hasVGPRs && 'VGPR', hasAGPRs && 'AGPR', hasSGPRs && 'SGPR', isSourceType(info!.type) && 'constant'];
  return `a ${bits}-bit ${kinds.filter(Boolean).join('/') || 'register'} (${registerClass.name})`;
}
