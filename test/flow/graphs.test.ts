// The graph analyses against their definitions, on random graphs. Many of those are irreducible.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { dominatorsOf } from '../../server/src/analysis/dominators.ts';
import { loopsOf } from '../../server/src/analysis/loops.ts';
import { closure } from '../../server/src/analysis/traversal.ts';
import { virtualFlowOf } from '../../server/src/analysis/virtual-flow.ts';
import { contextOf, mir } from '../support/analyse.ts';
import { randomBodies } from './support.ts';

const READ = 'S_NOP 0, implicit %0';
const KILL = 'S_NOP 0, implicit killed %0';
const DEFINE = '%0:sreg_32 = S_MOV_B32 0';

const functions = randomBodies(['', '', '', READ, KILL, DEFINE, `${KILL}\n${DEFINE}`]);

const holds = (property) =>
  fc.assert(
    fc.property(functions, (body) => property(contextOf(mir(body)).fn)),
    { seed: 1, numRuns: 500 },
  );

const reachedWithout = (fn, avoided?) =>
  closure(fn.blocks[0] === avoided ? [] : [fn.blocks[0]], (block) =>
    block.successors.filter((next) => next !== avoided),
  );
const dominates = (fn, above, below) => reachedWithout(fn).has(below) && !reachedWithout(fn, above).has(below);
const numbers = (blocks) => [...blocks].map(({ number }) => number).sort((a, b) => a - b);

describe('on random graphs', () => {
  it('a block dominates those that the entry cannot reach without it', () => {
    holds((fn) => {
      const tree = dominatorsOf(fn);
      for (const below of fn.blocks) {
        const above = fn.blocks.filter((block) => dominates(fn, block, below));
        assert.deepEqual(numbers(fn.blocks.filter((block) => tree.dominates(block, below))), numbers(above));
        const strict = above.filter((block) => block !== below);
        const nearest = strict.find((block) => strict.every((other) => dominates(fn, other, block)));
        assert.equal(tree.immediateDominator(below)?.number, nearest?.number);
      }
    });
  });

  it('a loop holds the blocks that reach a back edge without passing its header', () => {
    holds((fn) => {
      const reachable = reachedWithout(fn);
      const bodies = fn.blocks.flatMap((header) => {
        const latches = header.predecessors.filter((block) => dominates(fn, header, block));
        const before = (block) => (block === header ? [] : block.predecessors.filter((other) => reachable.has(other)));
        return latches.length > 0 ? [{ header, body: closure([header, ...latches], before) }] : [];
      });
      for (const block of fn.blocks) {
        const around = bodies.filter(({ body }) => body.has(block)).sort((a, b) => a.body.size - b.body.size);
        const found: number[][] = [];
        for (let loop = loopsOf(fn).get(block); loop; loop = loop.parent) found.push([loop.header.number, loop.depth]);
        assert.deepEqual(
          found,
          around.map(({ header }, index) => [header.number, around.length - index]),
        );
      }
    });
  });

  it('reads without a value and stale kills are those that a plain search back finds', () => {
    holds((fn) => {
      const has = (block, text) => block.instructions.some(({ operation }) => operation.text.includes(text));
      if (!fn.blocks.some((block) => has(block, DEFINE))) return;
      const before = (block) => block.predecessors.filter((other) => !has(other, DEFINE));
      const readers = fn.blocks.filter((block) => has(block, 'S_NOP'));
      const [{ undominated = [], killedLiveOut = [] } = {}] = virtualFlowOf(fn).values();
      assert.deepEqual(
        numbers(undominated.map(({ instruction }) => instruction.block)),
        numbers(readers.filter((block) => closure([block], before).has(fn.blocks[0]))),
      );
      assert.deepEqual(
        numbers(killedLiveOut.map(({ kill }) => kill.instruction.block)),
        numbers([...closure(readers.flatMap(before), before)].filter((block) => has(block, KILL))),
      );
    });
  });
});
