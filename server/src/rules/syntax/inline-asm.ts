import { whyOpaque } from '../../frontend/inline-asm/expand.ts';
import { instructionsWith } from '../../mir/machine-function.ts';
import { LATEST } from '../../release/lifetime.ts';
import { defineRule } from '../define.ts';

export const opaqueInlineAsm = defineRule({
  code: 'syntax/opaque-inline-asm',
  severity: 'info',
  explanation:
    'The text of an INLINEASM could not be read, or it calls or jumps out of itself. As in llc, only its operands are ' +
    'then checked, its waits and NOPs are not counted, and no instruction moves past it.',
  source: 'amdgpu-mir',
  since: LATEST,
  needs: [],
  checkFunction({ fn, subtargets, hasGpu }, report) {
    const targets = subtargets.map(({ target }) => target);
    for (const asm of hasGpu ? instructionsWith(fn, ({ isInlineAsm }) => isInlineAsm) : []) {
      const problem = whyOpaque(asm, targets);
      if (problem)
        report({ range: asm.range(problem.span), message: `This inline assembly is not checked. ${problem.message}` });
    }
  },
});
