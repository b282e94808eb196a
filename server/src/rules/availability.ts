// What a GPU has no encoding for: to report it, and to keep it out of fixes.
import type { ParsedInstr } from '../mir/parsed-instr.ts';
import { describeMissingRegister } from '../target/missing-registers.ts';
import type { Target } from '../target/target.ts';
import type { FunctionContext } from './rule.ts';
import { listOf } from '../support/wording.ts';

/** A RUN line without `-mcpu` is for a test that does not care which instructions exist. */
export const isRealGpu = ({ name }: Target): boolean => name !== 'generic';

/** For `appliesTo`: the result differs between GPUs, so there is none without one. */
export const anyKnownGpu = (): boolean => true;

/** Why a fix may not insert these instructions into a function that is for several GPUs, if it may not. */
export function whyUnavailable({ subtargets }: FunctionContext, inserted: readonly ParsedInstr[]): string | undefined {
  const targets = subtargets.length > 1 ? subtargets.map(({ target }) => target).filter(isRealGpu) : [];
  for (const { opcode, reads, writes } of targets.length > 0 ? inserted : []) {
    const lacking = targets.filter(
      (target) =>
        !target.supports(opcode) ||
        [...reads, ...writes].some(({ register }) => describeMissingRegister(register, target)),
    );
    const gpus = listOf([...new Set(lacking.map(({ name }) => name))]);
    if (lacking.length > 0) return `the ${opcode.name} that it needs is not valid on ${gpus}`;
  }
  return undefined;
}

/** The end of a message. */
export function noFixBecause(reason: string | undefined): string {
  return reason === undefined ? '' : `. There is no fix: ${reason}`;
}
