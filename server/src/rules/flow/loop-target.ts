import { blockEndOf, targetOf } from '../../analysis/block-end.ts';
import { dominatorsOf } from '../../analysis/dominators.ts';
import { isBackEdge } from '../../analysis/loops.ts';
import { hasOpcode } from '../../mir/pass-traces.ts';
import { defineRule } from '../define.ts';

export const loopTarget = defineRule({
  code: 'flow/loop-target-not-header',
  explanation:
    '`SI_LOOP` must branch back to the header of its loop, a block that dominates it. A block that only comes ' +
    'earlier in the text may be a plain join, and the lanes that `SI_LOOP` switches off then never come back.',
  source: 'SIAnnotateControlFlow.cpp (D91435)',
  certainty: 'documented',
  checkFunction({ fn }, report) {
    if (!hasOpcode(fn, 'SI_LOOP')) return;
    for (const block of fn.blocks) {
      if (!block.terminatorsAndRefs.some(({ opcode }) => opcode.name === 'SI_LOOP')) continue;
      const loop = blockEndOf(fn, block).tail.find(({ opcode }) => opcode.name === 'SI_LOOP');
      const target = targetOf(fn, loop);
      if (!loop || !target || !dominatorsOf(fn).isReachable(block) || isBackEdge(fn, block, target)) continue;
      report({
        range: loop.range(loop.operation.blocks[0]),
        message: `SI_LOOP must branch to a loop header, but ${block.name} can be reached without passing ${target.name}`,
        related: [{ range: target.range, message: `${target.name} does not dominate ${block.name}` }],
      });
    }
  },
});
