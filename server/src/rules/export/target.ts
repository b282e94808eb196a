import { exportsOf, exportTargetOf } from '../../analysis/exports.ts';
import { hasExportTargets } from '../../target/export-targets.ts';
import { anyKnownGpu } from '../availability.ts';
import { defineRule } from '../define.ts';

export const exportTarget = defineRule({
  code: 'export/export-target',
  explanation:
    'The GPU has no such export target. gfx10 added the fifth position (16) and the primitive (20). gfx11 added ' +
    'dual-source blending (21, 22), and dropped the null target (9) and the parameters (32 to 63).',
  source: 'AMDGPU::Exp::isSupportedTgtId',
  certainty: 'documented',
  appliesTo: anyKnownGpu,
  checkFunction({ fn, target }, report) {
    for (const instruction of exportsOf(fn)) {
      const { operation } = instruction;
      const number = operation.immediate('tgt');
      if (number === undefined) continue;
      const known = exportTargetOf(operation);
      if (known && hasExportTargets(target, known)) continue;
      const { since = 0, until = Infinity } = known ?? {};
      const history = target.generation < since ? `it came with gfx${since}` : `gfx${until + 1} dropped it`;
      report({
        range: instruction.range(operation.named('tgt')),
        message: known
          ? (gpus) => `There is no ${known.name} export (target ${number}) on ${gpus}: ${history}`
          : `No GPU has an export target ${number}`,
      });
    }
  },
});
