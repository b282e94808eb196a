// The hazards of Mesa's compiler ACO: aco_insert_NOPs.cpp and README-ISA.md.
import { fromFixture, hazards, mirOf, pair, tuple, type Section } from './row.ts';

const NOT_WRITTEN = 'llc avoids this itself, but leaves it in MIR that it is given.';
const SETREG = 'S_SETREG_B32 $sgpr0, 1793, implicit-def $mode, implicit $mode';

/** llc writes the message itself, at the end of a kernel with many VGPRs whose store is outstanding. */
const STORE_THEN_END = mirOf('gfx1100', [
  'GLOBAL_STORE_DWORD $vgpr0_vgpr1, $vgpr200, 0, 0, implicit $exec',
  'S_ENDPGM 0',
]).replace('body:', 'machineFunctionInfo:\n  isEntryFunction: true\nbody:');

export const mesa: Section = {
  title: "Mesa's ACO",
  introduction:
    "From `aco_insert_NOPs.cpp` and `README-ISA.md` in `src/amd/compiler`, with Mesa's name where it has one.",
  rows: [
    {
      what: 'A VALU writes an SGPR, or an SALU a descriptor, then scalar memory reads it',
      source: 'gfx6',
      rules: hazards('smrd-after-valu-sgpr-write', 'smrd-buffer-after-salu-write'),
    },
    { what: "An interpolation's result, then a lane read", source: 'gfx6', rules: hazards('readlane-after-interp') },
    {
      what: 'A wide buffer store, then a VALU overwrites its data',
      source: 'gfx6',
      rules: ['waitcnt/source-overwritten'],
      note: 'The wait for expcnt gives the wait state.',
      probes: [
        {
          text: mirOf('gfx600', [
            `BUFFER_STORE_DWORDX4_OFFSET ${tuple('vgpr', 0, 4)}, ${tuple('sgpr', 4, 4)}, 0, 0, 0, 0, implicit $exec`,
            '$vgpr0 = V_MOV_B32_e32 0, implicit $exec',
          ]),
        },
      ],
    },
    {
      what: 'A VALU writes an SGPR, then vector memory reads it',
      source: 'gfx6, gfx7',
      rules: hazards('vmem-after-valu-sgpr-write-gfx6'),
    },
    {
      what: 'An SALU writes M0, then GDS or a message',
      source: 'gfx6, gfx7',
      rules: hazards('sendmsg-gds-after-m0-write-gfx6'),
    },
    {
      what: 'S_SETREG, then S_SETREG',
      source: 'gfx6, gfx7',
      rules: hazards('setreg-after-setreg', 'setreg-after-setreg-gfx6'),
      note: 'ACO does not compare the two registers, here or for S_GETREG, and says so. We do.',
      probes: [pair('gfx700', SETREG, SETREG, 2)],
    },
    {
      what: 'A wide image store with a 128-bit descriptor, then a VALU overwrites its data',
      source: 'gfx6 to gfx8',
      rules: hazards('image-store-data-overwrite'),
    },
    {
      what: 'The rows on VSKIP and, in earlier versions, on VCCZ and EXECZ',
      source: 'gfx6 to gfx8',
      rules: hazards('vector-after-setreg-vskip', 'vccz-execz-after-valu-write'),
      probes: [
        pair('gfx803', SETREG, '$vgpr0 = V_MOV_B32_e32 0, implicit $exec', 2),
        fromFixture('hazard/vccz-execz-after-valu-write', 'gfx8 rests on Mesa alone'),
      ],
    },
    {
      what: 'The rows on S_GETREG, lane selects, V_DIV_FMAS, DPP and M0',
      source: 'gfx6 to gfx9',
      rules: hazards(
        'getreg-after-setreg',
        'lane-select-after-valu-write',
        'div-fmas-after-vcc-write',
        'dpp-after-vgpr-write',
        'dpp-after-exec-write',
        'movrel-interp-after-m0-write',
      ),
    },
    {
      what: 'With XNACK, a run of scalar loads overwrites one of its inputs',
      source: 'gfx8, gfx9',
      rules: hazards('smem-soft-clause'),
    },
    {
      what: 'A scalar store beside another scalar access',
      source: 'gfx8, gfx9',
      rules: hazards('smem-store-in-group'),
    },
    {
      what: 'A scalar load corrupts VCCZ',
      source: 'gfx6, gfx7',
      rules: ['waitcnt/stale-vccz'],
      probes: [
        {
          text: mirOf('gfx700', [
            `$sgpr2 = S_LOAD_DWORD_IMM ${tuple('sgpr', 0, 2)}, 0, 0`,
            'V_CMP_EQ_U32_e32 0, $vgpr1, implicit-def $vcc, implicit $exec',
            'S_CBRANCH_VCCZ %bb.1, implicit $vcc',
            'bb.1:',
            'S_ENDPGM 0',
          ]),
        },
      ],
    },
    {
      what: "An SGPR offset keeps a buffer's address from being clamped",
      source: 'gfx6, gfx7',
      note: 'It matters only to an access out of bounds, which the code does not show.',
    },
    { what: 'FPAtomicToDenormModeHazard', source: 'gfx10', rules: hazards('fp-atomic-then-denorm-mode') },
    {
      what: 'An SALU writes EXEC, then a long NSA image instruction',
      source: 'gfx10',
      rules: hazards('nsa-image-after-exec-write'),
    },
    { what: 'A scalar store, then a load of its address', source: 'gfx10.1', rules: hazards('smem-load-after-store') },
    { what: 'VMEMtoScalarWriteHazard', source: 'gfx10.1', rules: hazards('vmem-read-then-sgpr-write') },
    { what: 'SMEMtoVectorWriteHazard', source: 'gfx10.1', rules: hazards('smem-read-then-valu-sgpr-write') },
    { what: 'VcmpxExecWARHazard', source: 'gfx10.1', rules: hazards('exec-read-then-valu-exec-write') },
    { what: 'LdsBranchVmemWARHazard', source: 'gfx10.1', rules: hazards('lds-vmem-across-branch') },
    { what: 'NSAToVMEMBug', source: 'gfx10.1', rules: hazards('nsa-image-then-buffer') },
    { what: 'waNsaCannotFollowWritelane', source: 'gfx10.1', rules: hazards('nsa-image-after-writelane') },
    { what: 'NSAClauseBug', source: 'gfx10.1', rules: hazards('nsa-image-in-clause'), note: NOT_WRITTEN },
    { what: 'InstFwdPrefetchBug', source: 'gfx10.1', rules: hazards('inst-prefetch-hangs'), note: NOT_WRITTEN },
    { what: 'NSAMaxSize5', source: 'gfx10.1', rules: hazards('nsa-image-too-long'), note: NOT_WRITTEN },
    { what: 'FlatSegmentOffsetBug', source: 'gfx10.1', rules: hazards('flat-segment-offset'), note: NOT_WRITTEN },
    {
      what: 'Offset3fBug',
      source: 'gfx10.1',
      note: "It depends on a branch's final offset. LLVM's assembler pads such a branch.",
    },
    { what: 'LdsMisalignedBug', source: 'gfx10.1', note: 'It depends on the address at run time.' },
    { what: 'VcmpxPermlaneHazard', source: 'gfx10.1, gfx11, gfx12', rules: hazards('vcmpx-then-permlane') },
    { what: 'LdsDirectVALUHazard', source: 'gfx11, gfx12', rules: hazards('valu-then-lds-direct') },
    { what: 'LdsDirectVMEMHazard', source: 'gfx11, gfx12', rules: hazards('vmem-then-lds-direct') },
    { what: 'WMMA hazards', source: 'gfx11, gfx12', rules: hazards('wmma-result-into-wmma') },
    {
      what: 'An S_NOP before the message that releases the VGPRs',
      source: 'gfx11, gfx12',
      rules: hazards('dealloc-vgprs-needs-nop'),
      note: 'llc is asked about the message that it writes itself.',
      probes: [
        { ...fromFixture('hazard/dealloc-vgprs-needs-nop'), forLlc: STORE_THEN_END, pass: 'si-insert-waitcnts' },
      ],
    },
    { what: 'VALUTransUseHazard', source: 'gfx11.0', rules: hazards('trans-result-use') },
    { what: 'VALUPartialForwardingHazard', source: 'gfx11', rules: hazards('valu-partial-forwarding') },
    { what: 'VALUMaskWriteHazard', source: 'gfx11', rules: hazards('mask-read-then-sgpr-write') },
    {
      what: 'The lanes that a load does not write need its wait too',
      source: 'gfx11',
      rules: ['waitcnt/result-overwritten'],
      note: 'The counter rules go by whole registers.',
    },
    {
      what: 'The priority around exports',
      source: 'gfx11.5',
      rules: hazards('export-priority-entry', 'export-priority-drop', 'export-priority-floor'),
    },
    {
      what: 'VALUReadSGPRHazard',
      source: 'gfx12',
      rules: [
        'sgpr-wait/sgpr-salu-write-then-read',
        'sgpr-wait/sgpr-valu-write-then-valu-read',
        'sgpr-wait/sgpr-valu-vcc-write-then-valu-read',
      ],
    },
    {
      what: 'A wait at the start of a shader part that another jumps to',
      source: 'gfx12',
      note: 'Mesa calls its reason unproven, and MIR does not show which functions are such parts.',
    },
    {
      what: 'Before a call or another indirect jump, the SGPR hazard is ended',
      source: 'gfx12',
      rules: ['sgpr-wait/sgpr-write-pending-at-transfer'],
    },
    { what: 'So is VALUTransUseHazard', source: 'gfx11.0', rules: hazards('trans-at-return-or-call') },
    {
      what: 'So is every other hazard',
      source: 'All',
      rules: hazards('result-at-return-or-call', 'wmma-at-return-or-call'),
      note:
        'We apply this to the matrix results of the manuals, which any use disturbs. A hazard with one rare consumer ' +
        'is open at most returns and is not reported, but no NOP before a return or call is called spare.',
    },
  ],
};
