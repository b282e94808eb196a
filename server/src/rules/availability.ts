// What a GPU has no encoding for: to report it, and to keep it out of fixes.
import type { ParsedInstr } from '../mir/parsed-instr.ts';
import type { Register } from '../target/register.ts';
import type { Target } from '../target/target.ts';
import type { FunctionContext } from './rule.ts';
import { listOf } from '../support/wording.ts';

/** A RUN line without `-mcpu` is for a test that does not care which instructions exist. */
export const isRealGpu = ({ name }: Target): boolean => name !== 'generic';

/** For `appliesTo`: the result differs between GPUs, so there is none without one. */
export const anyKnownGpu = (): boolean => true;

/** Completes "There is no ...". */
export function lackOf({ family, index, bits, shortName }: Register, target: Target): string | undefined {
  const { generation } = target;
  const end = index + Math.ceil(bits / 32);
  switch (family) {
    case 'vgpr':
      return end > 256 && !target.has('1024-addressable-vgprs') ? 'VGPR above v255' : undefined;
    case 'sgpr': {
      const count = generation >= 10 ? 106 : generation >= 8 ? 102 : 104;
      return end > count ? `SGPR above s${count - 1}` : undefined;
    }
    case 'agpr':
      return target.has('mai-insts') ? undefined : 'AGPR';
    case 'exec':
    case 'vcc':
      return undefined;
    case 'flat_scr':
      return generation === 6 || generation >= 10 ? 'flat_scratch operand' : undefined;
    case 'ttmp':
      return end > 12 && generation < 9 ? 'trap register above ttmp11' : undefined;
    default:
      if (family.startsWith('sgpr_null')) return generation < 10 ? 'null register' : undefined;
      return /^src_(?:shared|private)/.test(family) && generation < 9 ? shortName : undefined;
  }
}

/** Why a fix may not insert these instructions into a function that is for several GPUs, if it may not. */
export function whyUnavailable({ subtargets }: FunctionContext, inserted: readonly ParsedInstr[]): string | undefined {
  const targets = subtargets.length > 1 ? subtargets.map(({ target }) => target).filter(isRealGpu) : [];
  for (const { opcode, reads, writes } of targets.length > 0 ? inserted : []) {
    const lacking = targets.filter(
      (target) => !target.supports(opcode) || [...reads, ...writes].some(({ register }) => lackOf(register, target)),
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
