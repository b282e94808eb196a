import assert from 'node:assert/strict';
import { firstInFirstOut, inSweeps, lastInFirstOut, solveDataFlow } from '../../server/src/analysis/data-flow.ts';
import { oncePerBlock, startAt, walkPaths, whenShorter, withNewLanes } from '../../server/src/analysis/path-walk.ts';
import { contextOf, mir } from '../support/analyse.ts';

/** A diamond, 0 -> 1, 2 -> 3, and a loop from 3 back to 1. */
function graph() {
  const body = ['%bb.1, %bb.2', '%bb.3', '%bb.3', '%bb.1'].map((list, at) => `bb.${at}:\nsuccessors: ${list}`);
  return contextOf(mir(body.join('\n'))).fn.blocks;
}

describe('the data-flow solver', () => {
  function visits(worklistOf) {
    const blocks = graph();
    const order = [];
    // Each state is the set of blocks that lead there, one bit each.
    const entries = blocks.map(() => 0);
    solveDataFlow({
      direction: 'forward',
      worklist: worklistOf(blocks),
      transfer({ index }) {
        order.push(index);
        return entries[index] | (1 << index);
      },
      join: ({ index }, state) => entries[index] !== (entries[index] |= state),
    });
    assert.deepEqual(entries, [0, 0b1111, 0b0001, 0b1111]);
    return order.join('');
  }

  it('reaches one fixpoint in the order of each worklist', () => {
    assert.equal(
      visits((blocks) => inSweeps(blocks, [blocks[0]])),
      '012313',
    );
    assert.equal(
      visits((blocks) => lastInFirstOut([blocks[0]])),
      '023131',
    );
    assert.equal(
      visits((blocks) => firstInFirstOut([blocks[3], blocks[0]])),
      '301231',
    );
  });
});

describe('the path walk', () => {
  function entered(start, visited, step, isDepthFirst = false) {
    const seen = [];
    walkPaths([startAt({ block: graph()[0], index: 0 }, start)], {
      direction: 'forward',
      isDepthFirst,
      visited,
      through({ block, state }) {
        seen.push(`${block.index}:${state}`);
        return step(block.index, state);
      },
    });
    return seen.join(' ');
  }
  const addLength = (index, distance) => distance + (index === 1 ? 5 : 1);

  it('enters each block once, in either order', () => {
    assert.equal(entered(0, oncePerBlock(), addLength), '0:0 1:1 2:1 3:6');
    assert.equal(entered(0, oncePerBlock(), addLength, true), '0:0 1:1 3:6 2:1');
  });

  it('lets no long path hide a short one', () => {
    assert.equal(
      entered(
        0,
        whenShorter((distance) => distance),
        addLength,
      ),
      '0:0 1:1 2:1 3:6 3:2',
    );
  });

  it('enters a block again with only the lanes that are new to it', () => {
    const write = (index, lanes) => (index === 1 ? lanes & 1n : lanes);
    assert.equal(entered(3n, withNewLanes(), write), '0:3 1:3 2:3 3:1 3:2');
  });
});
