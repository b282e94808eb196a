// Choosing among register classes.
import type { Isa } from './isa.ts';
import type { RegisterClass } from './register.ts';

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

/** The class of a new virtual register for an operand. An `av_` class would leave its file open. */
export function classForOperand(isa: Isa, slotClass: RegisterClass): RegisterClass | undefined {
  return widestClass(isa, (each) => each.isSubclassOf(slotClass) && !(each.hasVGPRs && each.hasAGPRs));
}

export function allocatableWithin(isa: Isa, outer: RegisterClass): RegisterClass | undefined {
  return widestClass(isa, (candidate) => candidate.isSubclassOf(outer));
}
