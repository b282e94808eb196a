// LLVM's changes to its hazard rules after release 22, and public reports.
import { fromFixture, hazards, mirOf, tuple, type Row, type Section } from './row.ts';
import { vgprMsbAfter, wmma } from './rdna.ts';

const change = (source: string, what: string, rule: string, title?: string): Row => ({
  what,
  source,
  rules: hazards(rule),
  probes: [fromFixture(`hazard/${rule}`, title)],
});

const inCode = (source: string, what: string, rule: string, gpu: string, lines: string[]): Row => ({
  what,
  source,
  rules: hazards(rule),
  probes: [{ text: mirOf(gpu, lines) }],
});

const TAIL = 'implicit $mode, implicit $exec';
const mfma = (shape: string, result: string, factors: string) =>
  `${result} = V_MFMA_F32_${shape}_e64 ${factors}, ${factors}, ${result}, 0, 0, 0, ${TAIL}`;

/** Its `frameInfo` makes it a file of LLVM 23, and llc 22 refuses that. */
const KERNEL = fromFixture('waitcnt/initial-unclaused-vmem').text;

/** llc pairs two instructions itself. */
const pairing = (rule: string, gpu: string, lines: string[]): Pick<Row, 'probes'> => ({
  probes: [{ ...fromFixture(`hazard/${rule}`), forLlc: mirOf(gpu, lines), pass: 'gcn-create-vopd' }],
});

export const llvm: Section = {
  title: 'LLVM after 22, and public reports',
  introduction: `Numbers are pull requests of llvm-project. They were found by search and by reading \`GCNHazardRecognizer\` and
\`GCNFeatures.td\` on the main branch, not from the complete history.`,
  rows: [
    inCode('183839', "gfx942 and gfx950 misread a 64-bit shift's amount too", 'shift64-high-register', 'gfx942', [
      '$vgpr0_vgpr1 = V_LSHLREV_B64_e64 $vgpr7, $vgpr2_vgpr3, implicit $exec',
    ]),
    inCode('197267, 203770', 'A wide store with an SGPR offset, from gfx942', 'store-data-overwrite', 'gfx942', [
      `BUFFER_STORE_DWORDX4_OFFSET ${tuple('vgpr', 0, 4)}, ${tuple('sgpr', 4, 4)}, $sgpr8, 0, 0, 0, implicit $exec`,
      '$vgpr0 = V_MOV_B32_e32 0, implicit $exec',
    ]),
    inCode('218363', 'Two different MFMAs share an accumulator', 'mfma-srcc-after-mfma-write', 'gfx950', [
      mfma('16X16X32_F16', tuple('agpr', 0, 4), tuple('vgpr', 0, 4)),
      mfma('16X16X16F16', tuple('agpr', 0, 4), tuple('vgpr', 0, 2)),
    ]),
    inCode('222040', 'An MFMA 19 wait states back on gfx950', 'read-after-mfma-write', 'gfx950', [
      mfma('32X32X4F16', tuple('agpr', 0, 32), tuple('vgpr', 0, 2)),
      'S_NOP 15',
      'S_NOP 2',
      '$vgpr0 = V_ACCVGPR_READ_B32_e64 $agpr0, implicit $exec',
    ]),
    {
      ...change(
        '`getDstSelForwardingOperand`',
        'V_FMA_MIXLO and V_FMA_MIXHI write a part',
        'dst-sel-forwarding',
        'V_FMA_MIXLO',
      ),
      note: 'The same change frees other packed results. We keep those, as llc 22 and 23 do.',
    },
    {
      ...change('220348', "gfx11: a dual instruction's sources of one parity", 'vopd-same-parity'),
      ...pairing('vopd-same-parity', 'gfx1150', [
        '$vgpr4 = V_RNDNE_F32_e32 $vgpr0, ' + TAIL,
        '$vgpr6 = V_RNDNE_F32_e32 $vgpr1, ' + TAIL,
        '$vgpr8 = V_ADD_F32_e32 $vgpr4, $vgpr0, ' + TAIL,
        '$vgpr9 = V_ADD_F32_e32 $vgpr6, $vgpr1, ' + TAIL,
      ]),
    },
    {
      what: "gfx11: the waits after a mask's write are merged in another pass",
      source: '169213',
      note: 'The hazard is the same.',
    },
    {
      ...change('224741', "gfx1250: a dual instruction's Y reads the wave's last VGPR", 'vopd3-last-vgpr'),
      ...pairing('vopd3-last-vgpr', 'gfx1250', [
        `$vgpr0_vgpr1 = V_FMA_F64_e64 0, $vgpr4_vgpr5, 0, $vgpr8_vgpr9, 0, $vgpr10_vgpr11, 0, 0, ${TAIL}`,
        `$vgpr2 = V_ADD_F32_e32 $vgpr15, $vgpr6, ${TAIL}`,
      ]),
    },
    {
      what: 'gfx1250: S_SET_VGPR_MSB after a write of MODE, in the next block too',
      source: '184904, 209620',
      rules: hazards('vgpr-msb-after-setreg-mode'),
      probes: [vgprMsbAfter('in the next block, and from a register', 'bb.1:')],
    },
    inCode('183573', "gfx1250: a dual instruction overwrites a WMMA's result", 'wmma-coexecution-valu', 'gfx1250', [
      wmma(0, 16),
      `$vgpr0, $vgpr101 = V_DUAL_MOV_B32_e32_X_MOV_B32_e32_gfx1250 0, 0, implicit $exec`,
    ]),
    inCode('186269', "gfx1250: a transcendental reads a WMMA's result", 'wmma-coexecution-valu', 'gfx1250', [
      wmma(0, 16),
      `$vgpr100 = V_RCP_F32_e32 $vgpr0, ${TAIL}`,
    ]),
    change('214406', 'gfx1250: what may follow V_PERM_PK16', 'perm-pk16-follower'),
    {
      ...change('`fixTDM`', 'gfx1250: a wait between two tensor instructions', 'tensor-after-tensor'),
      probes: [{ ...fromFixture('hazard/tensor-after-tensor'), renamed: { 23: ['_LDS_D2', '_LDS_d2'] } }],
    },
    {
      what: 'gfx1250: a kernel starts with a vector memory instruction outside any clause, and a V_NOP',
      source: '208467, 210874',
      rules: ['waitcnt/initial-unclaused-vmem'],
      probes: [{ text: KERNEL, forLlc: KERNEL.replace(/^frameInfo:\n.*\n/m, ''), inserts: 'GLOBAL_WB' }],
    },
    {
      what: "A 16-bit transcendental, then a write of the other half of its result's VGPR within 4 VALUs",
      source: '`fixTransF16ToPartialVGPRWriteHazard`',
      note: 'We could not read which GPUs have it.',
    },
    {
      what: 'The completion of S_BARRIER_JOIN',
      source: '`fixBarrierJoinCompletion`',
      note: 'We could read only its name.',
    },
    change('ROCm/rocMLIR 2459', 'gfx950: V_PK_FMA_F32 with `op_sel:[0,1,0]`', 'packed-f32-op-sel'),
  ],
};
