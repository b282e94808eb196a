// gfx90a reads a 64-bit shift's amount as a register pair. When the amount is the last VGPR of an allocation
// granule and the next granule is not allocated, that read is out of range and gives VGPR 0.
import { perFunction, type MachineFunction } from '../../../mir/machine-function.ts';
import type { PhysicalOperand } from '../../../mir/operand.ts';
import type { ParsedInstr } from '../../../mir/parsed-instr.ts';
import type { Register } from '../../../target/register.ts';
import { hazardRule, type Remedy, type Scene } from '../engine/hazard.ts';
import type { Step } from '../engine/timeline.ts';
import { oneOf } from '../facts.ts';

const GRANULE = 8;

export const shift64HighRegister = hazardRule({
  name: 'shift64-high-register',
  explanation:
    'A 64-bit shift may not take its amount from the last VGPR of a group of 8 unless the function uses the next ' +
    'VGPR. The fix moves the amount into the result, or swaps it with a low VGPR around a shift in place.',
  source: 'fixShift64HighRegBug',
  gpus: (target) => target.has('gfx90a-insts') && !target.has('gfx940-insts'),
  consumes: oneOf('V_LSHLREV_B64_e64 V_LSHRREV_B64_e64 V_ASHRREV_I64_e64'),
  find(shift, scene) {
    const amount = shift.operation.physical('src0');
    const result = shift.operation.physical('vdst')?.register;
    if (amount?.register.file !== 'vgpr' || result?.file !== 'vgpr') return undefined;
    const { index } = amount.register;
    if (index % GRANULE !== GRANULE - 1 || isUsed(index + 1, scene)) return undefined;
    const isInPlace = shift.operation.physical('src1')?.register === result;
    return {
      span: amount.nameSpan,
      lack: 1,
      remedy: isInPlace ? swapAround(shift, amount.register, scene) : moveIntoResult(shift, amount, result),
      message: (gpus) =>
        `A 64-bit shift misreads its amount in $vgpr${index} on ${gpus}: it ends a group of ${GRANULE} VGPRs, and the next one is not in use`,
    };
  },
});

/** By the register's index, so that a cached verdict depends on the answer alone. */
const usesByIndex: ((fn: MachineFunction) => boolean)[] = [];

function isUsed(index: number, { fn }: Scene): boolean {
  usesByIndex[index] ??= perFunction(({ reader, instructions }) => {
    const register = reader.isa.register(`vgpr${index}`)!;
    return instructions.some(
      ({ operation, opcode }) => !opcode.isDebug && (operation.isBroken || touches(operation, register)),
    );
  });
  return index < 256 && usesByIndex[index](fn);
}

function touches(operation: ParsedInstr, register: Register): boolean {
  return operation.readsRegister(register) || operation.writesRegister(register);
}

function moveIntoResult(shift: Step, amount: PhysicalOperand, result: Register): Remedy {
  const low = `$vgpr${result.index}`;
  const renamable = amount.isRenamable ? 'renamable ' : '';
  return {
    title: `Move the amount into ${low} first`,
    before: [`${low} = V_MOV_B32_e32 ${shift.operation.textOf(amount)}, implicit $exec`],
    rewrites: [
      {
        step: shift,
        operand: shift.opcode.operandIndex('src0'),
        text: `killed ${amount.isUndef ? 'undef ' : ''}${renamable}${low}`,
      },
    ],
  };
}

/** The spare register may hold anything, a pending load too: hence the wait, and the swap back. */
function swapAround(shift: Step, amount: Register, { target }: Scene): Remedy {
  const { operation, opcode } = shift;
  const width = operation.writesRegister(amount) ? 2 : 1;
  const isTaken = (index: number): boolean => touches(operation, target.isa.register(`vgpr${index}`)!);
  let spare = 0;
  while (isTaken(spare) || isTaken(spare + width - 1)) spare += width;
  const swaps = Array.from({ length: width }, (_, part) => [
    `$vgpr${spare + part}`,
    `$vgpr${amount.index - width + 1 + part}`,
  ]);
  const pair = `$vgpr${spare}_vgpr${spare + 1}`;
  const names: Record<string, string> =
    width === 1
      ? { src0: `undef $vgpr${spare}` }
      : { vdst: pair, src0: `undef $vgpr${spare + 1}`, src1: `undef ${pair}` };
  return {
    title: `Swap the amount into $vgpr${spare + width - 1} around the shift`,
    before: [
      'S_WAITCNT 0',
      ...swaps.map(([low, high]) => `${low}, ${high} = V_SWAP_B32 undef ${high}, undef ${low}, implicit $exec`),
    ],
    after: swaps.map(([low, high]) => `${high}, ${low} = V_SWAP_B32 ${low}, ${high}, implicit $exec`),
    rewrites: Object.entries(names).map(([name, text]) => ({
      step: shift,
      operand: opcode.operandIndex(name),
      text: operation.physical(name)!.isRenamable ? text.replace('$', 'renamable $') : text,
    })),
  };
}
