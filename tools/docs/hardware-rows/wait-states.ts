// The tables "Required Software-inserted Wait States", and what the same manuals ask for in their text.
import { hazards, pair, tuple, type Probe, type Section } from './row.ts';

const GFX9 = ['gfx900', 'gfx908', 'gfx90a', 'gfx942', 'gfx950'];
const FROM_CDNA3 = ['gfx942', 'gfx950'];
const ALL = 'All';
const CDNA3 = 'CDNA3, CDNA4';

const on = (gpus: string[], first: string, second: string, needs: number, ours?: number): Probe[] =>
  gpus.map((gpu) => pair(gpu, first, second, needs, ours));

const setreg = (field: number) => `S_SETREG_B32 $sgpr0, ${field}, implicit-def $mode, implicit $mode`;
const move = (source: string, result = '$vgpr0') => `${result} = V_MOV_B32_e32 ${source}, implicit $exec`;
const VSKIP = 1793;
const GETREG = `$sgpr1 = S_GETREG_B32 ${VSKIP}, implicit $mode`;
const CMP = 'V_CMP_EQ_U32_e32 0, $vgpr1, implicit-def $vcc, implicit $exec';
export const CMPX = 'V_CMPX_EQ_U32_e32 0, $vgpr9, implicit-def $vcc, implicit-def $exec, implicit $exec';
const TO_SGPR = '$sgpr8 = V_READFIRSTLANE_B32 $vgpr9, implicit $exec';
const TO_VGPR = move('0', '$vgpr1');
const TO_M0 = '$m0 = S_MOV_B32 $sgpr0';
const READLANE = (lane: string) => `$sgpr0 = V_READLANE_B32 $vgpr1, ${lane}`;
const DPP = '$vgpr0 = V_MOV_B32_dpp $vgpr0, $vgpr1, 177, 15, 15, 0, implicit $exec';
const RESOURCE = tuple('sgpr', 4, 4);
const store = (offset: string) =>
  `BUFFER_STORE_DWORDX4_OFFSET ${tuple('vgpr', 0, 4)}, ${RESOURCE}, ${offset}, 0, 0, 0, implicit $exec`;
const FLAT_STORE = `GLOBAL_STORE_DWORDX3 $vgpr4_vgpr5, ${tuple('vgpr', 0, 3)}, 0, 0, implicit $exec`;
const PERMLANE = '$vgpr0, $vgpr1 = V_PERMLANE16_SWAP_B32_e32 $vgpr0, $vgpr1, implicit $exec';
const BY_NUMBER =
  'MIR names VCC only as `$vcc`, and llc keeps its SGPRs out of the numbered ones. In assembly, which numbers ' +
  'those are depends on the allocation, and we do not work that out.';

export const waitStates: Section = {
  title: 'Wait states of Vega and CDNA1 to CDNA4',
  introduction: `Section 4.5 of each manual, "Manually Inserted Wait States", and the last rows from their text. "All" is Vega, Vega
7nm and CDNA1 to CDNA4, asked on gfx900, gfx908, gfx90a, gfx942 and gfx950.`,
  rows: [
    {
      what: 'S_SETREG, then S_GETREG of that register',
      source: ALL,
      rules: hazards('getreg-after-setreg'),
      probes: on(GFX9, setreg(1), GETREG, 2),
    },
    {
      what: 'S_SETREG, then S_SETREG of that register',
      source: ALL,
      rules: hazards('setreg-after-setreg'),
      probes: on(GFX9, setreg(1), setreg(65), 2),
    },
    {
      what: 'S_SETVSKIP, then S_GETREG of MODE',
      source: ALL,
      rules: hazards('getreg-after-setvskip'),
      probes: on(GFX9, 'S_SETVSKIP $sgpr0, 0, implicit-def $scc', GETREG, 2),
    },
    {
      what: 'S_SETREG of MODE.VSKIP, then a vector instruction',
      source: ALL,
      rules: hazards('vector-after-setreg-vskip'),
      probes: on(GFX9, setreg(VSKIP), move('0'), 2),
    },
    {
      what: 'A VALU writes VCC or EXEC, then one takes VCCZ or EXECZ as data',
      source: ALL,
      rules: hazards('vccz-execz-after-valu-write'),
      probes: [...on(GFX9, CMP, move('$src_vccz'), 5), ...on(GFX9, CMPX, move('$src_execz'), 5)],
    },
    {
      what: 'A VALU writes an SGPR, then it selects a lane',
      source: ALL,
      rules: hazards('lane-select-after-valu-write'),
      probes: on(GFX9, TO_SGPR, READLANE('$sgpr8'), 4),
    },
    {
      what: 'A VALU writes VCC, then V_DIV_FMAS',
      source: ALL,
      rules: hazards('div-fmas-after-vcc-write'),
      probes: on(
        GFX9,
        CMP,
        '$vgpr0 = V_DIV_FMAS_F32_e64 0, $vgpr1, 0, $vgpr2, 0, $vgpr3, 0, 0, implicit $mode, implicit $vcc, implicit $exec',
        4,
      ),
    },
    {
      what: 'A buffer or flat store of over 64 bits, then a VALU overwrites its data',
      source: ALL,
      rules: hazards('store-data-overwrite'),
      probes: [store('0'), FLAT_STORE].flatMap((first) =>
        GFX9.map((gpu) => pair(gpu, first, move('0'), FROM_CDNA3.includes(gpu) ? 2 : 1)),
      ),
    },
    {
      what: 'The same store, then a load overwrites its data',
      source: ALL,
      rules: hazards('store-data-overwrite-by-load'),
      probes: on(GFX9, store('0'), '$vgpr0 = DS_READ_B32_gfx9 $vgpr4, 0, 0, implicit $exec', 1),
    },
    {
      what: 'The same buffer store with an SGPR offset',
      source: ALL,
      rules: hazards('store-data-overwrite'),
      note: 'From gfx942 we ask for 1, as LLVM 23 does.',
      probes: GFX9.map((gpu) => pair(gpu, store('$sgpr8'), move('0'), 0, Number(FROM_CDNA3.includes(gpu)))),
    },
    {
      what: 'An image store of over 64 bits with a 128-bit descriptor, then a write of its data',
      source: 'Vega, CDNA1, CDNA2',
      note: 'On gfx9 LLVM has no such descriptor: the bit means `a16`. See Mesa for earlier GPUs.',
    },
    {
      what: 'A VALU writes an SGPR, then vector memory reads it',
      source: ALL,
      rules: hazards('vmem-after-valu-sgpr-write'),
      probes: on(GFX9, TO_SGPR, `$vgpr1 = BUFFER_LOAD_DWORD_OFFSET ${RESOURCE}, $sgpr8, 0, 0, 0, implicit $exec`, 5),
    },
    {
      what: 'An SALU writes M0, then GDS, S_SENDMSG or S_TTRACEDATA',
      source: ALL,
      rules: hazards('sendmsg-gds-after-m0-write'),
      probes: [
        ...on(GFX9, TO_M0, 'S_SENDMSG 1, implicit $exec, implicit $m0', 1),
        pair('gfx900', TO_M0, 'S_TTRACEDATA implicit $m0', 1),
        pair('gfx900', TO_M0, '$vgpr0 = DS_APPEND 0, 1, implicit $m0, implicit $exec', 1),
      ],
    },
    {
      what: 'A VALU writes a VGPR, then DPP reads it',
      source: ALL,
      rules: hazards('dpp-after-vgpr-write'),
      probes: on(GFX9, TO_VGPR, DPP, 2),
    },
    {
      what: 'A VALU writes EXEC, then DPP',
      source: ALL,
      rules: hazards('dpp-after-exec-write'),
      probes: on(GFX9, CMPX, DPP, 5),
    },
    {
      what: 'A VALU writes VCC by name and another reads it by its SGPR number, or the reverse',
      source: ALL,
      note: BY_NUMBER,
    },
    {
      what: 'S_SETREG of TRAPSTS, then S_RFE',
      source: ALL,
      rules: hazards('rfe-after-setreg-trapsts'),
      probes: on(GFX9, setreg(3), 'S_RFE_B64 $sgpr2_sgpr3', 1),
    },
    {
      what: 'S_SETREG of TRAPSTS, then S_RFE_RESTORE',
      source: ALL,
      rules: hazards('rfe-after-setreg-trapsts'),
      probes: on(GFX9, setreg(3), 'S_RFE_RESTORE_B64 $sgpr2_sgpr3, $sgpr4', 1),
    },
    {
      what: 'An SALU writes M0, then an ADDTID access or a transfer to LDS',
      source: ALL,
      rules: hazards('movrel-interp-after-m0-write', 'lds-dma-after-m0-write'),
      probes: [
        ...on(GFX9, TO_M0, '$vgpr0 = DS_READ_ADDTID_B32 0, 0, implicit $m0, implicit $exec', 1),
        ...on(GFX9, TO_M0, `BUFFER_STORE_LDS_DWORD ${RESOURCE}, 0, 0, 0, 0, implicit $exec, implicit $m0`, 1).slice(
          0,
          3,
        ),
      ],
    },
    {
      what: 'An SALU writes M0, then an interpolation or a read of LDS_DIRECT',
      source: 'Vega, CDNA1; CDNA2 has the second',
      rules: hazards('movrel-interp-after-m0-write', 'lds-direct-after-m0-write'),
      probes: [
        pair('gfx900', TO_M0, '$vgpr0 = V_INTERP_MOV_F32 2, 0, 0, implicit $mode, implicit $m0, implicit $exec', 1),
        pair('gfx900', TO_M0, `${move('$lds_direct')}, implicit $m0`, 1),
      ],
    },
    {
      what: 'An SALU writes M0, then a 16-bit interpolation',
      source: 'Vega, CDNA1',
      rules: hazards('movrel-interp-after-m0-write'),
      probes: [
        pair(
          'gfx900',
          TO_M0,
          '$vgpr0 = V_INTERP_P1LL_F16 0, $vgpr1, 0, 0, 0, 0, 0, implicit $mode, implicit $m0, implicit $exec',
          1,
        ),
      ],
    },
    {
      what: 'An SALU writes M0, then S_MOVREL',
      source: ALL,
      rules: hazards('movrel-interp-after-m0-write'),
      probes: on(GFX9, TO_M0, '$sgpr1 = S_MOVRELS_B32 $sgpr2, implicit $m0', 1),
    },
    {
      what: 'A VALU writes an SGPR, then one reads it as a constant',
      source: CDNA3,
      rules: hazards('valu-after-valu-sgpr-write'),
      probes: on(FROM_CDNA3, TO_SGPR, move('$sgpr8'), 2),
    },
    {
      what: 'A VALU writes an SGPR, then one takes it as its carry',
      source: CDNA3,
      rules: hazards('valu-after-valu-sgpr-write'),
      note: 'We ask for 2, as llc does.',
      probes: on(
        FROM_CDNA3,
        CMP,
        '$vgpr0 = V_ADDC_U32_e32 0, $vgpr2, implicit-def $vcc, implicit $vcc, implicit $exec',
        0,
        2,
      ),
    },
    {
      what: 'V_CMPX, then a VALU reads EXEC as a constant',
      source: CDNA3,
      rules: hazards('valu-after-valu-sgpr-write'),
      probes: on(FROM_CDNA3, CMPX, move('$exec_lo'), 2),
    },
    {
      what: 'V_CMPX, then a lane read or write',
      source: CDNA3,
      rules: hazards('lane-access-after-exec-write'),
      probes: on(FROM_CDNA3, CMPX, READLANE('0'), 4),
    },
    { what: 'V_CMPX, then any other VALU', source: CDNA3, probes: on(FROM_CDNA3, CMPX, move('0'), 0) },
    {
      what: 'A VALU writes a VGPR, then V_READLANE reads it',
      source: CDNA3,
      rules: hazards('readlane-after-vgpr-write'),
      probes: on(FROM_CDNA3, TO_VGPR, READLANE('0'), 1),
    },
    {
      what: 'SDWA or op_sel moves a result within its register, then a VALU uses it',
      source: CDNA3,
      rules: hazards('dst-sel-forwarding'),
      probes: on(FROM_CDNA3, '$vgpr1 = V_MOV_B32_sdwa 0, $vgpr2, 0, 5, 0, 6, implicit $exec', move('$vgpr1'), 1),
    },
    {
      what: 'A transcendental, then another kind of VALU uses its result',
      source: CDNA3,
      rules: hazards('trans-forwarding'),
      probes: on(FROM_CDNA3, '$vgpr1 = V_RCP_F32_e32 $vgpr2, implicit $mode, implicit $exec', move('$vgpr1'), 1),
    },
    {
      what: 'V_CMPX, then a permlane',
      source: 'CDNA4',
      rules: hazards('permlane-after-cmpx'),
      probes: [pair('gfx950', CMPX, PERMLANE, 4)],
    },
    {
      what: 'A VALU writes a VGPR, then a permlane reads it',
      source: 'CDNA4',
      rules: hazards('permlane-after-vgpr-write'),
      probes: [pair('gfx950', TO_VGPR, PERMLANE, 2)],
    },
    {
      what: 'An SALU writes VCC by its SGPR number, then a branch on VCCZ',
      source: 'Vega, CDNA2 to CDNA4',
      note: BY_NUMBER,
    },
    {
      what: 'S_ICACHE_INV needs 16 S_NOPs or a jump after it',
      source: ALL,
      rules: hazards('icache-invalidate-padding'),
    },
  ],
};
