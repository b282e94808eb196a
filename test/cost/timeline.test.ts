import assert from 'node:assert/strict';
import { timelineAt } from '../../server/src/ide/timeline.ts';
import { finish } from '../../server/src/workspace/steps.ts';
import { mir, open } from '../support/analyse.ts';
import { openCase } from './support.ts';

describe('the timeline', () => {
  it('gives each load from its issue to its wait, and the registers that are live', () => {
    const { title, period, issues } = finish(timelineAt(openCase('triton/matmul-gfx942.txt'), 2060));
    const loads = issues.filter(({ pipe }) => pipe === 'VMEM');
    const waitAt = (counts) => issues.find(({ opcode, isPredicted }) => opcode === counts && isPredicted).start;
    assert.deepEqual([title, period], ['Loop bb.5 of matmul', 964]);
    assert.deepEqual(
      loads.map(({ start, access }) => [access.done - start, access.awaited]),
      ['vmcnt(2)', 'vmcnt(2)', 'vmcnt(0)', 'vmcnt(0)'].map((counts) => [790, waitAt(counts)]),
    );
    assert.equal(loads[1].live[0] - loads[0].live[0], 4);
    assert.ok(issues.findLast(({ pipe }) => pipe === 'LDS').access.awaited > period);
  });

  it('gives the part of a long block that is around the line', () => {
    const document = open(mir('$sgpr0 = S_MOV_B32 0\n'.repeat(3000)));
    for (const line of [5, 1700, 3004]) {
      const { issues } = finish(timelineAt(document, line));
      assert.deepEqual([issues.length, issues.some((issue) => issue.line === line)], [600, true]);
    }
  });

  it('says why it is empty', () => {
    assert.match(finish(timelineAt(open(mir('S_ENDPGM 0', { mcpu: undefined })), 4)).summary, /Choose a GPU/);
    assert.equal(finish(timelineAt(open(mir('S_ENDPGM 0')), 0)), null);
  });
});
