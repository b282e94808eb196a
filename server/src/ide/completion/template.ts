// An opcode with all its operands, each a placeholder whose default llc accepts.
import { virtualRegistersOf } from '../../analysis/virtual-registers.ts';
import { unusedRegisterNumber } from '../../fixes/phis.ts';
import type { MachineBasicBlock, MachineFunction } from '../../mir/machine-function.ts';
import { tracksLiveness } from '../../mir/properties.ts';
import { perObject } from '../../support/memoize.ts';
import type { Isa } from '../../target/isa.ts';
import { lacksExec } from '../../target/opcode-lists.ts';
import { isDivScale } from '../../target/opcode-lists.ts';
import { implicitOperandsOf, type Opcode, type OperandInfo } from '../../target/opcode.ts';
import type { Register, RegisterClass } from '../../target/register.ts';
import type { Target } from '../../target/target.ts';
import { classForOperand } from '../../target/register-classes.ts';
import type { FunctionContext } from '../../rules/rule.ts';
import { genericOperandsOf, isType } from './generic.ts';
import { needsSurroundings, neutralValue, requiredText, withAcceptedImmediates } from './operand-values.ts';
import { classOfSlot, definitionsAbove, fits, registersOf, type Definition } from './registers.ts';
import { plainText, type Placeholder, type Suggestion, type Template } from './suggestion.ts';

export type Expansion = Pick<Suggestion, 'template' | 'linesAbove'>;

/** Writes instructions for one place in a function. */
export class Templates {
  private readonly context: FunctionContext;
  private readonly fn: MachineFunction;
  private readonly target: Target;
  private readonly block: MachineBasicBlock | undefined;
  /** Undefined where registers are physical. */
  private readonly virtual: { readonly next: number; readonly above: readonly Definition[] } | undefined;

  constructor(context: FunctionContext, line: number, block: MachineBasicBlock | undefined) {
    const { fn, target } = context;
    this.context = context;
    this.fn = fn;
    this.target = target;
    this.block = block;
    this.virtual = fn.hasVirtualRegisters
      ? { next: unusedRegisterNumber(fn), above: definitionsAbove(fn, line) }
      : undefined;
  }

  /** `written` are the results that stand left of `=` already, the first with `ownType`. Undefined where no operands suit. */
  of(opcode: Opcode, written: readonly string[] | undefined, ownType?: string): Expansion | undefined {
    if (needsSurroundings(opcode)) return {};
    const choice: Choice = { taken: [], names: [], next: this.virtual?.next ?? 0 };
    if (opcode.isGeneric) return this.generic(opcode, written, ownType, choice);
    const operands = opcode.name === 'REG_SEQUENCE' ? this.sequence(choice) : this.operandsOf(opcode, written, choice);
    const spell = (all: Template, isWhole: boolean): Template =>
      instructionOf(opcode, isWhole ? all.slice(0, opcode.defCount) : [], all.slice(opcode.defCount), accessOf(opcode));
    const accepted = withAcceptedImmediates(this.context, opcode, operands, (all) => plainText(spell(all, true)));
    return accepted && { template: spell(accepted, !written) };
  }

  private operandsOf(opcode: Opcode, written: readonly string[] | undefined, choice: Choice): Template {
    const operands: (Placeholder | string)[] = [];
    for (const [position, slot] of opcode.operands.entries()) {
      const own = written?.[position];
      const result = plainText([operands[slot.tiedTo] ?? '']);
      const tied = result.startsWith('$') ? operands[slot.tiedTo] : undefined;
      const add = (text: string): number => operands.push({ number: position + 1, text });
      if (own !== undefined && position < opcode.defCount) {
        operands.push(own);
        const register = this.target.isa.register(own.slice(1));
        if (register) choice.taken.push(register);
      } else if (tied && tracksLiveness(this.fn)) add(`undef ${result}`);
      else if (tied) operands.push(tied);
      // The value to scale is the numerator or the denominator.
      else if (slot.name === 'src1' && isDivScale(opcode)) add(plainText([operands[opcode.operandIndex('src0')]!]));
      else add(requiredText(opcode, position, this.target) ?? this.defaultOf(opcode, slot, position, choice));
    }
    return opcode.isInlineAsm ? ['&""', '1'].map((text, index) => ({ number: index + 1, text })) : operands;
  }

  private sequence(choice: Choice): Template {
    const register = (name: string, isResult: boolean): string =>
      this.virtualRegister(this.target.isa.registerClass(name)!, isResult, choice)!;
    const pair = this.target.has('vgpr-align2') ? 'vreg_64_align2' : 'vreg_64';
    const parts = [
      register(pair, true),
      register('vgpr_32', false),
      '%subreg.sub0',
      register('vgpr_32', false),
      '%subreg.sub1',
    ];
    return parts.map((text, index) => ({ number: index + 1, text }));
  }

  /** A generic register cannot be `undef`, so a source that the code above lacks gets a `G_IMPLICIT_DEF`. */
  private generic(
    opcode: Opcode,
    written: readonly string[] | undefined,
    ownType: string | undefined,
    choice: Choice,
  ): Expansion {
    const { results, sources, memory } = genericOperandsOf(opcode);
    const typeOf = (name: string): string | undefined => virtualRegistersOf(this.fn).get(name)?.type;
    const linesAbove: string[] = [];
    const fresh = (written ? [] : results).map((type) => `%${choice.next++}:_(${type})`);
    const texts = sources.map((source, index) => {
      if (!isType(source)) return source === 'block' ? this.nextBlock() : source;
      const sharesType = opcode.operands[results.length + index]?.type === opcode.operands[0]!.type;
      const type = sharesType ? (ownType ?? source) : source;
      const fitting = this.virtual?.above.filter(({ name }) => typeOf(name) === type) ?? [];
      const known = fitting.find(({ name }) => !choice.names.includes(name)) ?? fitting[0];
      if (known) choice.names.push(known.name);
      else linesAbove.push(`%${choice.next}:_(${type}) = G_IMPLICIT_DEF`);
      return `%${known?.name ?? choice.next++}`;
    });
    const all = [...fresh, ...texts].map((text, index) => ({ number: index + 1, text }));
    return { template: instructionOf(opcode, all.slice(0, fresh.length), all.slice(fresh.length), memory), linesAbove };
  }

  private nextBlock(): string {
    return `%bb.${(this.block?.next ?? this.block)?.number ?? 0}`;
  }

  private defaultOf(opcode: Opcode, slot: OperandInfo, position: number, choice: Choice): string {
    const isResult = position < opcode.defCount;
    if (slot.type === 'pc-relative') return this.nextBlock();
    const isRegister =
      isResult || slot.type === 'register' || (slot.type === 'unknown' && opcode.defCount > 0 && !opcode.isVMEM);
    const fallback = isRegister ? this.target.isa.registerClass('vgpr_32') : undefined;
    const slotClass = classOfSlot(slot, this.target) ?? fallback;
    if (!slotClass) return String(neutralValue(opcode, slot));
    return (
      (this.virtual && this.virtualRegister(slotClass, isResult, choice)) ??
      `${!isResult && tracksLiveness(this.fn) ? 'undef ' : ''}${this.physicalRegister(slotClass, choice)}`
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
    const known = isResult ? undefined : this.virtual?.above.find(isUsable);
    if (known) choice.names.push(known.name);
    if (known) return `%${known.name}`;
    const own = allocatableFor(this.target.isa)(slotClass);
    return own && `${isResult ? '' : 'undef '}%${choice.next++}:${own.name}`;
  }
}

function instructionOf(opcode: Opcode, results: Template, sources: Template, memory: string): Template {
  const joined = (parts: Template): Template => parts.flatMap((part, index) => (index > 0 ? [', ', part] : [part]));
  const exec = lacksExec(opcode) ? ['implicit $exec'] : [];
  const rest = joined([...sources, ...implicitOperandsOf(opcode), ...exec]);
  const name = `${results.length > 0 ? ' = ' : ''}${opcode.name}${rest.length > 0 ? ' ' : ''}`;
  return [...joined(results), name, ...rest, memory];
}

/** What the earlier operands of one instruction have used up. */
interface Choice {
  readonly taken: Register[];
  readonly names: string[];
  next: number;
}

const allocatableFor = perObject((isa: Isa) => perObject((slot: RegisterClass) => classForOperand(isa, slot)));

/** llc refuses an image instruction without a memory operand. */
function accessOf({ isImage, mayLoad, mayStore }: Opcode): string {
  const verb = [mayLoad && 'load', mayStore && 'store'].filter(Boolean).join(' ');
  return isImage && verb ? ` :: (${verb} unknown-size, align 1, addrspace 8)` : '';
}
