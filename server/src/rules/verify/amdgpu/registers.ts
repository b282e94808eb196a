// Demands that single opcodes and families make on their registers, beyond their classes.
import type { Fix } from '../../../fixes/fix.ts';
import { isRegisterOperand, type MachineOperand, RegisterFlag } from '../../../mir/operand.ts';
import { oneOf } from '../../../target/names.ts';
import { isDivScale, lacksExec } from '../../../target/opcode-lists.ts';
import { SrcMods } from '../../../target/si-defines.ts';
import { anyKnownGpu } from '../../availability.ts';
import { defineRule } from '../../define.ts';
import type { InstrVerifier, InstrCheck } from '../../operation/verifier.ts';
import { movingOut } from '../operands/rewrites.ts';
import { perOpcode, positionsOf } from '../operands/slots.ts';
import { requireZero } from './modifiers.ts';
import { implicitOperand, physicalOperand } from '../../../mir/build-mi.ts';
import { addingOperands } from '../../operation/syntax-fixes.ts';

const dataOf = perOpcode((opcode) => positionsOf(opcode, 'vdst', opcode.isDS ? 'data0' : 'vdata', 'data1'));

const agprOperand = defineRule({
  code: 'verify/agpr-operand',
  source: 'SIInstrInfo::verifyInstruction',
  explanation:
    'Memory instructions take AGPRs only from gfx90a, and then not mixed with VGPRs. On gfx908 V_ACCVGPR_WRITE_B32 takes no SGPR. ' +
    'Go through a VGPR.',
  appliesTo: anyKnownGpu,
  concerns: (opcode) => (opcode.mayLoad || opcode.mayStore) && !opcode.isSpill && dataOf(opcode).length > 0,
  appliesToAssembly: true,
  checkInstr(verifier) {
    const { operation, opcode, target } = verifier;
    const data = dataOf(opcode);
    for (let at = 0; at < data.length; at++) {
      const position = data[at]!;
      const operand = operation.explicit[position]!;
      const isAgpr = verifier.fileOf(operand) === 'agpr';
      if (!target.has('gfx90a-insts')) {
        if (isAgpr)
          verifier.report(operand, (gpus) => `A memory instruction takes no AGPR on ${gpus}`, {
            fixes: () => movingOut(verifier, position),
          });
      } else if (at > 0 && opcode.operands[position]!.tiedTo < 0) checkSameFile(verifier, data[at - 1]!, position);
    }
  },
});

function checkSameFile(verifier: InstrVerifier, first: number, second: number): void {
  const { explicit } = verifier.operation;
  const [a, b] = [verifier.fileOf(explicit[first]), verifier.fileOf(explicit[second])];
  if (!a || !b || (a === 'agpr') === (b === 'agpr') || verifier.opcode.operands.some(({ tiedTo }) => tiedTo === first))
    return;
  verifier.report(
    explicit[second]!,
    `${verifier.slotName(first)} and ${verifier.slotOf(second)} must both be AGPRs or both VGPRs`,
  );
}

const scalarToAgpr: InstrCheck = {
  rules: [agprOperand],
  concerns: ({ name }, target) => name === 'V_ACCVGPR_WRITE_B32_e64' && !target.has('gfx90a-insts'),
  checkInstr(verifier) {
    const source = verifier.operation.explicit[1]!;
    if (verifier.fileOf(source) !== 'scalar') return;
    verifier.report(source, (gpus) => `An AGPR cannot be written from an SGPR on ${gpus}; go through a VGPR`, {
      fixes: () => movingOut(verifier, 1),
    });
  },
};

/** These come before the register classes, which they explain better. */
export const AGPR_RULES: readonly InstrCheck[] = [agprOperand, scalarToAgpr];

const divScale = defineRule({
  code: 'verify/div-scale-operands',
  source: 'SIInstrInfo::verifyInstruction',
  explanation:
    'V_DIV_SCALE scales its denominator or its numerator, so src0 must be src1 or src2. Its encoding has no room for `abs`.',
  concerns: isDivScale,
  checkInstr(verifier) {
    const names = ['src0', 'src1', 'src2'];
    const sources = names.map((name) => verifier.operation.named(name)!);
    const [first, ...others] = sources.map((operand) =>
      operand.kind === 'virtual' ? `%${operand.name}` : verifier.nameOf(operand),
    );
    if (
      sources.every((operand) => isRegisterOperand(operand) && !verifier.isReported(operand)) &&
      !others.includes(first!)
    ) {
      verifier.report(
        sources[0]!,
        `${verifier.slotOf(verifier.opcode.operandIndex('src0'))} must be the same register as src1 or src2`,
      );
    }
    for (const name of names) requireZero(verifier, `${name}_modifiers`, 'V_DIV_SCALE has no abs', SrcMods.abs);
  },
});

const movrel = defineRule({
  code: 'verify/movrel-operands',
  source: 'SIInstrInfo::verifyInstruction',
  explanation:
    'V_MOVRELS_B32 names the tuple that it indexes as an implicit use after its own; V_MOVRELD_B32 as an implicit definition and a use tied to it. ' +
    'The fix names the smallest tuple, which you should widen to all that M0 can reach.',
  concerns: oneOf('V_MOVRELS_B32_e32 V_MOVRELS_B32_e64 V_MOVRELD_B32_e32 V_MOVRELD_B32_e64'),
  checkInstr(verifier) {
    const { operation, opcode } = verifier;
    const isWrite = opcode.defCount === 0;
    const base = operation.named(isWrite ? 'vdst' : 'src0')!;
    const fixedCount = opcode.operands.length + opcode.implicitUses.length;
    const tuple = operation.operands[fixedCount + Number(isWrite)];
    const isTied = isRegisterOperand(tuple) && !tuple.isDef && (!isWrite || tuple.tiedDef === fixedCount);
    if (isTied && isPartOf(base, tuple)) return;
    const wanted = isWrite ? `'implicit-def T, implicit T(tied-def ${fixedCount})'` : "'implicit T'";
    const fixes = (): Fix[] => (operation.operands.length === fixedCount ? addingTuple(verifier, base, isWrite) : []);
    verifier.report(
      tuple ?? base,
      `${opcode.name} needs ${wanted} after its own implicit operands, where the tuple T holds ${verifier.nameOf(base)}`,
      { fixes },
    );
  },
});

function isPartOf(part: MachineOperand, tuple: MachineOperand): boolean {
  if (part.kind === 'virtual')
    return tuple.kind === 'virtual' && tuple.name === part.name && part.subregister !== undefined;
  return (
    part.kind === 'physical' &&
    tuple.kind === 'physical' &&
    tuple.register !== part.register &&
    tuple.register.contains(part.register)
  );
}

function addingTuple(verifier: InstrVerifier, base: MachineOperand, isWrite: boolean): Fix[] {
  const { operation, isa } = verifier;
  const pair =
    base.kind === 'physical' ? isa.registerAt(base.register.firstUnit, base.register.firstUnit + 4) : undefined;
  const tuple = base.kind === 'virtual' ? base : pair && physicalOperand(pair);
  if (!tuple) return [];
  const written = [implicitOperand(tuple, RegisterFlag.def), implicitOperand(tuple, 0, operation.operands.length)];
  return addingOperands(verifier, isWrite ? written : [implicitOperand(tuple)]);
}

const execRead = defineRule({
  code: 'verify/missing-exec-read',
  source: 'SIInstrInfo::verifyInstruction',
  explanation:
    "A VALU instruction reads EXEC. The descriptions of V_SWAPREL_B32 and V_MOVRELSD_2_B32 leave that out, so llc's parser takes them without it, and its verifier does not.",
  concerns: lacksExec,
  checkInstr(verifier) {
    const { operation, opcode, isa } = verifier;
    const { exec } = isa.special;
    if (operation.reads.some(({ register, isImplicit }) => isImplicit && register === exec)) return;
    verifier.report(operation.opcodeWord, `${opcode.name} needs 'implicit $exec'`, {
      fixes: () => addingOperands(verifier, [implicitOperand(physicalOperand(exec))]),
    });
  },
});

const scalarStore = defineRule({
  code: 'verify/scalar-store-offset',
  source: 'SIInstrInfo::verifyInstruction',
  explanation: 'On gfx8 the register offset of a scalar store can only be M0.',
  appliesTo: ({ generation }) => generation === 8,
  concerns: (opcode) => opcode.isSMEM && opcode.mayStore && opcode.operandIndex('soffset') >= 0,
  appliesToAssembly: true,
  checkInstr(verifier) {
    const offset = verifier.operation.named('soffset')!;
    if (verifier.nameOf(offset) === '$m0') return;
    verifier.report(offset, (gpus) => `The offset register of a scalar store must be $m0 on ${gpus}`);
  },
});

export const REGISTER_RULES: readonly InstrCheck[] = [divScale, movrel, execRead, scalarStore];
