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

export interface ReorderingPass {
  readonly name: string;
  /** In the banners of the new pass manager. */
  readonly className: string;
  /** The pass before it in the default pipeline. */
  readonly follows: string;
  readonly rematerializes?: boolean;
}

/** The passes that move or bundle instructions within their blocks, and rewrite none. */
const REORDERING_PASSES: readonly ReorderingPass[] = [
  {
    name: 'machine-scheduler',
    className: 'MachineSchedulerPass',
    follows: 'rewrite-partial-reg-uses',
    rematerializes: true,
  },
  { name: 'si-form-memory-clauses', className: 'SIFormMemoryClausesPass', follows: 'si-optimize-exec-masking-pre-ra' },
  { name: 'si-post-ra-bundler', className: 'SIPostRABundlerPass', follows: 'si-shrink-instructions' },
  { name: 'postmisched', className: 'PostMachineSchedulerPass', follows: 'si-post-ra-bundler' },
  { name: 'si-insert-hard-clauses', className: 'SIInsertHardClausesPass', follows: 'si-mode-register' },
];

export function reorderingPassNamed(pass: string): ReorderingPass | undefined {
  return REORDERING_PASSES.find(({ name, className }) => pass === name || pass === className);
}
