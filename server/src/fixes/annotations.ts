// A register's class and type may be written at any of its mentions, and all must agree.
import { virtualRegistersOf } from '../analysis/virtual-registers.ts';
import type { MachineFunction } from '../mir/machine-function.ts';
import type { TextEdit } from '../text/source.ts';
import { idOf, itemsAt, scalarAt } from '../frontend/mir/header.ts';
import { insertAt, replaceSpan } from '../frontend/mir/lines.ts';
import { asMir } from '../frontend/mir/mir-function.ts';

/** Gives a virtual register another class or bank. */
export function setClass(fn: MachineFunction, name: string, className: string): TextEdit[] {
  const { defs, uses, declaration } = virtualRegistersOf(fn).get(name)!;
  const row = declaration && itemsAt(asMir(fn).header, 'registers').find((each) => idOf(each) === name);
  const declared = scalarAt(row, 'class');
  const places = [...defs, ...uses];
  const edits = places.flatMap(({ instruction, operand: { registerClass } }) =>
    registerClass ? [replaceSpan(instruction.line, instruction.operation.spanOf(registerClass), className)] : [],
  );
  if (declared) return [...edits, { range: declared.range, newText: className }];
  const { instruction, operand } = places[0]!;
  return edits.length > 0
    ? edits
    : [insertAt(instruction.line, instruction.operation.spanOf(operand.valueSpan).end, `:${className}`)];
}

/** Gives a virtual register that has a type another one. */
export function setType(fn: MachineFunction, name: string, text: string): TextEdit[] {
  const { defs, uses } = virtualRegistersOf(fn).get(name)!;
  return [...defs, ...uses].flatMap(({ instruction, operand: { type } }) =>
    type ? [replaceSpan(instruction.line, instruction.operation.spanOf(type), text)] : [],
  );
}
