import assert from 'node:assert/strict';
import { tuple } from '../../tools/docs/hardware-rows/row.ts';
import { diagnose, fixed, mir } from '../support/analyse.ts';
import { KERNEL } from './programs.ts';

const EXEC = 'implicit $exec';
const ON = 'S_SETREG_IMM32_B32 2, 2074, implicit-def $mode, implicit $mode';
const move = (to: number, from = '0') => `$vgpr${to} = V_MOV_B32_e32 ${from}, ${EXEC}`;
const read = (to: number, address: number) =>
  `$vgpr${to} = DS_READ_B32_gfx9 $vgpr${address}, 0, 0, ${EXEC} :: (load (s32), addrspace 3)`;
const write = `DS_WRITE_B32_gfx9 $vgpr60, $vgpr0, 0, 0, ${EXEC}`;

const kernel = (lines: string[], mcpu = 'gfx1200') =>
  mir([...lines, 'S_ENDPGM 0'].join('\n'), { mcpu, header: KERNEL });
const withFlag = (text: string) => text.replace(' -mcpu', ' -amdgpu-expert-scheduling-mode -mcpu');
const depctrs = (text: string, rules: 'latest' | 'llvm-22' | 'llvm-23') =>
  Array.from(fixed(text, { only: ['waitcnt'], rules }).matchAll(/S_WAITCNT_DEPCTR (\d+)/g), ([, value]) =>
    Number(value).toString(16),
  );

describe('expert scheduling mode', () => {
  it('is turned on by S_SETREG only under the default rules', () => {
    const text = kernel([ON, move(0), write]);
    assert.deepEqual(depctrs(text, 'latest'), ['f9f']);
    assert.deepEqual(depctrs(text, 'llvm-22'), []);
    assert.deepEqual(depctrs(withFlag(text), 'llvm-22'), ['f9f']);
  });

  it('is on after a join if it is on one path', () => {
    const branch = 'S_CBRANCH_SCC1 %bb.2, implicit undef $scc';
    assert.deepEqual(depctrs(kernel(['bb.0:', branch, 'bb.1:', ON, 'bb.2:', move(0), write]), 'latest'), ['f9f']);
  });

  it('keeps the other fields of a wait that it tightens', () => {
    assert.deepEqual(depctrs(kernel([ON, move(0), 'S_WAITCNT_DEPCTR 65438', write]), 'latest'), ['f9e']);
  });

  it('counts a scaled WMMA twice, as llc 23 does and llc 22 does not', () => {
    const wmma = (first: number) => {
      const [sum, a, b] = [tuple('vgpr', first, 8), tuple('vgpr', 16, 16), tuple('vgpr', 32, 16)];
      const scales = `$vgpr50, $vgpr52, ${'0, '.repeat(10)}`;
      return `early-clobber ${sum} = V_WMMA_SCALE_F32_16X16X128_F8F6F4_f8_f8_w32_twoaddr ${a}, ${b}, 0, ${sum}, ${scales}${EXEC}`;
    };
    const text = withFlag(kernel([wmma(0), wmma(8), write], 'gfx1250'));
    assert.deepEqual(depctrs(text, 'llvm-22'), ['1f9f']);
    assert.deepEqual(depctrs(text, 'llvm-23'), ['2f9f']);
  });

  it('keeps a wait that shows a source to be read, under any rules', () => {
    const code = [read(1, 0), read(2, 4), 'S_WAIT_DSCNT 0', move(4, '$vgpr1')];
    for (const rules of ['latest', 'llvm-22'] as const) {
      const spare = (lines: string[]) => diagnose(kernel(lines), { only: ['spare'], rules }).map((each) => each.code);
      assert.deepEqual(spare(code), ['spare/wait']);
      assert.deepEqual(spare([ON, ...code]), []);
    }
  });
});
