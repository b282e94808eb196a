// Ties, register flags and instruction flags.
import { isRegisterOperand, type RegisterOperand } from '../../../mir/operand.ts';
import { isPassTest } from '../../../mir/pass-test.ts';
import { tracksLiveness } from '../../../mir/properties.ts';
import type { Register } from '../../../target/register.ts';
import { defineRule } from '../../define.ts';
import { droppingFlag, rewrite, tieSpan } from '../../operation/mends.ts';
import { Trait, type InstrCheck, type ProblemDetails } from '../../operation/rule.ts';
import type { Subject } from '../../operation/subject.ts';

const tiedOperands = defineRule({
  code: 'verify/tied-operands',
  explanation:
    'Two operands that the description ties are different physical registers, or `tied-def` is written where it has no such tie. ' +
    'Different virtual registers are fine.',
  concerns: ({ operands }) => operands.some(({ tiedTo }) => tiedTo >= 0),
  checkInstr(subject) {
    const { explicit } = subject.operation;
    const { operands } = subject.opcode;
    for (let position = 0; position < operands.length; position++) {
      const { tiedTo } = operands[position]!;
      if (tiedTo < 0) continue;
      const use = explicit[position]!;
      const result = explicit[tiedTo]!;
      if (
        use.kind !== 'physical' ||
        result.kind !== 'physical' ||
        use.register === result.register ||
        subject.isBlamed(result)
      )
        continue;
      const [used, defined] = [use.register.toString(), result.register.toString()];
      const mends = [
        // Where liveness is checked, the result's register may hold no value yet.
        ...(use.isUndef || !tracksLiveness(subject.scope.fn)
          ? [rewrite(`Read ${defined}`, [use.nameSpan, defined])]
          : []),
        rewrite(`Write the result to ${used}`, [result.nameSpan, used]),
      ];
      subject.report(
        use,
        `${subject.slotOf(position)} is tied to ${subject.slotName(tiedTo)}, so it must be ${defined} too`,
        { mends },
      );
    }
  },
});

const writtenTies: InstrCheck = {
  rules: [tiedOperands],
  traits: Trait.rareFlag,
  checkInstr(subject) {
    const { operation, opcode } = subject;
    for (const [position, slot] of opcode.operands.entries()) {
      const use = operation.explicit[position];
      if (!isRegisterOperand(use) || use.tiedDef === undefined || use.tiedDef === slot.tiedTo) continue;
      const mends = [rewrite('Remove the tie', [tieSpan(operation, use), ''])];
      subject.report(use, `${subject.slotOf(position)} is not tied to operand ${use.tiedDef}`, { mends });
    }
  },
};

const undefFullDef = defineRule({
  code: 'verify/undef-full-def',
  explanation:
    '`undef` on a definition says that the rest of the register is not read, so it needs a subregister index.',
  traits: Trait.rareFlag,
  checkInstr(subject) {
    for (const operand of subject.operation.operands) {
      if (operand.kind !== 'virtual' || !operand.isDef || !operand.isUndef || operand.subregister) continue;
      const mends = [{ ...droppingFlag(subject.operation, operand, 'undef'), isSafe: true }];
      subject.report(operand, `This defines all of %${operand.name}, so it cannot be 'undef'`, { mends });
    }
  },
});

const noConvergent = defineRule({
  code: 'verify/instruction-flag',
  explanation: '`noconvergent` is for opcodes that are convergent by their description.',
  concerns: ({ isConvergent }) => !isConvergent,
  traits: Trait.instructionFlag,
  checkInstr(subject) {
    const { flags, text } = subject.operation;
    const flag = flags.find((each) => each.text === 'noconvergent');
    if (!flag) return;
    const span = { start: flag.start, end: flag.end + text.slice(flag.end).search(/\S/) };
    const mends = [{ ...rewrite("Remove 'noconvergent'", [span, '']), isSafe: true }];
    subject.report(flag, `${subject.opcode.name} is not convergent to begin with`, { mends });
  },
});

const debugLocation = defineRule({
  code: 'verify/missing-debug-location',
  explanation: 'A DBG_VALUE with all four operands needs a `debug-location`.',
  concerns: ({ name }) => name === 'DBG_VALUE' || name === 'DBG_VALUE_LIST',
  checkInstr(subject) {
    const { operands, opcodeWord, text, operandsEnd } = subject.operation;
    if (operands.length !== 4 || text.includes('debug-location', operandsEnd)) return;
    subject.report(opcodeWord, `${opcodeWord.text} also needs a debug-location`);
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

function checkEarlyClobbers(subject: Subject): void {
  const { operation, opcode } = subject;
  if (opcode.isBundle) return;
  for (const result of operation.writes) {
    if (!result.isEarlyClobber && !opcode.operands[operation.explicit.indexOf(result)]?.isEarlyClobber) continue;
    for (const source of operation.reads) {
      // The allocator puts a result over the part of a tuple that it knows to be undefined.
      if (result.isRenamable && !result.register.contains(source.register)) continue;
      if (
        !source.register.overlaps(result.register) ||
        isHarmlessOverlap(subject, source, source.register, result.register)
      )
        continue;
      subject.report(
        source,
        `${opcode.name} writes ${result.register.shortName} early, and may overwrite ${source.register.shortName} before reading it`,
        // A test of a pass overlaps registers to provoke it.
        { severity: isPassTest(subject.scope.context) ? 'info' : undefined },
      );
    }
  }
}

function isHarmlessOverlap(
  { operation, opcode }: Subject,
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
    '`internal` says that the value comes from the same bundle. Outside one it hides the read from liveness.',
  source: 'MachineOperand.h',
  traits: Trait.rareFlag,
  needs: ['whole-function'],
  checkInstr(subject) {
    const { operation } = subject;
    for (const operand of operation.opensBundle ? [] : operation.operands) {
      if (!isRegisterOperand(operand) || !operand.isInternal) continue;
      const details: ProblemDetails = {
        mends: [droppingFlag(operation, operand, 'internal')],
        isOnlyUnbundled: true,
      };
      subject.report(operand, "'internal' marks a read within a bundle, and this instruction is in none", details);
    }
  },
});

export const FLAG_WARNINGS: readonly InstrCheck[] = [earlyClobber, writtenEarlyClobber, strayInternal];
