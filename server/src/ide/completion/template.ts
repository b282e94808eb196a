// An opcode with all its operands, each a placeholder whose default llc accepts.
import { virtualRegistersOf } from '../../analysis/virtual-registers.ts';
import type { Block, MachineFunction } from '../../ir/machine-function.ts';
import { implicitOperandsOf, type Opcode, type OperandInfo } from '../../isa/opcode.ts';
import type { Register, RegisterClass } from '../../isa/register.ts';
import type { Target } from '../../isa/target.ts';
import { widestClass } from '../../rules/operation/classes.ts';
import { definitionsAbove, fits, registersOf, type Definition } from './registers.ts';
import type { Placeholder, Template } from './suggestion.ts';

/** Where 0 would not be the value that changes nothing. */
const NEUTRAL: Readonly<Record<string, number>> = {
  dpp_ctrl: 0xe4,
  dpp8: 0xfac688,
  row_mask: 15,
  bank_mask: 15,
  dst_sel: 6,
  src0_sel: 6,
  src1_sel: 6,
  en: 15,
};
const DIM_BY_COORDINATES = [0, 0, 1, 2, 7];
const HIGH_HALF_FROM_HIGH = 8;

/** Writes instructions for one place in a function. */
export class Templates {
  private readonly target: Target;
  private readonly block: Block | undefined;
  /** Undefined where registers are physical. */
  private readonly virtual: { readonly next: number; readonly above: readonly Definition[] } | undefined;

  constructor(fn: MachineFunction, target: Target, line: number, block: Block | undefined) {
    this.target = target;
    this.block = block;
    this.virtual = fn.hasVirtualRegisters ? { next: unusedNumber(fn), above: definitionsAbove(fn, line) } : undefined;
  }

  /** `written` are the results that stand left of `=` already. */
  of(opcode: Opcode, written: readonly string[] | undefined): Template {
    const choice = { taken: [] as Register[], names: [] as string[], next: this.virtual?.next ?? 0 };
    const operands: (Placeholder | string)[] = [];
    for (const [position, slot] of opcode.operands.entries()) {
      const own = written?.[position];
      const tied = operands[slot.tiedTo];
      if (own !== undefined && position < opcode.defCount) {
        operands.push(own);
        const register = this.target.isa.register(own.slice(1));
        if (register) choice.taken.push(register);
      } else if (tied && !this.virtual) operands.push(tied);
      else operands.push({ number: position + 1, text: this.defaultOf(opcode, slot, position, choice) });
    }
    const joined = (parts: Template): Template => parts.flatMap((part, index) => (index > 0 ? [', ', part] : [part]));
    const results = written ? [] : joined(operands.slice(0, opcode.defCount));
    const rest = joined([...operands.slice(opcode.defCount), ...implicitOperandsOf(opcode)]);
    return [
      ...results,
      `${results.length > 0 ? ' = ' : ''}${opcode.name}${rest.length > 0 ? ' ' : ''}`,
      ...rest,
      accessOf(opcode),
    ];
  }

  private defaultOf(opcode: Opcode, slot: OperandInfo, position: number, choice: Choice): string {
    const isResult = position < opcode.defCount;
    if (slot.type === 'pc-relative') return `%bb.${(this.block?.next ?? this.block)?.number ?? 0}`;
    if (opcode.isGeneric && (isResult || /^generic-\d/.test(slot.type)))
      return `${isResult ? '' : 'undef '}%${choice.next++}:_(s32)`;
    const isRegister = isResult || slot.type === 'register' || (slot.type === 'unknown' && opcode.defCount > 0);
    const fallback = isRegister ? this.target.isa.registerClass('vgpr_32') : undefined;
    const slotClass = this.target.classOf(slot) ?? fallback;
    if (!slotClass) return String(neutralValue(opcode, slot));
    return (
      (this.virtual && this.virtualRegister(slotClass, isResult, choice)) ?? this.physicalRegister(slotClass, choice)
    );
  }

  private physicalRegister(slotClass: RegisterClass, { taken }: Choice): string {
    const members = registersOf(slotClass, this.target);
    const isFree = (each: Register): boolean =>
      !each.name.endsWith('_hi16') && !taken.some((other) => other.overlaps(each));
    const register = members.find(isFree) ?? members[0];
    if (register) taken.push(register);
    return register?.toString() ?? '$noreg';
  }

  private virtualRegister(slotClass: RegisterClass, isResult: boolean, choice: Choice): string | undefined {
    const isUsable = (each: Definition): boolean =>
      !choice.names.includes(each.name) && fits(each, slotClass, this.target);
    const known = isResult ? undefined : this.virtual!.above.find(isUsable);
    if (known) choice.names.push(known.name);
    if (known) return `%${known.name}`;
    const own = allocatableFor(slotClass, this.target);
    return own && `${isResult ? '' : 'undef '}%${choice.next++}:${own.name}`;
  }
}

/** What the earlier operands of one instruction have used up. */
interface Choice {
  readonly taken: Register[];
  readonly names: string[];
  next: number;
}

const allocatables = new WeakMap<RegisterClass, RegisterClass | undefined>();

function allocatableFor(slotClass: RegisterClass, { isa }: Target): RegisterClass | undefined {
  if (!allocatables.has(slotClass)) {
    const isPlain = (each: RegisterClass): boolean => each.isSubclassOf(slotClass) && !(each.hasVGPRs && each.hasAGPRs);
    allocatables.set(slotClass, widestClass(isa, isPlain));
  }
  return allocatables.get(slotClass);
}

function neutralValue(opcode: Opcode, { name, type }: OperandInfo): number {
  if (name === 'dmask') return opcode.isGather4 ? 1 : 2 ** Math.min(opcode.image?.dataDwords ?? 1, 4) - 1;
  if (name === 'dim' && opcode.image) {
    const { addressDwords, extraArgs, lodOrClampOrMip, gradients } = opcode.image;
    const left = addressDwords - extraArgs - Number(lodOrClampOrMip);
    return DIM_BY_COORDINATES[gradients ? left / 3 : left] ?? 0;
  }
  if (type === 'input-mods' && opcode.isVOP3P && opcode.isPacked) return HIGH_HALF_FROM_HIGH;
  return NEUTRAL[name] ?? 0;
}

/** llc refuses an image instruction without a memory operand. */
function accessOf({ isImage, mayLoad, mayStore }: Opcode): string {
  const verb = [mayLoad && 'load', mayStore && 'store'].filter(Boolean).join(' ');
  return isImage && verb ? ` :: (${verb} unknown-size, align 1, addrspace 8)` : '';
}

function unusedNumber(fn: MachineFunction): number {
  let next = 0;
  for (const name of virtualRegistersOf(fn).keys()) if (Number(name) >= next) next = Number(name) + 1;
  return next;
}
