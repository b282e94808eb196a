import { buildFix, type BuildFix } from '../../fixes/fix.ts';
import { anyKnownGpu } from '../availability.ts';
import { defineRule } from '../define.ts';
import { disjointPairs, findPairs } from '../../fixes/merge/pairs.ts';
import { mergePair, numberingOf } from '../../fixes/merge/rewrite.ts';

export const mergeableAccess = defineRule({
  code: 'merge/mergeable-access',
  explanation:
    'Two loads or two stores from one virtual base can be one instruction, and nothing between them is in the way. ' +
    'The fix hoists the later load, or sinks the earlier store.',
  source: 'SILoadStoreOptimizer.cpp',
  appliesTo: anyKnownGpu,
  isPerGpu: false,
  needs: ['virtual-registers'],
  checkFunction(context, report) {
    const { fn, subtargets } = context;
    // The text of a merge must suit every GPU of the file, so they are asked together.
    const targets = subtargets.map((subtarget) => subtarget.target);
    const pairs = findPairs(context, targets);
    const together = disjointPairs(pairs);
    const places = new Map(together.map((pair, place) => [pair, place]));
    const firstNumberAt = numberingOf(fn, together, targets);
    for (const pair of pairs) {
      const place = places.get(pair);
      const build: BuildFix = (fix) => mergePair(fix, fn, pair, targets, firstNumberAt(place ?? 0));
      const { first, second, form } = pair;
      const noun = first.access.isStore ? 'store' : 'load';
      const rebased = form.rebase ? `, after adding ${form.rebase} to the base` : '';
      report({
        range: first.instruction.range(),
        message: `This ${noun} and the one at offset ${second.access.offset} can be one ${form.opcode.name}${rebased}`,
        related: [{ range: second.instruction.range(), message: `The other ${noun}` }],
        fixes: [buildFix(`Merge into ${form.opcode.name}`, build, { isIndependent: place !== undefined })],
      });
    }
  },
});
