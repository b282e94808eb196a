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

export function allocatableWithin(isa: Isa, outer: RegisterClass): RegisterClass | undefined {
  return widestClass(isa, (candidate) => candidate.isSubclassOf(outer));
}
