import assert from 'node:assert/strict';
import { BlockCache, ScanCache, SegmentCache } from '../../server/src/analysis/check-cache.ts';
import { perBody, perFunction } from '../../server/src/mir/machine-function.ts';
import { Recorded } from '../../server/src/mir/reads.ts';
import { Timeline } from '../../server/src/model/hazards/timeline.ts';
import { contextOf, mir, open } from '../support/analyse.ts';

const FILLER = '$sgpr0 = S_MOV_B32 0\n';
/** bb.0 has four segments, which start at 0, 128, 256 and 384. */
const TEXT = mir(`bb.0:\n${FILLER.repeat(512)}bb.1:\n${FILLER.repeat(2)}S_ENDPGM 0`);

/** Runs `check` before and after an edit of one instruction, or with index -1 of the label. */
function afterEdit(check, [block, index], text = '$sgpr1 = S_MOV_B32 1') {
  const document = open(TEXT);
  const current = () => document.contextOf(document.outline.functions[0]).fn;
  check(current());
  const edited = current().blocks[block];
  const line = document.outline.functions[0].start + (edited.instructions[index] ?? edited).line;
  document.source = document.source.replaceLines(line, line + 1, `${index < 0 ? '  ' : '    '}${text}\n`);
  return check(current());
}

/** The starts of the segments of bb.0 that are visited again, when each visit does `read`. */
function revisited(read, place, text?) {
  const cache = new SegmentCache();
  const check = (fn) => {
    const starts: number[] = [];
    const visit = (instruction) => {
      if (instruction.index % 128 === 0) starts.push(instruction.index);
      read(instruction, fn);
      return false;
    };
    cache.visit(fn, fn.blocks[0], visit);
    return starts;
  };
  return afterEdit(check, place, text);
}

describe('a cached check of each instruction runs again', () => {
  const ALL = [0, 128, 256, 384];
  const [MIDDLE, OTHER_BLOCK] = [
    [0, 200],
    [1, 0],
  ];
  const hasNop = perFunction((fn) => fn.opcodes.some(({ name }) => name === 'S_NOP'));

  it('only on the edited segment, if it reads nothing else', () => {
    assert.deepEqual(
      revisited(() => 0, MIDDLE),
      [128],
    );
  });

  it('where it read a neighbour in that segment', () => {
    assert.deepEqual(
      revisited(({ previous }) => previous, MIDDLE),
      [128, 256],
    );
    assert.deepEqual(
      revisited(({ next }) => next, MIDDLE),
      [0, 128],
    );
  });

  it('where it read the edited block', () => {
    assert.deepEqual(
      revisited(({ block }) => block.next.instructions, OTHER_BLOCK),
      ALL,
    );
    assert.deepEqual(
      revisited(({ block }) => block.next.isBroken, OTHER_BLOCK),
      ALL,
    );
    assert.deepEqual(
      revisited(({ block }) => block.next.instructions, MIDDLE),
      [128],
    );
  });

  it('where it went up from the end of the block as far as the edit', () => {
    const fromEnd =
      (count) =>
      ({ index, block }) => {
        for (let at = index === 0 && block.last, left = count; at && left > 0; left--) at = at.previous;
      };
    assert.deepEqual(revisited(fromEnd(127), [0, 300]), [256]);
    assert.deepEqual(revisited(fromEnd(128), [0, 300]), [0, 256]);
    assert.deepEqual(revisited(fromEnd(128), MIDDLE), [128]);
  });

  it('where it read the edges, if they changed', () => {
    assert.deepEqual(
      revisited(({ block }) => block.predecessors, OTHER_BLOCK),
      [],
    );
    assert.deepEqual(
      revisited(({ block }) => block.predecessors, OTHER_BLOCK, 'S_BRANCH %bb.0'),
      ALL,
    );
    assert.deepEqual(
      revisited(() => 0, OTHER_BLOCK, 'S_BRANCH %bb.0'),
      [],
    );
  });

  it('where it read the place of a block, if a label came in', () => {
    const LABEL = 'bb.7:';
    assert.deepEqual(
      revisited(({ block }) => block.index, [1, 1], LABEL),
      ALL,
    );
    assert.deepEqual(
      revisited(({ block }) => block.isEntry, [1, 1], LABEL),
      [],
    );
    assert.deepEqual(
      revisited((_, fn) => fn.blockByNumber.has(7), [1, 1], LABEL),
      ALL,
    );
    assert.deepEqual(
      revisited((_, fn) => fn.blockByNumber.has(0), [1, 1], LABEL),
      [],
    );
  });

  it('where it read its block, if that got another label', () => {
    assert.deepEqual(
      revisited(({ block }) => block.number, [0, -1], 'bb.7:'),
      ALL,
    );
    assert.deepEqual(
      revisited(() => 0, [0, -1], 'bb.7:'),
      [0],
    );
  });

  it('where it read a block that a fix is assumed to change', () => {
    const { fn, target } = contextOf(TEXT);
    const [cache, timeline] = [new SegmentCache(), new Timeline(target)];
    const visits = () => {
      let count = 0;
      cache.visit(fn, fn.blocks[0], ({ index, block }) => (count++, index === 0 && !block.next.instructions), timeline);
      return count;
    };
    assert.deepEqual([visits(), visits()], [512, 0]);
    timeline.remove(timeline.first(fn.blocks[1]));
    assert.equal(visits(), 128);
  });

  it('where it read the live-ins, if they changed', () => {
    const LIVE_IN = 'liveins: $sgpr0';
    assert.deepEqual(
      revisited(({ block }) => block.next.liveInLists, OTHER_BLOCK, LIVE_IN),
      ALL,
    );
    assert.deepEqual(
      revisited(({ block }) => block.liveInLists, OTHER_BLOCK, LIVE_IN),
      [],
    );
    assert.deepEqual(
      revisited((_, fn) => fn.blocks, OTHER_BLOCK, LIVE_IN),
      [],
    );
  });

  it('where it read a fact of the function, if its value changed', () => {
    assert.deepEqual(
      revisited((_, fn) => hasNop(fn), OTHER_BLOCK),
      [],
    );
    assert.deepEqual(
      revisited((_, fn) => hasNop(fn), OTHER_BLOCK, 'S_NOP 0'),
      ALL,
    );
  });

  it('after any edit, if it read the whole function', () => {
    for (const key of ['instructions', 'opcodes', 'lines', 'errors', 'hasVirtualRegisters'])
      assert.deepEqual(
        revisited((_, fn) => fn[key], OTHER_BLOCK),
        ALL,
        key,
      );
  });

  it('where it took over a result from the edited segment', () => {
    let note;
    const read = ({ index }) => (index === 130 ? (note = new Recorded(1)) : index === 400 && note.value);
    assert.deepEqual(revisited(read, MIDDLE), [128, 384]);
  });

  it('where it took over a result that rests on a fact, if its value changed', () => {
    let note;
    const read = ({ index }, fn) => (index === 130 ? (note = new Recorded(hasNop(fn))) : index === 400 && note.value);
    assert.deepEqual(revisited(read, OTHER_BLOCK), []);
    assert.deepEqual(revisited(read, OTHER_BLOCK, 'S_NOP 0'), [128, 384]);
  });
});

describe('a cached check of each block', () => {
  const checked = (read) => {
    const cache = new BlockCache(() => true);
    const check = (fn) => {
      const indices: number[] = [];
      for (const block of fn.blocks) cache.get(fn, block, () => (indices.push(block.index), read(block, fn)));
      return indices;
    };
    return afterEdit(check, [1, 0]);
  };

  it('runs again on the edited block, and on those that read it', () => {
    assert.deepEqual(
      checked((block) => block.instructions),
      [1],
    );
    assert.deepEqual(
      checked((block) => block.next?.instructions),
      [0, 1],
    );
  });

  it('runs again where a scan within it read the whole function', () => {
    const scans = new ScanCache({ copy: (state) => state, equals: (a, b) => a === b });
    assert.deepEqual(
      checked((block, fn) => scans.scan(fn, block, 0, () => fn.instructions.length)),
      [0, 1],
    );
  });
});

it('the state of perBody is only for an analysis, whose reads of the header outdate it', () => {
  const { fn } = contextOf(TEXT);
  const stateOf = perBody(() => 'state');
  assert.equal(perFunction(stateOf)(fn), 'state');
  assert.throws(() => stateOf(fn), /outside an analysis/);
});
