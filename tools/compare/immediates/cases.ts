// What is compared: one MIR instruction with a `#` for the immediate, and the same instruction in assembly.
import type { Target } from '../../../server/src/target/target.ts';

export interface Case {
  readonly mir: string;
  /** `#` stands for our words. */
  readonly assembly: string | ((words: string) => string);
  readonly values: readonly (number | bigint)[];
  /** The assembler prints the same words, and does not only accept them. */
  readonly isPrinted?: boolean;
  /** Some values mean nothing, and we must have no words for them. */
  readonly hasGaps?: boolean;
}

const upTo = (count: number): number[] => [...Array(count).keys()];
/** Spread evenly over all patterns of so many bits. */
const spread = (count: number, bits: number): bigint[] =>
  upTo(count).map((index) => BigInt.asUintN(64, BigInt(index + 1) * 0x9e3779b97f4a7c15n) >> BigInt(64 - bits));
const masked = (count: number, mask: number): number[] => spread(count, 16).map((value) => Number(value) & mask);
const subsets = (mask: number): number[] => upTo(mask + 1).filter((value) => (value & ~mask) === 0);

const VALU = 'implicit $exec, implicit $mode';

export function casesFor(target: Target): Case[] {
  return [
    ...scalarCases(target),
    ...laneCases(target),
    ...memoryCases(target),
    ...modifierCases(target),
    ...floatCases(target),
  ];
}

function scalarCases(target: Target): Case[] {
  const { generation } = target;
  const printed = (mir: string, assembly: string, values: number[]): Case => ({
    mir,
    assembly,
    values,
    isPrinted: true,
  });
  const waitBits = generation < 9 ? 0xf7f : generation === 9 ? 0xcf7f : generation === 10 ? 0xff7f : 0xfff7;
  const depctrBits = target.has('gfx10_b-encoding') ? 0xff9f : 0xff1f;
  const hasExports = !target.has('gfx90a-insts') && !target.has('gfx1250-insts');
  const hwregs = [...upTo(64).map((id) => id | 0xf800), ...masked(100, 0xffff)];
  return [
    printed('S_WAITCNT #', 's_waitcnt #', generation < 12 ? masked(300, waitBits) : []),
    printed('S_WAITCNT_DEPCTR #', 's_waitcnt_depctr #', masked(200, depctrBits)),
    {
      ...printed(
        'S_DELAY_ALU #',
        's_delay_alu #',
        upTo(2048).filter((value) => value % 3 === 1),
      ),
      hasGaps: true,
    },
    printed('$sgpr0 = S_GETREG_B32 #, implicit $mode', 's_getreg_b32 s0, #', hwregs),
    printed('S_SENDMSG #, implicit $exec, implicit $m0', 's_sendmsg #', subsets(generation < 11 ? 0x37f : 0xff)),
    printed(
      '$sgpr0 = S_SENDMSG_RTN_B32 #',
      's_sendmsg_rtn_b32 s0, #',
      upTo(12).map((id) => id + 128),
    ),
    {
      ...printed(
        'EXP #, $vgpr0, $vgpr0, $vgpr0, $vgpr0, 0, 0, 15, implicit $exec',
        'exp # v0, v0, v0, v0',
        hasExports ? upTo(64) : [],
      ),
      hasGaps: true,
    },
  ];
}

function laneCases(target: Target): Case[] {
  const dpp = (operands: string, assembly: string, values: number[]): Case => ({
    mir: `$vgpr0 = V_MOV_B32_dpp $vgpr0, $vgpr1, ${operands}, implicit $exec`,
    assembly: `v_mov_b32_dpp v0, v1 ${assembly}`,
    values: target.has('dpp') ? values : [],
    isPrinted: true,
  });
  const sdwa = (operands: string, assembly: string, count: number): Case => ({
    mir: `$vgpr0 = V_OR_B32_sdwa 0, $vgpr1, 0, $vgpr2, 0, ${operands}, implicit $exec, implicit $vgpr0(tied-def 0)`,
    assembly: `v_or_b32_sdwa v0, v1, v2 ${assembly}`,
    values: target.has('sdwa') ? upTo(count) : [],
    isPrinted: true,
  });
  return [
    { ...dpp('#, 15, 15, 0', '#', upTo(0x180)), hasGaps: true },
    dpp('273, #, 15, 0', 'row_shr:1 #', upTo(16)),
    dpp('273, 15, #, 0', 'row_shr:1 #', upTo(16)),
    dpp('273, 15, 15, #', 'row_shr:1 #', upTo(2)),
    {
      mir: `$vgpr0 = V_MOV_B32_dpp8_gfx${target.generation} $vgpr0, $vgpr1, #, 233, implicit $exec`,
      assembly: 'v_mov_b32_dpp v0, v1 #',
      values: target.has('dpp8') ? spread(20, 24) : [],
      isPrinted: true,
    },
    sdwa('#, 0, 6, 6', '# dst_unused:UNUSED_PAD', 7),
    sdwa('4, #, 6, 6', 'dst_sel:WORD_0 #', 3),
    sdwa('6, 0, #, 6', 'dst_unused:UNUSED_PAD #', 7),
    sdwa('6, 0, 6, #', 'dst_unused:UNUSED_PAD #', 7),
  ];
}

function memoryCases(target: Target): Case[] {
  const { generation } = target;
  if (!target.has('flat-address-space')) return [];
  const older = 3 | (generation >= 10 ? 4 : 0) | (target.has('gfx90a-insts') ? 16 : 0);
  const policies = subsets(generation < 12 ? older : target.has('gfx1250-insts') ? 0x3f : 0x1f);
  const policy = (mir: string, assembly: string, values = policies): Case => ({
    mir,
    assembly,
    values,
    isPrinted: true,
  });
  const [address, flat] = ['$vgpr2_vgpr3', 'implicit $exec, implicit $flat_scr'];
  const returning = policies.filter((value) => value & 1 && (generation < 12 || !(value & 4)));
  return [
    policy(`$vgpr0 = FLAT_LOAD_DWORD ${address}, 0, #, ${flat}`, 'flat_load_dword v0, v[2:3] #'),
    policy(`FLAT_STORE_DWORD ${address}, $vgpr0, 0, #, ${flat}`, 'flat_store_dword v[2:3], v0 #'),
    policy(
      `FLAT_ATOMIC_OR ${address}, $vgpr0, 0, #, ${flat}`,
      'flat_atomic_or v[2:3], v0 #',
      policies.filter((value) => !(value & 1)),
    ),
    policy(
      `$vgpr1 = FLAT_ATOMIC_OR_RTN ${address}, $vgpr0, 0, #, ${flat}`,
      'flat_atomic_or v1, v[2:3], v0 #',
      returning,
    ),
    policy(
      '$sgpr0 = S_LOAD_DWORD_IMM $sgpr2_sgpr3, 0, #',
      's_load_dword s0, s[2:3], 0x0 #',
      generation < 8 ? [] : generation < 12 ? [0, 1] : policies,
    ),
    policy(
      '$vgpr0 = GLOBAL_LOAD_DWORD_SADDR $sgpr2_sgpr3, $vgpr1, 0, #, implicit $exec',
      'global_load_dword v0, v1, s[2:3] #',
      target.has('gfx1250-insts') ? [0x800, 0x829] : [],
    ),
    policy(
      `GLOBAL_LOAD_ASYNC_TO_LDS_B32 $vgpr0, ${address}, 0, #, implicit-def $asynccnt, implicit $exec, implicit $asynccnt`,
      'global_load_async_to_lds_b32 v0, v[2:3], off #',
    ),
    policy(
      `GLOBAL_STORE_ASYNC_FROM_LDS_B32 ${address}, $vgpr0, 0, #, implicit-def $asynccnt, implicit $exec, implicit $asynccnt`,
      'global_store_async_from_lds_b32 v[2:3], v0, off #',
    ),
  ];
}

/** The assembler wraps some modifiers around the source, and gathers the others in lists with an entry a source. */
function modifierCases(target: Target): Case[] {
  const wrapped = (words: string): string =>
    ['sext', 'abs', 'neg'].reduce(
      (inner, word) => (words.split(' ').includes(word) ? `${word}(${inner})` : inner),
      'v1',
    );
  const has = (words: string, word: RegExp): number => Number(word.test(words));
  return [
    {
      mir: `$vgpr0 = V_ADD_F32_e64 #, $vgpr1, 0, $vgpr2, 0, 0, ${VALU}`,
      assembly: (words) => `v_add_f32_e64 v0, ${wrapped(words)}, v2`,
      values: upTo(4),
    },
    {
      mir: `$vgpr0 = V_ADD_F32_e64 0, $vgpr1, 0, $vgpr2, #, 0, ${VALU}`,
      assembly: 'v_add_f32_e64 v0, v1, v2 #',
      values: upTo(2),
    },
    {
      mir: `$vgpr0 = V_ADD_F32_e64 0, $vgpr1, 0, $vgpr2, 0, #, ${VALU}`,
      assembly: 'v_add_f32_e64 v0, v1, v2 #',
      values: upTo(4),
    },
    {
      mir: '$vgpr0 = V_OR_B32_sdwa #, $vgpr1, 0, $vgpr2, 0, 6, 0, 6, 6, implicit $exec',
      assembly: (words) => `v_or_b32_sdwa v0, ${wrapped(words)}, v2 dst_unused:UNUSED_PAD`,
      values: target.has('sdwa') ? [0, 1, 16] : [],
    },
    {
      mir: `$vgpr0 = V_PK_ADD_F16 #, $vgpr1, 8, $vgpr2, 0, 0, 0, 0, 0, ${VALU}`,
      assembly: (words) =>
        `v_pk_add_f16 v0, v1, v2 op_sel:[${has(words, /op_sel\b/)},0] op_sel_hi:[${1 - has(words, /op_sel_hi:0/)},1] ` +
        `neg_lo:[${has(words, /neg_lo/)},0] neg_hi:[${has(words, /neg_hi/)},0]`,
      values: target.has('vop3p') ? upTo(16) : [],
    },
    {
      mir: `$vgpr0 = V_FMA_MIX_F32 #, $vgpr1, 0, $vgpr2, 0, $vgpr3, 0, 0, 0, ${VALU}`,
      assembly: (words) =>
        `v_fma_mix_f32 v0, ${wrapped(words)}, v2, v3 op_sel:[${has(words, /op_sel\b/)},0,0] op_sel_hi:[${has(words, /op_sel_hi:1/)},0,0]`,
      values: target.has('fma-mix-insts') ? upTo(16) : [],
    },
    {
      mir: `$vgpr0 = V_MED3_F16_e64 #, $vgpr1, 0, $vgpr2, 0, $vgpr3, 0, 0, 0, ${VALU}`,
      assembly: (words) =>
        `v_med3_f16 v0, ${wrapped(words)}, v2, v3 op_sel:[${has(words, /(?<!dst )op_sel/)},0,0,${has(words, /dst op_sel/)}]`,
      values: target.has('vop3p') && target.generation < 11 ? upTo(16) : [],
    },
  ];
}

function floatCases(target: Target): Case[] {
  const inline = [0x3f000000, 0x3f800000, 0xc0800000];
  const finite = (values: bigint[], exponent: bigint): bigint[] =>
    values.filter((value) => (value & exponent) !== exponent && (value & exponent) !== 0n);
  return [
    {
      mir: `$vgpr0 = V_ADD_F32_e32 #, $vgpr1, ${VALU}`,
      assembly: 'v_add_f32_e32 v0, #, v1',
      values: [...inline, ...finite(spread(200, 32), 0x7f800000n)],
    },
    {
      mir: '$vgpr0 = V_MOV_B32_e32 #, implicit $exec',
      assembly: 'v_mov_b32_e32 v0, #',
      values: inline,
      isPrinted: true,
    },
    {
      mir: `$vgpr0 = V_ADD_F16_e32 #, $vgpr1, ${VALU}`,
      assembly: 'v_add_f16_e32 v0, #, v1',
      values: target.generation < 11 ? finite(spread(200, 16), 0x7c00n) : [],
    },
    {
      mir: `$vgpr0 = V_CVT_F32_BF16_e32 #, ${VALU}`,
      assembly: 'v_cvt_f32_bf16_e32 v0, #',
      // The assembler takes a bf16 only within the range of an f16.
      values: target.has('gfx950-insts') ? spread(200, 12).map((low) => 0x3900n + (low % 0xe00n)) : [],
    },
    {
      mir: `$vgpr0_vgpr1 = V_RCP_F64_e32 #, ${VALU}`,
      assembly: 'v_rcp_f64_e32 v[0:1], #',
      values: finite(spread(100, 32), 0x7ff00000n).map((high) => BigInt.asIntN(64, high << 32n)),
    },
  ];
}
