// Holds the warnings on what a GPU cannot encode against llvm-mc. Usage: npm run check:assembler -- [SEED]
import { lacksExec } from '../../server/src/target/opcode-lists.ts';
import { Target } from '../../server/src/target/target.ts';
import { diagnose, mir } from '../../test/support/analyse.ts';
import { isa } from '../../test/support/isa.ts';
import { llcOnMir, llvmMc } from '../llvm.mjs';
import { seededRandom } from './mutate/mutations.mjs';

const GPUS =
  'gfx600 gfx700 gfx803 gfx900 gfx906 gfx908 gfx90a gfx942 gfx950 gfx1010 gfx1030 gfx1100 gfx1150 gfx1200 gfx1250'.split(
    ' ',
  );
const FAMILIES =
  'SOP1 SOP2 SOPC SOPK SOPP SMEM VOP1 VOP2 VOPC VOP3 VOP3P VINTRP VINTERP SDWA DPP MAI WMMA DS LDSDIR MUBUF MTBUF FLAT Image EXP'.split(
    ' ',
  );
const OPCODES_PER_FAMILY = 25;
/** Each costs a run of llc, since the first ends it. */
const UNENCODABLE_PER_GPU = 6;

const OFFSETS = [
  -8388609, -8388608, -1048577, -1048576, -4097, -4096, -2049, -2048, -1, 255, 256, 2047, 2048, 4095, 4096, 65535,
  65536, 1048575, 1048576, 8388607, 8388608,
];
const v = (list) => list.map((index) => `$vgpr${index}`).join(', ');
/** Opcodes to choose from, the MIR and the assembly with N for the value, and the values. */
const FORMS = [
  ['GLOBAL_LOAD_DWORD', '$vgpr0 = OP $vgpr2_vgpr3, N, 0', 'global_load_dword v0, v[2:3], off offset:N', OFFSETS],
  ['FLAT_LOAD_DWORD', '$vgpr0 = OP $vgpr2_vgpr3, N, 0', 'flat_load_dword v0, v[2:3] offset:N', OFFSETS],
  ['SCRATCH_LOAD_DWORD', '$vgpr0 = OP $vgpr2, N, 0', 'scratch_load_dword v0, v2, off offset:N', OFFSETS],
  ['DS_READ_B32 DS_READ_B32_gfx9', '$vgpr0 = OP $vgpr2, N, 0', 'ds_read_b32 v0, v2 offset:N', OFFSETS],
  ['DS_READ2_B32 DS_READ2_B32_gfx9', '$vgpr0_vgpr1 = OP $vgpr2, N, 0, 0', 'ds_read2_b32 v[0:1], v2 offset0:N', OFFSETS],
  [
    'BUFFER_LOAD_DWORD_OFFSET BUFFER_LOAD_DWORD_VBUFFER_OFFSET',
    '$vgpr0 = OP $sgpr0_sgpr1_sgpr2_sgpr3, $sgpr4, N, 0, 0',
    'buffer_load_dword v0, off, s[0:3], s4 offset:N',
    // Before gfx12 llvm-mc takes 16 bits, and drops the upper 4.
    OFFSETS.filter((offset) => offset < 4096 || offset > 65535),
  ],
  [
    'S_LOAD_DWORD_IMM',
    '$sgpr0 = OP $sgpr2_sgpr3, N, 0',
    's_load_dword s0, s[2:3], N',
    OFFSETS,
    (gpu) => gpu !== 'gfx700',
  ],
  [
    'S_BUFFER_LOAD_DWORD_IMM',
    '$sgpr0 = OP $sgpr4_sgpr5_sgpr6_sgpr7, N, 0',
    's_buffer_load_dword s0, s[4:7], N',
    OFFSETS,
    (gpu) => gpu !== 'gfx700',
  ],
  ['S_MOV_B32', '$sgpr0 = OP N', 's_mov_b32 s0, N', [-2147483649, -2147483648, 4294967295, 4294967296]],
  ['S_MOV_B32', '$sgprN = OP 0', 's_mov_b32 sN, 0', [101, 102, 103, 104, 105]],
  ['S_MOV_B32', '$sgpr0 = OP $ttmpN', 's_mov_b32 s0, ttmpN', [11, 12]],
  ['S_MOV_B32', '$sgpr0 = OP $sgpr_null', 's_mov_b32 s0, null', [0]],
  ['S_MOV_B64', '$sgpr0_sgpr1 = OP $src_shared_base', 's_mov_b64 s[0:1], src_shared_base', [0]],
  ['S_MOV_B64', '$sgpr0_sgpr1 = OP $flat_scr', 's_mov_b64 s[0:1], flat_scratch', [0]],

  [
    'V_ADD_F32_e64_dpp',
    `$vgpr0 = OP $vgpr0, 0, $vgpr1, 0, $sgpr0, 0, 0, 273, 15, 15, 0`,
    'v_add_f32_e64_dpp v0, v1, s0 row_shr:1',
    [0],
  ],
  ['V_MAD_U32_U24_e64', `$vgpr0 = OP ${v([1, 2, 3])}, 1`, 'v_mad_u32_u24 v0, v1, v2, v3 clamp', [0]],
  [
    'FLAT_LOAD_DWORD',
    '$vgpr0 = OP $vgpr2_vgpr3, 0, 4',
    'flat_load_dword v0, v[2:3] dlc',
    [0],
    (gpu) => !gpu.startsWith('gfx12'),
  ],
  [
    'V_MFMA_F32_4X4X1F32_e64',
    `$agpr0_agpr1_agpr2_agpr3 = OP ${v([0, 1])}, 0, N, 0, 0`,
    'v_mfma_f32_4x4x1f32 a[0:3], v0, v1, 0 cbsz:N',
    [0, 8],
  ],
  ...['gfx11', 'gfx12'].flatMap((suffix) => [
    [
      `V_DUAL_MOV_B32_e32_X_MOV_B32_e32_${suffix}`,
      `$vgpr0, $vgprN = OP ${v([4, 5])}`,
      'v_dual_mov_b32 v0, v4 :: v_dual_mov_b32 vN, v5',
      [1, 2],
    ],
    [
      `V_DUAL_MOV_B32_e32_X_MOV_B32_e32_${suffix}`,
      `$vgpr0, $vgpr1 = OP $vgpr4, $vgprN`,
      'v_dual_mov_b32 v0, v4 :: v_dual_mov_b32 v1, vN',
      [4, 5, 8],
    ],
    [
      `V_DUAL_ADD_F32_e32_X_MUL_F32_e32_${suffix}`,
      `$vgpr0, $vgpr1 = OP ${v([4, 6])}, $vgprN, $vgpr7`,
      'v_dual_add_f32 v0, v4, v6 :: v_dual_mul_f32 v1, vN, v7',
      // llvm-mc 22 refuses one VGPR in both halves on gfx1200; llvm-mc 23 accepts that, and llc 23 emits it.
      suffix === 'gfx11' ? [4, 5, 8] : [5, 8],
    ],
    [
      `V_DUAL_ADD_F32_e32_X_MUL_F32_e32_${suffix}`,
      `$vgpr0, $vgpr1 = OP ${v([4, 6, 5])}, $vgprN`,
      'v_dual_add_f32 v0, v4, v6 :: v_dual_mul_f32 v1, v5, vN',
      suffix === 'gfx11' ? [6, 7, 10] : [7, 10],
    ],
  ]),
];

/** llvm-mc's complaint about each line, or undefined. */
function assemble(gpu, lines, mattr = '') {
  const { stderr } = llvmMc(['-triple=amdgcn', `-mcpu=${gpu}`, `-mattr=${mattr}`, '-filetype=null'], lines.join('\n'));
  const complaints = new Map(
    Array.from(stderr.matchAll(/^<stdin>:(\d+):\d+: error: (.*)/gm), ([, line, text]) => [line - 1, text]),
  );
  return lines.map((_, index) => complaints.get(index));
}

function opcodeOf(gpu, line) {
  return /<MCInst #\d+ (\w+)/.exec(llvmMc(['-triple=amdgcn', `-mcpu=${gpu}`, '-show-inst'], line).stdout)[1];
}

/** The assembly that llc prints for each line; undefined if it fails. */
function emit(gpu, lines) {
  const body = lines.flatMap((line) => ['INLINEASM &"; next", 1', line]).join('\n');
  const flags = ['-mtriple=amdgcn', `-mcpu=${gpu}`, '-start-after=branch-relaxation'];
  const { status, stdout } = llcOnMir(
    flags,
    mir(
      `${body}\nS_ENDPGM 0`.replaceAll('INLINEASM', (word, at) => `bb.${at}:\n${word}`),
      { mcpu: gpu },
    ),
  );
  return status === 0
    ? stdout
        .split('; next')
        .slice(1)
        .map((part) => /^\s*([a-z].*)/m.exec(part)[1])
    : undefined;
}

function withImplicit(opcode, text) {
  const implicit = [
    ...opcode.implicitDefs.map((each) => `implicit-def ${each}`),
    ...opcode.implicitUses.map((each) => `implicit ${each}`),
    ...(lacksExec(opcode) ? ['implicit $exec'] : []),
  ];
  return [text, ...implicit].join(', ').replace(`${opcode.name}, `, `${opcode.name} `);
}

const DEFAULTS = { dmask: 1, dpp_ctrl: 337, dst_sel: 6, src0_sel: 6, src1_sel: 6 };

/** An instance of the opcode with a register of its own in each operand. */
function instanceOf(opcode, target) {
  const taken = [];
  const texts = opcode.operands.map((slot, position) => {
    if (slot.tiedTo >= 0) return (taken[position] = taken[slot.tiedTo]);
    const members = target.classOf(slot)?.members() ?? [];
    const isFree = (register) => register.index % 2 === 0 && !taken.some((other) => other?.overlaps?.(register));
    taken[position] = ['vgpr', 'agpr', 'sgpr']
      .map((family) => members.find((each) => each.family === family && isFree(each)))
      .find(Boolean);
    if (slot.name === 'dpp_ctrl' && !target.has('dpp-64bit')) return 273;
    return taken[position] ?? DEFAULTS[slot.name] ?? 0;
  });
  const results = texts.splice(0, opcode.defCount).join(', ');
  const memory =
    opcode.isImage && (opcode.mayLoad || opcode.mayStore) ? ` :: (${opcode.mayLoad ? 'load' : 'store'} (s32))` : '';
  return withImplicit(opcode, `${results && `${results} = `}${opcode.name} ${texts.join(', ')}`.trim()) + memory;
}

const findingsOn = (gpu, line) =>
  diagnose(mir(line, { mcpu: gpu }), { llvm: '22', only: ['syntax', 'verify'] }).filter(
    ({ code }) => !/falls|last-block/.test(code),
  );

let [checked, wrong] = [0, 0];
function compare(gpu, line, ours, theirs) {
  checked++;
  if (Boolean(ours) === Boolean(theirs)) return;
  wrong++;
  console.log(`${gpu}: ${line}\n    we: ${ours ?? 'accept it'}\n    LLVM: ${theirs ?? 'accepts it'}`);
}

function checkOpcodes(gpu, opcodes) {
  const target = Target.get(isa, { mcpu: gpu });
  const cases = opcodes
    .map((opcode) => ({ opcode, line: instanceOf(opcode, target) }))
    .map((each) => ({ ...each, findings: findingsOn(gpu, each.line) }))
    .filter(({ findings }) => findings.every(({ severity }) => severity !== 'error'));
  const oursOf = ({ findings }) => findings.find(({ code }) => code === 'verify/unsupported-opcode')?.message;
  const encodable = cases.filter(({ opcode }) => target.encoding(opcode));
  const printed =
    emit(
      gpu,
      encodable.map(({ line }) => line),
    ) ?? encodable.map(({ line }) => emit(gpu, [line])?.[0] ?? 'llc_failed');
  const complaints = assemble(gpu, printed);
  for (const [index, each] of encodable.entries()) {
    // Any other complaint is about the operands that were made up for it.
    if (complaints[index] && !/not supported|invalid instruction/.test(complaints[index])) continue;
    // Several families print an image opcode alike, and llvm-mc then takes the text for the GPU's own.
    const other = oursOf(each) && !complaints[index] && !each.opcode.isPseudo && opcodeOf(gpu, printed[index]);
    const theirs = other && other !== each.opcode.name ? `it is ${other} there` : complaints[index];
    compare(gpu, `${each.line} (${printed[index]})`, oursOf(each), theirs);
  }
  const unencodable = cases.filter(({ opcode }) => !target.encoding(opcode));
  const step = Math.ceil(unencodable.length / UNENCODABLE_PER_GPU);
  for (const each of unencodable.filter((_, index) => index % step === 0)) {
    compare(gpu, each.line, oursOf(each), emit(gpu, [each.line]) ? undefined : 'llc cannot emit it');
  }
}

function checkForms(gpu) {
  const target = Target.get(isa, { mcpu: gpu });
  const cases = FORMS.flatMap(([names, text, assembly, values, isFor]) => {
    const opcode = names
      .split(' ')
      .map((name) => isa.opcode(name))
      .find((each) => target.supports(each));
    if (!opcode || isFor?.(gpu) === false) return [];
    return values.map((value) => ({
      line: withImplicit(opcode, text.replace('N', value).replace('OP', opcode.name)),
      assembly: assembly.replace('N', value),
    }));
  });
  const complaints = assemble(
    gpu,
    cases.map(({ assembly }) => assembly),
  );
  for (const [index, { line }] of cases.entries())
    compare(gpu, line, findingsOn(gpu, line)[0]?.message, complaints[index]);
}

const random = seededRandom(Number(process.argv[2] ?? 1));
const anyTargets = GPUS.map((mcpu) => Target.get(isa, { mcpu }));
const isInstruction = (opcode) =>
  !opcode.isTerminator &&
  (opcode.isImage ||
    anyTargets.some((target) => opcode.isPseudo && ![undefined, opcode].includes(target.encoding(opcode))));
const opcodes = isa
  .opcodeNames()
  .map((name) => isa.opcode(name))
  .filter(isInstruction);
for (const gpu of GPUS) {
  const sample = FAMILIES.flatMap((family) => {
    const members = opcodes.filter((opcode) => opcode[`is${family}`]);
    return Array.from({ length: OPCODES_PER_FAMILY }, () => members[Math.floor(random() * members.length)]);
  });
  checkOpcodes(gpu, [...new Set(sample)]);
  checkForms(gpu);
}
console.log(`${checked} instructions on ${GPUS.length} GPUs; we differ from LLVM on ${wrong}`);
process.exit(wrong === 0 ? 0 : 1);
