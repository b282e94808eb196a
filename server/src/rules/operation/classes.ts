import { setClass } from '../../fixes/annotations.ts';
import type { Fix } from '../../fixes/fix.ts';
import type { RegisterClass } from '../../target/register.ts';
import type { InstrVerifier } from './verifier.ts';

export function reclassing({ scope }: InstrVerifier, name: string, { name: className }: RegisterClass): Fix {
  return { title: `Make %${name} a ${className}`, edits: () => setClass(scope.fn, name, className) };
}
