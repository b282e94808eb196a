// Small files for the tests of the command line and the server.
import { mir } from './analyse.ts';

export const DPP_CODE = 'hazard/dpp-after-vgpr-write';
export const WRITE = '$vgpr1 = V_MOV_B32_e32 0, implicit $exec';
export const DPP = '$vgpr0 = V_MOV_B32_dpp $vgpr0, $vgpr1, 1, 15, 15, 0, implicit $exec';

/** `count` hazards, the first on line 7. */
export const hazards = (count = 1) => mir(`${`${WRITE}\n${DPP}\n`.repeat(count)}S_ENDPGM 0`);
export const withNops = (text: string) => text.replace(/^.*V_MOV_B32_dpp.*(\r?\n)/gm, '    S_NOP 1$1$&');

export const HAZARD = hazards();
export const CLEAN = withNops(HAZARD);
/** The hazard as a hint: the pass that fixes it is still to come. */
export const PENDING = HAZARD.replace('-run-pass=none', '-run-pass=si-insert-waitcnts');
export const NO_GPU = HAZARD.slice(HAZARD.indexOf('---'));

/** A file of `count` functions that each hold these lines. */
export function manyFunctions(count: number, body: string) {
  const [run, section] = mir(`${body}\nS_ENDPGM 0`).split(/(?=^---$)/m);
  return run + Array.from({ length: count }, (_, index) => section!.replace('example', `f${index}`)).join('');
}
