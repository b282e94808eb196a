// Operands that name something outside the body: the IR, the header's objects, or LLVM's own tables.
import type { Fix } from '../../fixes/fix.ts';
import { insertLinesAbove, insertLinesBelow, replaceSpan } from '../../frontend/mir/lines.ts';
import type { MachineFunction } from '../../mir/machine-function.ts';
import type { InstrPart, MachineOperand, NamedReference, ObjectReference, OperandWord } from '../../mir/operand.ts';
import { itemsAt } from '../../frontend/mir/header.ts';
import type { TextEdit } from '../../text/source.ts';
import { INSTRUCTION_FLAGS, instructionFlagsOf, MEMORY_FLAGS, SPELLINGS } from '../../release/dialect.ts';
import { isIn, LATEST } from '../../release/lifetime.ts';
import { problemInWords } from '../../target/wait-words.ts';
import { defineRule } from '../define.ts';
import { didYouMean, nearestNames } from '../nearest.ts';
import { OBJECT_LISTS } from '../../frontend/mir/function-info.ts';
import { respelling } from '../operation/syntax-fixes.ts';
import type { InstrVerifier, InstrCheck } from '../operation/verifier.ts';
import { Trait } from '../operation/traits.ts';
import { asMir } from '../../frontend/mir/mir-function.ts';

export const undefinedIrName = defineRule({
  code: 'syntax/undefined-ir-name',
  explanation:
    'The embedded IR lacks this global, value, block or metadata node. The fix drops the name or uses the most similar one.',
  traits: Trait.reference | Trait.memory,
  checkInstr(verifier) {
    const { operands, memory } = verifier.operation;
    for (let at = 0; at < operands.length; at++) {
      const operand = operands[at]!;
      if (operand.kind === 'global' || operand.kind === 'ir-block') checkIrName(verifier, operand);
      else if (operand.kind === 'metadata') checkMetadata(verifier, operand);
    }
    for (let at = 0; at < memory.length; at++) {
      const { pointer, metadata } = memory[at]!;
      if (pointer?.kind === 'global' || pointer?.kind === 'ir') checkIrName(verifier, pointer);
      for (let next = 0; next < metadata.length; next++) checkMetadata(verifier, metadata[next]!.node);
    }
  },
});

function checkIrName(verifier: InstrVerifier, reference: NamedReference): void {
  const { scope } = verifier;
  const { context } = scope;
  const { kind, name } = reference;
  // The IR may leave the number of an unnamed value or block unwritten.
  if (kind !== 'global' && (context.hasIr || kind === 'ir-block') && startsWithDigit(name.text)) return;
  const known = kind === 'global' ? context.globals : scope.irNames?.[kind === 'ir' ? 'values' : 'blocks'];
  if (!known || known.has(name.text)) return;
  const names = context.hasIr ? nearestNames(name.text, known.keys()) : [];
  const written = kind === 'global' ? `@${name.text}` : `%${name.text}`;
  const owner = kind === 'global' ? 'The IR' : 'The IR function';
  const message = context.hasIr
    ? `${owner} has no ${written}${didYouMean(names)}`
    : `This file has no IR to define ${written}`;
  const fixes = (): Fix[] => [...respelling(verifier, name, names), ...droppingPointer(verifier, reference)];
  verifier.report(reference, message, { fixes, cause: written });
}

function startsWithDigit(text: string): boolean {
  const code = text.charCodeAt(0);
  return code >= 48 && code <= 57;
}

function droppingPointer(verifier: InstrVerifier, reference: NamedReference): Fix[] {
  const pointer = verifier.operation.spanOf(reference);
  const { text } = verifier.operation;
  const before = /\s*(?:from|into|on)\s*$/.exec(text.slice(0, pointer.start));
  const end = pointer.end + /^(?:\s*[-+]\s*\d+)?/.exec(text.slice(pointer.end))![0].length;
  return before ? [verifier.fix('Remove the IR value', (fix) => fix.mir.write({ start: before.index, end }, ''))] : [];
}

function checkMetadata(verifier: InstrVerifier, node: OperandWord): void {
  const { context, fn } = verifier.scope;
  if (context.metadata.has(node.text) || !/^!\d+$/.test(node.text) || fn.info.isBroken) return;
  const own = itemsAt(asMir(fn).header, 'machineMetadataNodes');
  if (own.some((row) => row.kind === 'scalar' && row.value.split(/[\s=]/, 1)[0] === node.text)) return;
  verifier.report(node, `Neither the IR nor 'machineMetadataNodes:' defines ${node.text}`, { cause: node.text });
}

export const undefinedObject = defineRule({
  code: 'syntax/undefined-stack-object',
  explanation:
    'The header does not declare this stack object, constant or jump table. The fix declares a stack object of 4 bytes. ' +
    'A stale `scavengeFI`, which llc itself prints, has this code too.',
  traits: Trait.reference | Trait.memoryName,
  checkInstr(verifier) {
    for (const operand of verifier.operation.operands) if (isObject(operand)) checkObject(verifier, operand);
    for (const { pointer } of verifier.operation.memory)
      if (pointer && isObject(pointer)) checkObject(verifier, pointer);
  },
});

function isObject(operand: MachineOperand): operand is ObjectReference {
  return operand.kind in OBJECT_LISTS;
}

function checkObject(verifier: InstrVerifier, reference: ObjectReference): void {
  const { kind, number, irName } = reference;
  const { scope } = verifier;
  const row = scope.fn.info.objects[kind].get(number);
  const declaredName = row?.name;
  if ((row && (!irName || irName.text === declaredName)) || scope.fn.info.isBroken) return;
  const written = `%${kind}.${number}`;
  const [list] = OBJECT_LISTS[kind];
  if (row) {
    const fixes = (): Fix[] => [
      verifier.fix('Remove the name', (fix) => {
        const { start, end } = verifier.operation.spanOf(irName!);
        fix.mir.write({ start: start - 1, end }, '');
      }),
    ];
    return verifier.report(irName!, `${written} has ${declaredName ? `the name '${declaredName}'` : 'no name'}`, {
      fixes,
    });
  }
  const isDeclarable = (kind === 'stack' || kind === 'fixed-stack') && !irName;
  const fixes = (): Fix[] =>
    isDeclarable ? [{ title: `Declare it in '${list}:'`, edits: () => addingRow(scope.fn, list, number) }] : [];
  verifier.report(reference, `'${list}:' does not declare ${written}`, { fixes, cause: written });
}

function addingRow(fn: MachineFunction, list: string, id: number): TextEdit[] {
  const row = `{ id: ${id}, size: 4, alignment: 4 }`;
  const entry = asMir(fn).header.entries.find(({ key }) => key.value === list);
  if (!entry) return [insertLinesAbove(asMir(fn).body.key, [`${list}:`, `  - ${row}`])];
  const { line } = entry.key.range.start;
  const bracket = /^[^#[]*\[/.exec(fn.lines[line]!)?.[0].length;
  const hasRows = itemsAt(asMir(fn).header, list).length > 0;
  if (bracket !== undefined)
    return [replaceSpan(line, { start: bracket, end: bracket }, ` ${row}${hasRows ? ',' : ' '}`)];
  const indent = hasRows ? /^ */.exec(fn.lines.slice(line + 1).find((text) => /^ *-/.test(text)) ?? '')![0] : '  ';
  return [insertLinesBelow(fn, line, [`${indent}- ${row}`])];
}

const PREDICATES: Record<string, readonly string[]> = {
  intpred: 'eq ne sgt sge slt sle ugt uge ult ule'.split(' '),
  floatpred: 'false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true'.split(' '),
};

const unknownName = defineRule({
  code: 'syntax/unknown-name',
  explanation:
    'There is no flag, target index, intrinsic, predicate, counter or type of this name. ' +
    'llc prints `<unknown target flag>` on a long branch and cannot read it back; one fix removes all of those.',
  traits: Trait.reference | Trait.memoryName | Trait.instructionFlag | Trait.rareRegister,
  restsOn: 'tables',
  namesSomethingNew: true,
  checkInstr(verifier) {
    const { isa, operation } = verifier;
    for (const flag of operation.flags)
      if (!isIn(isa.major, INSTRUCTION_FLAGS.get(flag.text) ?? { since: LATEST }))
        checkName(verifier, flag, flag.text, 'instruction flag', instructionFlagsOf(isa.major));
    for (const operand of operation.operands) {
      if (operand.kind === 'virtual' && operand.type) checkType(verifier, operand.type);
      const problem = operand.kind === 'mnemonic' && problemInWords(verifier.target, operation.opcode, operand.text);
      if (problem) verifier.report(operand, problem[0] + didYouMean([problem[1]]), { isLikelyTypo: true });
      if ('targetFlags' in operand)
        for (const flag of operand.targetFlags ?? []) checkTargetFlag(verifier, operand, flag);
      if (operand.kind !== 'form') continue;
      const { name, argument } = operand;
      const text = argument.text.trim();
      if (name === 'target-index') checkName(verifier, argument, text, 'target index', isa.targetIndices);
      else if (name in PREDICATES) checkName(verifier, argument, text, 'predicate', PREDICATES[name]!);
      else if (name === 'intrinsic' && !isa.intrinsic(text.slice(1).replaceAll('"', ''))) {
        checkName(
          verifier,
          argument,
          text,
          'intrinsic',
          isa.intrinsicNames().map((each) => `@${each}`),
        );
      }
    }
    for (const { flags } of operation.memory) {
      for (const flag of flags) {
        const isQuoted = flag.to - flag.from > flag.text.length;
        if (!isQuoted) checkName(verifier, flag, flag.text, 'memory flag', MEMORY_FLAGS);
        else
          checkName(
            verifier,
            flag,
            `"${flag.text}"`,
            'memory flag',
            isa.memoryTargetFlags.map((each) => `"${each}"`),
          );
      }
    }
  },
});

function checkType(verifier: InstrVerifier, type: OperandWord): void {
  if (isIn(verifier.isa.major, SPELLINGS.integerAndFloatTypes) || !/[if]\d/.test(type.text)) return;
  checkName(verifier, type, type.text, 'type', [type.text.replace(/(?:i|b?f)(?=\d)/, 's')]);
}

function checkTargetFlag(verifier: InstrVerifier, operand: MachineOperand, flag: OperandWord): void {
  if (!flag.text.startsWith('<'))
    return checkName(verifier, flag, flag.text, 'target flag', verifier.isa.operandTargetFlags);
  const { start } = verifier.operation.spanOf(operand);
  const flagEnd = verifier.operation.spanOf(flag).end;
  const end = flagEnd + /^[^)]*\)\s*/.exec(verifier.operation.text.slice(flagEnd))![0].length;
  const fixes = (): Fix[] => [
    verifier.fix('Remove the flags that have no name', (fix) => fix.mir.write({ start, end }, '')),
  ];
  verifier.report(flag, 'llc has no name for this flag, and cannot read back what it printed', {
    fixes,
    cause: flag.text,
  });
}

function checkName(
  verifier: InstrVerifier,
  word: InstrPart,
  text: string,
  noun: string,
  known: readonly string[],
): void {
  if (known.includes(text)) return;
  const names = nearestNames(text, known);
  verifier.report(word, `There is no ${noun} ${text}${didYouMean(names)}`, {
    fixes: () => respelling(verifier, word, names),
    isLikelyTypo: names.length > 0,
  });
}

export const REFERENCE_RULES: readonly InstrCheck[] = [undefinedIrName, undefinedObject, unknownName];
