// Each declaration registers itself. Hazards whose fix is not wait states are checked in the order of their
// declarations, which is that of llc's fixHazards: each sees what those before it inserted.
import './gcn/memory.ts';
import './gcn/soft-clause.ts';
import './gcn/lanes.ts';
import './gcn/hardware-registers.ts';
import './gcn/m0.ts';
import './gcn/condition-bits.ts';
import './gcn/gfx6.ts';
import './gcn/scalar-memory.ts';
import './gcn/instruction-cache.ts';
import './cdna/forwarding.ts';
import './cdna/mfma-inputs.ts';
import './cdna/mfma-results.ts';
import './cdna/gfx908.ts';
import './rdna/gfx10.ts';
import './rdna/lds-direct.ts';
import './rdna/forwarding.ts';
import './rdna/wmma.ts';
import './cdna/shift64.ts';
import './rdna/mask-write.ts';
import './rdna/export-priority.ts';
import './rdna/gfx1250.ts';
import './rdna/wave-state.ts';
import './rdna/images.ts';
import './rdna/vopd.ts';
import './returns-and-calls.ts';
import './faulty-instructions.ts';
import { isIn, LATEST, rulesOf } from '../../release/lifetime.ts';
import { perObject } from '../../support/memoize.ts';
import type { Target } from '../../target/target.ts';
import type { ModelContext } from '../context.ts';
import { DECLARED, type HazardRule } from './hazard.ts';

export const HAZARD_RULES: readonly HazardRule[] = DECLARED;

const rulesOnTarget = perObject((target: Target) => HAZARD_RULES.filter((rule) => rule.gpus(target)));

/** Those of the GPU and of the chosen release, whatever `--only` says. */
export function hazardRulesFor(
  { target, hasGpu, settings }: ModelContext,
  release = rulesOf(settings),
): readonly HazardRule[] {
  const rules = hasGpu ? rulesOnTarget(target) : [];
  return release === LATEST ? rules : rules.filter((rule) => isIn(release, rule));
}
