// What llc's parser asks of an instruction's operands once it has read them.
import type { Fix } from '../../fixes/fix.ts';
import { printOperand } from '../../frontend/mir/print.ts';
import { physicalOperand } from '../../mir/build-mi.ts';
import { isRegisterOperand, RegisterFlag, type PhysicalOperand, type RegisterOperand } from '../../mir/operand.ts';
import type { Register } from '../../target/register.ts';
import { defineRule } from '../define.ts';
import { droppingFlag, respelling, untying } from '../operation/syntax-fixes.ts';
import { Trait } from '../operation/traits.ts';
import type { InstrVerifier, InstrCheck } from '../operation/verifier.ts';
import { listOf } from '../../support/wording.ts';
import { LINE_RULES } from './line-errors.ts';
import { spanOfFlag } from '../../frontend/mir/instr-editor.ts';

const missingImplicit = defineRule({
  code: 'syntax/missing-implicit-operand',
  explanation:
    "Each implicit operand of the opcode's MCInstrDesc must be written, with exactly that register: `$vcc` and `$exec` " +
    'in wave32 too, although llc prints `$vcc_lo`. The fix adds them, or widens every such `$vcc_lo` of the function.',
  concerns: ({ implicitDefs, implicitUses, isCall }) => !isCall && implicitDefs.length + implicitUses.length > 0,
  restsOn: 'tables',
  checkInstr(verifier) {
    const { operation, opcode } = verifier;
    const { writes, reads } = operation;
    if (hasAll(verifier, writes, opcode.implicitDefs) && hasAll(verifier, reads, opcode.implicitUses)) return;
    const { implicit, def } = RegisterFlag;
    const missing = [
      ...stillMissing(verifier, writes, opcode.implicitDefs).map((register) =>
        physicalOperand(register, implicit | def),
      ),
      ...stillMissing(verifier, reads, opcode.implicitUses).map((register) => physicalOperand(register, implicit)),
    ];
    if (missing.length === 0) return;
    const texts = missing.map((operand) => printOperand(operand));
    verifier.report(
      { ...operation.opcodeWord },
      `${opcode.name} also needs ${listOf(texts.map((text) => `'${text}'`))}`,
      {
        fixes: () => [
          verifier.fix(`Add '${texts.join(', ')}'`, ({ mir }) => mir.addOperands(missing), { isSafe: true }),
        ],
      },
    );
  },
});

function hasAll(verifier: InstrVerifier, operands: readonly PhysicalOperand[], wanted: readonly Register[]): boolean {
  for (let index = 0; index < wanted.length; index++) if (!has(verifier, operands, wanted[index]!)) return false;
  return true;
}

/** The parser takes an explicit operand for an implicit one, but the verifier wants a vector instruction's EXEC implicit. */
function has({ opcode, isa }: InstrVerifier, operands: readonly PhysicalOperand[], wanted: Register): boolean {
  for (let index = operands.length - 1; index >= 0; index--) {
    const operand = operands[index]!;
    if (operand.written !== wanted) continue;
    if (operand.isImplicit || operand.isDef || wanted !== isa.special.exec || opcode.isSALU || opcode.isSMEM)
      return true;
  }
  return false;
}

/** Reports the registers that are written as their low half, and gives the others. */
function stillMissing(
  verifier: InstrVerifier,
  operands: readonly PhysicalOperand[],
  wanted: readonly Register[],
): Register[] {
  const { vcc, vccLo, exec, execLo } = verifier.isa.special;
  return wanted.filter((register) => {
    if (has(verifier, operands, register)) return false;
    const low = register === vcc ? vccLo : register === exec ? execLo : undefined;
    const half = operands.find(({ written, isImplicit }) => isImplicit && written === low);
    if (!half) return true;
    const [whole, isPrinted] = [register.toString(), register === vcc];
    const title = `Write ${whole} for each such ${half.written.toString()}`;
    const reason = isPrinted ? '; llc prints $vcc_lo and cannot read it back' : '';
    verifier.report(half.nameSpan, `This implicit operand must be ${whole} in wave32 too${reason}`, {
      fixes: () => [verifier.fix(title, (fix) => fix.setReg(half, register), { isSafe: true })],
      cause: whole,
    });
    return false;
  });
}

const invalidFlag: InstrCheck = {
  rules: [LINE_RULES['invalid-register-flag']],
  traits: Trait.rareFlag,
  checkInstr(verifier) {
    const { operation, opcode } = verifier;
    for (const operand of operation.operands) {
      if (!isRegisterOperand(operand)) continue;
      if (operand.isDef ? operand.isKilled : operand.isDead) reportMisplacedEnd(verifier, operand);
      if (operand.flags & RegisterFlag.debugUse && !opcode.isDebug) {
        const fixes = (): Fix[] => [droppingFlag(verifier, operand, 'debug-use')];
        verifier.report(operand.nameSpan, "'debug-use' belongs on debug instructions only", { fixes });
      }
    }
  },
};

function reportMisplacedEnd(verifier: InstrVerifier, operand: RegisterOperand): void {
  const { operation } = verifier;
  const [wrong, right, role] = operand.isDef
    ? (['killed', 'dead', 'definition'] as const)
    : (['dead', 'killed', 'use'] as const);
  const word = spanOfFlag(operation, operand, wrong);
  const swapped = operand.isDead && operand.isKilled ? [] : [right];
  const fixes = (): Fix[] => [droppingFlag(verifier, operand, wrong), ...respelling(verifier, word, swapped)];
  verifier.report(word, `A ${role} cannot be '${wrong}'; its flag is '${right}'`, { fixes });
}

const invalidTie = defineRule({
  code: 'syntax/invalid-tied-def',
  explanation:
    '`(tied-def N)` goes on a use, and N is the position of a definition that has no other tie, counted from 0.',
  traits: Trait.rareFlag,
  checkInstr(verifier) {
    const { operation } = verifier;
    const taken = new Set<number>();
    for (const operand of operation.operands) {
      if (!isRegisterOperand(operand) || operand.tiedDef === undefined) continue;
      const fault = faultOfTie(verifier, operand, operand.tiedDef, taken);
      taken.add(operand.tiedDef);
      if (fault)
        verifier.report(operand, fault, {
          fixes: () => [untying(verifier, operand)],
        });
    }
  },
});

function faultOfTie(
  { operation }: InstrVerifier,
  use: RegisterOperand,
  position: number,
  taken: ReadonlySet<number>,
): string | undefined {
  const other = operation.operands[position];
  if (use.isDef) return 'A tie is written on the use, not on the definition';
  if (!other) return `There is no operand ${position}; they count from 0 to ${operation.operands.length - 1}`;
  if (!isRegisterOperand(other) || !other.isDef) return `Operand ${position} is not a definition`;
  return taken.has(position) ? `Operand ${position} is already tied` : undefined;
}

const shortShuffle: InstrCheck = {
  rules: [LINE_RULES['syntax-error']],
  concerns: ({ name }) => name === 'G_SHUFFLE_VECTOR',
  checkInstr(verifier) {
    const mask = verifier.operation.explicit.at(-1);
    if (mask?.kind === 'form' && !mask.argument.text.includes(','))
      verifier.report(mask, 'A shuffle mask needs two elements or more');
  },
};

export const OPERAND_SYNTAX_RULES: readonly InstrCheck[] = [missingImplicit, invalidFlag, invalidTie, shortShuffle];
