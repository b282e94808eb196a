import assert from 'node:assert/strict';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { diagnose, mir } from '../support/analyse.ts';
import { DPP, WRITE } from '../support/samples.ts';
import { at, EDITOR, NAMED, useServer } from './reading.ts';

const errors = (text: string) =>
  diagnose(text)
    .filter(({ severity }) => severity === 'error')
    .map(({ message }) => message);

describe('completion', () => {
  const server = useServer();
  const items = async (marked: string) => (await server.ask('completion', marked)).result?.items ?? [];
  const labels = async (marked: string) => (await items(marked)).map(({ label }) => label);
  const accept = async (marked: string, label: string) => {
    const { textEdit, additionalTextEdits = [] } = (await items(marked)).find((item) => item.label === label);
    return TextDocument.applyEdits(TextDocument.create('', '', 0, marked.replace('‸', '')), [
      textEdit,
      ...additionalTextEdits,
    ]);
  };

  it("offers the GPU's opcodes, and no encodings", async () => {
    assert.ok(!(await labels(mir('V_MFMA‸', { mcpu: 'gfx1100' }))).some((label) => label.includes('MFMA')));
    assert.ok((await labels(mir('mfma16x16x16f16‸', { mcpu: 'gfx942' }))).includes('V_MFMA_F32_16X16X16F16_e64'));
    assert.deepEqual(
      (await labels(mir('s_endpgm_sa‸'))).filter((label) => label.startsWith('S_')),
      ['S_ENDPGM_SAVED'],
    );
  });

  it('expands an opcode to all its operands, around what is written', async () => {
    const whole = '$vgpr0 = V_MAC_F32_e32 $vgpr1, $vgpr2, $vgpr0, implicit $mode, implicit $exec';
    assert.equal(await accept(mir('V_MAC_F‸'), 'V_MAC_F32_e32'), mir(whole));
    assert.equal(await accept(mir('$vgpr0 = V_MAC_F‸ ; note'), 'V_MAC_F32_e32'), mir(`${whole} ; note`));
    assert.equal(await accept(mir('$sgpr0 = S_N‸OX 1'), 'S_NOT_B32'), mir('$sgpr0 = S_NOT_B32 1'));
    const virtual = (line: string) => mir(`%4:vgpr_32 = IMPLICIT_DEF\n${line}`);
    assert.equal(
      await accept(virtual('V_AND_B32‸'), 'V_AND_B32_e32'),
      virtual('%5:vgpr_32 = V_AND_B32_e32 %4, undef %6:vgpr_32, implicit $exec'),
    );
  });

  for (const mcpu of ['gfx803', 'gfx942', 'gfx1100']) {
    it(`gives defaults without an error on ${mcpu}`, async () => {
      for (const prefix of [
        'V_MFMA_F32_16',
        'V_WMMA_F32',
        'V_MOV_B32',
        'S_LOAD_DWORDX4',
        'GLOBAL_LOAD_DWORDX2',
        'IMAGE_LOAD_V2',
        'IMAGE_GATHER4_C_O_V2',
        'V_WRITELANE',
        'V_FLOOR_F64',
        'V_DIV_SCALE',
        'TBUFFER_LOAD_FORMAT_X_',
      ]) {
        for (const { textEdit } of await items(mir(`${prefix}‸`, { mcpu }))) {
          const text = mir(`bb.0:\n${textEdit.newText}\nbb.1:`, { mcpu });
          if (textEdit.newText.includes(prefix)) assert.deepEqual(errors(text), [], textEdit.newText);
        }
      }
    });
  }

  it('gives a generic opcode sources that are defined, and of the right type', async () => {
    const file = (lines: string) => mir(`%0:_(s64) = G_IMPLICIT_DEF\n${lines}`);
    assert.equal(await accept(file('%1:_(s64) = G_AD‸'), 'G_ADD'), file('%1:_(s64) = G_ADD %0, %0'));
    assert.equal(
      await accept(file('G_PTR_AD‸'), 'G_PTR_ADD'),
      file('%2:_(p1) = G_IMPLICIT_DEF\n%1:_(p1) = G_PTR_ADD %2, %0'),
    );
  });

  it('reads no undefined register in a function that tracks liveness', async () => {
    const file = (line: string) => mir(line, { header: 'tracksRegLiveness: true' });
    assert.equal(await accept(file('S_MOV_B3‸'), 'S_MOV_B32'), file('$sgpr0 = S_MOV_B32 undef $sgpr1'));
  });

  it('offers SDWA and ADDR64 forms only where they exist', async () => {
    const has = async (name: string, mcpu: string) => (await labels(mir(`${name}‸`, { mcpu }))).includes(name);
    for (const [name, old] of [
      ['V_SIN_F16_fake16_sdwa', 'gfx1030'],
      ['TBUFFER_LOAD_FORMAT_X_ADDR64', 'gfx700'],
    ] as const) {
      assert.deepEqual([await has(name, old), await has(name, 'gfx1250')], [true, false], name);
    }
  });

  it("offers the registers of the operand's class, aligned", async () => {
    const offered = await labels(mir('$vgpr0 = GLOBAL_LOAD_DWORD $‸', { mcpu: 'gfx90a' }));
    assert.deepEqual(offered.slice(0, 2), ['$vgpr0_vgpr1', '$vgpr2_vgpr3']);
    assert.ok(offered.every((label) => /^\$vgpr\d+_vgpr\d+$/.test(label)));
    assert.deepEqual((await labels(mir('$s4‸ = S_LOAD_DWORDX4_IMM'))).slice(0, 2), [
      '$sgpr4_sgpr5_sgpr6_sgpr7',
      '$sgpr40_sgpr41_sgpr42_sgpr43',
    ]);
    assert.deepEqual(await labels(mir('S_NOP 0, implicit $ex‸')), ['$exec', '$exec_lo', '$exec_hi']);
  });

  it('offers virtual registers, the fitting first, and what can follow them', async () => {
    const file = (line: string) => mir(`%0:vreg_64 = IMPLICIT_DEF\n%1:sreg_32 = IMPLICIT_DEF\n${line}`);
    assert.deepEqual(await labels(file('%2:vgpr_32 = GLOBAL_LOAD_DWORD %‸')), ['%0', '%1', '%bb.0']);
    assert.deepEqual((await labels(file('%2:vgpr_32 = COPY %0.‸'))).slice(0, 3), ['sub0', 'sub1', 'lo16']);
    assert.equal(await accept(file('%2:vg‸'), 'vgpr_32'), file('%2:vgpr_32'));
  });

  it('offers blocks, flags, objects and globals', async () => {
    assert.deepEqual(await labels(at(NAMED, 'S_BRANCH ‸%bb.1.loop')), ['%bb.0', '%bb.1']);
    assert.deepEqual(await labels(at(NAMED, 'successors: %bb.‸1')), ['%bb.0', '%bb.1']);
    assert.deepEqual(await labels(at(NAMED, 'e32 %st‸ack')), ['%stack.0']);
    assert.deepEqual(await labels(at(NAMED, 'hi) @t‸able')), ['@table']);
    assert.ok((await labels(mir('$sgpr0 = S_MOV_B32 ki‸'))).includes('killed'));
    assert.ok((await labels(mir('$sgpr0 = ns‸ S_ADD_I32 1, 2'))).includes('nsw'));
  });

  it('writes a wait or a hardware register as its number', async () => {
    assert.equal(
      await accept(mir('S_WAITCNT ‸', { mcpu: 'gfx942' }), 'lgkmcnt(0)'),
      mir('S_WAITCNT 49279', { mcpu: 'gfx942' }),
    );
    assert.equal(
      await accept(mir('$sgpr0 = S_GETREG_B32 h‸'), 'hwreg(HW_REG_MODE)'),
      mir('$sgpr0 = S_GETREG_B32 63489'),
    );
  });

  it("offers the header's missing keys and their values", async () => {
    const header = (text: string) => labels(mir('S_ENDPGM 0', { header: text }));
    const top = await header('tra‸');
    assert.ok(top.includes('tracksRegLiveness') && !top.includes('name') && !top.includes('ldsSize'));
    assert.ok((await header('machineFunctionInfo:\n  mode:\n    ie‸')).includes('ieee'));
    assert.ok((await header('registers:\n  - { id: 0, class: ‸')).includes('vgpr_32'));
    assert.ok((await header('stack:\n  - { id: 0, ‸')).includes('size'));
    assert.deepEqual(await header('legalized: ‸'), ['true', 'false']);
  });

  it('offers GPUs and features on a RUN line, codes in a silencing comment, and nothing in other comments', async () => {
    assert.ok((await labels('# RUN: llc -mcpu=gfx9‸')).includes('gfx942'));
    assert.ok((await labels('# RUN: llc -mattr=+xnack,-‸')).includes('wavefrontsize64'));
    assert.ok((await labels(mir('S_NOP 0 ; amdgpu-mir: ignore ‸'))).includes('spare/nop'));
    assert.deepEqual(await labels(mir('S_NOP 0 ; S_‸')), []);
  });

  it("has snippets for a test and a function, in the file's line ends", async () => {
    const test = await accept('te‸', 'test');
    assert.match(test, /^# RUN: llc -mtriple=amdgcn -mcpu=gfx942 /);
    assert.deepEqual(diagnose(test), []);
    const two = await accept(
      `${mir('S_ENDPGM 0').replace('example', 'first')}fu‸`.replaceAll('\n', '\r\n'),
      'function',
    );
    assert.deepEqual([diagnose(two), /[^\r]\n/.test(two)], [[], false]);
  });
});

describe('completion for a client with snippets', () => {
  const server = useServer({ textDocument: { completion: { completionItem: { snippetSupport: true } } } });

  it('ties a tied operand to its result, and escapes the sigils', async () => {
    const { result } = await server.ask('completion', mir('V_MAC_F32_e32‸'));
    assert.equal(
      result.items[0].textEdit.newText,
      String.raw`${'$'}{1:\$vgpr0} = V_MAC_F32_e32 ${'$'}{2:\$vgpr1}, ${'$'}{3:\$vgpr2}, ${'$'}{1:\$vgpr0}, implicit \$mode, implicit \$exec`,
    );
  });
});

describe('signature help', () => {
  const server = useServer();
  const active = async (line: string) => {
    const { result } = await server.ask('signatureHelp', mir(line));
    const [{ label, parameters }] = result?.signatures ?? [{ label: '', parameters: [] }];
    return result && label.slice(...(parameters[result.activeParameter]?.label ?? [0, 0]));
  };

  it('follows the cursor through a half-typed line', async () => {
    assert.equal(await active('$vgpr0 = DS_READ_B32 ‸'), 'addr');
    assert.equal(await active('DS_READ_B32 $vg, /* a, b */ ‸'), 'offset');
    assert.equal(await active('$vgpr0, $v‸ = V_ADD_CO_U32_e64'), 'sdst');
    assert.equal(await active('$vgpr0 = V_MOV_B32_e32 target-flags(a, b) @f, ‸'), 'implicit $exec');
    assert.equal(await active('S_NOP 0 ; ‸'), null);
  });
});

describe('refactorings', () => {
  const server = useServer(EDITOR);
  const apply = async (text: string, needle: string, title: string) => {
    const file = server.client.open(text);
    const actions = await file.codeActions(needle);
    await file.apply(
      actions.find((action) => action.title === title) ?? assert.fail(actions.map((each) => each.title).join('; ')),
    );
    return file.text;
  };

  it('renumber virtual registers, in the header too, and leave comments alone', async () => {
    const file = (a: number, b: number) =>
      mir(`%${a} = IMPLICIT_DEF ; %9\n%${b}:vgpr_32 = COPY %${a}\n%named:vgpr_32 = COPY %${b}`, {
        header: `registers:\n  - { id: ${a}, class: vgpr_32 }\nliveins:\n  - { reg: '$vgpr0', virtual-reg: '%${b}' }`,
      });
    assert.equal(await apply(file(9, 0), 'COPY', 'Renumber the virtual registers'), file(0, 1));
  });

  it('renumber a line on which some numbers stay and others change their length', async () => {
    const file = (a: number, b: number) =>
      mir(`%${a}:vgpr_32 = V_ADD_U32_e32 undef %1:vgpr_32, undef %${b}:vgpr_32, implicit $exec, implicit undef %${b}`);
    assert.equal(await apply(file(100, 33), 'V_ADD', 'Renumber the virtual registers'), file(0, 2));
  });

  it('renumber blocks', async () => {
    const file = (a: number, b: number) =>
      mir(`bb.${a}:\nsuccessors: %bb.${b}\nS_BRANCH %bb.${b}\nbb.${b}:\nS_BRANCH %bb.${a}`);
    assert.equal(await apply(file(1, 0), 'S_BRANCH', 'Renumber the blocks'), file(0, 1));
  });

  it('recompute liveins', async () => {
    const file = (entry: string, loop: string) =>
      mir(
        `bb.0:\nliveins: ${entry}\n$vgpr1 = V_MOV_B32_e32 0, implicit $exec\nbb.1:\nliveins: ${loop} ; kept\nS_ENDPGM 0, implicit $vgpr1, implicit $sgpr0_sgpr1`,
        {
          header: 'tracksRegLiveness: true',
        },
      );
    const after = file('$sgpr9, $sgpr0, $sgpr1', '$sgpr0_sgpr1, $vgpr1');
    assert.equal(await apply(file('$sgpr9', '$vgpr7, $sgpr0_sgpr1'), 'bb.1', 'Recompute the liveins'), after);
    assert.deepEqual(errors(after), []);
  });

  it('recompute successors', async () => {
    const file = (first: string, second: string) =>
      mir(
        `bb.0:\nsuccessors: ${first}\nS_CBRANCH_SCC1 %bb.2, implicit $scc\nbb.1:\n${second}S_NOP 0\nbb.2:\nS_ENDPGM 0`,
      );
    assert.equal(
      await apply(file('%bb.0, %bb.1', ''), 'bb.1:', 'Recompute the successors'),
      file('%bb.1, %bb.2', 'successors: %bb.2\n'),
    );
  });

  it('split the edge under the cursor', async () => {
    const text = await apply(
      mir('bb.0:\nS_CBRANCH_SCC1 %bb.2, implicit $scc\nbb.1:\nS_NOP 0\nbb.2:\nS_ENDPGM 0'),
      '%bb.2',
      'Split the edge from bb.0 to bb.2',
    );
    assert.match(text, /S_CBRANCH_SCC1 %bb.3,[^]*bb.3:\n +S_BRANCH %bb.2/);
    assert.deepEqual(errors(text), []);
  });

  it('write an immediate from its readable form', async () => {
    const wait = (value: string) => mir(`S_WAITCNT ${value} ; why`, { mcpu: 'gfx942' });
    assert.equal(
      await apply(wait('vmcnt(1) & lgkmcnt(0)'), 'vmcnt', 'Write 113, which is vmcnt(1) & lgkmcnt(0) on gfx942'),
      wait('113'),
    );
    const get = (value: string) => mir(`$sgpr0 = S_GETREG_B32 ${value}, implicit $mode`);
    assert.equal(
      await apply(get('hwreg(HW_REG_MODE, 0, 4)'), 'hwreg', 'Write 6145, which is hwreg(HW_REG_MODE, 0, 4) on gfx900'),
      get('6145'),
    );
  });

  for (const scope of ['on this line', 'in this function', 'in this file']) {
    it(`silence a finding ${scope}`, async () => {
      const text = await apply(
        mir(`${WRITE}\n${DPP}`),
        'V_MOV_B32_dpp',
        `Silence hazard/dpp-after-vgpr-write ${scope}`,
      );
      assert.deepEqual([diagnose(text), text.startsWith('# RUN')], [[], true]);
    });
  }
});
