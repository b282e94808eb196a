// What LLVM 23 changed in si-insert-waitcnts. Each answer of a release is that of its llc.
import assert from 'node:assert/strict';
import { diagnose, mir } from '../support/analyse.ts';
import { KERNEL } from './programs.ts';

const EXEC = 'implicit $exec';
const LOAD = `$vgpr2 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, ${EXEC}`;
const USE = `$vgpr3 = V_MOV_B32_e32 $vgpr2, ${EXEC}`;
const SET_ADDRESS = `$vgpr0 = V_MOV_B32_e32 0, ${EXEC}`;
const CALL = '$sgpr30_sgpr31 = SI_CALL $sgpr4_sgpr5, 0, csr_amdgpu';
const DMA = `GLOBAL_LOAD_LDS_DWORD $vgpr0_vgpr1, 0, 0, 1, implicit $m0, ${EXEC} :: (load (s32), addrspace 1), (store (s32), addrspace 3)`;
const READ = `$vgpr4 = DS_READ_B32_gfx9 $vgpr5, 0, 0, ${EXEC} :: (load (s32), addrspace 3)`;
const COPY = `GLOBAL_LOAD_ASYNC_TO_LDS_B32 $vgpr2, $vgpr0_vgpr1, 0, 0, implicit-def $asynccnt, ${EXEC}, implicit $asynccnt`;
const TENSOR = `TENSOR_LOAD_TO_LDS_d2 $sgpr0_sgpr1_sgpr2_sgpr3, $sgpr4_sgpr5_sgpr6_sgpr7_sgpr8_sgpr9_sgpr10_sgpr11, 0, 0, implicit-def $tensorcnt, ${EXEC}, implicit $tensorcnt`;
const MARK = 'ASYNCMARK';

/** The waits that the fixes would insert. */
function waits(body: string[], mcpu: string, settings = {}, rest = {}) {
  const text = mir([...body, 'S_ENDPGM 0'].join('\n'), { mcpu, header: KERNEL, ...rest });
  const found = diagnose(text, { only: ['waitcnt'], ...settings }).filter(({ severity }) => severity === 'warning');
  return found.map(({ fixes }) => fixes[0].title.replace('Wait for ', '')).join('; ');
}

/** By llc 22, by llc 23, and by default in a file of each. */
const byRelease = (body: string[], mcpu: string, rest = {}) =>
  [{ llvm: '22', rules: 'llvm-22' }, { llvm: '23', rules: 'llvm-23' }, { llvm: '22' }, { llvm: '23' }].map((settings) =>
    waits(body, mcpu, settings, rest),
  );

describe('WAIT_ASYNCMARK', () => {
  const cases: Record<string, [string[], string, string]> = {
    'counts the later loads too': [[DMA, MARK, DMA, MARK, LOAD, 'WAIT_ASYNCMARK 1'], 'gfx950', 'vmcnt(2)'],
    'leaves a copy without a mark alone': [[DMA, 'WAIT_ASYNCMARK 0', READ], 'gfx950', ''],
    'may have its wait above it': [[DMA, MARK, 'S_WAITCNT 3952', 'WAIT_ASYNCMARK 0'], 'gfx950', ''],
    'or below padding': [[DMA, MARK, 'WAIT_ASYNCMARK 0', 'S_NOP 0', 'S_WAITCNT 3952'], 'gfx950', ''],
    'needs it within the block': [['bb.0:', DMA, MARK, DMA, 'WAIT_ASYNCMARK 0', 'bb.1:'], 'gfx950', 'vmcnt(1)'],
    'waits on each counter': [[COPY, TENSOR, MARK, TENSOR, 'WAIT_ASYNCMARK 0'], 'gfx1250', 'asynccnt(0) tensorcnt(1)'],
    'is not served by a call': [[COPY, MARK, CALL, 'WAIT_ASYNCMARK 0'], 'gfx1310', 'asynccnt(0)'],
    'counts marks around a loop': [
      ['bb.0:', 'bb.1:', DMA, DMA, MARK, 'WAIT_ASYNCMARK 2', 'S_CBRANCH_SCC1 %bb.1, implicit $scc', 'bb.2:'],
      'gfx950',
      'vmcnt(4)',
    ],
  };
  for (const [title, [body, mcpu, expected]] of Object.entries(cases)) {
    it(title, () => {
      for (const rules of ['latest', 'llvm-23']) assert.equal(waits(body, mcpu, { rules }), expected);
    });
  }

  it("may stand above a function's first wait", () => {
    assert.equal(waits([MARK, 'S_WAITCNT 0', 'SI_RETURN'], 'gfx950', {}, { header: '' }), '');
  });

  it('waits for the marks before an empty one, which llc 23 forgets', () => {
    const body = [DMA, MARK, MARK, 'WAIT_ASYNCMARK 0'];
    assert.deepEqual([waits(body, 'gfx950'), waits(body, 'gfx950', { rules: 'llvm-23' })], ['vmcnt(0)', '']);
  });
});

describe('the counters after LLVM 22', () => {
  it('count cache operations on vmcnt', () => {
    const counts = (opcode) => byRelease([LOAD, `${opcode} 0, ${EXEC}`, USE], 'gfx942');
    assert.deepEqual(counts('BUFFER_WBL2'), ['vmcnt(0)', 'vmcnt(1)', 'vmcnt(1)', 'vmcnt(1)']);
    assert.deepEqual(counts('BUFFER_INV'), ['vmcnt(0)', 'vmcnt(0)', 'vmcnt(1)', 'vmcnt(1)']);
  });

  it('drain xcnt at a barrier or a call, but not at any scalar instruction', () => {
    const counts = (between) => byRelease([LOAD, between, SET_ADDRESS], 'gfx1250');
    assert.deepEqual(counts('S_BARRIER_WAIT -1'), ['xcnt(0)', '', 'xcnt(0)', '']);
    assert.deepEqual(counts('S_SLEEP 1'), Array(4).fill('xcnt(0)'));
    const store = `GLOBAL_STORE_DWORD $vgpr0_vgpr1, $vgpr2, 0, 0, ${EXEC}`;
    assert.deepEqual(byRelease([store, CALL, SET_ADDRESS], 'gfx1250'), ['xcnt(0)', '', 'xcnt(0)', '']);
  });

  it("leave out the GLOBAL_WB that starts a kernel, which llc's waits do not allow for", () => {
    const body = [`GLOBAL_WB 0, ${EXEC}`, `V_NOP_e32 ${EXEC}`, LOAD, 'S_WAIT_LOADCNT 0', SET_ADDRESS];
    assert.equal(waits(body, 'gfx1250'), '');
    assert.equal(waits(['S_SLEEP 1', ...body], 'gfx1250'), 'xcnt(0)');
  });

  it('only note a read that a full lgkmcnt has stalled for, and still warn of a later one', () => {
    const reads = Array.from({ length: 17 }, (_, at) => READ.replace('vgpr4', `vgpr${10 + at}`));
    const uses = [10, 12].map((from) => USE.replace('vgpr2', `vgpr${from}`));
    const found = diagnose(mir([...reads, ...uses].join('\n'), { mcpu: 'gfx942', header: KERNEL }), {
      only: ['waitcnt'],
    });
    assert.deepEqual(
      found.map(({ severity }) => severity),
      ['info', 'warning'],
    );
  });

  it('make only a VALU wait for the other half of a VGPR', () => {
    const half = (part) => `$vgpr1_${part}16 = GLOBAL_LOAD_SHORT_D16_SADDR_t16 $sgpr0_sgpr1, $vgpr0, 0, 0, ${EXEC}`;
    const counts = (next) => byRelease([half('lo'), next], 'gfx1200', { mattr: '+real-true16' });
    assert.deepEqual(counts(half('hi')), ['loadcnt(0)', '', 'loadcnt(0)', '']);
    assert.deepEqual(counts(`$vgpr2_lo16 = V_MOV_B16_t16_e32 $vgpr1_hi16, ${EXEC}`), Array(4).fill('loadcnt(0)'));
  });

  it('know threadgroup split mode by its attribute', () => {
    const body = [`$vgpr2 = FLAT_LOAD_DWORD $vgpr0_vgpr1, 0, 0, ${EXEC}, implicit $flat_scr`, USE];
    const ir = 'define amdgpu_kernel void @example() "amdgpu-tg-split" { ret void }';
    assert.equal(waits(body, 'gfx942'), 'vmcnt(0) lgkmcnt(0)');
    assert.equal(waits(body, 'gfx942', {}, { ir }), 'vmcnt(0)');
    assert.equal(waits(body, 'gfx942', {}, { mattr: '+tgsplit' }), 'vmcnt(0)');
  });
});
