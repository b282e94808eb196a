import { successorMismatchOf } from '../../../analysis/block-end.ts';
import { dominatorsOf } from '../../../analysis/dominators.ts';
import { bitsOfRegister } from '../../../analysis/lanes.ts';
import { firstPhiOf, phiInputsOf, phisOf, type PhiInput } from '../../../analysis/phis.ts';
import { virtualFlowOf } from '../../../analysis/virtual-flow.ts';
import { classesOf, virtualRegistersOf } from '../../../analysis/virtual-registers.ts';
import { type Fix, buildFix } from '../../../fixes/fix.ts';
import { addFlag, dropFlag } from '../../../fixes/flags.ts';
import { setKey } from '../../../fixes/header.ts';
import { moveBefore } from '../../../fixes/move.ts';
import { appendUndefInputs, deletePhiInputs } from '../../../fixes/phis.ts';
import type { MachineBasicBlock, MachineInstr, MachineFunction } from '../../../mir/machine-function.ts';
import {
  isRegisterOperand,
  RegisterFlag,
  valueKeyOf,
  type InstrPart,
  type MachineOperand,
} from '../../../mir/operand.ts';
import { tracksLiveness } from '../../../mir/properties.ts';
import { getOrCreate } from '../../../support/get-or-create.ts';
import { eachBlock } from '../../block-check.ts';
import { defineRule } from '../../define.ts';
import type { FunctionCheck, FunctionContext } from '../../rule.ts';
import { listOf } from '../../../support/wording.ts';
import { blockOperand } from '../../../mir/build-mi.ts';
import { isBundled } from '../../../mir/bundles.ts';

const SOURCE = 'MachineVerifier::checkPHIOps';

const position = defineRule({
  code: 'verify/phi-position',
  explanation: 'PHIs must come before every other instruction of their block. The fix moves this one up.',
  source: SOURCE,
  needs: ['verifier'],
});
const operand = defineRule({
  code: 'verify/phi-operand',
  explanation: 'A PHI defines one virtual register, and takes pairs of a register and a block.',
  source: SOURCE,
  needs: ['verifier'],
});
const missingInput = defineRule({
  code: 'verify/phi-missing-input',
  explanation: 'A PHI in a reachable block needs an input for every predecessor. The fix adds an `undef` one.',
  source: SOURCE,
  needs: ['whole-function', 'verifier'],
});
const notPredecessor = defineRule({
  code: 'verify/phi-not-predecessor',
  explanation:
    'A PHI names a block that has no edge to its own. The fix names the predecessor that lacks an input, or drops the pair.',
  source: SOURCE,
  needs: ['whole-function', 'verifier'],
});
const notAvailable = defineRule({
  code: 'verify/phi-input-not-available',
  explanation:
    "A PHI's input must have a value at the end of the predecessor that it is paired with. Without " +
    '`tracksRegLiveness: true` llc finds nothing live, and rejects every input that is not `undef`.',
  source: SOURCE,
  needs: ['whole-function', 'verifier'],
});
const conflict = defineRule({
  code: 'verify/phi-conflict',
  explanation:
    'A PHI gives two different values for one predecessor, or takes a value of another size than its result. llc ' +
    'accepts both, and later passes pick one value or copy the wrong width.',
  source: SOURCE,
  severity: 'warning',
  certainty: 'inferred',
  needs: ['verifier'],
});

const checkBlocks = eachBlock((context, block) => {
  const leading = phisOf(block);
  checkPosition(context, block, leading.length);
  for (const phi of leading) if (checkShape(context, phi) && checkEdges(context, phi)) checkConflicts(context, phi);
});

export const phis: FunctionCheck = {
  rules: [position, operand, missingInput, notPredecessor, notAvailable, conflict],
  run(context) {
    const { fn } = context;
    if (!firstPhiOf(fn)) return;
    checkBlocks(context);
    const silent = { ...context, report: () => undefined };
    const verdicts = new Map<MachineBasicBlock, ReadonlySet<MachineInstr>>();
    const soundIn: SoundPhis = (block) =>
      getOrCreate(
        verdicts,
        block,
        () => new Set(phisOf(block).filter((phi) => checkShape(silent, phi) && checkEdges(silent, phi))),
      );
    if (tracksLiveness(fn)) checkAvailability(context, soundIn);
    else checkTracking(context, soundIn);
  },
};

/** Those of a block whose place, operands and edges are right. */
type SoundPhis = (block: MachineBasicBlock) => ReadonlySet<MachineInstr>;

function checkPosition(
  context: FunctionContext,
  { instructions, name }: MachineBasicBlock,
  leadingCount: number,
): void {
  const other = instructions[leadingCount];
  const late = instructions.slice(leadingCount).filter(({ opcode }) => opcode.isPhi);
  if (!other || !late[0] || other.operation.isBroken) return;
  const title = `Move ${late.length > 1 ? 'the PHIs' : 'the PHI'} up`;
  context.report(position, {
    range: late[0].range(),
    message: `PHIs must come first in ${name}, but ${other.opcode.name} is above this one`,
    related: [{ range: other.range(), message: 'The first instruction that is not a PHI' }],
    fixes: late.some(isBundled) ? [] : [{ title, edits: () => moveBefore(context.fn, late, other) }],
  });
}

const FORBIDDEN_FLAGS = RegisterFlag.implicit | RegisterFlag.internal | RegisterFlag.earlyClobber;

function checkShape(context: FunctionContext, phi: MachineInstr): boolean {
  const { operands, opcodeWord } = phi.operation;
  const fail = (at: InstrPart, message: string): false => {
    context.report(operand, { range: phi.range(at), message });
    return false;
  };
  const [result] = operands;
  if (result?.kind !== 'virtual' || !result.isDef) {
    return fail(result ?? opcodeWord, "A PHI's result must be a virtual register");
  }
  for (const [index, each] of operands.entries()) {
    if (isRegisterOperand(each) && (each.flags & FORBIDDEN_FLAGS || each.tiedDef !== undefined)) {
      return fail(each, "A PHI's operand cannot be implicit, internal, early-clobber or tied");
    }
    if (index % 2 === 0) {
      if (index > 0 && each.kind !== 'block')
        return fail(each, 'Expected the block that the value before this comes from');
    } else if (!isRegisterOperand(each)) return fail(each, "A PHI's input must be a register, followed by its block");
    else if (!operands[index + 1]) return fail(each, 'This input lacks the block that it comes from');
  }
  return true;
}

function checkEdges(context: FunctionContext, phi: MachineInstr): boolean {
  const { fn } = context;
  const { block } = phi;
  if (fn.hasUnknownEdges) return false;
  const inputs = phiInputsOf(phi);
  const named = new Set(inputs.map((input) => input.block.number));
  const sourceOf = (input: PhiInput): MachineBasicBlock | undefined => fn.blockByNumber.get(input.block.number);
  const foreign = inputs.filter((input) => !sourceOf(input)?.successors.includes(block));
  const withoutInput = block.predecessors.filter(({ number }) => !named.has(number));
  if (foreign.length + withoutInput.length === 0) return true;

  // Where a successor list is wrong, that is the cause.
  const wrongInputs = foreign.filter(
    (input) => sourceOf(input) && !successorMismatchOf(fn, sourceOf(input)!).missing.includes(block),
  );
  const lacking = withoutInput.filter((other) => !successorMismatchOf(fn, other).extra.includes(block));
  const names = listOf(lacking.map(({ name }) => name));
  for (const input of wrongInputs) {
    const rename = lacking
      .slice(0, 3)
      .map((other) =>
        buildFix(`Name ${other.name} instead`, (fix) => fix.at(phi).setOperand(input.block, blockOperand(other))),
      );
    context.report(notPredecessor, {
      range: phi.range(input.block),
      message: `bb.${input.block.number} is not a predecessor of ${block.name}${names && `; there is no input for ${names}`}`,
      fixes: wrongInputs.length > lacking.length ? [...rename, dropFix(phi, input)] : rename,
    });
  }
  if (foreign.length === 0 && lacking.length > 0 && dominatorsOf(fn).isReachable(block)) {
    const edit = appendUndefInputs(fn, phi, lacking);
    context.report(missingInput, {
      range: phi.range(),
      message: `This PHI has no input for ${names}, from which ${block.name} is entered`,
      fixes: edit && [{ title: `Add an undef input for ${names}`, edits: () => [edit] }],
    });
  }
  return foreign.length === 0;
}

function dropFix(phi: MachineInstr, input: PhiInput): Fix {
  return { title: 'Drop this input', edits: () => deletePhiInputs(phi, ({ start }) => start === input.start) };
}

function bitsOf(fn: MachineFunction, value: MachineOperand): number | undefined {
  if (value.kind !== 'virtual') return undefined;
  const { isa } = fn;
  const register = classesOf(fn)(value);
  // Types have a rule of their own, and `vreg_1` stands for a lane mask of any width.
  if (register.type !== undefined || register.className === 'vreg_1') return undefined;
  return value.subregister ? isa.subregisterIndex(value.subregister.text)?.bits : bitsOfRegister(isa, register);
}

function checkConflicts(context: FunctionContext, phi: MachineInstr): void {
  const { operation } = phi;
  const resultBits = bitsOf(context.fn, operation.operands[0]!);
  const values = new Map<number, string>();
  for (const input of phiInputsOf(phi)) {
    const { value, block } = input;
    if (value.kind !== 'virtual' || value.isUndef) continue;
    const name = valueKeyOf(value);
    const [earlier, bits] = [values.get(block.number) ?? name, bitsOf(context.fn, value)];
    values.set(block.number, earlier);
    if (earlier !== name) {
      return context.report(conflict, {
        range: phi.range(input),
        message: `This PHI takes both ${earlier} and ${name} from bb.${block.number}`,
        fixes: [dropFix(phi, input)],
      });
    }
    if (bits && resultBits && bits !== resultBits) {
      const message = `${name} has ${bits} bits, but the PHI's result has ${resultBits}`;
      return context.report(conflict, { range: phi.range(value.nameSpan), message });
    }
  }
}

function checkTracking(context: FunctionContext, soundIn: SoundPhis): void {
  const { fn } = context;
  const isChecked = ({ value, block }: PhiInput): boolean =>
    !value.isUndef && dominatorsOf(fn).isReachable(fn.blockByNumber.get(block.number)!);
  const phi = fn.blocks.flatMap((block) => [...soundIn(block)]).find((each) => phiInputsOf(each).some(isChecked));
  if (!phi || fn.info.isBroken) return;
  context.report(notAvailable, {
    range: phi.range(),
    message: "A function with PHIs needs 'tracksRegLiveness: true'; without it llc finds none of their inputs live",
    fixes: [{ title: "Add 'tracksRegLiveness: true'", edits: () => [setKey(fn, 'tracksRegLiveness', 'true')] }],
  });
}

function checkAvailability(context: FunctionContext, soundIn: SoundPhis): void {
  const { fn } = context;
  for (const [register, { undominated }] of virtualFlowOf(fn)) {
    for (const read of undominated) {
      const { instruction: phi, operand: value, edge } = read;
      if (!edge || !soundIn(phi.block).has(phi)) continue;
      const [def] = register.defs;
      const isDead = def!.operand.isDead && dominatorsOf(fn).dominates(def!.instruction.block, edge);
      const where =
        register.defs.length > 1
          ? 'is not defined on every path to'
          : `is defined in ${def!.instruction.block.name}, which does not dominate`;
      const cause = isDead ? 'is marked dead, so it has no value at' : where;
      const mark: Fix = { title: "Mark this input 'undef'", edits: () => [addFlag(read, 'undef')] };
      context.report(notAvailable, {
        range: phi.range(value.nameSpan),
        message: `%${register.name} ${cause} the end of ${edge.name}`,
        related: [{ range: def!.instruction.range(def!.operand), message: `%${register.name} is defined here` }],
        fixes: [
          ...(isDead
            ? [{ title: "Drop 'dead' from the definition", edits: () => [dropFlag(def!, 'dead')] }]
            : swapFix(fn, phi)),
          ...(register.type ? [] : [mark]),
        ],
      });
    }
  }
}

/** For two inputs that each have a value on the other's edge. */
function swapFix(fn: MachineFunction, phi: MachineInstr): Fix[] {
  const [a, b, more] = phiInputsOf(phi);
  const reaches = ({ value }: PhiInput, { block }: PhiInput): boolean =>
    value.isUndef ||
    (value.kind === 'virtual' &&
      virtualRegistersOf(fn)
        .get(value.name)!
        .defs.some(({ instruction }) =>
          dominatorsOf(fn).dominates(instruction.block, fn.blockByNumber.get(block.number)!),
        ));
  if (!a || !b || more || !reaches(a, b) || !reaches(b, a)) return [];
  return [
    buildFix('Swap the two inputs', (fix) => fix.at(phi).setOperand(a.value, b.value).setOperand(b.value, a.value)),
  ];
}
