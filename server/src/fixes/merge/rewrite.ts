// The instructions that replace a pair of accesses.
import { isSsa } from '../../analysis/ssa.ts';
import { virtualRegistersOf } from '../../analysis/virtual-registers.ts';
import { dropFlag } from '../flags.ts';
import { unusedRegisterNumber } from '../phis.ts';
import type { FixBuilder } from '../fix.ts';
import { registersOf, sharesRegister } from '../reorder.ts';
import {
  buildMI,
  withFlags,
  virtualOperand,
  type OperandLike,
  copyMemOperand,
  memOperand,
  subRegOperand,
} from '../../mir/build-mi.ts';
import type { MachineFunction } from '../../mir/machine-function.ts';
import { isRegisterOperand, RegisterFlag, type MachineOperand } from '../../mir/operand.ts';
import type { OpcodeName } from '../../target/names.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import type { Target } from '../../target/target.ts';
import type { TextEdit } from '../../text/source.ts';
import { DATA_OPERANDS, type Access } from './accesses.ts';
import { addsWithoutCarry, alignmentOf, dataClassOf, partAt } from './forms.ts';
import type { Pair } from './pairs.ts';
import type { MemoryOperand } from '../../mir/memory-operand.ts';

/** Gives the first new register's number for the pair at each place, so that no two of them share a register. */
export function numberingOf(
  fn: MachineFunction,
  pairs: readonly Pair[],
  targets: readonly Target[],
): (place: number) => number {
  const firsts: number[] = [];
  return (place) => {
    if (firsts.length === 0) firsts.push(unusedRegisterNumber(fn));
    while (firsts.length <= place) {
      const merge = new Merge(fn, pairs[firsts.length - 1]!, targets, firsts.at(-1)!);
      merge.instruction();
      firsts.push(merge.nextNumber);
    }
    return firsts[place]!;
  };
}

/** The new registers are numbered from `firstNumber` up. */
export function mergePair(
  fix: FixBuilder,
  fn: MachineFunction,
  pair: Pair,
  targets: readonly Target[],
  firstNumber: number,
): void {
  const { isStore } = pair.first.access;
  const [kept, moved] = isStore ? [pair.second, pair.first] : [pair.first, pair.second];
  const merge = new Merge(fn, pair, targets, firstNumber);
  const merged = merge.instruction();
  fix
    .at(kept.instruction)
    .insertBefore(...merge.above)
    .replace(merged)
    .insertAfter(...merge.below);
  if (isStore) fix.add(...clearKillFlags(pair));
  fix.at(moved.instruction).erase();
}

interface NewRegister {
  def(flags?: number, subregister?: string): MachineOperand;
  use(subregister?: string): MachineOperand;
}

/** Builds the merged instruction, and collects the instructions that it needs around it. */
class Merge {
  readonly above: ParsedInstr[] = [];
  readonly below: ParsedInstr[] = [];
  nextNumber: number;
  private readonly fn: MachineFunction;
  private readonly pair: Pair;
  private readonly targets: readonly Target[];
  private readonly target: Target;
  private readonly low: Access;
  private readonly high: Access;

  constructor(fn: MachineFunction, pair: Pair, targets: readonly Target[], firstNumber: number) {
    this.fn = fn;
    this.pair = pair;
    this.targets = targets;
    this.target = targets[0]!;
    const [a, b] = [pair.first.access, pair.second.access];
    [this.low, this.high] = a.offset < b.offset ? [a, b] : [b, a];
    this.nextNumber = firstNumber;
  }

  instruction(): ParsedInstr {
    const { opcode } = this.pair.form;
    const sources = opcode.operands.slice(opcode.defCount).map(({ name }) => this.operand(name));
    const results = this.low.isStore ? [] : [this.result(opcode.operands[0]!.isEarlyClobber)];
    return buildMI(this.target, opcode.name as OpcodeName, [...results, ...sources], this.memoryOperands());
  }

  private operand(name: string): OperandLike {
    const { low, high } = this;
    const { offsets, rebase } = this.pair.form;
    if (name in offsets) return offsets[name]!;
    if (name === 'data0' || name === 'data1') return this.pairedData(name === 'data0' ? low : high);
    if (DATA_OPERANDS.includes(name)) return this.packedData();
    const operand = this.read(low.operation.named(name)!);
    return name === 'addr' && rebase ? this.rebased(operand, rebase) : operand;
  }

  private result(isEarlyClobber: boolean): MachineOperand {
    const { low, high, pair } = this;
    const whole = this.createRegister(dataClassOf(low, low.dwords + high.dwords, this.targets).name);
    for (const { access } of [pair.first, pair.second]) {
      const destination = withFlags(access.data, access.data.flags & ~RegisterFlag.earlyClobber);
      this.below.push(buildMI(this.target, 'COPY', [destination, whole.use(this.partOf(access))]));
    }
    return whole.def(isEarlyClobber ? RegisterFlag.earlyClobber : 0);
  }

  /** The single store also takes AGPRs, which the paired one does not. */
  private pairedData(access: Access): MachineOperand {
    const { isa } = this.target;
    const wanted = dataClassOf(access, access.dwords, this.targets);
    const own = isa.registerClass(virtualRegistersOf(this.fn).get(access.data.name)?.className ?? '');
    const part = access.data.subregister && isa.subregisterIndex(access.data.subregister.text);
    if (own && (part ? own.partIsIn(part, wanted) : own.isSubclassOf(wanted))) return this.read(access.data);
    const copy = this.createRegister(wanted.name);
    this.addAbove('COPY', copy.def(), this.read(access.data));
    return copy.use();
  }

  private packedData(): MachineOperand {
    const { low, high } = this;
    const whole = this.createRegister(dataClassOf(low, low.dwords + high.dwords, this.targets).name);
    if (isSsa(this.fn)) {
      const parts = [low, high].flatMap((access) => [this.read(access.data), subRegOperand(this.partOf(access))]);
      this.addAbove('REG_SEQUENCE', whole.def(), ...parts);
    } else {
      // No pass is left that would lower a REG_SEQUENCE.
      this.addAbove('COPY', whole.def(RegisterFlag.undef, this.partOf(low)), this.read(low.data));
      this.addAbove('COPY', whole.def(0, this.partOf(high)), this.read(high.data));
    }
    return whole.use();
  }

  private rebased(base: MachineOperand, bytes: number): MachineOperand {
    const [constant, sum] = [this.createRegister('sreg_32'), this.createRegister('vgpr_32')];
    const sources = [constant.use(), base, 0];
    this.addAbove('S_MOV_B32', constant.def(), bytes);
    if (addsWithoutCarry(this.target)) this.addAbove('V_ADD_U32_e64', sum.def(), ...sources);
    else
      this.addAbove('V_ADD_CO_U32_e64', sum.def(), this.createRegister('sreg_64').def(RegisterFlag.dead), ...sources);
    return sum.use();
  }

  private addAbove(name: OpcodeName, ...operands: readonly OperandLike[]): void {
    this.above.push(buildMI(this.target, name, operands));
  }

  /** One operand for the whole range keeps only what holds for both halves, so alias metadata goes. */
  private memoryOperands(): MemoryOperand[] {
    const { low, high } = this;
    if (low.family === 'ds') return [low, high].map(({ operation, memory }) => copyMemOperand(operation, memory));
    const { pointer, offset, addressSpace } = low.memory;
    const access = memOperand(`s${(low.dwords + high.dwords) * 32}`, {
      loads: !low.isStore,
      stores: low.isStore,
      flags: low.memory.flags.filter(({ text }) => high.memory.flags.some((flag) => flag.text === text)),
      align: alignmentOf(low),
      ...(addressSpace === high.memory.addressSpace && { pointer, offset, addressSpace }),
    });
    return [access];
  }

  /** Without `killed`, which the move may make untrue, and with the class if no definition gives it. */
  private read(operand: MachineOperand): MachineOperand {
    if (operand.kind !== 'virtual') return isRegisterOperand(operand) ? withFlags(operand, 0) : operand;
    const { declaration, defs, className } = virtualRegistersOf(this.fn).get(operand.name)!;
    const needsClass = !declaration && !defs.some((each) => each.operand.registerClass);
    return virtualOperand(operand.name, operand.flags & RegisterFlag.undef, {
      subregister: operand.subregister?.text,
      registerClass: needsClass ? className : undefined,
    });
  }

  private partOf(access: Access): string {
    return partAt(access === this.low ? 0 : this.low.dwords, access.dwords, this.target).name;
  }

  private createRegister(registerClass: string): NewRegister {
    const name = `${this.nextNumber++}`;
    return {
      def: (flags, subregister) => virtualOperand(name, flags, { subregister, registerClass }),
      use: (subregister) => virtualOperand(name, 0, { subregister }),
    };
  }
}

/** The store that moves down reads its registers after the instructions that it passed. */
function clearKillFlags({ first, second }: Pair): TextEdit[] {
  const sources = registersOf(first.access.operation);
  return first.instruction.block.instructions
    .slice(first.instruction.index + 1, second.instruction.index)
    .flatMap((passed) =>
      registersOf(passed.operation)
        .filter((operand) => operand.isKilled && sources.some((source) => sharesRegister(source, operand)))
        .map((operand) => dropFlag({ instruction: passed, operand }, 'killed')),
    );
}
