import assert from 'node:assert/strict';
import { SourceText } from '../../server/src/text/source.ts';
import { Baseline } from '../../server/src/workspace/baseline.ts';
import { diagnose, open } from '../support/analyse.ts';
import { dsRead, dsWrite, file, globalLoad, globalStore, valu } from './support.ts';

const diff = (mcpu: string | undefined, before: string[], after: string[]) =>
  new Baseline(SourceText.of(file(before, { mcpu }))).diff(open(file(after, { mcpu })));
const codes = (...args: Parameters<typeof diff>) => diff(...args).map(({ code }) => code);

const vm = (count: number) => `S_WAITCNT ${3952 + count}`;
const lgkm = (count: number) => `S_WAITCNT ${49279 + (count << 8)}`;
const dma = (offset = 0) =>
  `GLOBAL_LOAD_LDS_DWORD %9, ${offset}, 0, implicit $m0, implicit $exec :: (load (s32), addrspace 1), (store (s32), addrspace 3)`;
const asm = (text: string, operands = '') => `INLINEASM &"${text}", 1${operands}`;
const [WRITE, READ, LOAD] = [dsWrite('%0', '%1', 0), dsRead('%2', '%0', 64), globalLoad('%3', '%9', 0)];
const STORE = globalStore('%9', '%1', 0);
const FLAT_STORE = 'FLAT_STORE_DWORD %9, %1, 0, 0, implicit $exec, implicit $flat_scr :: (store (s32))';
const INVARIANT = globalLoad('%4', '%9', 8, 'invariant ');
const SCALAR = '%5 = S_LOAD_DWORD_IMM %8, 0, 0 :: (invariant load (s32), addrspace 4)';
const [BARRIER, SIGNAL] = ['S_BARRIER', 'S_BARRIER_SIGNAL_IMM -1'];
const ASYNC = 'GLOBAL_LOAD_ASYNC_TO_LDS_B32 %0, %9, 0, 0, implicit-def $asynccnt, implicit $exec, implicit $asynccnt';
const TENSOR = 'TENSOR_LOAD_TO_LDS_D2 %6, %7, 0, 0, implicit-def $tensorcnt, implicit $exec, implicit $tensorcnt';
const waitOn = (counter: string, count: number) =>
  `S_WAIT_${counter.toUpperCase()}CNT ${count}, implicit-def $${counter}cnt, implicit $${counter}cnt`;
const BRANCH = (to: number) => `S_CBRANCH_SCC1 %bb.${to}, implicit undef $scc`;
const loop = (wait: string) => ['bb.0:', 'bb.1:', dma(), wait, BARRIER, BRANCH(1), 'bb.2:', vm(0), 'S_ENDPGM 0'];
const diamond = (...arm: string[]) => ['bb.0:', WRITE, BRANCH(2), 'bb.1:', ...arm, 'bb.2:', BARRIER];
const ASM_READ = asm('ds_read_b32 $0, $1', ', 10, def %2, 9, %0');

// prettier-ignore
const CASES: [string, string | undefined, boolean, string[], string[]][] = [
  ['deleting it', 'gfx942', true, [WRITE, lgkm(0), BARRIER], [WRITE, BARRIER]],
  ['deleting one for a read', 'gfx942', true, [READ, lgkm(0), BARRIER], [READ, BARRIER]],
  ['deleting one at the end', 'gfx942', true, [STORE, vm(0), 'S_ENDPGM 0'], [STORE, 'S_ENDPGM 0']],
  ['sinking it below the end', 'gfx942', true, [STORE, vm(0), 'S_ENDPGM 0'], [STORE, 'S_ENDPGM 0', vm(0)]],
  ['deleting a soft one', 'gfx942', true, [WRITE, 'S_WAITCNT_soft 49279', BARRIER], [WRITE, BARRIER]],
  ['deleting one with nothing to wait for', 'gfx942', false, [WRITE, vm(0), BARRIER], [WRITE, BARRIER]],
  ['deleting one of two', 'gfx942', false, [WRITE, lgkm(0), valu('%7'), lgkm(0), BARRIER], [WRITE, valu('%7'), lgkm(0), BARRIER]],
  ['deleting one for an invariant load', 'gfx942', false, [SCALAR, lgkm(0), BARRIER], [SCALAR, BARRIER]],
  ['loosening it', 'gfx950', true, [dma(), LOAD, vm(1), BARRIER], [dma(), LOAD, vm(2), BARRIER]],
  ['making it stricter', 'gfx950', false, [dma(), LOAD, vm(1), BARRIER], [dma(), LOAD, vm(0), BARRIER]],
  ['joining two', 'gfx950', false, [dma(), vm(0), READ, lgkm(0), BARRIER], [dma(), vm(0), READ, 'S_WAITCNT 112', BARRIER]],
  ['changing its counter', 'gfx950', true, [dma(), vm(0), BARRIER], [dma(), lgkm(0), BARRIER]],
  ['raising it with a count to match', 'gfx950', false, [dma(), LOAD, vm(1), BARRIER], [dma(), vm(0), LOAD, BARRIER]],
  ['sinking the access below it', 'gfx942', true, [WRITE, lgkm(0), BARRIER], [lgkm(0), WRITE, BARRIER]],
  ['sinking an invariant load that it counts', 'gfx950', true, [dma(), INVARIANT, vm(1), BARRIER], [dma(), vm(1), INVARIANT, BARRIER]],
  ['raising a read of what it waits for', 'gfx950', true, [dma(), vm(0), READ], [dma(), READ, vm(0)]],
  ['raising an access to other memory', 'gfx942', false, [WRITE, lgkm(0), LOAD], [WRITE, LOAD, lgkm(0)]],
  ['counting a scalar load, which may finish first', 'gfx942', true, [WRITE, lgkm(0), SCALAR, BARRIER], [WRITE, SCALAR, lgkm(1), BARRIER]],
  ["loosening it over the last iteration's load", 'gfx950', true, loop(vm(1)), loop(vm(2))],
  ['making it stricter in a loop', 'gfx950', false, loop(vm(2)), loop(vm(1))],
  ['deleting it from one of two paths', 'gfx942', true, diamond(lgkm(0)), diamond()],
  ['deleting vscnt', 'gfx1030', true, [STORE, 'S_WAITCNT_VSCNT undef $sgpr_null, 0', BARRIER], [STORE, vm(0), BARRIER]],
  ["loosening gfx11's lgkmcnt", 'gfx1100', true, [WRITE, 'S_WAITCNT 64519', BARRIER], [WRITE, lgkm(0), BARRIER]],
  ['deleting dscnt', 'gfx1200', true, [WRITE, 'S_WAIT_DSCNT 0', SIGNAL], [WRITE, 'S_WAIT_KMCNT 0', SIGNAL]],
  ['splitting a combined one', 'gfx1200', false, [WRITE, STORE, 'S_WAIT_STORECNT_DSCNT 0', SIGNAL], [WRITE, STORE, 'S_WAIT_STORECNT 0', 'S_WAIT_DSCNT 0', SIGNAL]],
  ['losing half of a combined one', 'gfx1200', true, [WRITE, STORE, 'S_WAIT_STORECNT_DSCNT 0', SIGNAL], [WRITE, STORE, 'S_WAIT_DSCNT 0', SIGNAL]],
  ['deleting xcnt, which the end of the store implies', 'gfx1250', false, [STORE, 'S_WAIT_XCNT 0', 'S_WAIT_STORECNT 0', SIGNAL], [STORE, 'S_WAIT_STORECNT 0', SIGNAL]],
  ["dropping a flat store's lgkmcnt", 'gfx942', true, [FLAT_STORE, 'S_WAITCNT 112', BARRIER], [FLAT_STORE, vm(0), BARRIER]],
  ['loosening asynccnt', 'gfx1250', true, [ASYNC, waitOn('async', 0), READ], [ASYNC, waitOn('async', 1), READ]],
  ['deleting tensorcnt', 'gfx1250', true, [TENSOR, waitOn('tensor', 0), READ], [TENSOR, READ]],
  ['deleting S_WAITCNT_lds_direct', 'gfx950', true, [dma(), 'S_WAITCNT_lds_direct', BARRIER], [dma(), BARRIER]],
  ['spelling S_WAITCNT_lds_direct out', 'gfx950', false, [dma(), 'S_WAITCNT_lds_direct', BARRIER], [dma(), vm(0), BARRIER]],
  ['swapping what assembly counts', 'gfx950', true, [dma(), LOAD, asm('s_waitcnt vmcnt(1)'), BARRIER], [LOAD, dma(), asm('s_waitcnt vmcnt(1)'), BARRIER]],
  ['raising a use of what assembly loads', 'gfx942', true, [ASM_READ, lgkm(0), valu('%3', '%2')], [ASM_READ, valu('%3', '%2'), lgkm(0)]],
  ['deleting it with no GPU named', undefined, true, [dma(), 'S_WAITCNT -49168', BARRIER], [dma(), BARRIER]],
  ['loosening it with no GPU named', undefined, true, [WRITE, 'S_WAITCNT 64519', BARRIER], [WRITE, 'S_WAITCNT 64535', BARRIER]],
  ['making it stricter with no GPU named', undefined, false, [WRITE, lgkm(0), BARRIER], [WRITE, 'S_WAITCNT 0', BARRIER]],
];

describe("the author's wait", () => {
  for (const [name, mcpu, isWeakened, before, after] of CASES) {
    it(`is ${isWeakened ? 'weakened' : 'kept'} by ${name}`, () =>
      assert.deepEqual(codes(mcpu, before, after), isWeakened ? ['order/wait-weakened'] : []));
  }

  it('is named with the access and what relies on it', () => {
    assert.equal(
      diff('gfx950', [dma(), LOAD, vm(1), BARRIER], [LOAD, dma(), vm(1), BARRIER])[0]!.message,
      'GLOBAL_LOAD_LDS_DWORD on line 7 may now be outstanding at this S_BARRIER; vmcnt(1) on line 8 of the baseline covered it',
    );
  });

  it('keeps two loads that it counts from merging', () => {
    const merges = (wait: string) =>
      diagnose(file([dma(), globalLoad('%3', '%9', 0), globalLoad('%4', '%9', 4), wait, BARRIER]), { only: ['merge'] })
        .length;
    assert.deepEqual([merges(vm(0)), merges(vm(1)), merges(vm(2))], [1, 0, 0]);
  });
});

describe('a new order of finished code', () => {
  const load = globalLoad('$vgpr0', '$vgpr2_vgpr3', 0);
  const [use, other] = [valu('$vgpr1', '$vgpr0'), valu('$vgpr9')];
  const write = '$sgpr0 = V_READFIRSTLANE_B32 $vgpr0, implicit $exec';
  const read = '$vgpr1 = BUFFER_LOAD_DWORD_OFFSET $sgpr0_sgpr1_sgpr2_sgpr3, 0, 0, 0, 0, implicit $exec';

  it('fails for a wait or a NOP that only it lacks', () => {
    assert.match(codes('gfx942', [load, vm(0), use], [load, use, vm(0)]).join(), /^waitcnt\/[^,]*$/);
    assert.match(
      codes('gfx942', [write, other, 'S_NOP 3', read], [other, write, 'S_NOP 3', read]).join(),
      /^hazard\/[^,]*$/,
    );
  });

  it('passes where the baseline lacked it too', () => {
    assert.deepEqual(codes('gfx942', [load, use, other], [other, load, use]), []);
    assert.deepEqual(codes('gfx942', [write, read, other], [other, write, read]), []);
  });

  it('passes where llc had yet to insert them in the baseline', () => {
    const unfinished = [write, read, 'S_WAITCNT_soft 0'];
    assert.deepEqual(codes('gfx942', unfinished, [write, read, 'S_WAITCNT 0']), []);
  });

  it('is said to be unchecked where no GPU is named', () => {
    const found = diff(undefined, [write, 'S_NOP 4', read], [write, read]);
    assert.deepEqual(
      found.map(({ severity, code }) => `${severity} ${code}`),
      ['warning order/not-compared'],
    );
  });

  it('may keep a plain load outstanding across a barrier, but no DMA load', () => {
    assert.deepEqual(codes('gfx942', [load, vm(0), use, BARRIER], [load, BARRIER, vm(0), use]), []);
    const physical = dma().replace('%9', '$vgpr2_vgpr3');
    assert.ok(codes('gfx950', [physical, vm(0), BARRIER], [physical, BARRIER]).includes('order/wait-weakened'));
  });
});
