import assert from 'node:assert/strict';
import { bestMoveAt } from '../../server/src/ide/stall-move.ts';
import { Baseline } from '../../server/src/workspace/baseline.ts';
import { costOfDocument } from '../../server/src/workspace/cost.ts';
import { finish } from '../../server/src/workspace/steps.ts';
import { mir, open } from '../support/analyse.ts';
import { costOfCase, openCase } from './support.ts';

const opcodesOf = (document) =>
  document.contextOf(document.outline.functions[0]).fn.instructions.map(({ opcode }) => opcode.name);

/** The opcodes after the move that is offered on the line with this text. */
function moved(text: string, at: string, settings = {}) {
  const document = open(text, settings);
  const move = finish(
    bestMoveAt(
      document,
      document.source.lines.findLastIndex((line) => line.includes(at)),
    ),
  );
  if (move) document.source = document.source.applyEdits(move.edits);
  return (
    move &&
    opcodesOf(document)
      .map((name) => name.split('_')[1])
      .join(' ')
  );
}

describe('the move for a stall', () => {
  it("wins back what sinking the loads of Triton's matmul lost, and diff is clean", () => {
    const document = openCase('cost/matmul-gfx942-loads-sunk.txt');
    const baseline = new Baseline(document.source);
    const [sunk] = costOfDocument(document);
    const worst = sunk.loops[0].stalls.toSorted((a, b) => b.cycles - a.cycles)[0];
    const move = finish(bestMoveAt(document, worst.line - 1));
    document.source = document.source.applyEdits(move.edits);
    const [after] = costOfDocument(document);
    const [from, to, original] = [sunk, after, costOfCase('triton/matmul-gfx942.txt')].map(
      ({ loops }) => loops[0].cycles,
    );
    assert.ok(from - to >= 0.9 * (from - original), `${from} to ${to}; the original takes ${original}`);
    assert.match(move.title, new RegExp(`^Move 4 instructions above line \\d+: ${from} → ${to} cycles`));
    assert.deepEqual([after.occupancy, baseline.diff(document)], [5, []]);
  });

  const work = 'S_NOP 15';
  const load = (name, type = 'vgpr_32', size = 'DWORD') =>
    `%${name}:${type} = GLOBAL_LOAD_${size} %address, 0, 0, implicit $exec`;
  const address = '%address:vreg_64 = V_LSHLREV_B64_e64 2, undef %base:vreg_64, implicit $exec';
  const use = '%sum:vgpr_32 = V_NOT_B32_e32 %value, implicit $exec';

  it('takes the address along, and stops at a store that may alias', () => {
    const store = 'GLOBAL_STORE_DWORD undef %base, undef %data:vgpr_32, 0, 0, implicit $exec';
    assert.equal(
      moved(mir([work, store, work, address, load('value'), use].join('\n'), { mcpu: 'gfx1030' }), '%sum'),
      'NOP STORE LSHLREV LOAD NOP NOT',
    );
  });

  it('gives up no occupancy', () => {
    const wide = (registers) =>
      mir(
        [
          address,
          `S_NOP 15, implicit-def %wide:${registers}`,
          load('value', 'vreg_128', 'DWORDX4'),
          use.replace('%value', '%value.sub0'),
          'S_ENDPGM 0, implicit %value, implicit %address',
        ].join('\n'),
      );
    assert.equal(moved(wide('vreg_256'), '%sum'), 'LSHLREV LOAD NOP NOT ENDPGM');
    assert.equal(moved(wide('vreg_1024'), '%sum'), undefined);
  });

  const mfma = (to) =>
    `$agpr${to}_agpr${to + 1}_agpr${to + 2}_agpr${to + 3} = V_MFMA_F32_16X16X16F16_e64 $vgpr0_vgpr1, $vgpr2_vgpr3, 0, 0, 0, 0, implicit $mode, implicit $exec`;
  const not = (to, from) => `$vgpr${to} = V_NOT_B32_e32 $vgpr${from}, implicit $exec`;
  const finished = (...lines) => mir([mfma(0), mfma(4), ...lines, 'S_ENDPGM 0'].join('\n'), { mcpu: 'gfx942' });

  it("fills an MFMA's shadow", () => {
    assert.equal(moved(finished(not(8, 9), not(10, 11)), 'MFMA', { stage: 'final' }), 'MFMA NOT NOT MFMA ENDPGM');
  });

  it('works in a file that turns out to be from an older release', () => {
    const vgprs = (first) => `$${Array.from({ length: 8 }, (_, at) => `vgpr${first + at}`).join('_')}`;
    const wmma = (to) =>
      `early-clobber ${vgprs(to)} = V_WMMA_F32_16X16X32_F16_w32_twoaddr 8, ${vgprs(32)}, 8, ${vgprs(40)}, 8, ${vgprs(to)}, 0, 0, 0, 0, implicit $exec`;
    const text = mir([wmma(0), wmma(8), '$sgpr0 = S_MOV_B32 0'].join('\n'), { mcpu: 'gfx1250' });
    assert.deepEqual([open(text).release.major, open(text).chooseRelease().major], [23, 22]);
    assert.equal(moved(text, 'WMMA', { stage: 'final' }), 'WMMA MOV WMMA');
  });

  it('exposes no hazard in finished code, even one that the user has switched off', () => {
    const dpp = '$vgpr12 = V_MOV_B32_dpp $vgpr12, $vgpr8, 273, 15, 15, 0, implicit $exec';
    const text = finished(not(8, 9), 'S_NOP 1', dpp);
    assert.equal(moved(text, 'MFMA', { stage: 'final', severity: { hazard: 'off' } }), 'MFMA NOT MFMA NOP MOV ENDPGM');
  });
});
