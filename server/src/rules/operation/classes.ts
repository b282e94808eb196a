// Choosing register classes for fixes.
import { virtualRegistersOf, type VirtualRegister } from '../../analysis/virtual-registers.ts';
import { replaceSpan } from '../../frontend/mir/lines.ts';
import type { Isa } from '../../target/isa.ts';
import type { RegisterClass } from '../../target/register.ts';
import { scalarAt } from '../../frontend/mir/header.ts';
import type { TextEdit } from '../../text/source.ts';
import type { Mend } from './rule.ts';

/** TableGen makes up classes for intersections; nobody writes those. */
const MADE_UP = /_with_|_and_/;

export function plainClassNames(isa: Isa): string[] {
  return isa.registerClassNames().filter((name) => !MADE_UP.test(name));
}

/** The allocatable class that fits and lies in no other that does. VGPRs win over SGPRs. */
export function widestClass(isa: Isa, fits: (candidate: RegisterClass) => boolean): RegisterClass | undefined {
  const candidates = plainClassNames(isa)
    .map((name) => isa.registerClass(name)!)
    .filter((candidate) => candidate.isAllocatable && fits(candidate));
  const widest = candidates.filter((one) => candidates.every((other) => other === one || !one.isSubclassOf(other)));
  return widest.find(({ hasVGPRs }) => hasVGPRs) ?? widest[0];
}

export function allocatableWithin(isa: Isa, outer: RegisterClass): RegisterClass | undefined {
  return widestClass(isa, (candidate) => candidate.isSubclassOf(outer));
}

/** Changes every annotation of a register, its row in `registers:` too. */
export function reclassing(name: string, { name: className }: RegisterClass): Mend {
  return {
    title: `Make %${name} a ${className}`,
    edits: (_, fn) => annotationEdits(virtualRegistersOf(fn).get(name)!, className),
  };
}

function annotationEdits({ defs, uses, declaration }: VirtualRegister, newText: string): TextEdit[] {
  const declared = scalarAt(declaration, 'class');
  const edits = [...defs, ...uses].flatMap(({ instruction, operand }) =>
    operand.registerClass ? [replaceSpan(instruction.line, operand.registerClass, newText)] : [],
  );
  return declared ? [{ range: declared.range, newText }, ...edits] : edits;
}
