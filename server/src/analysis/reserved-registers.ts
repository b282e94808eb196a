// The registers that the allocator leaves alone. Follows SIRegisterInfo::getReservedRegs.
import { isEntryFunction } from '../mir/calling-convention.ts';
import { registerBudgetOf, type RegisterBudget, type RegisterCounts } from '../mir/register-budget.ts';
import type { Register } from '../target/register.ts';
import type { Target } from '../target/target.ts';
import type { IrFunction } from '../ir/module.ts';
import type { FunctionInfo, RegisterRole } from '../mir/function-info.ts';
import { getOrCreate } from '../support/get-or-create.ts';

const SPECIAL = /^(?:exec|mode|m0|flat_scr|xnack_mask|ttmp|tba|tma|lds_direct|sgpr_null|src_\w+|asynccnt|tensorcnt)$/;
const WIDE_NULL = /^sgpr_null(?:128|256)$/;
/** The keys of `machineFunctionInfo` that name one, with the placeholder that each has by default. */
const NAMED_BY = {
  scratchRSrcReg: 'private_rsrc_reg',
  frameOffsetReg: 'fp_reg',
  stackPtrOffsetReg: 'sp_reg',
  sgprForEXECCopy: '',
  longBranchReservedReg: '',
};
const USUAL_FOR_STACK = ['sgpr0_sgpr1_sgpr2_sgpr3', 'sgpr96_sgpr97_sgpr98_sgpr99', 'sgpr32_sgpr33', 'sgpr34'];
const UNLIMITED = { sgpr: Infinity, vgpr: Infinity, agpr: Infinity };
const STACK_ALIGNMENT = 16;

interface Reservation {
  readonly mayBe: boolean;
  readonly reason: string | undefined;
}

export class ReservedRegisters {
  private readonly budget: RegisterBudget;
  private readonly mayReserveVgprs: boolean;
  private readonly reservations = new Map<Register, Reservation>();
  private readonly named: { readonly register: Register; readonly key: string }[] = [];
  /** Reserved or not by facts that the text leaves open. */
  private readonly uncertain: Register[] = [];

  /** Without `hasGpu`, `target` is a placeholder whose budget proves nothing. */
  constructor(info: FunctionInfo, target: Target, ir: IrFunction | undefined, hasGpu = true) {
    const { isa } = target;
    const { least, most } = registerBudgetOf(target, ir);
    // A log may not show the attributes that set the budget.
    const isKnown = hasGpu && !(info.banner && ir?.lacksAttributes);
    this.budget = { least, most: isKnown ? most : UNLIMITED };
    this.mayReserveVgprs = info.mayReserveVgprs ?? false;
    const name = (key: string, text: string | undefined): void => {
      const register = text && isa.register(text);
      if (register) this.named.push({ register, key });
    };
    for (const [key, placeholder] of Object.entries(NAMED_BY))
      name(key, info.registerRoles[key as RegisterRole] ?? placeholder);
    for (const each of info.wwmReservedRegs) name('wwmReservedRegs', each);
    if (target.has('mai-insts') && !target.has('gfx90a-insts')) {
      const last = least.vgpr === most.vgpr ? `vgpr${least.vgpr - 1}` : undefined;
      const written = info.registerRoles.vgprForAGPRCopy;
      name('vgprForAGPRCopy', written || last);
      if (!written && !last) this.uncertain.push(isa.register(`vgpr${least.vgpr - 1}`) ?? isa.special.exec);
    }
    if (info.banner) this.uncertain.push(...USUAL_FOR_STACK.map((usual) => isa.register(usual)!));
    if (!isEntryFunction(ir) && mayRealignStack(info, ir)) this.uncertain.push(isa.register('sgpr34')!);
  }

  /** Such a register may be read without a definition. */
  mayInclude(register: Register): boolean {
    return this.reservationOf(register).mayBe;
  }

  /** Why the register is surely reserved, to follow "it is"; undefined when it may not be. */
  reasonFor(register: Register): string | undefined {
    return this.reservationOf(register).reason;
  }

  private reservationOf(register: Register): Reservation {
    return getOrCreate(this.reservations, register, this.classify);
  }

  private readonly classify = (register: Register): Reservation => {
    const { least, most } = this.budget;
    const key = this.named.find((each) => each.register.overlaps(register))?.key;
    const limit = exceededCount(register, most);
    let reason: string | undefined;
    if (SPECIAL.test(register.family) && !WIDE_NULL.test(register.name)) reason = 'a special register';
    else if (key) reason = `the function's ${key}`;
    else if (limit !== undefined) reason = `beyond the function's ${limit} ${register.family.toUpperCase()}s`;
    const isUncertain =
      (this.mayReserveVgprs && register.file === 'vgpr') ||
      exceededCount(register, least) !== undefined ||
      this.uncertain.some((other) => other.overlaps(register));
    return { reason, mayBe: reason !== undefined || isUncertain };
  };
}

function exceededCount({ family, index, bits }: Register, counts: RegisterCounts): number | undefined {
  const count = family === 'sgpr' || family === 'vgpr' || family === 'agpr' ? counts[family] : Infinity;
  return index + Math.ceil(bits / 32) > count ? count : undefined;
}

/** A realigned stack needs a base pointer. */
function mayRealignStack(info: FunctionInfo, ir: IrFunction | undefined): boolean {
  return (
    (info.maxAlignment ?? 0) > STACK_ALIGNMENT ||
    [...info.objects.stack.values()].some(({ alignment }) => alignment > STACK_ALIGNMENT) ||
    ['stackrealign', 'alignstack'].some((name) => ir?.attributes.has(name))
  );
}
