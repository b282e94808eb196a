import assert from 'node:assert/strict';
import { diagnose, mir } from '../support/analyse.ts';

const READ = 'S_NOP 0, implicit %0';
const isOffered = (passed: string, definition: string) =>
  diagnose(mir(['%1:vgpr_32 = COPY $vgpr0', READ, passed, definition].join('\n')))
    .flatMap(({ fixes }) => fixes)
    .some(({ title }) => title === 'Move the definition above this read');

describe('moving a definition above its read', () => {
  it('takes no vector copy across a write of EXEC', () => {
    assert.equal(isOffered('$sgpr0 = S_MOV_B32 0', '%0:vgpr_32 = COPY %1'), true);
    assert.equal(isOffered('$exec = S_MOV_B64 0', '%0:vgpr_32 = COPY %1'), false);
    assert.equal(isOffered('$exec = S_MOV_B64 0', '%0:sreg_32 = COPY $sgpr0'), true);
  });

  it('takes no VALU out of GPR index mode', () => {
    const on = 'S_SET_GPR_IDX_ON $sgpr0, 1, implicit-def $m0, implicit-def $mode, implicit undef $m0, implicit $mode';
    assert.equal(isOffered(on, '%0:vgpr_32 = V_MOV_B32_e32 %1, implicit $exec'), false);
  });
});
