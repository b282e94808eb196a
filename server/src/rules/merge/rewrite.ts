// The text of a merge.
import { isSsa } from '../../analysis/ssa.ts';
import { virtualRegistersOf } from '../../analysis/virtual-registers.ts';
import {
  deleteInstruction,
  indentOf,
  insertLinesAbove,
  insertLinesBelow,
  replaceSpan,
  topLineOf,
} from '../../frontend/mir/lines.ts';
import { registersOf, removeFlag, sharesRegister } from '../../fixes/reorder.ts';
import type { MachineFunction } from '../../mir/machine-function.ts';
import { valueKeyOf, isRegisterOperand, type MachineOperand } from '../../mir/operand.ts';
import type { RegisterClass } from '../../target/register.ts';
import type { Target } from '../../target/target.ts';
import type { TextEdit } from '../../text/source.ts';
import { annotationsOf, DATA_OPERANDS, type Access } from './accesses.ts';
import { addsWithoutCarry, alignmentOf, dataClassOf, partAt } from './forms.ts';
import type { Pair } from './pairs.ts';

export function mergeEdits(fn: MachineFunction, pair: Pair, targets: readonly Target[]): TextEdit[] {
  const { isStore } = pair.first.access;
  const [kept, moved] = isStore ? [pair.second, pair.first] : [pair.first, pair.second];
  const merge = new Merge(fn, pair, targets);
  const text = merge.instruction(annotationsOf(kept.access.operation));
  const { line, operation } = kept.instruction;
  const indented = (texts: readonly string[]): string[] => texts.map((each) => indentOf(fn, line) + each);
  return [
    insertLinesAbove(topLineOf(fn, line), indented(merge.above)),
    replaceSpan(line, operation, text),
    insertLinesBelow(fn, line, indented(merge.below)),
    ...(isStore ? reviveSources(pair) : []),
  ]
    .filter(({ newText, range }) => newText !== '' || range.start.character !== range.end.character)
    .concat(deleteInstruction(fn, moved.instruction));
}

/** Builds the merged instruction, and collects the instructions that it needs around it. */
class Merge {
  readonly above: string[] = [];
  readonly below: string[] = [];
  private readonly fn: MachineFunction;
  private readonly pair: Pair;
  private readonly targets: readonly Target[];
  private readonly target: Target;
  private readonly low: Access;
  private readonly high: Access;
  private nextNumber = 0;

  constructor(fn: MachineFunction, pair: Pair, targets: readonly Target[]) {
    this.fn = fn;
    this.pair = pair;
    this.targets = targets;
    this.target = targets[0]!;
    const [a, b] = [pair.first.access, pair.second.access];
    [this.low, this.high] = a.offset < b.offset ? [a, b] : [b, a];
    for (const name of virtualRegistersOf(fn).keys()) {
      if (/^\d+$/.test(name)) this.nextNumber = Math.max(this.nextNumber, Number(name) + 1);
    }
  }

  instruction(annotations: string): string {
    const { opcode } = this.pair.form;
    const operands = opcode.operands.slice(opcode.defCount).map(({ name }) => this.operand(name));
    const implicit = opcode.implicitUses.map((register) => `implicit ${String(register)}`);
    const result = this.low.isStore
      ? ''
      : `${opcode.operands[0]!.isEarlyClobber ? 'early-clobber ' : ''}${this.result()} = `;
    return `${result}${opcode.name} ${[...operands, ...implicit].join(', ')}${annotations} :: ${this.memoryOperands()}`;
  }

  private operand(name: string): string {
    const { low, high } = this;
    const { offsets, rebase } = this.pair.form;
    if (name in offsets) return String(offsets[name]);
    if (name === 'data0' || name === 'data1') return this.pairedData(name === 'data0' ? low : high);
    if (DATA_OPERANDS.includes(name)) return this.packedData();
    const text = this.read(low, low.operation.named(name)!);
    return name === 'addr' && rebase ? this.rebased(text, rebase) : text;
  }

  private result(): string {
    const { low, high, pair } = this;
    const [register, definition] = this.fresh(dataClassOf(low, low.dwords + high.dwords, this.targets));
    for (const { access } of [pair.first, pair.second]) {
      const destination = access.operation.textOf(access.data).replace(/\bearly-clobber\s+/, '');
      this.below.push(`${destination} = COPY ${register}.${this.partOf(access)}`);
    }
    return definition;
  }

  /** The single store also takes AGPRs, which the paired one does not. */
  private pairedData(access: Access): string {
    const { isa } = this.target;
    const wanted = dataClassOf(access, access.dwords, this.targets);
    const own = isa.registerClass(virtualRegistersOf(this.fn).get(access.data.name)?.className ?? '');
    const part = access.data.subregister && isa.subregisterIndex(access.data.subregister.text);
    if (own && (part ? own.partIsIn(part, wanted) : own.isSubclassOf(wanted))) return this.read(access, access.data);
    const [register, definition] = this.fresh(wanted);
    this.above.push(`${definition} = COPY ${this.read(access, access.data)}`);
    return register;
  }

  private packedData(): string {
    const { low, high } = this;
    const [register, definition] = this.fresh(dataClassOf(low, low.dwords + high.dwords, this.targets));
    const [lowData, highData] = [this.read(low, low.data), this.read(high, high.data)];
    const [lowPart, highPart] = [this.partOf(low), this.partOf(high)];
    if (isSsa(this.fn)) {
      this.above.push(`${definition} = REG_SEQUENCE ${lowData}, %subreg.${lowPart}, ${highData}, %subreg.${highPart}`);
    } else {
      // No pass is left that would lower a REG_SEQUENCE.
      const part = (name: string): string => definition.replace(':', `.${name}:`);
      this.above.push(`undef ${part(lowPart)} = COPY ${lowData}`, `${part(highPart)} = COPY ${highData}`);
    }
    return register;
  }

  private rebased(base: string, bytes: number): string {
    const classOf = (name: string): RegisterClass => this.target.isa.registerClass(name)!;
    const [constant, constantDefinition] = this.fresh(classOf('sreg_32'));
    const [sum, sumDefinition] = this.fresh(classOf('vgpr_32'));
    const add = addsWithoutCarry(this.target)
      ? `${sumDefinition} = V_ADD_U32_e64`
      : `${sumDefinition}, dead ${this.fresh(classOf('sreg_64'))[1]} = V_ADD_CO_U32_e64`;
    this.above.push(`${constantDefinition} = S_MOV_B32 ${bytes}`, `${add} ${constant}, ${base}, 0, implicit $exec`);
    return sum;
  }

  /** One operand for the whole range keeps only what holds for both halves, so alias metadata goes. */
  private memoryOperands(): string {
    const { low, high } = this;
    const textOf = ({ operation, memory }: Access): string => operation.textOf(memory);
    if (low.family === 'ds') return `${textOf(low)}, ${textOf(high)}`;
    const shared = low.memory.flags.filter(({ text }) => high.memory.flags.some((flag) => flag.text === text));
    const flags = shared.map(({ text }) =>
      /^[a-z-]+$/.test(text) && !text.startsWith('amdgpu') ? `${text} ` : `"${text}" `,
    );
    const { addressSpace, size, end } = low.memory;
    const isSameSpace = addressSpace === high.memory.addressSpace;
    const pointer = / (?:from|into) .*?(?=,\s*(?:align|basealign|addrspace|!)|\)$)/.exec(
      low.operation.text.slice(size.end, end),
    );
    const access = `${low.isStore ? 'store' : 'load'} (s${(low.dwords + high.dwords) * 32})`;
    const space = isSameSpace && addressSpace !== 0 ? `, addrspace ${addressSpace}` : '';
    return `(${flags.join('')}${access}${isSameSpace ? (pointer?.[0] ?? '') : ''}, align ${alignmentOf(low)}${space})`;
  }

  /** Without `killed`, which the move may make untrue, and with the class if no definition gives it. */
  private read({ operation }: Access, operand: MachineOperand): string {
    const text = isRegisterOperand(operand) ? valueKeyOf(operand) : operation.textOf(operand);
    if (operand.kind !== 'virtual') return text;
    const { declaration, defs, className } = virtualRegistersOf(this.fn).get(operand.name)!;
    const needsClass = className && !declaration && !defs.some((each) => each.operand.registerClass);
    return `${operand.isUndef ? 'undef ' : ''}${text}${needsClass ? `:${className}` : ''}`;
  }

  private partOf(access: Access): string {
    return partAt(access === this.low ? 0 : this.low.dwords, access.dwords, this.target).name;
  }

  /** A new register, and its spelling as a result. */
  private fresh({ name }: RegisterClass): [string, string] {
    const register = `%${this.nextNumber++}`;
    return [register, `${register}:${name}`];
  }
}

/** The sunken store reads its registers after the instructions that it passed. */
function reviveSources({ first, second }: Pair): TextEdit[] {
  const sources = registersOf(first.access.operation);
  return first.instruction.block.instructions
    .slice(first.instruction.index + 1, second.instruction.index)
    .flatMap((passed) =>
      registersOf(passed.operation)
        .filter((operand) => sources.some((source) => sharesRegister(source, operand)))
        .flatMap((operand) => removeFlag(passed, operand, 'killed')),
    );
}
