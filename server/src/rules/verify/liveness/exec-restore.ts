import { blockEndOf, targetOf } from '../../../analysis/block-end.ts';
import { DependenceGraph } from '../../../analysis/dependence/graph.ts';
import { buildFix, type Fix } from '../../../fixes/fix.ts';
import { insertAfter } from '../../../frontend/mir/lines.ts';
import { takeOut, textWithComment } from '../../../fixes/move.ts';
import { isBundled } from '../../../mir/bundles.ts';
import type { MachineBasicBlock, MachineInstr, MachineFunction } from '../../../mir/machine-function.ts';
import type { PhysicalOperand } from '../../../mir/operand.ts';
import { overlapsAny } from '../../../mir/parsed-instr.ts';
import { isVectorSpill } from '../../../target/name-patterns.ts';
import { oneOf } from '../../../target/names.ts';
import { defineRule } from '../../define.ts';
import type { FunctionContext } from '../../rule.ts';

/** Register allocation puts few instructions above a restore; a longer stretch is the program's own code. */
const LONGEST_PROLOGUE = 256;

export const copyAboveExecRestore = defineRule({
  code: 'verify/copy-above-exec-restore',
  severity: 'warning',
  explanation:
    'A vector copy, spill or reload is at the top of a join block, above the instruction that restores EXEC. It ' +
    'then moves only the lanes that ran the branch, and none when the branch was skipped. The fix moves it below the ' +
    'restore.',
  source: 'SIInstrInfo::isBasicBlockPrologue',
  certainty: 'documented',
  checkBlock(context, block, report) {
    const { fn, target } = context;
    const { exec } = target.isa.special;
    const skipping = block.predecessors.find((from) => arrivesWithNoLane(fn, from, block));
    if (!skipping || block.isBroken) return;
    const top = block.instructions.slice(0, LONGEST_PROLOGUE);
    const restore = top.find(({ operation }) => overlapsAny(operation.writes, exec));
    if (!restore || !isRestore(restore)) return;
    const above = top.slice(0, restore.index);
    const copies = above.filter(movesVectorValue);
    const fixes = copies.length > 0 ? sinkFix(context, copies, [...above, restore]) : [];
    for (const copy of copies) {
      report({
        range: copy.range(),
        message:
          `This ${copy.opcode.name} runs before EXEC is restored, so it misses the lanes that are switched off, ` +
          `and all of them on the edge from ${skipping.name}`,
        related: [{ range: restore.range(), message: 'EXEC is restored here' }],
        fixes,
      });
    }
  },
});

function arrivesWithNoLane(fn: MachineFunction, from: MachineBasicBlock, to: MachineBasicBlock): boolean {
  const { conditional, unconditional } = blockEndOf(fn, from).branches ?? {};
  if (conditional?.opcode.name === 'S_CBRANCH_EXECZ') return targetOf(fn, conditional) === to;
  return conditional?.opcode.name === 'S_CBRANCH_EXECNZ' && (targetOf(fn, unconditional) ?? from.next) === to;
}

const isScalarOr = oneOf('S_OR_B32 S_OR_B64');
const isMove = oneOf(`
  COPY V_MOV_B32_e32 V_MOV_B32_e64 V_MOV_B32_e64_dpp V_MOV_B64_e32 V_MOV_B64_e64 V_MOV_B64_e64_dpp
  V_ACCVGPR_MOV_B32 V_ACCVGPR_READ_B32_e64 V_ACCVGPR_WRITE_B32_e64`);

function isRestore({ opcode, operation: { reads } }: MachineInstr): boolean {
  return isScalarOr(opcode) && reads.some(({ register }) => register.family === 'exec');
}

/** Moves of single lanes and whole-wave spills do not depend on EXEC. */
function movesVectorValue({ opcode, operation }: MachineInstr): boolean {
  const isVector = ({ register: { file } }: PhysicalOperand): boolean => file === 'vgpr' || file === 'agpr';
  if (opcode.isSpill) return isVectorSpill(opcode);
  if (opcode.isVMEM) return operation.memory.some(({ pointer }) => pointer?.kind === 'stack');
  return isMove(opcode) && operation.writes.some(isVector) && operation.reads.some(isVector);
}

function sinkFix(context: FunctionContext, copies: readonly MachineInstr[], stretch: readonly MachineInstr[]): Fix[] {
  const restore = stretch.at(-1)!;
  const { fn } = context;
  const graph = new DependenceGraph(restore.block, context);
  const blocks = (other: MachineInstr): boolean =>
    other !== restore &&
    !copies.includes(other) &&
    copies.some((copy) => copy.index < other.index && graph.holdsFix(copy, other));
  if (stretch.some(isBundled) || stretch.some(blocks)) return [];
  const title = `Move ${copies.length > 1 ? 'the copies' : 'it'} below the EXEC restore`;
  const texts = (): string[] => copies.map((copy) => textWithComment(fn, copy));
  const key = `sink ${restore.line}`;
  return [buildFix(title, (fix) => fix.add(...takeOut(fn, copies), insertAfter(fn, restore, texts())), { key })];
}
