// Choosing register classes for fixes.
import { setClass } from '../../fixes/annotations.ts';
import type { Fix } from '../../fixes/fix.ts';
import type { Isa } from '../../target/isa.ts';
import type { RegisterClass } from '../../target/register.ts';
import type { InstrVerifier } from './verifier.ts';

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

export function reclassing({ scope }: InstrVerifier, name: string, { name: className }: RegisterClass): Fix {
  return { title: `Make %${name} a ${className}`, edits: () => setClass(scope.fn, name, className) };
}
