// Ties, register flags and instruction flags.
import type { Fix } from '../../../fixes/fix.ts';
import { isRegisterOperand, type RegisterOperand } from '../../../mir/operand.ts';
import { isPassTest } from '../../../mir/pass-test.ts';
import { tracksLiveness } from '../../../mir/properties.ts';
import type { Register } from '../../../target/register.ts';
import { defineRule } from '../../define.ts';
import { droppingFlag, untying } from '../../operation/syntax-fixes.ts';
import { Trait } from '../../operation/traits.ts';
import type { InstrCheck, InstrVerifier, ProblemDetails } from '../../operation/verifier.ts';

const tiedOperands = defineRule({
  code: 'verify/tied-operands',
  explanation:
    'Two operands that the MCInstrDesc ties are different physical registers, or `tied-def` is written where it has no such tie. ' +
    'Different virtual registers are fine.',
  concerns: ({ operands }) => operands.some(({ tiedTo }) => tiedTo >= 0),
  checkInstr(verifier) {
    const { explicit } = verifier.operation;
    const { operands } = verifier.opcode;
    for (let position = 0; position < operands.length; position++) {
      const { tiedTo } = operands[position]!;
      if (tiedTo < 0) continue;
      const use = explicit[position]!;
      const result = explicit[tiedTo]!;
      if (
        use.kind !== 'physical' ||
        result.kind !== 'physical' ||
        use.register === result.register ||
        verifier.isReported(result)
      )
        continue;
      const [used, defined] = [use.register.toString(), result.register.toString()];
      const fixes = (): Fix[] => [
        // Where liveness is checked, the result's register may hold no value yet.
        ...(use.isUndef || !tracksLiveness(verifier.scope.fn)
          ? [verifier.fix(`Read ${defined}`, (fix) => fix.setReg(use, result.register))]
          : []),
        verifier.fix(`Write the result to ${used}`, (fix) => fix.setReg(result, use.register)),
      ];
      verifier.report(
        use,
        `${verifier.slotOf(position)} is tied to ${verifier.slotName(tiedTo)}, so it must be ${defined} too`,
        { fixes },
      );
    }
  },
});

const writtenTies: InstrCheck = {
  rules: [tiedOperands],
  traits: Trait.rareFlag,
  checkInstr(verifier) {
    const { operation, opcode } = verifier;
    for (const [position, slot] of opcode.operands.entries()) {
      const use = operation.explicit[position];
      if (!isRegisterOperand(use) || use.tiedDef === undefined || use.tiedDef === slot.tiedTo) continue;
      const fixes = (): Fix[] => [untying(verifier, use)];
      verifier.report(use, `${verifier.slotOf(position)} is not tied to operand ${use.tiedDef}`, { fixes });
    }
  },
};

const undefFullDef = defineRule({
  code: 'verify/undef-full-def',
  explanation:
    '`undef` on a definition says that the rest of the register is not read, so it needs a subregister index.',
  traits: Trait.rareFlag,
  checkInstr(verifier) {
    for (const operand of verifier.operation.operands) {
      if (operand.kind !== 'virtual' || !operand.isDef || !operand.isUndef || operand.subregister) continue;
      const fixes = (): Fix[] => [{ ...droppingFlag(verifier, operand, 'undef'), isSafe: true }];
      verifier.report(operand, `This defines all of %${operand.name}, so it cannot be 'undef'`, { fixes });
    }
  },
});

const noConvergent = defineRule({
  code: 'verify/instruction-flag',
  explanation: '`noconvergent` is for opcodes that are convergent in their MCInstrDesc.',
  concerns: ({ isConvergent }) => !isConvergent,
  traits: Trait.instructionFlag,
  checkInstr(verifier) {
    const flag = verifier.operation.flags.find((each) => each.text === 'noconvergent');
    if (!flag) return;
    const fixes = (): Fix[] => [
      verifier.fix("Remove 'noconvergent'", ({ mir }) => mir.clearInstrFlag(flag), { isSafe: true }),
    ];
    verifier.report(flag, `${verifier.opcode.name} is not a convergent opcode`, { fixes });
  },
});

const debugLocation = defineRule({
  code: 'verify/missing-debug-location',
  explanation: 'A DBG_VALUE with all four operands needs a `debug-location`.',
  concerns: ({ name }) => name === 'DBG_VALUE' || name === 'DBG_VALUE_LIST',
  checkInstr(verifier) {
    const { operands, opcodeWord, text, operandsEnd } = verifier.operation;
    if (operands.length !== 4 || text.includes('debug-location', operandsEnd)) return;
    verifier.report(opcodeWord, `${opcodeWord.text} also needs a debug-location`);
  },
});

export const FLAG_ERRORS: readonly InstrCheck[] = [
  tiedOperands,
  writtenTies,
  undefFullDef,
  noConvergent,
  debugLocation,
];

const earlyClobber = defineRule({
  code: 'verify/early-clobber-overlap',
  severity: 'warning',
  certainty: 'documented',
  explanation: 'The instruction writes this result before it has read all its sources, so no source may overlap it.',
  source: 'the `@earlyclobber` constraints of the opcodes',
  concerns: ({ operands }) => operands.some(({ isEarlyClobber }) => isEarlyClobber),
  checkInstr: checkEarlyClobbers,
});

const writtenEarlyClobber: InstrCheck = {
  rules: [earlyClobber],
  traits: Trait.rareFlag,
  checkInstr: checkEarlyClobbers,
};

function checkEarlyClobbers(verifier: InstrVerifier): void {
  const { operation, opcode } = verifier;
  if (opcode.isBundle) return;
  for (const result of operation.writes) {
    if (!result.isEarlyClobber && !opcode.operands[operation.explicit.indexOf(result)]?.isEarlyClobber) continue;
    for (const source of operation.reads) {
      // The allocator puts a result over the part of a tuple that it knows to be undefined.
      if (result.isRenamable && !result.register.contains(source.register)) continue;
      if (
        !source.register.overlaps(result.register) ||
        isHarmlessOverlap(verifier, source, source.register, result.register)
      )
        continue;
      verifier.report(
        source,
        `${opcode.name} writes ${result.register.shortName} early, and may overwrite ${source.register.shortName} before reading it`,
        // A test of a pass overlaps registers to provoke it.
        { severity: isPassTest(verifier.scope.context) ? 'info' : undefined },
      );
    }
  }
}

function isHarmlessOverlap(
  { operation, opcode }: InstrVerifier,
  source: RegisterOperand,
  read: Register,
  written: Register,
): boolean {
  const slot = opcode.operands[operation.explicit.indexOf(source)];
  if (source.isUndef || source.isImplicit || source.tiedDef !== undefined || (slot && slot.tiedTo >= 0)) return true;
  // A matrix instruction may accumulate in place.
  return slot?.name === 'src2' && read === written && (opcode.isMFMA || opcode.isWMMA);
}

const strayInternal = defineRule({
  code: 'verify/internal-outside-bundle',
  severity: 'warning',
  certainty: 'documented',
  explanation:
    '`internal` says that the value comes from the same bundle. Outside a bundle it hides the read from liveness.',
  source: 'MachineOperand.h',
  traits: Trait.rareFlag,
  needs: ['whole-function'],
  checkInstr(verifier) {
    const { operation } = verifier;
    for (const operand of operation.opensBundle ? [] : operation.operands) {
      if (!isRegisterOperand(operand) || !operand.isInternal) continue;
      const details: ProblemDetails = {
        fixes: () => [droppingFlag(verifier, operand, 'internal')],
        isOnlyUnbundled: true,
      };
      verifier.report(operand, "'internal' marks a read within a bundle, and this instruction is in none", details);
    }
  },
});

export const FLAG_WARNINGS: readonly InstrCheck[] = [earlyClobber, writtenEarlyClobber, strayInternal];
