import assert from 'node:assert/strict';
import { DependenceGraph } from '../../server/src/analysis/dependence/graph.ts';
import { contextOf } from '../support/analyse.ts';
import { dsRead, dsWrite, exp, file, globalLoad, globalStore, valu } from './support.ts';

/** The edge between the first two lines. */
function edge(...lines: string[]) {
  const context = contextOf(file(lines));
  const { fn } = context;
  const [earlier, later] = fn.instructions;
  const reason = new DependenceGraph(fn.blocks[0]!, context).edge(earlier!, later!)?.reason;
  if (reason?.kind === 'memory') return `${reason.overlap} ${reason.memory}`;
  return reason && 'register' in reason ? `${reason.kind} ${reason.register}` : reason?.kind;
}

const add = (to: string) => `${to} = S_ADD_U32 $sgpr8, 1, implicit-def $scc`;
const WRITE2 = 'DS_WRITE2ST64_B32_gfx9 %0, %1, %1, 1, 2, 0, implicit $exec';
const buffer = (mode: string, offset: number) =>
  `BUFFER_STORE_DWORD_${mode} %1, %0, %2, 0, ${offset}, 0, 0, implicit $exec`;
const INDEX_ON = 'S_SET_GPR_IDX_ON $sgpr0, 1, implicit-def $m0, implicit-def $mode, implicit undef $m0, implicit $mode';
const MOVRELS = '$vgpr9 = V_MOVRELS_B32_e32 $vgpr0, implicit $m0, implicit $exec';
const CALL = '$sgpr30_sgpr31 = SI_CALL $sgpr4_sgpr5, 0, csr_amdgpu';

// prettier-ignore
const CASES: [string, string | undefined, ...string[]][] = [
  ['a write and a read', 'true %0', valu('%0'), valu('%1', '%0')],
  ['a read and a write', 'anti $vgpr0', valu('$vgpr1', '$vgpr0'), valu('$vgpr0')],
  ['two writes', 'output $vgpr0', valu('$vgpr0'), valu('$vgpr0')],
  ['a tuple and its part', 'true $vgpr1', '$vgpr0_vgpr1 = IMPLICIT_DEF', valu('$vgpr2', '$vgpr1')],
  ['the halves of a register', undefined, '$vgpr0_lo16 = IMPLICIT_DEF', '$vgpr0_hi16 = IMPLICIT_DEF'],
  ['other lanes of a virtual register', undefined, valu('%0.sub0'), valu('%1', '%0.sub1')],
  ['shared lanes of a virtual register', 'true %0.sub1_sub2', valu('%0.sub2'), '%1 = COPY %0.sub1_sub2'],
  ['a read and an undef write of another part', 'anti %0.sub1', valu('%1', '%0.sub1'), valu('undef %0.sub0')],
  ['a write and an undef read', undefined, valu('$vgpr0'), valu('$vgpr1', 'undef $vgpr0')],
  ['half of EXEC and a VALU', 'true $exec', '$exec_hi = S_MOV_B32 0', valu('$vgpr0')],
  ['EXEC and a vector copy', 'true $exec', '$exec = S_MOV_B64 0', '%0:vgpr_32 = COPY %1'],
  ['EXEC and a scalar copy', undefined, '$exec = S_MOV_B64 0', '%0:sreg_32 = COPY %1'],
  ['M0', 'true $m0', '$m0 = S_MOV_B32 -1', '%0 = DS_READ_B32 %1, 0, 0, implicit $m0, implicit $exec'],
  ['MODE', 'true $mode', 'S_SETREG_IMM32_B32 0, 1, implicit-def $mode, implicit $mode', '%0 = V_ADD_F32_e32 0, %1, implicit $mode, implicit $exec'],
  ['writes of SCC that nothing reads', undefined, add('$sgpr0'), add('$sgpr1'), 'S_ENDPGM 0'],
  ['writes of SCC that a branch reads', 'output $scc', add('$sgpr0'), add('$sgpr1'), 'S_CBRANCH_SCC1 %bb.0, implicit $scc'],
  ['writes of SCC that a later block reads', 'output $scc', 'bb.0:', add('$sgpr0'), add('$sgpr1'), 'bb.1:', 'bb.2:', '$sgpr2 = S_CSELECT_B32 0, 1, implicit $scc'],
  ['writes of the null register', undefined, '$sgpr_null = S_MOV_B32 0', '$sgpr_null = S_MOV_B32 1'],
  ['two loads', undefined, dsRead('%1', '%0', 0), dsRead('%2', '%0', 0)],
  ['one address', 'certain LDS', dsWrite('%0', '%1', 4), dsRead('%2', '%0', 4)],
  ['neighbouring addresses', undefined, dsWrite('%0', '%1', 4), dsRead('%2', '%0', 8)],
  ['a strided pair and its second address', 'certain LDS', WRITE2, dsRead('%2', '%0', 512)],
  ['a strided pair and its gap', undefined, WRITE2, dsRead('%2', '%0', 260)],
  ['two bases', 'possible LDS', dsWrite('%0', '%1', 0), dsRead('%2', '%3', 8)],
  ['two IR pointers', 'ir-decides LDS', dsWrite('%0', '%1', 0, '%ir.a'), dsRead('%2', '%3', 0, '%ir.b')],
  ['two offsets from one IR pointer', undefined, dsWrite('%0', '%1', 0, '%ir.a'), dsRead('%2', '%3', 0, '%ir.a + 4')],
  ['LDS and global memory', undefined, dsWrite('%0', '%1', 0), globalLoad('%2', '%3', 0)],
  ['LDS and a flat access', 'possible LDS', dsWrite('%0', '%1', 0), '%2 = FLAT_LOAD_DWORD %3, 0, 0, implicit $exec, implicit $flat_scr'],
  ['a load into LDS and a read of it', 'possible LDS', 'GLOBAL_LOAD_LDS_DWORD %3, 0, 0, implicit $m0, implicit $exec :: (load (s32), addrspace 1)', dsRead('%2', '%0', 0)],
  ['a buffer index and a buffer offset', 'possible memory', buffer('IDXEN', 0), buffer('OFFEN', 8)],
  ['a store and an invariant load', undefined, globalStore('%0', '%1', 0), globalLoad('%2', '%3', 0, 'invariant ')],
  ['a volatile load and another', 'side-effect', globalLoad('%1', '%0', 0, 'volatile '), globalLoad('%2', '%0', 8)],
  ['a barrier and a load', 'side-effect', 'S_BARRIER', dsRead('%2', '%0', 0)],
  ['a barrier and arithmetic', undefined, 'S_BARRIER', valu('%0')],
  ['a NOP and a load', undefined, 'S_NOP 0', dsRead('%2', '%0', 0)],
  ['a call and a register that it clobbers', 'side-effect', CALL, valu('$vgpr0')],
  ['a call and a register that it keeps', undefined, CALL, valu('$vgpr40')],
  ['an export and a store', undefined, exp(32), globalStore('%0', '%1', 0)],
  ['two parameter exports', 'export', exp(32), exp(33)],
  ['a parameter and a position', undefined, exp(32), exp(12)],
  ['a scheduling barrier', undefined, 'SCHED_BARRIER 0', valu('%0')],
  ['a priority and a store', undefined, 'S_SETPRIO 1', dsWrite('%0', '%1', 0)],
  ['a call and an implicit definition', 'side-effect', CALL, add('$sgpr40')],
  ['an implicit read and a call', 'side-effect', '$sgpr40 = S_CSELECT_B32 0, 1, implicit $scc', CALL],
  ['the stack pointer and a call', 'side-effect', '$sgpr32 = S_MOV_B32 0', CALL],
  ['VGPR MSBs and a VALU', 'mode', 'S_SET_VGPR_MSB 1, implicit-def $mode', valu('$vgpr0')],
  ['VGPR MSBs and a SALU', undefined, 'S_SET_VGPR_MSB 1, implicit-def $mode', add('$sgpr0')],
  ['a VALU and the end of index mode', 'mode', valu('$vgpr0'), 'S_SET_GPR_IDX_OFF implicit-def $mode, implicit $mode'],
  ['two VALUs in index mode', 'mode', 'bb.0:', valu('$vgpr0'), valu('$vgpr1'), INDEX_ON, 'S_BRANCH %bb.0'],
  ['M0 and a VALU in index mode', 'true $m0', 'bb.0:', '$m0 = S_MOV_B32 1', valu('$vgpr1'), INDEX_ON, 'S_BRANCH %bb.0'],
  ['two VALUs above index mode', undefined, valu('$vgpr0'), valu('$vgpr1'), INDEX_ON],
  ['a relative move without its tuple', 'boundary', MOVRELS, valu('$vgpr3')],
  ['a relative move and another tuple', undefined, `${MOVRELS}, implicit $vgpr0_vgpr1`, valu('$vgpr3')],
  ['S_GETPC and what stands above its relocation', 'pc-relative', '$sgpr0_sgpr1 = S_GETPC_B64', 'S_NOP 0', '$sgpr0 = S_ADD_U32 $sgpr0, target-flags(amdgpu-rel32-lo) @example + 8, implicit-def $scc'],
  ['assembly and a register in its text', 'true $vgpr5', 'INLINEASM &"v_lshlrev_b64 v[4:5], 0, 0", 0', valu('$vgpr0', '$vgpr5')],
  ['assembly and another register', undefined, 'INLINEASM &"v_lshlrev_b64 v[4:5], 0, 0 ; v6", 0', valu('$vgpr0', '$vgpr6')],
  ['M0 and a load into LDS in assembly', 'true $m0', '$m0 = S_MOV_B32 0', 'INLINEASM &"buffer_load_dword $0, $1, 0 offen lds", 1, 9, %0, 9, %1'],
  ['assembly that reads LDS without saying so', 'side-effect', 'INLINEASM &"ds_read_b32 $0, $1", 0, 10, def %2, 9, %3', dsWrite('%0', '%1', 0)],
  ['assembly and the SCC that it writes', 'true $scc', 'INLINEASM &"s_add_u32 $0, $0, 1", 0, 10, def %0', '%1 = S_CSELECT_B32 0, 1, implicit $scc'],
  ['assembly and a register that both only read', undefined, 'INLINEASM &"v_mov_b32 $0, v6", 0, 10, def %0', valu('$vgpr0', '$vgpr6')],
  ['assembly and a register that a number names', 'true $vgpr7', 'INLINEASM &"v_lshlrev_b64 v[$0:$0+1], 0, 0", 0, 13, 6', valu('$vgpr0', '$vgpr7')],
  ['assembly that writes its input', 'true %0', 'INLINEASM &"v_mov_b32 $0, 0", 0, 9, %0', valu('%1', '%0')],
  ['assembly that cannot be read', 'boundary', 'INLINEASM &"a_macro v1", 0', valu('%0')],
  ['assembly that sets MODE', 'boundary', 'INLINEASM &"s_setreg_imm32_b32 hwreg(1), 0", 1', valu('%0')],
  ['a wait for DMA loads and a read', 'side-effect', 'S_WAITCNT_lds_direct', dsRead('%2', '%0', 0)],
  ['loads that a counted wait tells apart', 'wait', globalLoad('%1', '%0', 0), globalLoad('%2', '%0', 8), 'S_WAITCNT 3953', 'S_BARRIER'],
  ['loads that a wait in another block tells apart', 'wait', 'bb.0:', globalLoad('%1', '%0', 0), globalLoad('%2', '%0', 8), 'bb.1:', globalLoad('%3', '%0', 16), 'S_WAITCNT 3954', 'S_BARRIER'],
  ['loads that a counted wait both covers', undefined, globalLoad('%1', '%0', 0), globalLoad('%2', '%0', 8), globalLoad('%3', '%0', 16), 'S_WAITCNT 3953', 'S_BARRIER'],
  ['an invariant load and a counted wait', 'wait', globalLoad('%1', '%0', 0, 'invariant '), 'S_WAITCNT 3953'],
  ['an invariant load and a wait for zero', undefined, globalLoad('%1', '%0', 0, 'invariant '), 'S_WAITCNT 3952'],
  ['a wait and the use of what assembly loads', 'wait', 'bb.0:', 'S_WAITCNT 49279', valu('%1', '%0'), 'INLINEASM &"ds_read_b32 $0, $1", 1, 10, def %0, 9, %2', 'S_BRANCH %bb.0'],
  ['a terminator', 'fixed', valu('%0'), 'S_ENDPGM 0'],
  ['two PHIs', undefined, '%0 = PHI %1, %bb.0', '%1 = PHI %0, %bb.0'],
  ['a broken line', 'boundary', 'V_NO_SUCH_THING', valu('%0')],
];

describe('the dependence between', () => {
  for (const [name, expected, ...lines] of CASES) {
    it(`${name} is ${expected ?? 'none'}`, () => assert.equal(edge(...lines), expected));
  }
});
