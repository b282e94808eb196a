import assert from 'node:assert/strict';
import { check, diagnose, fixed, mir } from '../support/analyse.ts';
import { DPP, WRITE } from '../support/samples.ts';

const only = ['hazard'];
const CMPX = 'V_CMPX_EQ_U32_e32 0, $vgpr2, implicit-def $vcc, implicit-def $exec, implicit $exec';
const SETREG = 'S_SETREG_B32 $sgpr0, 1, implicit-def $mode, implicit $mode';
const forGpus = (text: string, ...gpus: string[]) =>
  text.replace(/^# RUN.*\n/, (run) => gpus.map((gpu) => run.replace('gfx900', gpu)).join(''));
const bodyOf = (text: string) => text.split('bb.0:\n')[1].replace('...\n', '').trim().split(/\n */);

describe('a hazard diagnostic', () => {
  it('marks the register, and names the producer, the numbers and the path', () => {
    const text = mir(`
      bb.0:
      ${CMPX}
      bb.1:
      $sgpr0 = S_MOV_B32 0
      bb.2:
      $vgpr0 = V_MOV_B32_dpp $vgpr0, $vgpr1, 1, 15, 15, 0, implicit $exec
      ;                                                             ^^^^^ warning hazard/dpp-after-exec-write: DPP needs 5 wait states after a VALU write of $exec (V_CMPX_EQ_U32_e32) on gfx900; it has 1 on the path through bb.1 from bb.0`);
    check(text, { only });
    const [{ related, path }] = diagnose(text, { only });
    assert.deepEqual(
      related.map(({ range }) => range.start.line),
      [5],
    );
    assert.deepEqual(path, [0, 1, 2]);
  });

  it('is not repeated for a later consumer that the first fix covers', () => {
    assert.equal(diagnose(mir(`${CMPX}\n${DPP}\n${DPP.replaceAll('$vgpr0', '$vgpr5')}`), { only }).length, 1);
  });

  it("is not reported for an XNACK clause that another hazard's S_NOP ends", () => {
    const text = mir(`
      $sgpr8 = V_READFIRSTLANE_B32 $vgpr0, implicit $exec
      $vgpr10 = GLOBAL_LOAD_DWORD $vgpr2_vgpr3, 0, 0, implicit $exec
      $vgpr11 = BUFFER_LOAD_DWORD_OFFSET $sgpr4_sgpr5_sgpr6_sgpr7, $sgpr8, 0, 0, 0, implicit $exec
      $vgpr2 = GLOBAL_LOAD_DWORD $vgpr4_vgpr5, 0, 0, implicit $exec`);
    assert.deepEqual(
      diagnose(text, { only }).map(({ code }) => code),
      ['hazard/vmem-after-valu-sgpr-write'],
    );
  });

  it('tells the wait states in the text from those that an earlier fix adds', () => {
    const load = '$vgpr3 = GLOBAL_LOAD_DWORD $vgpr4_vgpr5, 0, 0, implicit $exec';
    const getreg = '$sgpr1 = S_GETREG_B32 1, implicit $mode';
    const [, second] = diagnose(mir(`${CMPX}\n${SETREG}\n${getreg}\n${load}`), { only });
    assert.match(second.message, /needs 5 wait states .* it has 2, and 4 once the earlier hazards are fixed$/);
  });

  it('is one for all GPUs that have it, and its fix serves the most demanding', () => {
    const text = forGpus(mir(`${SETREG}\n${SETREG}`), 'gfx700', 'gfx803', 'gfx900', 'gfx1030');
    const settings = { only: ['hazard/setreg-after-setreg'] };
    const [found, ...others] = diagnose(text, settings);
    assert.deepEqual(others, []);
    assert.deepEqual(found.gpus, ['gfx700', 'gfx803', 'gfx900']);
    assert.match(found.message, /needs 2 wait states .* on gfx803 and gfx900; .* needs 1 wait state .* on gfx700;/);
    assert.deepEqual(bodyOf(fixed(text, settings)), [SETREG, 'S_NOP 1', SETREG]);
  });

  it('is withheld behind a broken line, which may be the missing S_NOP', () => {
    assert.deepEqual(diagnose(mir(`${WRITE}\nS_NOP 0x1\n${DPP}`), { only }), []);
    assert.equal(diagnose(mir(`S_NOP 0x1\n${WRITE}\n${DPP}`), { only }).length, 1);
  });

  it('is info where the rule is only inferred, and then hides no certain one', () => {
    const text = mir(
      `$vgpr1 = BUFFER_LOAD_DWORD_OFFEN $vgpr0, $sgpr0_sgpr1_sgpr2_sgpr3, $sgpr4, 0, 0, 0, implicit $exec
       $sgpr8 = S_AND_SAVEEXEC_B32 $sgpr9, implicit-def $exec, implicit-def $scc, implicit $exec
       $sgpr4 = S_MOV_B32 0`,
      { mcpu: 'gfx1010' },
    );
    assert.deepEqual(
      diagnose(text, { only }).map(({ severity }) => severity),
      ['info', 'warning'],
    );
    assert.deepEqual(
      diagnose(text, { only, rules: 'llvm-22' }).map(({ severity }) => severity),
      ['warning'],
    );
  });

  it('follows the features: XNACK, and those of the IR function', () => {
    const clause = '$sgpr0 = S_LOAD_DWORD_IMM $sgpr2_sgpr3, 0, 0\n$sgpr2 = S_LOAD_DWORD_IMM $sgpr4_sgpr5, 0, 0';
    const count = (rest) => diagnose(mir(clause, rest), { only }).length;
    assert.equal(count({}), 1);
    assert.equal(count({ mattr: '-xnack' }), 0);
    // LLVM 22 ignores XNACK where it is not supported, and 23 where it cannot be switched off.
    const inBoth = (rest) => ['22', '23'].map((llvm) => diagnose(mir(clause, rest), { only, llvm }).length);
    assert.deepEqual(inBoth({ mcpu: 'gfx803', mattr: '+xnack' }), [0, 1]);
    assert.deepEqual(inBoth({ mcpu: 'gfx1250', mattr: '-xnack' }), [0, 1]);
    assert.equal(count({ ir: 'define void @example() "target-features"="-xnack" { ret void }' }), 0);
    assert.equal(count({ mcpu: 'gfx9-generic' }), 1);
  });
});

describe('the fix of a hazard', () => {
  it('widens the S_NOP above, and keeps its comment', () => {
    assert.deepEqual(bodyOf(fixed(mir(`${CMPX}\nS_NOP 1 ; why\n${DPP}`))), [CMPX, 'S_NOP 4 ; why', DPP]);
  });

  it('fills that S_NOP before it adds another', () => {
    const tuple = `$${Array.from({ length: 16 }, (_, index) => `agpr${index}`).join('_')}`;
    const mfma = `early-clobber ${tuple} = V_MFMA_F32_32X32X2F32_e64 $vgpr0, $vgpr1, 0, 0, 0, 0, implicit $mode, implicit $exec`;
    const read = '$vgpr2 = V_ACCVGPR_READ_B32_e64 $agpr0, implicit $exec';
    assert.deepEqual(bodyOf(fixed(mir(`${mfma}\nS_NOP 3\n${read}`, { mcpu: 'gfx90a' }))).slice(1, -1), [
      'S_NOP 15',
      'S_NOP 2',
    ]);
  });

  it('inserts the most that is missing once when two rules meet', () => {
    const text = mir(`${CMPX}\n${WRITE}\n${DPP}`);
    assert.equal(diagnose(text, { only }).length, 2);
    assert.deepEqual(bodyOf(fixed(text)), [CMPX, WRITE, 'S_NOP 3', DPP]);
  });

  it("keeps the file's indentation and line ends", () => {
    const text = mir(`${WRITE}\n${DPP}`)
      .replaceAll('\n', '\r\n')
      .replaceAll('    $', '      $')
      .replace(/\r\n\.\.\.\r\n$/, '');
    assert.equal(fixed(text), text.replace('      $vgpr0', '      S_NOP 1\r\n      $vgpr0'));
  });

  it('works when the consumer shares its line with a label', () => {
    assert.match(fixed(mir(`bb.0:\n${WRITE}\nbb.1: ${DPP}`)), /\n {2}bb\.1: S_NOP 1\n {2}\$vgpr0 = V_MOV_B32_dpp/);
  });

  it('is not offered where it would follow a terminator', () => {
    const text = mir(
      `$vgpr0 = V_CNDMASK_B32_e64 0, $vgpr1, 0, $vgpr2, $sgpr2_sgpr3, implicit $exec
       $sgpr2_sgpr3 = S_MOV_B64_term 0`,
      { mcpu: 'gfx1100', mattr: '+wavefrontsize64' },
    );
    assert.deepEqual(
      diagnose(text, { only }).map(({ fixes }) => fixes),
      [[]],
    );
  });

  it('lowers waitvdst, and leaves one that is low enough', () => {
    const load = (wait: number) => `$vgpr1 = LDS_PARAM_LOAD 0, 0, ${wait}, implicit $m0, implicit $exec`;
    const before = `${WRITE}\n${WRITE.replace('1', '7')}`;
    const last = (wait: number) => bodyOf(fixed(mir(`${before}\n${load(wait)}`, { mcpu: 'gfx1100' }), { only })).at(-1);
    assert.deepEqual([last(15), last(0)], [load(1), load(0)]);
  });

  it('moves the offsets of an S_GETPC_B64 bundle past each new wait', () => {
    const text = mir(
      `BUNDLE implicit-def $sgpr0_sgpr1 {
       $sgpr0_sgpr1 = S_GETPC_B64
       $sgpr0 = S_ADD_U32 $sgpr0, target-flags(amdgpu-rel32-lo) @example + 4, implicit-def $scc
       $sgpr1 = S_ADDC_U32 $sgpr1, target-flags(amdgpu-rel32-hi) @example + 12, implicit-def $scc, implicit $scc
       }`,
      { mcpu: 'gfx1200', ir: 'define void @example() { ret void }' },
    );
    assert.match(
      fixed(text, { only: ['sgpr-wait'] }),
      /S_GETPC_B64\n +S_WAITCNT_DEPCTR 65438\n.*@example \+ 8,.*\n.*@example \+ 16,/,
    );
  });

  it('puts the wait ahead of a move that it inserts itself', () => {
    const text = mir(
      `$vgpr3 = V_EXP_F32_e32 $vgpr4, implicit $mode, implicit $exec
       V_CMPX_EQ_U32_nosdst_e32 $vgpr0, $vgpr1, implicit-def $exec, implicit $exec
       $vgpr2 = V_PERMLANE16_B32_e64 0, $vgpr3, 0, $sgpr0, 0, $sgpr1, $vgpr2, 0, implicit $exec`,
      { mcpu: 'gfx1100' },
    );
    assert.deepEqual(bodyOf(fixed(text, { only })).slice(2, -1), [
      'S_WAITCNT_DEPCTR 3999',
      '$vgpr3 = V_MOV_B32_e32 killed $vgpr3, implicit $exec',
    ]);
  });
});

describe('an MFMA in inline assembly', () => {
  const READ = '$vgpr0 = V_ACCVGPR_READ_B32_e64 $agpr2, implicit $exec';
  const OPERANDS = '1, 10, def $agpr0_agpr1_agpr2_agpr3, 9, $vgpr2_vgpr3, 9, $vgpr4_vgpr5';
  const asm = (text: string) => `INLINEASM &"${text}", ${OPERANDS}`;
  const MFMA = 'v_mfma_f32_16x16x16_f16 $0, $1, $2, 0';
  const titles = (body: string, mcpu = 'gfx942', rules = 'latest') =>
    diagnose(mir(body, { mcpu }), { only: ['mfma-in-inline-asm'], rules }).map(({ fixes }) => fixes[0].title);

  it('needs what an ordinary one needs, in the spelling of each GPU', () => {
    assert.deepEqual(titles(`${asm(MFMA)}\n${READ}`), ['Insert S_NOP 6']);
    assert.deepEqual(titles(`${asm('v_mfma_f32_16x16x16f16 $0, $1, $2, 0')}\n${READ}`, 'gfx90a'), ['Insert S_NOP 10']);
    assert.deepEqual(titles(`${asm('v_mfma_f32_16x16x16f16 $0, $1, $2, 0')}\n${READ}`, 'gfx908'), ['Insert S_NOP 9']);
    assert.deepEqual(titles(`${asm('v_mfma_f32_4x4x4_16b_bf16 a[0:3], v[2:3], v[4:5], 0')}\n${READ}`), [
      'Insert S_NOP 4',
    ]);
  });

  it('counts the s_nops of the assembly text', () => {
    assert.deepEqual(titles(`${asm(`${MFMA}\\0A\\09s_nop 3`)}\n${READ}`), ['Widen the S_NOP above to S_NOP 6']);
    assert.deepEqual(titles(`${asm(MFMA)}\nINLINEASM &"s_nop 6", 1\n${READ}`), []);
  });

  it('lets a chain of one MFMA accumulate, and is left out for LLVM 22', () => {
    const chained = asm(MFMA.replace(', 0', () => ', $0'));
    assert.deepEqual(titles(`${chained}\n${chained}`), []);
    assert.deepEqual(titles(`${asm(MFMA)}\n${READ}`, 'gfx942', 'llvm-22'), []);
  });
});

describe('WMMA co-execution after LLVM 22', () => {
  const tuple = (first: number) => `$${Array.from({ length: 8 }, (_, index) => `vgpr${first + index}`).join('_')}`;
  const body = `early-clobber ${tuple(0)} = V_WMMA_F32_16X16X64_FP8_FP8_w32_twoaddr ${tuple(8)}, ${tuple(16)}, 0, ${tuple(0)}, 0, 0, 0, 0, implicit $exec
    $vgpr40 = V_MOV_B32_e32 $vgpr0, implicit $exec`;
  const title = (mcpu: string, rules) => diagnose(mir(body, { mcpu }), { only, rules })[0].fixes[0].title;

  it("has llc's classes, and the slower ones of gfx1251", () => {
    assert.equal(title('gfx1250', 'llvm-22'), 'Insert 4 V_NOPs');
    assert.equal(title('gfx1250', 'latest'), 'Insert 4 V_NOPs');
    assert.equal(title('gfx1251', 'latest'), 'Insert 8 V_NOPs');
  });
});
