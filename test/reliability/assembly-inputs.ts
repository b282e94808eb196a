// Broken and odd assembly files, made from good ones by a seeded generator.
import { readFileSync } from 'node:fs';
import { GPUS, ODD_TEXT, type Random } from './inputs.ts';

const target = (gpu: string) => `.amdgcn_target "amdgcn-amd-amdhsa--${gpu}"\n`;

const MACROS = String.raw`${target('gfx942')}.set v_a, 4
s_ptr = 2 * (1 + 1)
.macro load to:req, from=v0, rest:vararg
  ds_read_b64 v[\to:\to+1], \from \rest
  .if \to > 6
    .exitm
  .endif
.Lin\@:
  s_waitcnt lgkmcnt(\to & 1)
.endm
.macro use a, b
  v_add_f32 v[\a], v[\b], v[\b+1] ; sum
  v_mov_b32_dpp v1, v[\a] row_shr:1 bound_ctrl:0
.endm
.globl k
.type k,@function
k:
  s_load_dwordx4 s[s_ptr:s_ptr+3], s[0:1], 0x10
  .set i, 0
  .rept 3
    load v_a+2*i, v0, offset:16*i
    use 20+i, b=v_a+2*i
    .set i, i+1
  .endr
1:
  .irp r, 1, 2
    buffer_load_dword v\r, v0, s[4:7], 0 offen sc0
  .endr
  v_mfma_f32_4x4x1f32 a[0:3], v1, v2, a[0:3]
  .ifdef v_a
    v_accvgpr_read_b32 v3, a0
  .elseif .amdgcn.gfx_generation_number == 9
    s_nop 7
  .else
    .error "no"
  .endif
  s_cbranch_scc1 1b
  s_endpgm
.rodata
.amdhsa_kernel k
  .amdhsa_next_free_vgpr 16
  .amdhsa_next_free_sgpr s_ptr + 4
  .amdhsa_accum_offset 12
.end_amdhsa_kernel
.amdgpu_metadata
---
amdhsa.kernels:
  - .symbol: k.kd
    .wavefront_size: 64
    .max_flat_workgroup_size: 256
...
.end_amdgpu_metadata
`;

const CALLS = String.raw`; RUN: llvm-mc -triple=amdgcn -mcpu=gfx1100 %s | FileCheck %s
.altmacro
.macro pair n
  v_dual_mov_b32 v\n, 1.0 :: v_dual_add_f32 v1, v2, v3
.endm
.type f,@function
f:
  ; CHECK: s_clause 0x1
  s_clause 1
  global_load_b32 v2, v[4:5], off glc
  global_load_b32 v3, v0, s[2:3] offset:-8
  pair %(2*3)
  s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT)
  s_getpc_b64 s[4:5]
.Lpost:
  s_add_u32 s4, s4, (.Lfar-.Lpost)&4294967295
  s_addc_u32 s5, s5, (.Lfar-.Lpost)>>32
  s_setpc_b64 s[4:5]
.Lfar: s_waitcnt vmcnt(0) & lgkmcnt(0)
  s_setpc_b64 s[30:31]
main:
  /* two
     lines */ v_cmp_lt_f32_e64 vcc_lo, -|v0|, 0.5
  s_swappc_b64 s[30:31], s[0:1]
  .irpc c, 01
    v_pk_add_f16 v\c, v2, v3 op_sel:[0,\c] neg_lo:[1,0]
  .endr
  image_sample v[0:3], [v4, v6], s[0:7], s[8:11] dmask:0xf dim:SQ_RSRC_IMG_2D
  s_setreg_b32 hwreg(HW_REG_MODE, 0, 4), s0
  // amdgpu-mir: ignore hazard
  exp mrt0 v0, v1, off, off done
  s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)
  s_endpgm
`;

const RECENT = `${target('gfx1250')}#if 1
.include "common.inc"
#endif
k:
  s_set_vgpr_msb 0x41
  global_load_b64 v[0:1], v2, s[0:1] th:TH_LOAD_NT scope:SCOPE_SYS
  s_wait_loadcnt 1
  v_add_nc_u32 v3, v0, v1
  s_cbranch_execz .Lend
  ds_swizzle_b32 v4, v3 offset:swizzle(SWAP, 1)
  s_wait_dscnt 0
  s_wait_alu depctr_va_vdst(0)
  .long 0xbf800000
  v_mov_b32_dpp v5, v4 dpp8:[0,1,2,3,4,5,6,7] fi:1
  s_barrier_signal -1
  s_barrier_wait -1
.Lend:
  s_endpgm
`;

const LISTING = `
k.hsaco:\tfile format elf64-amdgpu

Disassembly of section .text:

0000000000001000 <k>:
\ts_load_dword s2, s[0:1], 0x0          // 000000001000: C0020080 00000000
\tds_read_b32 v1, v0                    // 000000001008: D86C0000 01000000
\tv_add_f32_e32 v2, s2, v1              // 000000001010: 02040202
\ts_cbranch_scc1 65532                  // 000000001014: BF85FFFC <k+0x8>
\ts_waitcnt lgkmcnt(0)                  // 000000001018: BF8CC07F
\ts_endpgm                              // 00000000101C: BF810000
\t\t...

0000000000001100 <f>:
\tv_readlane_b32 s0, v0, 1              // 000000001100: D2890000 00010300
\ts_setpc_b64 s[30:31]                  // 000000001108: BE801D1E
`;

export const ASSEMBLY_SEEDS = [
  MACROS,
  MACROS,
  CALLS,
  RECENT,
  LISTING,
  `// RUN: llvm-mc -triple=amdgcn -mcpu=gfx942\n${LISTING}`,
  readFileSync(new URL('../../examples/row-sum.s', import.meta.url), 'utf8'),
];

const TOKEN = /\\?[\w.$]+|[^\s\w]/g;
// prettier-ignore
const ODD_ASSEMBLY = [
  '//', '\\@', '\\()', '\\to', '1f', '1b', '.', 'k', 'off', 'null', 'vcc', 'exec', 'm0', 'v[0:1]', 'v255', 's[0:1]', 'a0', 'v1.h',
  '[]', '1e999', '0x', '/0', '<<64', '@rel32@lo', '$0', 'vmcnt(99)', 'lit(1)', 'max(1,2)',
  ...['.macro m', '.endm', '.rept 2', '.rept 0', '.endr', '.if 0', '.if x', '.else', '.endif', '.end', '.text', '.data',
    '.purgem load', 'k:', '1:', 'x = x', 's_branch k', 's_branch -1', 's_clause 3', 's_nop 0', 's_endpgm', '#if 0',
  ].map((line) => `\n${line}\n`),
];

export function mutatedAssembly(random: Random) {
  const seed = () => random.pick(ASSEMBLY_SEEDS);
  const anyLine = () => `${random.pick<string>(seed().split('\n'))}\n`;
  const replacing = (pattern: RegExp, replacement: (old: string) => string) => (text: string) =>
    random.replaceOne(text, pattern, replacement);
  const odd = () => random.pick(random.pick([ODD_TEXT, ODD_ASSEMBLY]));
  return random.mutate(seed(), [
    (text) => text.slice(0, random.below(text.length)),
    (text) => text.slice(random.below(text.length)),
    (text) => text.slice(0, random.below(text.length)) + seed().slice(random.below(200)),
    (text) => text.replace(/gfx\d\w+/, random.pick(GPUS)),
    replacing(/.*\n/g, () => ''),
    replacing(/.*\n/g, (line) => line + line),
    replacing(/.*\n/g, (line) => line + anyLine() + anyLine()),
    replacing(/.*\n/g, (line) => `${line.slice(0, random.below(line.length))}\n`),
    replacing(/, [^,\n]+/g, () => ''),
    replacing(/\b\d+\b/g, () => String(random.below(70) - 2)),
    replacing(TOKEN, () => random.pick(anyLine().match(TOKEN) ?? [''])),
    replacing(TOKEN, odd),
    replacing(TOKEN, (token) => token + odd()),
  ]);
}
