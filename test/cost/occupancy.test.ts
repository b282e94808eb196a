// The right values are llc's.
import assert from 'node:assert/strict';
import { costOfDocument } from '../../server/src/workspace/cost.ts';
import { mir, open } from '../support/analyse.ts';
import { costOf, costOfCase } from './support.ts';

const kernel = (mcpu: string, attributes: string, header = '', code = 'S_ENDPGM 0') =>
  mir(code, {
    mcpu,
    ir: `define amdgpu_kernel void @example() ${attributes} { ret void }`,
    header: `machineFunctionInfo: { isEntryFunction: true, ${header} }`,
  });
const GROUP = '"amdgpu-flat-work-group-size"="256,256"';
const limitOf = ({ occupancy, limitedBy }) => [occupancy, ...limitedBy];

describe('occupancy', () => {
  for (const [name, vgprs, agprs, occupancy] of [
    ['cost/av-registers.mir', 48, 64, 4],
    ['cost/occupancy-by-lds.mir', 2, 0, 1],
    ['cost/matmul-gfx942-loads-sunk.txt', 80, 16, 5],
    ['triton/matmul-gfx942.txt', 80, 16, 5],
    ['triton/matmul-async-gfx950.txt', 62, 16, 6],
    ['triton/matmul-gfx942.amdgcn', 80, 16, 5],
    ['triton/matmul-async-gfx950.amdgcn', 54, 16, 7],
  ] as const)
    it(`and registers are llc's for ${name}`, () => {
      const cost = costOfCase(name);
      assert.deepEqual([cost.vgprs, cost.agprs, cost.occupancy], [vgprs, agprs, occupancy]);
    });

  it("is llc's for Triton's attention, and is marked as an estimate", () => {
    const { occupancy, estimate } = costOfCase('triton/attention-gfx942.txt');
    assert.deepEqual([occupancy, estimate], [2, true]);
  });

  it('says that LDS is dynamic until its size is given', () => {
    for (const name of ['triton/matmul-gfx942.txt', 'triton/matmul-gfx942.amdgcn']) {
      assert.match(costOfCase(name).notes.join(), /LDS is dynamic/);
      const given = costOfCase(name, { dynamicLds: 16384 });
      assert.deepEqual([...limitOf(given), given.toGainWave, given.notes], [4, 'lds', null, []]);
    }
  });

  it('names what limits it', () => {
    assert.deepEqual(limitOf(costOf(kernel('gfx900', GROUP))), [10]);
    assert.deepEqual(limitOf(costOf(kernel('gfx900', '"amdgpu-flat-work-group-size"="1024,1024"'))), [
      8,
      'work-group-size',
    ]);
    assert.deepEqual(limitOf(costOf(kernel('gfx900', `${GROUP} "amdgpu-waves-per-eu"="2,3"`))), [3, 'waves-per-eu']);
    assert.deepEqual(limitOf(costOf(kernel('gfx900', GROUP, 'ldsSize: 20000'))), [3, 'lds']);
  });

  it('says how many registers must go for one more wave', () => {
    const withRegisters = (vgpr, sgpr) =>
      costOf(
        kernel('gfx900', GROUP, '', `S_ENDPGM 0, implicit undef $vgpr${vgpr - 1}, implicit undef $sgpr${sgpr - 1}`),
        { llvm: '22' },
      );
    assert.deepEqual(withRegisters(31, 90).toGainWave, { vgprs: 3, sgprs: 6 });
    assert.deepEqual(
      [withRegisters(28, 84), withRegisters(29, 84), withRegisters(28, 85)].map(({ occupancy }) => occupancy),
      [9, 8, 8],
    );
  });

  it('rounds LDS up to its granule from LLVM 23', () => {
    const text = kernel('gfx950', GROUP, 'ldsSize: 32768');
    assert.deepEqual([costOf(text, { llvm: '22' }).occupancy, costOf(text, { llvm: '23' }).occupancy], [5, 4]);
  });

  it('counts the registers of callees, and says when one is not in the file', () => {
    const call = (callee) => `$sgpr30_sgpr31 = SI_CALL undef $sgpr4_sgpr5, @${callee}, csr_amdgpu\nS_ENDPGM 0`;
    const ir =
      'define amdgpu_kernel void @example() { ret void }\ndefine void @wide() { ret void }\ndeclare void @other()';
    const after = '---\nname: wide\nbody: |\n  bb.0:\n    $vgpr99 = IMPLICIT_DEF\n...';
    const [known, unknown] = ['wide', 'other'].map(
      (callee) => costOfDocument(open(mir(call(callee), { ir, after })))[0],
    );
    assert.deepEqual([known.vgprs, known.occupancy, /file lacks/.test(known.notes.join())], [100, 2, false]);
    assert.match(unknown.notes.join(), /file lacks/);
  });
});
