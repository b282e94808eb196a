// The classes, banks, types and subregister indices that virtual registers are written with.
import { virtualRegistersOf, type RegisterAttributes } from '../../analysis/virtual-registers.ts';
import type { Fix } from '../../fixes/fix.ts';
import type { VirtualOperand } from '../../mir/operand.ts';
import { defineRule } from '../define.ts';
import { didYouMean, nearestNames } from '../nearest.ts';
import { allocatableWithin } from '../../target/register-classes.ts';
import { reclassing } from '../operation/classes.ts';
import { respelling } from '../operation/syntax-fixes.ts';
import { Trait } from '../operation/traits.ts';
import type { InstrVerifier, InstrCheck } from '../operation/verifier.ts';
import { classSuggestions, isClassOrBank } from './suggestions.ts';

function eachVirtual(
  check: (verifier: InstrVerifier, operand: VirtualOperand, register: RegisterAttributes) => void,
): InstrCheck['checkInstr'] {
  return (verifier) => {
    for (const operand of verifier.operation.operands) {
      if (operand.kind === 'virtual') check(verifier, operand, verifier.registerOf(operand));
    }
  };
}

export const unknownClass = defineRule({
  code: 'syntax/unknown-register-class',
  explanation: 'There is no register class or bank of this name. Names are in lower case.',
  traits: Trait.rareRegister,
  restsOn: 'tables',
  checkInstr: eachVirtual((verifier, { registerClass: word }) => {
    if (!word || isClassOrBank(word.text, verifier.isa)) return;
    const names = classSuggestions(word.text, verifier.isa);
    const details = {
      fixes: () => respelling(verifier, word, names),
      cause: word.text,
      isLikelyTypo: names.length > 0,
    };
    verifier.report(word, `There is no register class or bank '${word.text}'${didYouMean(names)}`, details);
  }),
});

export const unallocatableClass = defineRule({
  code: 'syntax/unallocatable-class',
  explanation: 'The class only describes what an operand takes; a virtual register needs one that can be allocated.',
  traits: Trait.rareRegister,
  checkInstr: eachVirtual((verifier, { registerClass: word, name }, { isDeclared, className }) => {
    const found = word && verifier.isa.registerClass(word.text);
    if (!found || found.isAllocatable || (isDeclared && className === word.text)) return;
    const within = allocatableWithin(verifier.isa, found);
    const details = { fixes: () => (within ? [reclassing(verifier, name, within)] : []), cause: name };
    verifier.report(word, `No virtual register can be a ${word.text}: it only describes operands`, details);
  }),
});

export const missingClass = defineRule({
  code: 'syntax/missing-register-class',
  explanation:
    'A virtual register needs a class or bank, on any of its operands or in `registers:`. llc never takes it from the opcode.',
  traits: Trait.rareRegister,
  checkInstr: eachVirtual((verifier, operand, { name, className, isUncertain, isDeclared, isDefined }) => {
    if (className !== undefined || isUncertain || isDeclared || verifier.scope.fn.info.isBroken) return;
    const message = `%${name} has no register class${isDefined ? '' : ', and nothing defines it'}`;
    const names = !isDefined && /\D/.test(name) ? nearestNames(name, classedNames(verifier)) : [];
    const spelled = names.map((other) => `%${other}`);
    verifier.report(operand, message + didYouMean(spelled), {
      fixes: () => [...respelling(verifier, operand.nameSpan, spelled), ...annotating(verifier, operand)],
      cause: name,
    });
  }),
});

function* classedNames({ scope }: InstrVerifier): Iterable<string> {
  for (const { name, className } of virtualRegistersOf(scope.fn).values()) if (className !== undefined) yield name;
}

function annotating(verifier: InstrVerifier, operand: VirtualOperand): Fix[] {
  const slotClass = operand.subregister ? undefined : verifier.slotClass(verifier.operation.explicit.indexOf(operand));
  const name = operand.type ? '_' : slotClass && allocatableWithin(verifier.isa, slotClass)?.name;
  if (!name) return [];
  const title = `Write '%${operand.name}:${name}'`;
  return [verifier.fix(title, ({ mir }) => mir.setRegClass(operand, name), { isIndependent: false })];
}

const conflictingClass = defineRule({
  code: 'syntax/conflicting-register-class',
  explanation: 'All annotations of a virtual register must name the same class or bank.',
  traits: Trait.rareRegister,
  checkInstr: eachVirtual((verifier, { registerClass: word, name }, { className }) => {
    if (!word || word.text === className || !isClassOrBank(className!, verifier.isa)) return;
    verifier.report(word, `%${name} is already a '${className}', not a '${word.text}'`, {
      fixes: () => respelling(verifier, word, [className!]),
    });
  }),
});

const unknownSubregister = defineRule({
  code: 'syntax/unknown-subregister',
  explanation: 'There is no subregister index of this name.',
  traits: Trait.virtual | Trait.reference,
  restsOn: 'tables',
  isPerOperand: true,
  checkInstr(verifier) {
    const { isa } = verifier;
    for (const operand of verifier.operation.operands) {
      const word =
        operand.kind === 'virtual' ? operand.subregister : operand.kind === 'subreg' ? operand.name : undefined;
      if (!word || isa.subregisterIndex(word.text)) continue;
      const own = operand.kind === 'virtual' ? verifier.classOf(operand) : undefined;
      const parts = isa.subregisterIndices().filter((index) => own?.supports(index) ?? true);
      const names = nearestNames(
        word.text,
        parts.map(({ name }) => name),
      );
      verifier.report(word, `There is no subregister index '${word.text}'${didYouMean(names)}`, {
        fixes: () => respelling(verifier, word, names),
        isLikelyTypo: names.length > 0,
      });
    }
  },
});

const missingType = defineRule({
  code: 'syntax/missing-type',
  explanation:
    'A register that has a bank or `_` in place of a class needs a type such as `(s32)` where it is defined.',
  traits: Trait.rareRegister,
  checkInstr: eachVirtual((verifier, operand, { name, className, type, isDeclared, isUncertain }) => {
    if (!operand.isDef || operand.type || (className !== '_' && !verifier.isa.registerBanks.includes(className!)))
      return;
    const isKnownHere = operand.registerClass !== undefined || isDeclared || (type === undefined && !isUncertain);
    // An annotation further down does not count yet.
    const { occurrences } = virtualRegistersOf(verifier.scope.fn).get(name)!;
    const annotatedAt = occurrences.find((each) => each.operand.registerClass)?.instruction.line ?? Infinity;
    verifier.report(
      operand,
      `%${name} is a generic register, so its definition needs a type such as (${type ?? 's32'})`,
      {
        fixes: () =>
          type === undefined ? [] : [verifier.fix(`Add '(${type})'`, ({ mir }) => mir.setType(operand, type))],
        holdsAt: ({ line }) => isKnownHere || annotatedAt < line,
      },
    );
  }),
});

const conflictingType = defineRule({
  code: 'syntax/conflicting-type',
  explanation: 'A virtual register has one type wherever it is written.',
  traits: Trait.rareRegister,
  checkInstr: eachVirtual((verifier, operand, { type }) => {
    const { type: word, name } = operand;
    if (!word || word.text === type || word.text.replace(/\s/g, '') === type!.replace(/\s/g, '')) return;
    verifier.report(word, `%${name} already has the type ${type}, not ${word.text}`, {
      fixes: () => verifier.fixIfValid(`Write '${type}'`, ({ mir }) => mir.setType(operand, type!)),
    });
  }),
});

export const VIRTUAL_REGISTER_RULES: readonly InstrCheck[] = [
  unknownClass,
  unallocatableClass,
  missingClass,
  conflictingClass,
  unknownSubregister,
  missingType,
  conflictingType,
];
