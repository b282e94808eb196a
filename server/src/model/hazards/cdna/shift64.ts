// From gfx90a, CDNA reads a 64-bit shift's amount as a register pair. When the amount is the last VGPR of an allocation
// granule and the next granule is not allocated, that read is out of range and gives VGPR 0.
import { buildMI, physicalOperand } from '../../../mir/build-mi.ts';
import { perFunction, type MachineFunction } from '../../../mir/machine-function.ts';
import { RegisterFlag, type PhysicalOperand } from '../../../mir/operand.ts';
import type { ParsedInstr } from '../../../mir/parsed-instr.ts';
import { isIn, type Lifetime } from '../../../release/lifetime.ts';
import { oneOf } from '../../../target/names.ts';
import type { Register } from '../../../target/register.ts';
import type { Target } from '../../../target/target.ts';
import { hazardRule, type HazardContext, type HazardFix, type OperandChange } from '../hazard.ts';
import { withFeature } from '../predicates.ts';
import type { Step } from '../timeline.ts';

const GRANULE = 8;
const APPLIES_FROM_GFX942: Lifetime = { since: 23 };

hazardRule({
  name: 'shift64-high-register',
  explanation:
    'A 64-bit shift may not take its amount from the last VGPR of a group of 8 unless the function uses the next ' +
    'VGPR. The fix moves the amount into the result, or swaps it with a low VGPR around a shift in place. ' +
    'LLVM 22 applies this only to gfx90a.',
  recognizer: 'fixShift64HighRegBug',
  source: 'LLVM pull request 183839',
  gpus: withFeature('gfx90a-insts'),
  isConsumer: oneOf('V_LSHLREV_B64_e64 V_LSHRREV_B64_e64 V_ASHRREV_I64_e64'),
  find(shift, context) {
    if (!isIn(context.rules, APPLIES_FROM_GFX942) && context.target.has('gfx940-insts')) return undefined;
    const amount = shift.operation.physical('src0');
    const result = shift.operation.physical('vdst')?.register;
    if (amount?.register.file !== 'vgpr' || result?.file !== 'vgpr') return undefined;
    const { index } = amount.register;
    if (index % GRANULE !== GRANULE - 1 || isUsed(index + 1, context)) return undefined;
    const isInPlace = shift.operation.physical('src1')?.register === result;
    return {
      operand: amount,
      missing: 1,
      fix: isInPlace ? swapAround(shift, amount.register, context) : moveIntoResult(shift, amount, result, context),
      message: (gpus) =>
        `A 64-bit shift misreads its amount in $vgpr${index} on ${gpus}: it ends a group of ${GRANULE} VGPRs, and the next one is not in use`,
    };
  },
});

/** By the register's index, so that a cached verdict depends on the answer alone. */
const usesByIndex: ((fn: MachineFunction) => boolean)[] = [];

function isUsed(index: number, { fn }: HazardContext): boolean {
  usesByIndex[index] ??= perFunction(({ isa, instructions }) => {
    const register = isa.register(`vgpr${index}`)!;
    return instructions.some(
      ({ operation, opcode }) => !opcode.isDebug && (operation.isBroken || touches(operation, register)),
    );
  });
  return index < 256 && usesByIndex[index](fn);
}

function touches(operation: ParsedInstr, register: Register): boolean {
  return operation.readsRegister(register) || operation.writesRegister(register);
}

const { def, killed, undef, renamable } = RegisterFlag;
const vgpr = ({ isa }: Target, index: number): Register => isa.register(`vgpr${index}`)!;

/** Another register for an operand, which stays a definition or renamable. */
function setRegister(step: Step, name: string, register: Register, flags: number): OperandChange {
  const kept = step.operation.physical(name)!.flags & (def | renamable);
  return { step, index: step.opcode.operandIndex(name), operand: physicalOperand(register, flags | kept) };
}

function moveIntoResult(shift: Step, amount: PhysicalOperand, result: Register, { target }: HazardContext): HazardFix {
  const low = vgpr(target, result.index);
  return {
    title: `Move the amount into ${low.toString()} first`,
    before: [buildMI(target, 'V_MOV_B32_e32', [low, amount])],
    changes: [setRegister(shift, 'src0', low, killed | (amount.flags & undef))],
  };
}

/** The spare register may hold anything, a pending load too: hence the wait, and the swap back. */
function swapAround(shift: Step, amount: Register, { target }: HazardContext): HazardFix {
  const { operation } = shift;
  const width = operation.writesRegister(amount) ? 2 : 1;
  const isTaken = (index: number): boolean => touches(operation, vgpr(target, index));
  let spare = 0;
  while (isTaken(spare) || isTaken(spare + width - 1)) spare += width;
  const swaps = Array.from({ length: width }, (_, part) => ({
    low: vgpr(target, spare + part),
    high: vgpr(target, amount.index - width + 1 + part),
  }));
  const swap = (a: Register, b: Register, flags: number): ParsedInstr =>
    buildMI(target, 'V_SWAP_B32', [a, b, physicalOperand(b, flags), physicalOperand(a, flags)]);
  const moved = swaps.at(-1)!.low;
  const pair = target.isa.registerAt(swaps[0]!.low.firstUnit, moved.endUnit)!;
  return {
    title: `Swap the amount into ${moved.toString()} around the shift`,
    before: [buildMI(target, 'S_WAITCNT', [0]), ...swaps.map(({ low, high }) => swap(low, high, undef))],
    after: swaps.map(({ low, high }) => swap(high, low, 0)),
    changes: [
      setRegister(shift, 'src0', moved, undef),
      ...(width === 2 ? [setRegister(shift, 'vdst', pair, 0), setRegister(shift, 'src1', pair, undef)] : []),
    ],
  };
}
