// From a real opcode to the pseudo that MIR has for it. print.ts goes the other way.
import {
  NoRegisterOperand,
  PhysicalOperand,
  RegisterFlag,
  spanFrom,
  type MachineOperand,
  type RegisterParts,
} from '../../mir/operand.ts';
import { ParsedInstr } from '../../mir/parsed-instr.ts';
import type { AsmTable } from '../../target/asm-table.ts';
import type { OpcodeName } from '../../target/names.ts';
import type { Opcode } from '../../target/opcode.ts';
import { Register } from '../../target/register.ts';
import { SDWA_DWORD, SDWA_PRESERVE } from '../../target/si-defines.ts';
import type { Target } from '../../target/target.ts';
import type { Span } from '../../text/source.ts';
import type { MCInst, MCOperand } from './mc-inst.ts';

export interface RaiseOptions {
  /** The number of the block that a branch goes to. Without it the label stays a symbol. */
  readonly block?: number | undefined;
  /** What MIR has in its place, where that depends on the code around it: a return, a tail call, a local call. */
  readonly opcode?: OpcodeName | undefined;
}

const NONE: readonly never[] = [];

/** The position in `from` of an operand of `to`. Some real opcodes leave their operands unnamed. */
export function counterpart(to: Opcode, position: number, from: Opcode): number {
  const { name } = to.operands[position]!;
  const index = from.operandIndex(name);
  return index >= 0 || (name !== '' && from.operands[position]?.name !== '') ? index : position;
}

export function raise(
  inst: MCInst,
  table: AsmTable,
  target: Target,
  { block, opcode: name }: RaiseOptions,
): ParsedInstr {
  const { mnemonic, start, end } = inst;
  const own = choosePseudo(inst, table.pseudosOf(inst.form.opcode, target));
  const opcode = (name && target.isa.opcode(name)) || own;
  // A call that is followed as a jump still writes the return address.
  const dropped = opcode === own ? 0 : own.defCount;
  const operands = opcode.operands.map(({ type }, position): MachineOperand => {
    const operand =
      opcode === own ? operandAt(inst, own, position) : (inst.operands[position + dropped] ?? unwritten(inst));
    if (block === undefined || type !== 'pc-relative') return machineOperand(operand, position < opcode.defCount);
    return { kind: 'block', from: operand.start, to: operand.end, number: block, irName: undefined };
  });
  for (const result of inst.operands.slice(0, dropped))
    if (result.value instanceof Register)
      operands.push(
        new PhysicalOperand(partsAt(result, RegisterFlag.implicit | RegisterFlag.def), result.value, result.value),
      );
  const addImplicit = (written: Register, flags: number): void => {
    const register = written === target.isa.special.vcc ? target.vcc : written;
    operands.push(new PhysicalOperand(partsAt(mnemonic, RegisterFlag.implicit | flags), register, written));
  };
  for (const register of opcode.implicitDefs) addImplicit(register, RegisterFlag.def);
  for (const register of opcode.implicitUses) addImplicit(register, 0);
  const valueOf = (name: string): unknown => inst.operands[inst.form.opcode.operandIndex(name)]?.value;
  const [result] = operands;
  if (
    opcode.isSDWA &&
    valueOf('dst_unused') === SDWA_PRESERVE &&
    valueOf('dst_sel') !== SDWA_DWORD &&
    result?.kind === 'physical'
  ) {
    const suffixes = { subregister: undefined, registerClass: undefined, type: undefined, tiedDef: 0 };
    operands.push(
      new PhysicalOperand(
        { ...partsAt(spanFrom(0, result), RegisterFlag.implicit), suffixes },
        result.register,
        result.register,
      ),
    );
  }
  const fetchesInactive = Boolean(valueOf('fi'));
  const parts = {
    start,
    end,
    opcode: mnemonic,
    flags: NONE,
    operandsEnd: end,
    memory: NONE,
    opensBundle: false,
    fetchesInactive,
  };
  return new ParsedInstr(inst.text, parts, opcode, operands);
}

function operandAt(inst: MCInst, opcode: Opcode, position: number): MCOperand {
  const { form, operands } = inst;
  const own = operands[opcode === form.opcode ? position : counterpart(opcode, position, form.opcode)];
  return own ?? unwritten(inst);
}

function unwritten({ mnemonic: { start, end } }: MCInst): MCOperand {
  return { value: 0, start, end };
}

/** Of those that differ in their ties, such as `_mac` or `_twoaddr`, the one whose ties hold. */
function choosePseudo(inst: MCInst, pseudos: readonly Opcode[]): Opcode {
  const real = inst.form.opcode;
  if (pseudos.length <= 1) return pseudos[0] ?? real;
  const scoreOf = (pseudo: Opcode): number => {
    let score = pseudo.operands.length === real.operands.length ? Number(real.name.startsWith(pseudo.name)) : -8;
    pseudo.operands.forEach(({ tiedTo }, position) => {
      if (tiedTo >= 0)
        score += operandAt(inst, pseudo, position).value === operandAt(inst, pseudo, tiedTo).value ? 2 : -4;
    });
    return score;
  };
  return pseudos.reduce((best, pseudo) => (scoreOf(pseudo) > scoreOf(best) ? pseudo : best));
}

function machineOperand(operand: MCOperand, isDef: boolean): MachineOperand {
  const { value, start: from, end: to } = operand;
  if (value instanceof Register)
    return new PhysicalOperand(partsAt(operand, isDef ? RegisterFlag.def : 0), value, value);
  if (value === undefined) return new NoRegisterOperand(partsAt(operand, 0));
  if (typeof value !== 'string') return { kind: 'immediate', from, to, value };
  const symbol = { kind: 'symbol', from, to, name: { text: value, from, to }, offset: 0 } as const;
  const relocation = /(?:@\w+)+/.exec(value)?.[0].replaceAll('@', '-');
  return relocation ? { ...symbol, targetFlags: [{ text: `amdgpu${relocation}`, from, to }] } : symbol;
}

function partsAt({ start, end }: Span, flags: number): RegisterParts {
  return { from: start, to: end, nameFrom: start, nameTo: end, flags, suffixes: undefined };
}
