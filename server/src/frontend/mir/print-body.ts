// A body as llc prints it after reading it: blocks renumbered, successors and their probabilities written out.
import { virtualOperand, withFlags } from '../../mir/build-mi.ts';
import type { MachineBasicBlock, MachineFunction, MachineInstr } from '../../mir/machine-function.ts';
import { isRegisterOperand, PhysicalOperand, RegisterFlag, type MachineOperand } from '../../mir/operand.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import { INSTRUCTION_FLAGS, SPELLINGS } from '../../release/dialect.ts';
import { isIn } from '../../release/lifetime.ts';
import type { Opcode } from '../../target/opcode.ts';
import type { Target } from '../../target/target.ts';
import { waitInWords } from '../../target/wait-words.ts';
import { printInstruction } from './print.ts';

export interface PrintedLine {
  /** Indented from the block's label. Empty for a blank line. */
  readonly text: string;
  /** Where llc may spell the line otherwise: the start of `text` that it is sure to print. */
  readonly surePart?: string | undefined;
  readonly opcode?: Opcode;
  /** The instruction's, within its function. */
  readonly line?: number;
}

/** A virtual register. */
export interface PrintedRegister {
  readonly name: string;
  readonly className: string;
  readonly hasDef: boolean;
}

interface Scope {
  readonly fn: MachineFunction;
  readonly target: Target;
  readonly registers: ReadonlyMap<string, PrintedRegister>;
}

const FLAG_ORDER = [...INSTRUCTION_FLAGS.keys()];
const SURE_OPERANDS = new Set<MachineOperand['kind']>([
  'physical',
  'virtual',
  'no-register',
  'immediate',
  'block',
  'mask',
  'global',
  'symbol',
]);
/** llc adds the address space of an IR value, and drops an alignment that equals the size. */
const SURE_MEMORY =
  /^ :: \((?:volatile )?(?:load|store) \(s\d+\)(?:(?: (?:from|into) %ir\.[\w.]+)?, addrspace [1-9])?\)$/;
const CERTAIN = 2 ** 31;

/** For a function without broken lines or generic virtual registers. `registers` has the others by their names. */
export function printBody(fn: MachineFunction, target: Target, registers: Scope['registers']): PrintedLine[] {
  const scope = { fn, target, registers };
  return fn.blocks.flatMap((block) => {
    const attributes = [...successorsOf(block, fn), ...liveInsOf(block)];
    const { irName, attributes: more } = block.label ?? {};
    const name = `bb.${block.index}`;
    const label = `${name}${irName ? `.${irName.text}` : ''}${more ? ` (${more.text})` : ''}:`;
    return [
      ...(block.index > 0 ? [{ text: '' }] : []),
      { text: label, surePart: more && name },
      ...attributes.map((text) => ({ text: `  ${text}` })),
      ...(attributes.length > 0 && block.instructions.length > 0 ? [{ text: '' }] : []),
      ...block.instructions.flatMap((instruction) => linesOf(instruction, scope)),
    ];
  });
}

function successorsOf(block: MachineBasicBlock, fn: MachineFunction): string[] {
  const written = block.successorLists.flatMap(({ item }) => item.entries);
  const isInferred = block.successorLists.length === 0;
  const blocks = isInferred ? block.successors : written.map((each) => fn.blockByNumber.get(each.block.number)!);
  if (blocks.length === 0) {
    const namesBlock = block.terminatorsAndRefs.some(({ operation }) => operation.blocks.length > 0);
    return namesBlock || (block.fallsThrough && block.next) ? ['successors:'] : [];
  }
  // As BranchProbability::normalizeProbabilities rounds.
  const weights = written.map(({ weight }) => Number(weight?.text ?? 0));
  const sum = weights.reduce((all, weight) => all + weight, 0);
  const probabilityOf = (index: number): bigint => {
    if (isInferred) return BigInt(Math.floor(CERTAIN / blocks.length));
    const [part, whole] = sum > 0 ? [BigInt(weights[index]!), BigInt(sum)] : [1n, BigInt(blocks.length)];
    return (part * BigInt(CERTAIN) + whole / 2n) / whole;
  };
  const entries = blocks.map(({ index }, at) => `%bb.${index}(0x${probabilityOf(at).toString(16).padStart(8, '0')})`);
  return [`successors: ${entries.join(', ')}`];
}

function liveInsOf({ liveInLists }: MachineBasicBlock): string[] {
  const entries = liveInLists
    .flatMap(({ item }) => item.entries)
    .map(({ register, laneMask = -1n }) =>
      BigInt.asIntN(64, laneMask) === -1n
        ? String(register)
        : `${String(register)}:0x${laneMask.toString(16).toUpperCase().padStart(16, '0')}`,
    );
  return entries.length > 0 ? [`liveins: ${entries.join(', ')}`] : [];
}

function linesOf(instruction: MachineInstr, scope: Scope): PrintedLine[] {
  const { operation, opcode, bundle, next, line } = instruction;
  const operands = [...operation.explicit, ...operation.operands.filter((each) => !operation.explicit.includes(each))];
  const printed = operands.map((operand, index) => asPrinted(operand, index, operation, scope));
  const flags = operation.flags.toSorted((a, b) => FLAG_ORDER.indexOf(a.text) - FLAG_ORDER.indexOf(b.text));
  const code = (bundle ? '    ' : '  ') + printInstruction(operation.changed(printed), flags);
  const rest = operation.text.slice(operation.operandsEnd, operation.end).trimEnd();
  const hasSureOperands =
    !opcode.isInlineAsm &&
    opcode.name !== 'S_DELAY_ALU' &&
    operands.every((each) => SURE_OPERANDS.has(each.kind) && !(isRegisterOperand(each) && each.tiedDef !== undefined));
  const surePart = !hasSureOperands
    ? upToOpcode(code, opcode)
    : rest === '' || SURE_MEMORY.test(rest)
      ? undefined
      : code;
  const own = { text: code + rest + (next?.bundle === instruction ? ' {' : ''), surePart, opcode, line };
  return bundle && next?.bundle !== bundle ? [own, { text: '  }' }] : [own];
}

export function upToOpcode(text: string, { name }: Opcode): string {
  return text.slice(0, text.indexOf(name) + name.length);
}

function asPrinted(
  operand: MachineOperand,
  index: number,
  operation: ParsedInstr,
  { fn, target, registers }: Scope,
): MachineOperand {
  const { opcode } = operation;
  if (operand.kind === 'block')
    return { ...operand, irName: undefined, number: fn.blockByNumber.get(operand.number)!.index };
  if (operand.kind === 'immediate' && isIn(target.isa.major, SPELLINGS.operandsInWords)) {
    const text = waitInWords(target, opcode, Number(operand.value));
    if (text) return { ...operand, kind: 'mnemonic', text };
  }
  if (operand.kind !== 'physical' && operand.kind !== 'virtual') return operand;
  const isEarlyClobber = !operand.isImplicit && opcode.operands[index]?.isEarlyClobber;
  // A VALU instruction has hasExtraSrcRegAllocReq, so none of its sources is renamable.
  const dropped = RegisterFlag.debugUse | (opcode.isVALU && !operand.isDef ? RegisterFlag.renamable : 0);
  const flags = (operand.flags & ~dropped) | (isEarlyClobber ? RegisterFlag.earlyClobber : 0);
  if (operand.kind === 'physical')
    return withFlags(new PhysicalOperand(operand, operand.register, operand.register), flags);
  const { name, className, hasDef } = registers.get(operand.name)!;
  const registerClass = operation.isBeforeOpcode(operand) || !hasDef ? className : undefined;
  return virtualOperand(name, flags & ~RegisterFlag.renamable, {
    subregister: operand.subregister?.text,
    registerClass,
  });
}
