// What a register without a class may do, and at which stage.
import { bitsOfRegister } from '../../../analysis/lanes.ts';
import { setClass } from '../../../fixes/annotations.ts';
import type { Fix, BuildFix } from '../../../fixes/fix.ts';
import { unusedRegisterNumber } from '../../../fixes/phis.ts';
import { buildMI, virtualOperand } from '../../../mir/build-mi.ts';
import { RegisterFlag, type MachineOperand, type PhysicalOperand, type VirtualOperand } from '../../../mir/operand.ts';
import type { ParsedInstr } from '../../../mir/parsed-instr.ts';
import type { Register } from '../../../target/register.ts';
import { isSameType } from '../../../mir/generic-type.ts';
import { defineRule } from '../../define.ts';
import { droppingFlag } from '../../operation/syntax-fixes.ts';
import { Trait } from '../../operation/traits.ts';
import type { InstrVerifier } from '../../operation/verifier.ts';
import { isCommonGeneric, retyping, typedOf } from './typed.ts';
import type { Property } from '../../../mir/function-info.ts';

function isClassless(verifier: InstrVerifier, operand: MachineOperand): operand is VirtualOperand {
  if (operand.kind !== 'virtual') return false;
  const { className, type, isUncertain, isDefined } = verifier.registerOf(operand);
  // A debug value may name a register that is gone.
  if (type === undefined || isUncertain || (verifier.opcode.isDebug && !isDefined)) return false;
  return className === undefined || className === '_' || verifier.isa.registerBanks.includes(className);
}

function says(verifier: InstrVerifier, property: Property): boolean {
  return verifier.scope.fn.info[property] === true;
}

export const genericAfterSelect = defineRule({
  code: 'verify/generic-after-select',
  explanation:
    'A function that says `selected: true` may hold no `G_` opcode, and each of its registers needs a class.',
  traits: Trait.generic | Trait.rareRegister,
  isStructural: true,
  checkInstr(verifier) {
    const { opcode, operation } = verifier;
    if (!says(verifier, 'selected')) return;
    const classless = operation.operands.find((operand) => isClassless(verifier, operand));
    const details = { cause: 'selected' };
    if (isCommonGeneric(opcode)) {
      verifier.report(
        operation.opcodeWord,
        `${opcode.name} is generic, but the function says 'selected: true'`,
        details,
      );
    } else if (classless) {
      verifier.report(classless, `%${classless.name} has no class, but the function says 'selected: true'`, details);
    }
  },
});

export const missingRegisterBank = defineRule({
  code: 'verify/missing-register-bank',
  explanation:
    'In a function that says `regBankSelected: true`, each generic register needs a bank. The fixes give it one.',
  traits: Trait.rareRegister,
  checkInstr(verifier) {
    for (const operand of verifier.operation.operands) {
      if (!isClassless(verifier, operand)) continue;
      const { name, className = '_', type } = verifier.registerOf(operand);
      if (className !== '_' || !says(verifier, 'regBankSelected')) continue;
      const fixes = (): Fix[] =>
        [...(type === 's1' ? ['vcc'] : []), 'vgpr', 'sgpr'].map((bank): Fix => ({
          title: `Put %${name} in the ${bank} bank`,
          edits: () => setClass(verifier.scope.fn, name, bank),
        }));
      verifier.report(operand, `%${name} has no bank, but the function says 'regBankSelected: true'`, {
        cause: name,
        fixes,
      });
    }
  },
});

export const genericRegisterUse = defineRule({
  code: 'verify/generic-register-use',
  explanation:
    'A register with a type but no class cannot be `undef`, take a subregister index, fill an operand that asks for ' +
    'a class, or be wider than its bank.',
  traits: Trait.rareRegister,
  checkInstr(verifier) {
    const { operation } = verifier;
    for (const operand of operation.operands) {
      if (!isClassless(verifier, operand)) continue;
      const { name, className = '_', isDefined } = verifier.registerOf(operand);
      const position = operation.explicit.indexOf(operand);
      const needed = verifier.slotClass(position);
      const bits = typedOf(verifier, operand)?.bits ?? 0;
      if (operand.isUndef) {
        const fixes = (): Fix[] => (isDefined ? [droppingFlag(verifier, operand, 'undef')] : []);
        verifier.report(operand, `%${name} is generic and cannot be undef; define it with G_IMPLICIT_DEF`, { fixes });
      } else if (operand.subregister) {
        verifier.report(operand, `%${name} is generic and has no subregisters; take it apart with G_UNMERGE_VALUES`);
      } else if (needed) {
        const own = needed.isAllocatable
          ? needed
          : verifier.isa.registerClass(needed.bits === 32 ? 'vgpr_32' : `vreg_${needed.bits}_align2`);
        const fixes = (): Fix[] =>
          own?.isSubclassOf(needed)
            ? [
                {
                  title: `Give %${name} the class ${own.name}`,
                  edits: () => setClass(verifier.scope.fn, name, own.name),
                },
              ]
            : [];
        verifier.report(operand, `%${name} has no class, but ${verifier.slotOf(position)} needs ${needed.name}`, {
          fixes,
        });
      } else if (className !== '_' && bits > (className === 'vcc' ? 64 : 1024)) {
        verifier.report(operand, `%${name} has ${bits} bits, more than the ${className} bank holds`, { cause: name });
      }
    }
  },
});

export const genericPhysicalRegister = defineRule({
  code: 'verify/generic-physical-register',
  explanation: 'A `G_` opcode takes only virtual registers. The fix passes the physical ones through copies.',
  concerns: isCommonGeneric,
  isStructural: true,
  checkInstr(verifier) {
    const physical = verifier.operation.operands.filter((operand) => operand.kind === 'physical');
    if (!physical[0]) return;
    const isCopyable = !verifier.opcode.isPhi && physical.every(({ isImplicit }) => !isImplicit);
    verifier.report(
      physical[0],
      `${verifier.opcode.name} takes only virtual registers, not ${verifier.nameOf(physical[0])}`,
      {
        fixes: () => (isCopyable ? [copying(verifier, physical)] : []),
      },
    );
  },
});

function copying(verifier: InstrVerifier, physical: readonly PhysicalOperand[]): Fix {
  const { operation, opcode } = verifier;
  const slotOf = (operand: MachineOperand): string | undefined =>
    opcode.operands[operation.explicit.indexOf(operand)]?.type;
  const hasBanks = says(verifier, 'regBankSelected');
  const build: BuildFix = (fix) => {
    const first = unusedRegisterNumber(verifier.scope.fn);
    const copy = (to: MachineOperand, from: MachineOperand): ParsedInstr =>
      buildMI(verifier.target, 'COPY', [to, from]);
    for (const [index, operand] of physical.entries()) {
      const { file, bits } = operand.register;
      const sameType = operation.explicit.find(
        (other) => other.kind === 'virtual' && slotOf(other) === slotOf(operand),
      );
      const use = virtualOperand(`${first + index}`);
      const definition = virtualOperand(use.name, RegisterFlag.def, {
        registerClass: hasBanks ? (file === 'scalar' ? 'sgpr' : file) : '_',
        type: typedOf(verifier, sameType)?.text ?? `s${bits}`,
      });
      if (operand.isDef) fix.setOperand(operand, definition).insertAfter(copy(operand, use));
      else fix.insertBefore(copy(definition, operand)).setOperand(operand, use);
    }
  };
  return verifier.fix(`COPY the physical register${physical.length > 1 ? 's' : ''} first`, build, {
    isIndependent: false,
  });
}

export const copyTypeMismatch = defineRule({
  code: 'verify/copy-type-mismatch',
  explanation: 'A `COPY` between two typed registers needs equal types; with one typed register, equal sizes.',
  concerns: ({ name }) => name === 'COPY',
  traits: Trait.virtual,
  checkInstr(verifier) {
    const [result, source] = verifier.operation.explicit;
    const [to, from] = [typedOf(verifier, result), typedOf(verifier, source)];
    if (to && from) {
      if (isSameType(to, from)) return;
      return verifier.report(from.operand, `COPY cannot turn ${from.label} into ${to.text}`, {
        fixes: () => retyping(verifier, to, from.text),
      });
    }
    const [typed, other] = to ? [to, source] : [from, result];
    if (!typed || !other || typed.operand.subregister) return;
    const bits = other.kind === 'virtual' ? untypedBits(verifier, other) : verifier.bitsOf(other);
    if (!bits || bits === typed.bits || (other.kind === 'physical' && holdsNarrowType(other.register, typed.text)))
      return;
    verifier.report(
      source!,
      `COPY needs equal sizes, but ${typed.label} has ${typed.bits} bits and ${verifier.nameOf(other)} has ${bits}`,
      {
        fixes: () => (to ? retyping(verifier, to, `s${bits}`) : []),
      },
    );
  },
});

/** A 16-bit value takes a 32-bit register, and a lane mask is an `s1`. */
function holdsNarrowType({ bits, file }: Register, type: string): boolean {
  return type === 's16' ? bits === 32 : type === 's1' && file === 'scalar' && (bits === 32 || bits === 64);
}

function untypedBits(verifier: InstrVerifier, operand: VirtualOperand): number | undefined {
  const register = verifier.registerOf(operand);
  return operand.subregister || register.type || register.isUncertain
    ? undefined
    : bitsOfRegister(verifier.isa, register);
}
