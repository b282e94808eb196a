// What llc's parser asks of an instruction's operands once it has read them.
import { isRegisterOperand, RegisterFlag, type PhysicalOperand, type RegisterOperand } from '../../mir/operand.ts';
import type { Register } from '../../target/register.ts';
import { defineRule } from '../define.ts';
import { appending, droppingFlag, flagSpan, rewrite, tieSpan } from '../operation/mends.ts';
import { Trait, type InstrCheck } from '../operation/rule.ts';
import type { Subject } from '../operation/subject.ts';
import { listOf } from '../wording.ts';
import { LINE_RULES } from './line-errors.ts';

const missingImplicit = defineRule({
  code: 'syntax/missing-implicit-operand',
  explanation:
    "Each implicit operand of the opcode's description must be written, with that very register: `$vcc` and `$exec` " +
    'in wave32 too, although llc prints `$vcc_lo`. The fix adds them, or widens every such `$vcc_lo` of the function.',
  concerns: ({ implicitDefs, implicitUses, isCall }) => !isCall && implicitDefs.length + implicitUses.length > 0,
  restsOn: 'tables',
  checkInstr(subject) {
    const { operation, opcode } = subject;
    const { writes, reads } = operation;
    if (hasAll(subject, writes, opcode.implicitDefs) && hasAll(subject, reads, opcode.implicitUses)) return;
    const missing = [
      ...stillMissing(subject, writes, opcode.implicitDefs).map((register) => `implicit-def ${register.toString()}`),
      ...stillMissing(subject, reads, opcode.implicitUses).map((register) => `implicit ${register.toString()}`),
    ];
    if (missing.length === 0) return;
    const mends = [{ ...rewrite(`Add '${missing.join(', ')}'`, appending(operation, missing)), isSafe: true }];
    subject.report(
      { ...operation.opcodeWord },
      `${opcode.name} also needs ${listOf(missing.map((text) => `'${text}'`))}`,
      { mends },
    );
  },
});

function hasAll(subject: Subject, operands: readonly PhysicalOperand[], wanted: readonly Register[]): boolean {
  for (let index = 0; index < wanted.length; index++) if (!has(subject, operands, wanted[index]!)) return false;
  return true;
}

/** The parser takes an explicit operand for an implicit one, but the verifier wants a vector instruction's EXEC implicit. */
function has({ opcode, isa }: Subject, operands: readonly PhysicalOperand[], wanted: Register): boolean {
  for (let index = operands.length - 1; index >= 0; index--) {
    const operand = operands[index]!;
    if (operand.written !== wanted) continue;
    if (operand.isImplicit || operand.isDef || wanted !== isa.special.exec || opcode.isSALU || opcode.isSMEM)
      return true;
  }
  return false;
}

/** Reports the registers that are written as their low half, and gives the others. */
function stillMissing(subject: Subject, operands: readonly PhysicalOperand[], wanted: readonly Register[]): Register[] {
  const { vcc, vccLo, exec, execLo } = subject.isa.special;
  return wanted.filter((register) => {
    if (has(subject, operands, register)) return false;
    const low = register === vcc ? vccLo : register === exec ? execLo : undefined;
    const half = operands.find(({ written, isImplicit }) => isImplicit && written === low);
    if (!half) return true;
    const [whole, isPrinted] = [register.toString(), register === vcc];
    const mend = rewrite(`Write ${whole} for each such ${half.written.toString()}`, [half.nameSpan, whole]);
    const reason = isPrinted ? '; llc prints $vcc_lo and cannot read it back' : '';
    subject.report(half.nameSpan, `This implicit operand must be ${whole} in wave32 too${reason}`, {
      mends: [{ ...mend, isSafe: true }],
      cause: whole,
    });
    return false;
  });
}

const invalidFlag: InstrCheck = {
  rules: [LINE_RULES['invalid-register-flag']],
  traits: Trait.rareFlag,
  checkInstr(subject) {
    const { operation, opcode } = subject;
    for (const operand of operation.operands) {
      if (!isRegisterOperand(operand)) continue;
      if (operand.isDef ? operand.isKilled : operand.isDead) reportMisplacedEnd(subject, operand);
      if (operand.flags & RegisterFlag.debugUse && !opcode.isDebug) {
        const mends = [droppingFlag(operation, operand, 'debug-use')];
        subject.report(operand.nameSpan, "'debug-use' belongs on debug instructions only", { mends });
      }
    }
  },
};

function reportMisplacedEnd(subject: Subject, operand: RegisterOperand): void {
  const { operation } = subject;
  const [wrong, right, role] = operand.isDef ? ['killed', 'dead', 'definition'] : ['dead', 'killed', 'use'];
  const span = flagSpan(operation, operand, wrong);
  const word = { start: span.start, end: span.start + wrong.length };
  const swap = operand.isDead && operand.isKilled ? [] : [rewrite(`Write '${right}'`, [word, right])];
  const mends = [droppingFlag(operation, operand, wrong), ...swap];
  subject.report(word, `A ${role} cannot be '${wrong}'; its flag is '${right}'`, { mends });
}

const invalidTie = defineRule({
  code: 'syntax/invalid-tied-def',
  explanation:
    '`(tied-def N)` stands on a use, and N is the position of a definition that has no other tie, counted from 0.',
  traits: Trait.rareFlag,
  checkInstr(subject) {
    const { operation } = subject;
    const taken = new Set<number>();
    for (const operand of operation.operands) {
      if (!isRegisterOperand(operand) || operand.tiedDef === undefined) continue;
      const fault = faultOfTie(subject, operand, operand.tiedDef, taken);
      taken.add(operand.tiedDef);
      if (fault)
        subject.report(operand, fault, { mends: [rewrite('Remove the tie', [tieSpan(operation, operand), ''])] });
    }
  },
});

function faultOfTie(
  { operation }: Subject,
  use: RegisterOperand,
  position: number,
  taken: ReadonlySet<number>,
): string | undefined {
  const other = operation.operands[position];
  if (use.isDef) return 'A tie is written on the use, not on the definition';
  if (!other) return `There is no operand ${position}; they count from 0 to ${operation.operands.length - 1}`;
  if (!isRegisterOperand(other) || !other.isDef) return `Operand ${position} is not a definition`;
  return taken.has(position) ? `Operand ${position} is tied already` : undefined;
}

const shortShuffle: InstrCheck = {
  rules: [LINE_RULES['syntax-error']],
  concerns: ({ name }) => name === 'G_SHUFFLE_VECTOR',
  checkInstr(subject) {
    const mask = subject.operation.explicit.at(-1);
    if (mask?.kind === 'form' && !mask.argument.text.includes(','))
      subject.report(mask, 'A shuffle mask needs two elements or more');
  },
};

export const OPERAND_SYNTAX_RULES: readonly InstrCheck[] = [missingImplicit, invalidFlag, invalidTie, shortShuffle];
