import assert from 'node:assert/strict';
import { DEFAULT_EDITOR_SETTINGS } from '@amdgpu-mir/shared';
import { mir } from '../support/analyse.ts';
import { rangeOf, type OpenFile } from '../support/lsp.ts';
import { useServer } from './reading.ts';

/** A line for each setting, as the editor shows it. */
const SHOWN = {
  waitcnt: 'S_WAITCNT 49279«lgkmcnt(0)»',
  depctr: 'S_WAITCNT_DEPCTR 65534«depctr_sa_sdst(0)»',
  delayAlu: 'S_DELAY_ALU 1«instid0(VALU_DEP_1)»',
  hwreg: '$sgpr0 = S_GETREG_B32 6145«hwreg(HW_REG_MODE, 0, 4)», implicit $mode',
  sendmsg: 'S_SENDMSG 3«sendmsg(MSG_GS_DONE, GS_OP_NOP)», implicit $exec, implicit $m0',
  dpp: '$vgpr0 = V_MOV_B32_dpp $vgpr1, $vgpr0, 273«row_shr:1», 15, 3«bank_mask:0x3», 1«bound_ctrl:1», implicit $exec',
  sdwa: '$vgpr0 = V_OR_B32_sdwa 0, $vgpr1, 0, $vgpr2, 0, 6, 0, 5«src0_sel:WORD_1», 6, implicit $exec',
  modifiers: '$vgpr0 = V_ADD_F32_e64 3«neg abs», $vgpr1, 0, $vgpr2, 1«clamp», 0, implicit $mode, implicit $exec',
  cachePolicy: '$vgpr0 = GLOBAL_LOAD_DWORD $vgpr2_vgpr3, 16, 3«glc slc», implicit $exec',
  exportTarget: 'EXP 12«pos0», $vgpr0, $vgpr0, $vgpr0, $vgpr0, 0, 0, 15, implicit $exec',
  fence: 'ATOMIC_FENCE 5«release», 2«agent»',
  inlineAsm: 'INLINEASM &"", 1«sideeffect», 13«imm», 9, 1114122«regdef:vgpr_32», def $vgpr0',
  float: '$vgpr0 = V_MUL_F32_e32 1036831949«0.1», $vgpr1, implicit $mode, implicit $exec',
};

const bare = (text: string) => text.replaceAll(/«.*?»/g, '');

async function rendered(file: OpenFile, range = rangeOf(0, 0, 9999, 0)) {
  const lines = file.text.split('\n');
  for (const { position, label } of (await file.request('textDocument/inlayHint', { range })).toReversed()) {
    const line = lines[position.line]!;
    lines[position.line] = `${line.slice(0, position.character)}«${label}»${line.slice(position.character)}`;
  }
  return lines.join('\n');
}

describe('inlay hints', () => {
  const server = useServer();
  const check = async (text: string, inlayHints = {}) => {
    server.client.settings = { inlayHints: { stalls: false, ...inlayHints } };
    assert.equal(await rendered(server.client.open(bare(text))), text);
  };

  it('decodes every kind of immediate by default', () => check(mir(Object.values(SHOWN).join('\n'))));

  it('has a setting for each kind', async () => {
    const onByDefault = Object.entries(DEFAULT_EDITOR_SETTINGS.inlayHints).filter(([, value]) => value === true);
    assert.deepEqual(
      [...Object.keys(SHOWN), 'stalls'],
      onByDefault.map(([key]) => key),
    );
    for (const off of Object.keys(SHOWN)) {
      const lines = Object.entries(SHOWN).map(([kind, line]) => (kind === off ? bare(line) : line));
      await check(mir(lines.join('\n')), { [off]: false });
    }
  });

  it('marks stalls, and before allocation what llc will insert', async () => {
    const load = '%1:vgpr_32 = GLOBAL_LOAD_DWORD undef %0:vreg_64, 0, 0, implicit $exec';
    const use = '%2:vgpr_32 = V_NOT_B32_e32«stall 788 +vmcnt(0)» %1, implicit $exec';
    const dpp = '%3:vgpr_32 = V_MOV_B32_dpp«+S_NOP 1» undef %3, %2, 273«row_shr:1», 15, 15, 0, implicit $exec';
    await check(mir([load, use, dpp].join('\n')), { stalls: true });
  });

  it('decodes for each GPU of the RUN lines, and for none without one', async () => {
    const second = '# RUN: llc -mtriple=amdgcn -mcpu=gfx942 %s\n';
    await check(
      second + mir('S_WAITCNT 49279«gfx942: lgkmcnt(0) · gfx1100: vmcnt(48) lgkmcnt(7)»', { mcpu: 'gfx1100' }),
    );
    await check(mir(`${bare(SHOWN.waitcnt)}\n${SHOWN.float}`, { mcpu: undefined }));
  });

  it("numbers a fence's scope as llc will for this file", async () => {
    const ir = 'define void @example() {\n  fence syncscope("workgroup") release\n  ret void\n}';
    await check(mir('ATOMIC_FENCE 4«acquire», 2«workgroup»\nATOMIC_FENCE 7«seq_cst», 3«agent»', { ir }));
  });

  it('repeats neither a mnemonic nor a true comment, but corrects a stale one', async () => {
    const asm = 'INLINEASM &"", 1 /* sideeffect attdialect */, 1114122 /* regdef:VGPR_32 */, def $vgpr0';
    await check(
      mir(
        `S_DELAY_ALU .id0_VALU_DEP_1\n${asm}\nINLINEASM &"", 0, 1114122«regdef:vgpr_32» /* regdef:SReg_32 */, def $sgpr0`,
      ),
    );
  });

  it('names operands and shortens tuples when asked', async () => {
    const load = '$vgpr0 = GLOBAL_LOAD_DWORD $vgpr2_vgpr3, «offset:»16, «cpol:»0, implicit $exec';
    await check(mir(`${load}\nS_NOP 0`), { operandNames: 'immediates' });
    const all =
      '«vdst:»$vgpr0 = GLOBAL_LOAD_DWORD «vaddr:»killed $vgpr2_vgpr3«v[2:3]», «offset:»16, «cpol:»0, implicit $exec';
    await check(mir(all), { operandNames: 'all', registerTuples: true });
  });

  it('labels a half-typed line only as far as it is certain', async () => {
    await check(mir('V_ADD_F32_e64 «src0_modifiers:»1«neg», $vg, 2, $vgpr2,'), { operandNames: 'all' });
  });

  it('shows the live registers of each line, before and after allocation', async () => {
    const virtual = [
      'bb.0:«0v 0a 0s»',
      '«0v 0a 2s»%0:sreg_64 = IMPLICIT_DEF',
      '«3v 0a 2s»%1:vreg_128 = IMPLICIT_DEF',
      '«2v 1a 2s»%2:agpr_32 = COPY %1.sub0',
      '«0v 0a 0s»S_ENDPGM 0, implicit %0, implicit %1.sub2_sub3, implicit %2',
    ];
    await check(mir(virtual.join('\n')), { registerPressure: true });
    const physical = [
      'bb.0:«1v 1s»',
      '«2v 0s»$vgpr1 = V_MOV_B32_e32 $sgpr7, implicit $exec',
      '«0v 0s»S_ENDPGM 0, implicit $vgpr0_vgpr1, implicit $vcc',
    ];
    await check(mir(physical.join('\n')), { registerPressure: true });
  });

  it('keeps to the range that is asked for', async () => {
    const file = server.client.open(mir('S_WAITCNT 49279\nS_WAITCNT 49279\nS_WAITCNT 49279'));
    assert.equal(await rendered(file, rangeOf(6, 0, 6, 20)), mir(`S_WAITCNT 49279\n${SHOWN.waitcnt}\nS_WAITCNT 49279`));
  });

  it('follows a change of settings, and names a setting that it cannot use', async () => {
    const { client } = server;
    const file = client.open(mir(bare(SHOWN.waitcnt)));
    assert.equal(await rendered(file), mir(SHOWN.waitcnt));
    client.settings = { inlayHints: { waitcnt: false, operandNames: true } };
    client.notify('workspace/didChangeConfiguration', { settings: null });
    await client.next('workspace/inlayHint/refresh');
    assert.equal(await rendered(file), file.text);
    assert.match(
      (await client.next('window/showMessage')).message,
      /inlayHints\.operandNames is ignored: true is not off/,
    );
  });
});
