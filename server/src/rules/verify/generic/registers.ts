// What a register without a class may do, and at which stage.
import { bitsOfRegister } from '../../../analysis/lanes.ts';
import { setClass } from '../../../fixes/annotations.ts';
import { insertAfter, insertBefore, replaceSpan } from '../../../frontend/mir/lines.ts';
import { unusedRegisterNumber } from '../../../fixes/phis.ts';
import type { MachineOperand, PhysicalOperand, VirtualOperand } from '../../../mir/operand.ts';
import type { Register } from '../../../target/register.ts';
import { booleanAt } from '../../../frontend/mir/header.ts';
import { defineRule } from '../../define.ts';
import { droppingFlag } from '../../operation/mends.ts';
import { Trait, type Mend } from '../../operation/rule.ts';
import type { Subject } from '../../operation/subject.ts';
import { isCommonGeneric, retyping, typedOf } from './typed.ts';

function isClassless(subject: Subject, operand: MachineOperand): operand is VirtualOperand {
  if (operand.kind !== 'virtual') return false;
  const { className, type, isUncertain, defs } = subject.registerOf(operand);
  // A debug value may name a register that is gone.
  if (type === undefined || isUncertain || (subject.opcode.isDebug && defs.length === 0)) return false;
  return className === undefined || className === '_' || subject.isa.registerBanks.includes(className);
}

function says(subject: Subject, property: string): boolean {
  return booleanAt(subject.scope.fn.header, property) === true;
}

export const genericAfterSelect = defineRule({
  code: 'verify/generic-after-select',
  explanation:
    'A function that says `selected: true` may hold no `G_` opcode, and each of its registers needs a class.',
  isStructural: true,
  checkInstr(subject) {
    const { opcode, operation } = subject;
    if ((!opcode.isGeneric && !operation.hasVirtualRegisters) || !says(subject, 'selected')) return;
    const classless = operation.operands.find((operand) => isClassless(subject, operand));
    const details = { cause: 'selected' };
    if (isCommonGeneric(opcode)) {
      subject.report(
        operation.opcodeWord,
        `${opcode.name} is generic, but the function says 'selected: true'`,
        details,
      );
    } else if (classless) {
      subject.report(classless, `%${classless.name} has no class, but the function says 'selected: true'`, details);
    }
  },
});

export const missingRegisterBank = defineRule({
  code: 'verify/missing-register-bank',
  explanation:
    'In a function that says `regBankSelected: true`, each generic register needs a bank. The fixes give it one.',
  traits: Trait.virtual,
  checkInstr(subject) {
    for (const operand of subject.operation.operands) {
      if (!isClassless(subject, operand)) continue;
      const { name, className = '_', type } = subject.registerOf(operand);
      if (className !== '_' || !says(subject, 'regBankSelected')) continue;
      const mends = [...(type === 's1' ? ['vcc'] : []), 'vgpr', 'sgpr'].map((bank): Mend => ({
        title: `Put %${name} in the ${bank} bank`,
        edits: (_, fn) => setClass(fn, name, bank),
      }));
      subject.report(operand, `%${name} has no bank, but the function says 'regBankSelected: true'`, {
        cause: name,
        mends,
      });
    }
  },
});

export const genericRegisterUse = defineRule({
  code: 'verify/generic-register-use',
  explanation:
    'A register with a type but no class cannot be `undef`, take a subregister index, fill an operand that asks for ' +
    'a class, or be wider than its bank.',
  traits: Trait.virtual,
  checkInstr(subject) {
    const { operation } = subject;
    for (const operand of operation.operands) {
      if (!isClassless(subject, operand)) continue;
      const { name, className = '_', defs } = subject.registerOf(operand);
      const position = operation.explicit.indexOf(operand);
      const needed = subject.slotClass(position);
      const bits = typedOf(subject, operand)?.bits ?? 0;
      if (operand.isUndef) {
        const mends = defs.length > 0 ? [droppingFlag(operation, operand, 'undef')] : [];
        subject.report(operand, `%${name} is generic and cannot be undef; define it with G_IMPLICIT_DEF`, { mends });
      } else if (operand.subregister) {
        subject.report(operand, `%${name} is generic and has no subregisters; take it apart with G_UNMERGE_VALUES`);
      } else if (needed) {
        const own = needed.isAllocatable
          ? needed
          : subject.isa.registerClass(needed.bits === 32 ? 'vgpr_32' : `vreg_${needed.bits}_align2`);
        const mends: Mend[] = own?.isSubclassOf(needed)
          ? [{ title: `Give %${name} the class ${own.name}`, edits: (_, fn) => setClass(fn, name, own.name) }]
          : [];
        subject.report(operand, `%${name} has no class, but ${subject.slotOf(position)} needs ${needed.name}`, {
          mends,
        });
      } else if (className !== '_' && bits > (className === 'vcc' ? 64 : 1024)) {
        subject.report(operand, `%${name} has ${bits} bits, more than the ${className} bank holds`, { cause: name });
      }
    }
  },
});

export const genericPhysicalRegister = defineRule({
  code: 'verify/generic-physical-register',
  explanation: 'A `G_` opcode takes only virtual registers. The fix passes the physical ones through copies.',
  concerns: isCommonGeneric,
  isStructural: true,
  checkInstr(subject) {
    const physical = subject.operation.operands.filter((operand) => operand.kind === 'physical');
    if (!physical[0]) return;
    const isCopyable = !subject.opcode.isPhi && physical.every(({ isImplicit }) => !isImplicit);
    subject.report(
      physical[0],
      `${subject.opcode.name} takes only virtual registers, not ${subject.nameOf(physical[0])}`,
      {
        mends: isCopyable ? [copying(subject, physical)] : [],
      },
    );
  },
});

function copying(subject: Subject, physical: readonly PhysicalOperand[]): Mend {
  const { operation, opcode } = subject;
  const slotOf = (operand: MachineOperand): string | undefined =>
    opcode.operands[operation.explicit.indexOf(operand)]?.type;
  const hasBanks = says(subject, 'regBankSelected');
  const annotations = physical.map((operand) => {
    const { file, bits } = operand.register;
    const twin = operation.explicit.find((other) => other.kind === 'virtual' && slotOf(other) === slotOf(operand));
    return `:${hasBanks ? (file === 'scalar' ? 'sgpr' : file) : '_'}(${typedOf(subject, twin)?.text ?? `s${bits}`})`;
  });
  const edits: Mend['edits'] = (instruction, fn) => {
    const first = unusedRegisterNumber(fn);
    return physical.flatMap((operand, index) => {
      const [name, own] = [`%${first + index}`, operation.textOf(operand)];
      const definition = name + annotations[index];
      return operand.isDef
        ? [replaceSpan(instruction.line, operand, definition), insertAfter(fn, instruction, [`${own} = COPY ${name}`])]
        : [
            insertBefore(fn, instruction, [`${definition} = COPY ${own}`]),
            replaceSpan(instruction.line, operand, name),
          ];
    });
  };
  return { title: `COPY the physical register${physical.length > 1 ? 's' : ''} first`, edits };
}

export const copyTypeMismatch = defineRule({
  code: 'verify/copy-type-mismatch',
  explanation: 'A `COPY` between two typed registers needs equal types; with one typed register, equal sizes.',
  concerns: ({ name }) => name === 'COPY',
  traits: Trait.virtual,
  checkInstr(subject) {
    const [result, source] = subject.operation.explicit;
    const [to, from] = [typedOf(subject, result), typedOf(subject, source)];
    if (to && from) {
      if (to.text === from.text) return;
      return subject.report(from.operand, `COPY cannot turn ${from.label} into ${to.text}`, {
        mends: retyping(to, from.text),
      });
    }
    const [typed, other] = to ? [to, source] : [from, result];
    if (!typed || !other || typed.operand.subregister) return;
    const bits = other.kind === 'virtual' ? untypedBits(subject, other) : subject.bitsOf(other);
    if (!bits || bits === typed.bits || (other.kind === 'physical' && holdsNarrowType(other.register, typed.text)))
      return;
    subject.report(
      source!,
      `COPY needs equal sizes, but ${typed.label} has ${typed.bits} bits and ${subject.nameOf(other)} has ${bits}`,
      {
        mends: to && retyping(to, `s${bits}`),
      },
    );
  },
});

/** A 16-bit value takes a 32-bit register, and a lane mask is an `s1`. */
function holdsNarrowType({ bits, file }: Register, type: string): boolean {
  return type === 's16' ? bits === 32 : type === 's1' && file === 'scalar' && (bits === 32 || bits === 64);
}

function untypedBits(subject: Subject, operand: VirtualOperand): number | undefined {
  const register = subject.registerOf(operand);
  return operand.subregister || register.type || register.isUncertain
    ? undefined
    : bitsOfRegister(subject.isa, register);
}
