import assert from 'node:assert/strict';
import { SourceText } from '../../server/src/text/source.ts';
import { diagnose, fixed, mir, open } from '../support/analyse.ts';

const asm = (text: string, operands = '') => `INLINEASM &"${text.replaceAll('\n', '\\0A\\09')}", 1${operands}`;
const kernel = (lines: string[], mcpu = 'gfx942') =>
  mir([...lines, 'S_ENDPGM 0'].join('\n'), { mcpu }).replace(
    'body:',
    'machineFunctionInfo: { isEntryFunction: true }\nbody:',
  );
const only = ['syntax', 'waitcnt', 'hazard', 'sgpr-wait', 'export'];
/** "severity code: the text that it points at" */
function found(lines: string[], settings = {}, mcpu?: string) {
  const text = kernel(lines, mcpu);
  return diagnose(text, { only, ...settings }).map(({ severity, code, range: { start, end } }) => {
    return `${severity} ${code}: ${text.split('\n')[start.line]!.slice(start.character, end.character)}`;
  });
}

const V0_V1 = ', 10, def $vgpr0, 9, $vgpr1';
const DPP = 'v_mov_b32 $0, $0 row_shr:1';
const USE = '$vgpr5 = V_MOV_B32_e32 $vgpr0, implicit $exec';
const READLANE = '$sgpr8 = V_READFIRSTLANE_B32 $vgpr0, implicit $exec';
const BUFFER = '$vgpr1 = BUFFER_LOAD_DWORD_OFFSET $sgpr4_sgpr5_sgpr6_sgpr7, $sgpr8, 0, 0, 0, implicit $exec';
const loop = (top: string) =>
  `.L\${:uid}:\n${top}${DPP}\ns_sub_u32 s0, s0, 1\ns_cbranch_scc1 1f\nds_read_b32 $0, $1\ns_branch .L\${:uid}\n1:`;

// prettier-ignore
const FIXES: [string, string[], string[], string[]][] = [
  ['a hazard within a string', [asm(`v_mov_b32 $0, $1\n${DPP}`, V0_V1)], ['warning hazard/dpp-after-vgpr-write: $0'], [asm(`v_mov_b32 $0, $1\ns_nop 1\n${DPP}`, V0_V1)]],
  ['a NOP that is too short', [asm(`v_mov_b32 $0, $1\ns_nop 0 ; x\n${DPP}`, V0_V1)], ['warning hazard/dpp-after-vgpr-write: $0'], [asm(`v_mov_b32 $0, $1\ns_nop 1 ; x\n${DPP}`, V0_V1)]],
  ['a consumer at the top of a string', ['$vgpr0 = V_MOV_B32_e32 0, implicit $exec', asm(DPP, V0_V1)], ['warning hazard/dpp-after-vgpr-write: $0'], ['$vgpr0 = V_MOV_B32_e32 0, implicit $exec', 'S_NOP 1', asm(DPP, V0_V1)]],
  ['the rounds of a repeat', [asm(`.rept 3\n${DPP}\n.endr`, V0_V1)], ['warning hazard/dpp-after-vgpr-write: $0'], [asm(`.rept 3\ns_nop 1\n${DPP}\n.endr`, V0_V1)]],
  ['a load that nothing waits for', [asm('ds_read_b32 $0, $1', V0_V1), USE], ['warning waitcnt/result-read: $vgpr0'], [asm('ds_read_b32 $0, $1', V0_V1), 'S_WAITCNT 49279', USE]],
  ['a count that is an operand', [asm('ds_read_b32 v[$0], v2\ns_waitcnt lgkmcnt(${1:c})', ', 13, 0, 13, 1'), USE], ['warning waitcnt/result-read: $vgpr0'], [asm('ds_read_b32 v[$0], v2\ns_waitcnt lgkmcnt(0)', ', 13, 0, 13, 1'), USE]],
  ['two missing waits', [asm('ds_read_b32 v2, v1\nv_mov_b32 v3, v2\nds_read_b32 v4, v1\nv_mov_b32 v3, v4')], ['warning waitcnt/result-read: v2', 'warning waitcnt/result-read: v4'], [asm('ds_read_b32 v2, v1\ns_waitcnt lgkmcnt(0)\nv_mov_b32 v3, v2\nds_read_b32 v4, v1\ns_waitcnt lgkmcnt(0)\nv_mov_b32 v3, v4')]],
  ['a load around a loop', [asm(loop('s_nop 0\n'), V0_V1)], ['warning waitcnt/result-read: $0'], [asm(loop('s_nop 0\ns_waitcnt lgkmcnt(0)\n'), V0_V1)]],
];

describe('inline assembly', () => {
  for (const [name, lines, expected, right] of FIXES) {
    it(`has ${name} reported and fixed`, () => {
      assert.deepEqual(found(lines), expected);
      assert.equal(fixed(kernel(lines), { only }), kernel(right));
    });
  }

  it('has its NOPs counted, but not by the rules of llc', () => {
    const lines = [READLANE, asm('s_nop 7'), BUFFER];
    assert.deepEqual(found(lines), []);
    for (const rules of ['llvm-22', 'llvm-23']) assert.equal(found(lines, { rules }).length, 1);
    assert.deepEqual(found([asm('ds_read_b32 $0, $1', V0_V1), USE], { rules: 'llvm-22', only: ['waitcnt'] }), []);
  });

  it('is read again after an edit, also far from what it bears on', () => {
    const filler = Array<string>(300).fill('$vgpr9 = V_MOV_B32_e32 0, implicit $exec');
    const document = open('', { only });
    const counts = ['s_waitcnt lgkmcnt(0)', 's_waitcnt vmcnt(0)', '', 's_waitcnt 0'].map((wait) => {
      document.source = SourceText.of(kernel([asm('ds_read_b32 $0, $1', V0_V1), asm(wait), ...filler, USE]));
      return document.diagnostics().length;
    });
    assert.deepEqual(counts, [0, 1, 1, 0]);
  });

  it('counts the shorter way through a branch', () => {
    assert.equal(found([READLANE, asm('s_cbranch_scc0 1f\ns_nop 7\n1:'), BUFFER]).length, 1);
  });

  it('only doubts a read of LDS that a load may still fill', () => {
    const dma =
      'GLOBAL_LOAD_LDS_DWORD $vgpr2_vgpr3, 0, 0, implicit $m0, implicit $exec :: (load (s32), addrspace 1), (store (s32), addrspace 3)';
    assert.deepEqual(found([dma, asm('ds_read_b32 $0, $1', V0_V1)]), ['info waitcnt/lds-dma: ds_read_b32']);
  });

  it('keeps a warning before the passes have run, if they cannot fix it', () => {
    const text = kernel([asm(`v_mov_b32 $0, $1\n${DPP}`, V0_V1), READLANE, BUFFER]).replace(
      /-run-pass=\S+/,
      '-start-before=si-insert-waitcnts',
    );
    assert.deepEqual(
      diagnose(text, { only: ['hazard'] })
        .map(({ severity }) => severity)
        .slice(0, 2),
      ['warning', 'hint'],
    );
  });

  for (const [text, part] of [
    ['s_nop $$x + $7', '$7'],
    ['s_nop ${0:x}', '${0:x}'],
    ['s_nop 7\ns_branch elsewhere', 'elsewhere'],
    ['s_nop 7\ns_setpc_b64 s[0:1]', 's_setpc_b64 s[0:1]'],
    ['s_nop 7\n.long 0xbf800000', '.long 0xbf800000'],
    ['s_nop 7\ns_wait_dscnt 0', 's_wait_dscnt'],
  ] as const) {
    it(`stays opaque for ${part}, and says so`, () => {
      const [note, hazard] = found([READLANE, asm(text, ', 13, 7'), BUFFER]);
      assert.equal(note, `info syntax/opaque-inline-asm: ${part}`);
      assert.match(hazard!, /^warning hazard\//);
    });
  }
});
