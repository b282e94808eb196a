// The classes, banks, types and subregister indices that virtual registers are written with.
import type { VirtualRegister } from '../../analysis/virtual-registers.ts';
import type { VirtualOperand } from '../../mir/operand.ts';
import type { Word } from '../../text/source.ts';
import { defineRule } from '../define.ts';
import { didYouMean, nearestNames } from '../nearest.ts';
import { allocatableWithin, reclassing } from '../operation/classes.ts';
import { insertion, rewrite } from '../operation/mends.ts';
import { Trait, type Mend, type InstrCheck } from '../operation/rule.ts';
import type { Subject } from '../operation/subject.ts';
import { classSuggestions, isClassOrBank } from './suggestions.ts';

function eachVirtual(
  check: (subject: Subject, operand: VirtualOperand, register: VirtualRegister) => void,
): InstrCheck['checkInstr'] {
  return (subject) => {
    for (const operand of subject.operation.operands) {
      if (operand.kind === 'virtual') check(subject, operand, subject.registerOf(operand));
    }
  };
}

export function respelling(word: Word, names: readonly string[]): Mend[] {
  return names.map((name) => rewrite(`Write '${name}'`, [word, name]));
}

export const unknownClass = defineRule({
  code: 'syntax/unknown-register-class',
  explanation: 'There is no register class or bank of this name. Names are in lower case.',
  traits: Trait.virtual,
  restsOn: 'tables',
  checkInstr: eachVirtual((subject, { registerClass: word }) => {
    if (!word || isClassOrBank(word.text, subject.isa)) return;
    const names = classSuggestions(word.text, subject.isa);
    const details = { mends: respelling(word, names), cause: word.text };
    subject.report(word, `There is no register class or bank '${word.text}'${didYouMean(names)}`, details);
  }),
});

export const unallocatableClass = defineRule({
  code: 'syntax/unallocatable-class',
  explanation: 'The class only describes what an operand takes; a virtual register needs one that can be allocated.',
  traits: Trait.virtual,
  checkInstr: eachVirtual((subject, { registerClass: word, name }, { declaration, className }) => {
    const found = word && subject.isa.registerClass(word.text);
    if (!found || found.isAllocatable || (declaration && className === word.text)) return;
    const within = allocatableWithin(subject.isa, found);
    const details = { mends: within ? [reclassing(name, within)] : [], cause: name };
    subject.report(word, `No virtual register can be a ${word.text}: it only describes operands`, details);
  }),
});

export const missingClass = defineRule({
  code: 'syntax/missing-register-class',
  explanation:
    'A virtual register needs a class or bank, on any of its operands or in `registers:`. llc never takes it from the opcode.',
  traits: Trait.virtual,
  checkInstr: eachVirtual((subject, operand, { name, className, isUncertain, declaration, defs }) => {
    if (className !== undefined || isUncertain || declaration || subject.scope.fn.header.errors.length > 0) return;
    const message = `%${name} has no register class${defs.length === 0 ? ', and nothing defines it' : ''}`;
    const names = defs.length === 0 && /\D/.test(name) ? nearestNames(name, classedNames(subject)) : [];
    const spelt = names.map((other) => `%${other}`);
    const renames = spelt.map((text) => rewrite(`Write '${text}'`, [operand.nameSpan, text]));
    subject.report(operand, message + didYouMean(spelt), {
      mends: [...renames, ...annotating(subject, operand)],
      cause: name,
    });
  }),
});

function* classedNames({ scope }: Subject): Iterable<string> {
  for (const { name, className } of scope.registers.values()) if (className !== undefined) yield name;
}

function annotating(subject: Subject, operand: VirtualOperand): Mend[] {
  const slotClass = operand.subregister ? undefined : subject.slotClass(subject.operation.explicit.indexOf(operand));
  const name = operand.type ? '_' : slotClass && allocatableWithin(subject.isa, slotClass)?.name;
  if (!name) return [];
  const column = operand.subregister?.end ?? operand.nameEnd;
  return [{ ...rewrite(`Write '%${operand.name}:${name}'`, insertion(column, `:${name}`)), isLocal: false }];
}

const conflictingClass = defineRule({
  code: 'syntax/conflicting-register-class',
  explanation: 'All annotations of a virtual register must name the same class or bank.',
  traits: Trait.virtual,
  checkInstr: eachVirtual((subject, { registerClass: word, name }, { className }) => {
    if (!word || word.text === className || !isClassOrBank(className!, subject.isa)) return;
    subject.report(word, `%${name} is already a '${className}', not a '${word.text}'`, {
      mends: respelling(word, [className!]),
    });
  }),
});

const unknownSubregister = defineRule({
  code: 'syntax/unknown-subregister',
  explanation: 'There is no subregister index of this name.',
  traits: Trait.virtual | Trait.reference,
  restsOn: 'tables',
  checkInstr(subject) {
    const { isa } = subject;
    for (const operand of subject.operation.operands) {
      const word =
        operand.kind === 'virtual' ? operand.subregister : operand.kind === 'subreg' ? operand.name : undefined;
      if (!word || isa.subregisterIndex(word.text)) continue;
      const own = operand.kind === 'virtual' ? subject.classOf(operand) : undefined;
      const parts = isa.subregisterIndices().filter((index) => own?.supports(index) ?? true);
      const names = nearestNames(
        word.text,
        parts.map(({ name }) => name),
      );
      subject.report(word, `There is no subregister index '${word.text}'${didYouMean(names)}`, {
        mends: respelling(word, names),
      });
    }
  },
});

const missingType = defineRule({
  code: 'syntax/missing-type',
  explanation:
    'A register that has a bank or `_` in place of a class needs a type such as `(s32)` where it is defined.',
  traits: Trait.virtual,
  checkInstr: eachVirtual((subject, operand, { name, className, type, declaration, isUncertain, defs, uses }) => {
    if (!operand.isDef || operand.type || (className !== '_' && !subject.isa.registerBanks.includes(className!)))
      return;
    const isKnownHere = operand.registerClass ?? declaration ?? (type === undefined && !isUncertain);
    // An annotation further down does not count yet.
    const annotatedAt = Math.min(
      ...[defs, uses].map((all) => all.find((each) => each.operand.registerClass)?.instruction.line ?? Infinity),
    );
    subject.report(
      operand,
      `%${name} is a generic register, so its definition needs a type such as (${type ?? 's32'})`,
      {
        mends: type === undefined ? [] : [rewrite(`Add '(${type})'`, insertion(operand.end, `(${type})`))],
        holdsAt: ({ line }) => Boolean(isKnownHere) || annotatedAt < line,
      },
    );
  }),
});

const conflictingType = defineRule({
  code: 'syntax/conflicting-type',
  explanation: 'A virtual register has one type wherever it is written.',
  traits: Trait.virtual,
  checkInstr: eachVirtual((subject, { type: word, name }, { type }) => {
    if (!word || word.text === type || word.text.replace(/\s/g, '') === type!.replace(/\s/g, '')) return;
    subject.report(word, `%${name} already has the type ${type}, not ${word.text}`, {
      mends: subject.tried(`Write '${type}'`, [word, type!]),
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
