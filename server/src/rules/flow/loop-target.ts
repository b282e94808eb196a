import { blockEndOf, targetOf } from '../../analysis/block-end.ts';
import { dominatorsOf } from '../../analysis/dominators.ts';
import { isBackEdge } from '../../analysis/loops.ts';
import { functionRule } from '../rule.ts';

export const loopTarget = functionRule({
  code: 'flow/loop-target-not-header',
  severity: 'warning',
  explanation:
    '`SI_LOOP` must branch back to the header of its loop, a block that dominates it. A block that only comes ' +
    'earlier in the text may be a plain join, and the lanes that `SI_LOOP` switches off then never come back.',
  source: 'SIAnnotateControlFlow.cpp (D91435)',
  certainty: 'documented',
  example: {
    body: `
      bb.0:
        %0:sreg_64 = S_MOV_B64 0
        S_CBRANCH_SCC1 %bb.2, implicit undef $scc
      bb.1:
        S_ENDPGM 0
      bb.2:
        SI_LOOP %0, %bb.1, implicit-def $exec, implicit-def dead $scc, implicit $exec
      bb.3:
        S_ENDPGM 0`,
  },
  check({ fn }, report) {
    for (const block of fn.blocks) {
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
