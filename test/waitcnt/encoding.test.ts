import assert from 'node:assert/strict';
import { decodeWait, describeCounts, isCounterWait } from '../../server/src/target/waitcnt.ts';
import { printInstruction } from '../../server/src/frontend/mir/print.ts';
import { buildWaits } from '../../server/src/mir/waits.ts';
import { Target } from '../../server/src/target/target.ts';
import { isa } from '../support/isa.ts';

const target = (mcpu: string) => Target.get(isa, { mcpu })!;

describe('the immediate of a counter wait', () => {
  // The numbers are llvm-mc's.
  const cases = [
    ['gfx700', 'S_WAITCNT', 127, 'lgkmcnt(0)'],
    ['gfx803', 'S_WAITCNT', 3854, 'vmcnt(14) expcnt(0)'],
    ['gfx942', 'S_WAITCNT', 49279, 'lgkmcnt(0)'],
    ['gfx942', 'S_WAITCNT', 20337, 'vmcnt(17)'],
    ['gfx1030', 'S_WAITCNT', 57471, 'lgkmcnt(32)'],
    ['gfx1100', 'S_WAITCNT', 49279, 'vmcnt(48) lgkmcnt(7)'],
    ['gfx1100', 'S_WAITCNT_soft', 65527, ''],
    ['gfx1100', 'S_WAITCNT_VSCNT', 2, 'vscnt(2)'],
    ['gfx1200', 'S_WAIT_LOADCNT_DSCNT', 258, 'loadcnt(1) dscnt(2)'],
    ['gfx1200', 'S_WAIT_STORECNT_DSCNT', 768, 'storecnt(3) dscnt(0)'],
    ['gfx1200', 'S_WAIT_KMCNT_soft', 0, 'kmcnt(0)'],
    ['gfx1250', 'S_WAIT_XCNT', 1, 'xcnt(1)'],
    ['gfx942', 'S_WAITCNT', '.Vmcnt_1_Lgkmcnt_0', 'vmcnt(1) lgkmcnt(0)'],
    ['gfx942', 'S_WAITCNT', '.AllOff', ''],
    ['gfx1200', 'S_WAIT_LOADCNT_DSCNT', '.Loadcnt_2_Dscnt_0', 'loadcnt(2) dscnt(0)'],
  ] as const;
  for (const [mcpu, name, value, text] of cases) {
    it(`${name} ${value} is "${text}" on ${mcpu}`, () => {
      assert.ok(isCounterWait(isa.opcode(name)!));
      assert.equal(describeCounts(target(mcpu), decodeWait(target(mcpu), isa.opcode(name)!, value)), text);
    });
  }

  it('is not read from other waits', () => {
    assert.ok(!isCounterWait(isa.opcode('S_WAITCNT_DEPCTR')!));
    assert.deepEqual(decodeWait(target('gfx1100'), isa.opcode('S_WAITCNT_DEPCTR')!, 0), {});
  });

  it('is written as llc writes it', () => {
    const written = (mcpu, counts) => buildWaits(target(mcpu), counts).map((wait) => printInstruction(wait));
    assert.deepEqual(written('gfx803', { ds: 0 }), ['S_WAITCNT 127']);
    assert.deepEqual(written('gfx900', { load: 17 }), ['S_WAITCNT 20337']);
    assert.deepEqual(written('gfx1010', { ds: 0, store: 0 }), [
      'S_WAITCNT 49279',
      'S_WAITCNT_VSCNT undef $sgpr_null, 0',
    ]);
    assert.deepEqual(written('gfx1200', { km: 0, load: 1, ds: 2 }), ['S_WAIT_LOADCNT_DSCNT 258', 'S_WAIT_KMCNT 0']);
    assert.deepEqual(written('gfx1200', { store: 0, exp: 0 }), ['S_WAIT_EXPCNT 0', 'S_WAIT_STORECNT 0']);
    assert.deepEqual(written('gfx900', { ds: 15 }), []);
  });
});
