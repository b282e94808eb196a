// The end of llc's pipeline, as -debug-pass=Arguments prints it.
import { isIn, type Lifetime } from './lifetime.ts';

const LATE_PASSES: readonly (readonly [string, Lifetime?])[] = [
  ['si-insert-waitcnts'],
  ['si-mode-register'],
  ['si-insert-hard-clauses'],
  ['si-late-branch-lowering'],
  ['amdgpu-set-wave-priority'],
  ['si-pre-emit-peephole'],
  ['post-RA-hazard-rec'],
  ['amdgpu-wait-sgpr-hazards'],
  ['amdgpu-lower-vgpr-encoding'],
  ['amdgpu-insert-delay-alu'],
  ['branch-relaxation'],
  ['RegUsageInfoCollector'],
  ['remove-loads-into-fake-uses'],
  ['livedebugvalues'],
  ['machine-sanmd'],
  ['amdgpu-preload-kern-arg-prolog'],
  ['stack-frame-layout'],
  ['amdgpu-resource-usage'],
  ['amdgpu-asm-printer'],
];

export function latePassesOf(major: number): string[] {
  return LATE_PASSES.filter(([, lifetime = {}]) => isIn(major, lifetime)).map(([name]) => name);
}
