// A register's class and type may be written at any of its mentions, and all must agree.
import { virtualRegistersOf } from '../analysis/virtual-registers.ts';
import type { MachineFunction } from '../mir/machine-function.ts';
import type { TextEdit } from '../text/source.ts';
import { idOf, itemsAt, scalarAt } from '../frontend/mir/header.ts';
import { asMir } from '../frontend/mir/mir-function.ts';
import { editsOf } from './fix.ts';

/** Gives a virtual register another class or bank. */
export function setClass(fn: MachineFunction, name: string, className: string): TextEdit[] {
  const { defs, uses, declaration } = virtualRegistersOf(fn).get(name)!;
  const row = declaration && itemsAt(asMir(fn).header, 'registers').find((each) => idOf(each) === name);
  const declared = scalarAt(row, 'class');
  const places = [...defs, ...uses];
  const annotated = places.filter(({ operand }) => operand.registerClass);
  return editsOf((fix) => {
    for (const { instruction, operand } of annotated.length > 0 || declared ? annotated : places.slice(0, 1))
      fix.at(instruction).mir.setRegClass(operand, className);
    if (declared) fix.add({ range: declared.range, newText: className });
  });
}

/** Gives a virtual register that has a type another one. */
export function setType(fn: MachineFunction, name: string, type: string): TextEdit[] {
  const { defs, uses } = virtualRegistersOf(fn).get(name)!;
  const typed = [...defs, ...uses].filter(({ operand }) => operand.type);
  return editsOf((fix) => typed.forEach(({ instruction, operand }) => fix.at(instruction).mir.setType(operand, type)));
}
