// How many waves fit on one SIMD, by their registers alone. The figures are those of llc 22.
import type { RegisterCounts } from '../mir/register-budget.ts';
import type { Target } from '../target/target.ts';

/** The most SGPRs that allow 10 waves, then 9, and so on. */
const SGPR_STEPS = { gfx6: [48, 56, 64, 72, 80], gfx8: [80, 88, 100] };

/** 0 when one wave cannot address that many. `usesVcc` counts, since VCC is taken from the SGPRs before gfx10. */
export function wavesAllowed(target: Target, { vgpr, agpr, sgpr }: RegisterCounts, usesVcc: boolean): number {
  const { totalVGPRs, vgprGranule, addressableVGPRs, addressableArchVGPRs, addressableSGPRs, maxWavesPerEU } =
    target.limits;
  const sharesFile = target.has('gfx90a-insts') && agpr > 0;
  const vectors = sharesFile ? roundUp(vgpr, 4) + agpr : Math.max(vgpr, agpr);
  if (vectors > addressableVGPRs || Math.max(vgpr, agpr) > addressableArchVGPRs || sgpr > addressableSGPRs) return 0;
  const byVectors = Math.floor(totalVGPRs / roundUp(Math.max(vectors, 1), vgprGranule));
  const steps = target.generation >= 10 ? undefined : SGPR_STEPS[target.generation >= 8 ? 'gfx8' : 'gfx6'];
  const allSgprs = sgpr + extraSgprs(target, usesVcc);
  const byScalars = steps ? 10 - steps.filter((most) => allSgprs > most).length : maxWavesPerEU;
  return Math.min(maxWavesPerEU, byVectors, byScalars);
}

/** VCC, XNACK_MASK and FLAT_SCRATCH lie above the numbered ones, and each needs room for those before it. */
function extraSgprs(target: Target, usesVcc: boolean): number {
  if (target.has('architected-flat-scratch')) return 6;
  return target.xnack ? 4 : usesVcc ? 2 : 0;
}

function roundUp(count: number, granule: number): number {
  return Math.ceil(count / granule) * granule;
}
