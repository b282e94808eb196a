import { withMembers } from '../mir/bundles.ts';
import { ANALYSES, readingAs } from '../mir/input-reader.ts';
import { perBody, type MachineBasicBlock, type MachineInstr, type MachineFunction } from '../mir/machine-function.ts';
import { getOrCreate } from '../support/get-or-create.ts';
import { oneOf } from '../target/names.ts';
import type { Opcode } from '../target/opcode.ts';

/** How a block ends. A bundle counts as one instruction, which its header stands for. */
export interface BlockEnd {
  /** From the first terminator on. */
  readonly tail: readonly MachineInstr[];
  /** The first terminator that never lets control pass, such as `S_BRANCH` or `S_ENDPGM`. */
  readonly barrier: MachineInstr | undefined;
  /** What follows the barrier. */
  readonly dead: readonly MachineInstr[];
  /** Undefined where llc does not understand the terminators, and so takes any successor list. */
  readonly branches: Branches | undefined;
}

/** With neither branch, the block plainly falls through. */
export interface Branches {
  readonly conditional: MachineInstr | undefined;
  readonly unconditional: MachineInstr | undefined;
}

const PLAIN_END: BlockEnd = {
  tail: [],
  barrier: undefined,
  dead: [],
  branches: { conditional: undefined, unconditional: undefined },
};

const hasBranchPredicate = oneOf(
  'S_CBRANCH_SCC0 S_CBRANCH_SCC1 S_CBRANCH_VCCZ S_CBRANCH_VCCNZ S_CBRANCH_EXECZ S_CBRANCH_EXECNZ',
);
/** They are terminators only so that no spill is placed after them. */
const isExecTerminator = oneOf(`
  S_MOV_B32_term S_MOV_B64_term S_AND_B32_term S_AND_B64_term S_ANDN2_B32_term S_ANDN2_B64_term S_OR_B32_term
  S_OR_B64_term S_XOR_B32_term S_XOR_B64_term S_AND_SAVEEXEC_B32_term S_AND_SAVEEXEC_B64_term
  V_CMPX_EQ_U32_nosdst_e32_term V_CMPX_EQ_U64_nosdst_e32_term`);

export function blockEndOf(fn: MachineFunction, block: MachineBasicBlock): BlockEnd {
  return readingAs(ANALYSES, () => getOrCreate(endsByStamp(fn), block.stamp, () => findEnd(block)));
}

export function isTerminator(head: MachineInstr): boolean {
  return withMembers(head).some(({ opcode }) => opcode.isTerminator);
}

export function isConditionalBranch({ isBranch, isBarrier, isIndirectBranch }: Opcode): boolean {
  return isBranch && !isBarrier && !isIndirectBranch;
}

/** The block that the instruction's first block operand names. */
export function targetOf(fn: MachineFunction, instruction: MachineInstr | undefined): MachineBasicBlock | undefined {
  const reference = instruction?.operation.blocks[0];
  return reference && fn.blockByNumber.get(reference.number);
}

/** Where understood branches can lead. */
function destinationsOf(
  fn: MachineFunction,
  block: MachineBasicBlock,
  { conditional, unconditional }: Branches,
): MachineBasicBlock[] {
  const ways = [targetOf(fn, conditional), unconditional ? targetOf(fn, unconditional) : block.next];
  return [...new Set(ways)].filter((way) => way !== undefined);
}

/** How the block's successors differ from where its understood branches lead. llc rejects any difference. */
export function successorMismatchOf(
  fn: MachineFunction,
  block: MachineBasicBlock,
): { missing: MachineBasicBlock[]; extra: MachineBasicBlock[] } {
  const { branches } = blockEndOf(fn, block);
  if (!branches) return { missing: [], extra: [] };
  const destinations = destinationsOf(fn, block, branches);
  // A block with no branch may also just stop.
  const required = branches.conditional || branches.unconditional ? destinations : [];
  return {
    missing: required.filter((other) => !block.successors.includes(other)),
    extra: block.successors.filter((other) => !destinations.includes(other) && !isEnteredWithoutBranch(other)),
  };
}

/** The edges that the terminators call for and the list lacks, and those that it has for no reason. */
export function wrongEdgesOf(
  fn: MachineFunction,
  block: MachineBasicBlock,
): { missing: MachineBasicBlock[]; extra: MachineBasicBlock[] } {
  const { branches, tail } = blockEndOf(fn, block);
  if (branches) return successorMismatchOf(fn, block);
  const targets = new Set(tail.flatMap((each) => targetOf(fn, each) ?? []));
  return { missing: [...targets].filter((target) => !block.successors.includes(target)), extra: [] };
}

/** llc lets any block list these as successors. */
export function isEnteredWithoutBranch({ label }: MachineBasicBlock): boolean {
  return /landing-pad|inlineasm-br-indirect-target/.test(label?.attributes?.text ?? '');
}

const endsByStamp = perBody(() => new WeakMap<object, BlockEnd>());

function findEnd({ instructions, terminatorsAndRefs }: MachineBasicBlock): BlockEnd {
  const first = terminatorsAndRefs.find(({ opcode }) => opcode.isTerminator && opcode.name !== 'G_INVOKE_REGION_START');
  if (!first) return PLAIN_END;
  const tail = instructions.slice((first.bundle ?? first).index).filter(({ bundle }) => !bundle);
  const at = tail.findIndex((head) => withMembers(head).some(({ opcode }) => opcode.isBarrier && opcode.isTerminator));
  return { tail, barrier: tail[at], dead: at < 0 ? [] : tail.slice(at + 1), branches: understand(tail) };
}

/** Follows SIInstrInfo::analyzeBranch. */
function understand(tail: readonly MachineInstr[]): Branches | undefined {
  const start = tail.findIndex(({ opcode }) => !isExecTerminator(opcode));
  if (start < 0) return PLAIN_END.branches;
  const [first, second] = [tail[start]!, tail[start + 1]];
  if (first.opcode.name === 'S_BRANCH') return { conditional: undefined, unconditional: first };
  if (!hasBranchPredicate(first.opcode)) return undefined;
  return !second || second.opcode.name === 'S_BRANCH' ? { conditional: first, unconditional: second } : undefined;
}
