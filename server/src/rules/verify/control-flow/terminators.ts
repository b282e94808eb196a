import { blockEndOf, isTerminator, targetOf, type BlockEnd } from '../../../analysis/block-end.ts';
import { DependenceGraph } from '../../../analysis/dependence/graph.ts';
import { dominatorsOf } from '../../../analysis/dominators.ts';
import { dwordRegistersOf, livenessOf } from '../../../analysis/liveness.ts';
import { phisOf } from '../../../analysis/phis.ts';
import { buildFix, type Fix, type BuildFix } from '../../../fixes/fix.ts';
import { indentOf } from '../../../frontend/mir/lines.ts';
import { moveBefore } from '../../../fixes/move.ts';
import { unusedBlockNumber } from '../../../fixes/split-edge.ts';
import { buildMI } from '../../../mir/build-mi.ts';
import { isBundled } from '../../../mir/bundles.ts';
import { isEntryFunction } from '../../../mir/calling-convention.ts';
import type { MachineInstr, MachineFunction } from '../../../mir/machine-function.ts';
import { isPassTest } from '../../../mir/pass-test.ts';
import { tracksLiveness } from '../../../mir/properties.ts';
import { oneOf } from '../../../target/names.ts';
import { defineRule } from '../../define.ts';
import type { FunctionContext } from '../../rule.ts';
import type { Register } from '../../../target/register.ts';
import { withGetter } from '../../../support/with-getter.ts';

/** The ordinary instructions among the terminators, up to the first barrier: what follows that is dead code. */
export function nonTerminatorsOf({ tail, barrier }: BlockEnd): MachineInstr[] {
  return tail.slice(0, barrier && tail.indexOf(barrier)).filter((head) => !isTerminator(head));
}

export const nonTerminatorAfterTerminator = defineRule({
  code: 'verify/non-terminator-after-terminator',
  explanation:
    'Once a block has a terminator, such as a conditional branch, only terminators may follow. One fix starts a new ' +
    'block there, so the instructions run only when the branch is not taken; the other moves them up, so they always run.',
  source: 'MachineVerifier::visitMachineBundleBefore',
  needs: ['verifier'],
  checkBlock(context, block, report) {
    const { fn } = context;
    const end = blockEndOf(fn, block);
    if (end.tail.length < 2 || block.isBroken) return;
    const nonTerminators = nonTerminatorsOf(end);
    const [first, terminator] = [nonTerminators[0], end.tail[0]!];
    if (!first) return;
    const canMove = (): boolean =>
      !end.tail.some(isBundled) &&
      !nonTerminators.some(({ opcode }) => opcode.isPhi) &&
      new DependenceGraph(block, context).canRiseAbove(nonTerminators, end.tail);
    const title = `Move ${nonTerminators.length > 1 ? `the ${nonTerminators.length} instructions` : 'it'} above the ${terminator.opcode.name}`;
    const finding = {
      range: first.range(),
      message: `${first.opcode.name} is not a terminator, so it cannot follow the ${terminator.opcode.name} that ends ${block.name}`,
      related: [{ range: terminator.range(), message: "The block's first terminator" }],
    };
    const move = { title, edits: () => moveBefore(fn, nonTerminators, terminator) };
    // A branch that is typed above its label may have thousands of instructions below it.
    report(withGetter(finding, 'fixes', () => [...splitBlockFix(fn, end, first), ...(canMove() ? [move] : [])]));
  },
});

function splitBlockFix(fn: MachineFunction, { tail }: BlockEnd, first: MachineInstr): Fix[] {
  const { block, line, opcode } = first;
  const before = tail.slice(0, tail.indexOf(first));
  // PHIs further on would need to know which half they are entered from.
  if (
    opcode.isPhi ||
    opcode.isDebug ||
    block.hasUnknownEdges ||
    block.successors.some((next) => phisOf(next).length > 0)
  )
    return [];
  if (first.operation.start !== indentOf(fn, line).length) return [];
  const build: BuildFix = (fix) => {
    const added = { number: unusedBlockNumber(fn), liveIns: tracksLiveness(fn) ? liveBefore(fn, first) : [] };
    const kept = new Set(before.flatMap((each) => targetOf(fn, each) ?? []));
    if (block.successorLists.length > 0) fix.inBlock(fn, block).writeSuccessors([...kept, added]);
    fix.inBlock(fn, block).splitAt(first, added);
  };
  return [buildFix('Start a new block here', build)];
}

/** The ordinary physical registers that are read from the instruction on. */
function liveBefore(fn: MachineFunction, instruction: MachineInstr): Register[] {
  return dwordRegistersOf(fn.isa, livenessOf(fn).unitsAt(instruction)).filter(({ family }) =>
    /^(?:[sva]gpr|vcc|scc)$/.test(family),
  );
}

export const fallsOffFunction = defineRule({
  code: 'verify/falls-off-function',
  explanation:
    'The last block can run past its end. llc rejects a lone conditional branch there. A block that just stops is a ' +
    'warning, in a function that tracks liveness and is not a test of a pass. The fix ends the program.',
  source: 'MachineVerifier::visitMachineBasicBlockBefore',
  needs: ['whole-function', 'verifier'],
  appliesToAssembly: true,
  checkFunction(context, report) {
    const { fn } = context;
    const block = fn.blocks.at(-1);
    const last = block?.instructions.at(-1);
    if (!block || !last || !block.fallsThrough || block.isBroken) return;
    const end = blockEndOf(fn, block);
    if (end.barrier || nonTerminatorsOf(end).length > 0) return;
    const ending = isCallable(context)
      ? buildMI(context.target, 'SI_RETURN')
      : buildMI(context.target, 'S_ENDPGM', [0]);
    if (end.branches?.conditional) {
      const build: BuildFix = (fix) => {
        const added = { number: unusedBlockNumber(fn), instructions: [ending] };
        fix.inBlock(fn, block).editSuccessors([added]);
        fix.inBlock(fn, block).addBlock(added);
      };
      report({
        range: last.range(),
        message: `When this branch is not taken, control runs off the end of the function: no block follows ${block.name}`,
        fixes: [buildFix('Add a block that ends the function', build)],
      });
    } else if (end.tail.length === 0 && shouldReturn(context, last)) {
      report({
        range: last.range(),
        severity: 'warning',
        message: `The function stops here without S_ENDPGM or a return, so the wave runs on into whatever follows it`,
        fixes: [buildFix(`Add ${last.origin.print(ending)}`, (fix) => fix.at(last).insertAfter(ending))],
      });
    }
  },
});

function isCallable({ ir }: FunctionContext): boolean {
  return ir !== undefined && !isEntryFunction(ir);
}

const mayEndFunction = oneOf(`
  S_TRAP ENDPGM_TRAP SIMULATED_TRAP G_TRAP G_DEBUGTRAP G_UBSANTRAP S_SETHALT SI_MASKED_UNREACHABLE ADJCALLSTACKDOWN`);

/** What follows a trap or a call that never returns is `unreachable` in the IR, and nothing in MIR. */
function shouldReturn(context: FunctionContext, { opcode, block }: MachineInstr): boolean {
  const { fn, ir } = context;
  const isFinal = opcode.isCall || mayEndFunction(opcode);
  const isSketch = fn.hasVirtualRegisters && fn.blocks.length === 1 && !ir;
  if (isFinal || isSketch || !tracksLiveness(fn) || isPassTest(context)) return false;
  return dominatorsOf(fn).isReachable(block) && !ir?.body.hasUnreachable;
}
