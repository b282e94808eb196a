import assert from 'node:assert/strict';
import { diagnose, fixed, mir, open } from '../support/analyse.ts';

const EXEC = 'implicit $exec';
const FLOAT = 'implicit $mode, implicit $exec';
const only = ['syntax', 'verify'];

const found = (text: string) =>
  diagnose(text, { only })
    .filter(({ code }) => code !== 'verify/no-gpu')
    .map(({ severity, code, range, message }) => {
      const marked = text.split('\n')[range.start.line]!.slice(range.start.character, range.end.character);
      return `${severity} ${code.split('/')[1]} [${marked}] ${message}`;
    });

const file = (mcpu: string | undefined, body: string, rest = {}) => mir(`${body}\nS_ENDPGM 0`, { mcpu, ...rest });

/** GPU, body, the start of its one diagnostic, and the body after the first fix. */
// prettier-ignore
const FAULTS: [string | undefined, string, string, string?][] = [
  ['gfx908', `%0:vreg_64 = IMPLICIT_DEF\n%1:areg_128 = V_MFMA_F32_16X16X16F16_e64 %0, %0, undef %1, ${FLOAT}`, 'error operand-count [V_MFMA_F32_16X16X16F16_e64] V_MFMA_F32_16X16X16F16_e64 also needs cbsz, abid and blgp', `%0:vreg_64 = IMPLICIT_DEF\n%1:areg_128 = V_MFMA_F32_16X16X16F16_e64 %0, %0, undef %1, 0, 0, 0, ${FLOAT}`],
  ['gfx900', `$vgpr0 = V_ADD_F32_e64 $vgpr1, 1, ${FLOAT}`, 'error operand-count [V_ADD_F32_e64] V_ADD_F32_e64 also needs src0_modifiers, src1_modifiers, clamp and omod', `$vgpr0 = V_ADD_F32_e64 0, $vgpr1, 0, 1, 0, 0, ${FLOAT}`],
  ['gfx900', 'S_MOV_B32 $sgpr1', 'error operand-count [S_MOV_B32] S_MOV_B32 also needs the result sdst'],
  ['gfx900', `$vgpr0 = V_OR_B32_e32 $vgpr0, $vgpr1, 0, ${EXEC} ; kept`, 'error operand-count [0]', `$vgpr0 = V_OR_B32_e32 $vgpr0, $vgpr1, ${EXEC} ; kept`],
  ['gfx900', 'S_MOV_B32 $sgpr0, $sgpr1', 'error def-use-mismatch [$sgpr0]', '$sgpr0 = S_MOV_B32 $sgpr1'],
  ['gfx900', '$sgpr0 = S_CMP_EQ_U32 $sgpr1, implicit-def $scc', 'error def-use-mismatch [$sgpr0]', 'S_CMP_EQ_U32 $sgpr0, $sgpr1, implicit-def $scc'],
  ['gfx900', `$vgpr2 = V_SUB_U32_e32 $vgpr0, 4, ${EXEC}`, 'error operand-kind [4]', `$vgpr2 = V_SUBREV_U32_e32 4, $vgpr0, ${EXEC}`],
  ['gfx900', `V_CMP_LT_U32_e32 $vgpr0, $sgpr0, implicit-def $vcc, ${EXEC}`, 'error register-class [$sgpr0]', `V_CMP_GT_U32_e32 $sgpr0, $vgpr0, implicit-def $vcc, ${EXEC}`],
  ['gfx900', `$vgpr0 = V_MOV_B32_e32 float 1.0, ${EXEC}`, 'error operand-kind [float 1.0]', `$vgpr0 = V_MOV_B32_e32 1065353216, ${EXEC}`],
  ['gfx1030', `$vgpr0 = V_XOR_B32_e32 $sgpr0, $sgpr1, ${EXEC}`, 'error register-class [$sgpr1]', `$vgpr0 = V_XOR_B32_e64 $sgpr0, $sgpr1, ${EXEC}`],
  ['gfx1030', `$vcc = V_CMP_GT_I32_e64 $vgpr0, $vgpr1, ${EXEC}`, 'error register-class [$vcc] sdst of V_CMP_GT_I32_e64 takes a 32-bit SGPR (sreg_32) in wave32', `$vcc_lo = V_CMP_GT_I32_e64 $vgpr0, $vgpr1, ${EXEC}`],
  ['gfx900', '%0:sreg_32 = S_LOAD_DWORD_IMM $sgpr0_sgpr1, 0, 0', 'error register-class [%0:sreg_32]', '%0:sreg_32_xm0_xexec = S_LOAD_DWORD_IMM $sgpr0_sgpr1, 0, 0'],
  ['gfx90a', `$vgpr3_vgpr4 = GLOBAL_LOAD_DWORDX2 $vgpr0_vgpr1, 0, 0, ${EXEC}`, 'error vgpr-alignment [$vgpr3_vgpr4] v[3:4] must start on an even register on gfx90a'],
  ['gfx908', `$agpr0 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, ${EXEC}`, 'error agpr-operand [$agpr0]'],
  ['gfx900', `$vgpr2 = V_AND_B32_e64 $sgpr0, $sgpr1, ${EXEC}`, 'error constant-bus [$sgpr1]', `$vgpr2 = V_MOV_B32_e32 $sgpr1, ${EXEC}\n$vgpr2 = V_AND_B32_e64 $sgpr0, $vgpr2, ${EXEC}`],
  ['gfx900', `%0:sreg_64 = IMPLICIT_DEF\n%1:vgpr_32 = V_AND_B32_e64 %0.sub0, %0.sub1, ${EXEC}`, 'warning constant-bus [%0.sub1]', `%0:sreg_64 = IMPLICIT_DEF\n%2:vgpr_32 = COPY %0.sub1\n%1:vgpr_32 = V_AND_B32_e64 %0.sub0, %2, ${EXEC}`],
  ['gfx1200', `$vgpr0_vgpr1 = V_LSHLREV_B64_pseudo_e64 $sgpr0, $sgpr2_sgpr3, ${EXEC}`, 'warning constant-bus'],
  ['gfx900', `$vgpr2 = V_AND_B32_e64 65, $vgpr0, ${EXEC}`, 'error literal-not-allowed [65]', `$vgpr2 = V_AND_B32_e32 65, $vgpr0, ${EXEC}`],
  ['tahiti', `$vgpr2 = V_MUL_LO_U32_e64 1042479491, $vgpr0, ${EXEC}`, 'error literal-not-allowed'],
  ['gfx900', '$sgpr0 = S_MUL_I32 1000, 3000', 'error too-many-literals [3000]', '$sgpr0 = S_MOV_B32 3000\n$sgpr0 = S_MUL_I32 1000, $sgpr0'],
  ['gfx900', '$sgpr0 = S_MOVK_I32 32768', 'error immediate-range [32768]', '$sgpr0 = S_MOV_B32 32768'],
  ['gfx900', `$vgpr2 = V_ADD_F32 $vgpr0, $vgpr1, ${FLOAT}`, 'error unknown-opcode', `$vgpr2 = V_ADD_F32_e32 $vgpr0, $vgpr1, ${FLOAT}`],
  ['gfx900', '$sgpr0 = S_MVO_B32 0', 'error unknown-opcode [S_MVO_B32] There is no opcode S_MVO_B32. Did you mean S_MOV_B32?'],
  ['gfx900', '$sgpr1_sgpr2 = S_MOV_B64 0', 'error unknown-register [$sgpr1_sgpr2] There is no register $sgpr1_sgpr2: a tuple of 2 SGPRs starts on a multiple of 2', '$sgpr0_sgpr1 = S_MOV_B64 0'],
  ['gfx900', '$s3 = S_MOV_B32 0', 'error unknown-register', '$sgpr3 = S_MOV_B32 0'],
  ['gfx900', '%0:vgpr_64 = IMPLICIT_DEF', 'error unknown-register-class [vgpr_64]', '%0:vreg_64 = IMPLICIT_DEF'],
  ['gfx900', '%0 = S_MOV_B32 7\nS_NOP 0, implicit %0', 'error missing-register-class [%0]', '%0:sreg_32 = S_MOV_B32 7\nS_NOP 0, implicit %0'],
  ['gfx900', '%0:_(s32) = G_IMPLICIT_DEF\n%0 = COPY $vgpr0', 'error missing-type [%0]', '%0:_(s32) = G_IMPLICIT_DEF\n%0(s32) = COPY $vgpr0'],
  ['gfx900', '$sgpr0 = S_ADD_U32 $sgpr0, target-flags(<unknown target flag>) <mcsymbol >, implicit-def $scc', 'error unknown-name', '$sgpr0 = S_ADD_U32 $sgpr0, <mcsymbol >, implicit-def $scc'],
  ['gfx1010', `$vgpr1 = DS_READ_B32 $vgpr0, 0, 0, implicit $m0, ${EXEC}`, 'warning unsupported-opcode [DS_READ_B32] There is no DS_READ_B32 on gfx1010; it is DS_READ_B32_gfx9 there', `$vgpr1 = DS_READ_B32_gfx9 $vgpr0, 0, 0, ${EXEC}`],
  ['gfx1030', `$vgpr2 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 2048, 0, ${EXEC}`, 'warning immediate-too-wide [2048] offset of GLOBAL_LOAD_DWORD holds -2048 to 2047 on gfx1030'],
  ['gfx900', `$vgpr1 = DS_READ_B32_gfx9 $vgpr0, -4, 0, ${EXEC}`, 'info immediate-too-wide [-4] offset of DS_READ_B32_gfx9 is unsigned, so -4 acts as 65532'],
  ['gfx900', '$sgpr0 = S_MOV_B32 4294967296', 'warning immediate-too-wide'],
  ['gfx900', `$vgpr0 = V_ADD_F32_e64 $vgpr1, 0, 0, $vgpr2, 0, 0, ${FLOAT}`, 'warning non-immediate [$vgpr1]', `$vgpr0 = V_ADD_F32_e64 0, $vgpr1, 0, $vgpr2, 0, 0, ${FLOAT}`],
  ['gfx900', '$sgpr0 = COPY $vgpr0', 'warning vector-to-scalar-copy', `$sgpr0 = V_READFIRSTLANE_B32 $vgpr0, ${EXEC}`],
  ['gfx900', '$vgpr0 = COPY $vgpr2_vgpr3', 'warning copy-operands'],
  ['gfx900', '%0:vgpr_32 = IMPLICIT_DEF\n%1:vreg_64 = REG_SEQUENCE %0, %subreg.sub0, %0, %subreg.sub0', 'warning reg-sequence'],
  ['gfx900', `GLOBAL_STORE_DWORDX2 $vgpr0_vgpr1, $vgpr2_vgpr3, 0, 0, ${EXEC} :: (store (s32), addrspace 1)`, 'warning memory-operand-mismatch [s32]'],
  [undefined, `$vgpr2 = V_XOR_B32_e32 $vgpr0, $sgpr0, ${EXEC}`, 'error register-class [$sgpr0]'],
];

// prettier-ignore
const SOUND: [string | undefined, string][] = [
  ['gfx900', `$vgpr2 = V_MUL_LO_U32_e64 4294967295, $vgpr0, ${EXEC}`],
  ['fiji', `$vgpr2 = V_MUL_LO_U32_e64 1042479491, $vgpr0, ${EXEC}`],
  ['gfx900', `$vgpr2 = V_AND_B32_e64 $sgpr0, $sgpr0, ${EXEC}`],
  ['gfx900', '$vgpr0 = V_WRITELANE_B32 $sgpr0, $m0, $vgpr0'],
  ['gfx1030', `$vgpr2 = V_ADD3_U32_e64 100, 100, $sgpr0, ${EXEC}`],
  ['gfx900', `$vgpr2 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, -4096, 0, ${EXEC}`],
  ['gfx90a', '$vgpr1_vgpr2 = COPY $vgpr3_vgpr4'],
  ['gfx900', '$sgpr30_sgpr31 = SI_CALL $sgpr0_sgpr1, @example, CustomRegMask($sgpr60,$sgpr62)'],
  ['gfx900', '$vgpr0 = COPY $vgpr1(s32)'],
  ['gfx900', '%0 = COPY $vgpr0\n$vgpr1 = COPY %0:vgpr_32'],
  [undefined, `$vcc_lo = V_CMP_GT_I32_e64 $vgpr0, $vgpr1, ${EXEC}`],
  [undefined, `$vgpr2 = V_ADD3_U32_e64 $sgpr0, $sgpr1, 100, ${EXEC}`],
  [undefined, `$agpr0 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, ${EXEC}`],
];

describe('the rules on single instructions', () => {
  for (const [mcpu, body, expected, fixedText] of FAULTS) {
    it(`${mcpu ?? 'no GPU'}: ${expected}`, () => {
      const document = open(file(mcpu, body), { only });
      assert.deepEqual(
        found(file(mcpu, body)).map((each) => each.slice(0, expected.length)),
        [expected],
      );
      if (fixedText === undefined) return;
      const after = document.source.applyEdits(document.diagnostics()[0]!.fixes[0]!.edits()).toString();
      assert.equal(after, file(mcpu, fixedText));
      assert.deepEqual(found(after), []);
    });
  }

  for (const [mcpu, body] of SOUND)
    it(`${mcpu ?? 'no GPU'} accepts ${body.split('\n')[0]}`, () => assert.deepEqual(found(file(mcpu, body)), []));

  it('report each fault of an instruction', () => {
    const codes = found(file('gfx900', '$sgpr0 = V_SUB_U32_e32 $vgpr0, 4')).map((each) => each.split(' ')[1]);
    assert.deepEqual(codes, ['register-class', 'missing-implicit-operand', 'operand-kind']);
  });

  it("give one diagnostic and one safe fix for a wave32 dump's $vcc_lo", () => {
    const dump = (vcc: string) =>
      file(
        'gfx1030',
        `V_CMP_LT_U32_e32 $vgpr0, $vgpr1, implicit-def ${vcc}, ${EXEC}\n$vgpr0 = V_CNDMASK_B32_e32 0, $vgpr1, implicit killed ${vcc}, ${EXEC}`,
      );
    assert.match(
      found(dump('$vcc_lo')).join('\n'),
      /^error missing-implicit-operand .*1 more place in this function\)$/,
    );
    assert.equal(fixed(dump('$vcc_lo')), dump('$vcc'));
  });

  it('judge a clean run again when a class changes far from it', () => {
    const text = (name: string) =>
      file('gfx900', `%0:${name} = IMPLICIT_DEF\n${'S_NOP 0\n'.repeat(300)}$sgpr0 = S_MOV_B32 %0`);
    const document = open(text('sreg_32'), { only });
    assert.deepEqual(document.diagnostics(), []);
    document.source = open(text('vgpr_32')).source;
    assert.deepEqual(
      document.diagnostics().map(({ code }) => code),
      ['verify/register-class'],
    );
  });

  it('only note the 2017 spelling', () => {
    assert.deepEqual(
      found(
        mir('%vgpr6 = V_MUL_F32_e32 %vgpr4, %vgpr5, implicit %exec\nS_ENDPGM', {
          header: "liveins:\n  - { reg: '%vgpr4' }",
        }),
      ),
      [
        "info other-llvm-version [%vgpr6] A physical register with '%' is from an older LLVM than 22: it is checked against LLVM 22's tables",
      ],
    );
  });
});

describe('the header', () => {
  const withHeader = (header: string) => file('gfx900', 'S_NOP 0', { header });
  // prettier-ignore
  const HEADERS: [string, string, string?][] = [
    ['frameInfo:\n  stacksize: 4', 'error yaml-unknown-key [stacksize]', 'frameInfo:\n  stackSize: 4'],
    ['stack:\n  - { id: 0, sise: 4 }', 'error yaml-unknown-key [sise]', 'stack:\n  - { id: 0, size: 4 }'],
    ['legalized: ture', 'error yaml-bad-value [ture]'],
    ['alignment: 3', "error yaml-bad-value [3] 'alignment' takes a power of two"],
    ["frameInfo:\n  savePoint: here", 'error yaml-bad-value'],
    ["liveins:\n  - { reg: 'sgpr0' }", 'error yaml-bad-value [sgpr0]', "liveins:\n  - { reg: '$sgpr0' }"],
    ["liveins:\n  - { reg: '$sgpr0', virtual-reg: '%0' }", 'error missing-register-class [%0]'],
    ["machineFunctionInfo:\n  scavengeFI: '%stack.1'\n  occupancy: 8", 'error undefined-stack-object', 'machineFunctionInfo:\n  occupancy: 8'],
  ];
  for (const [header, expected, fixedText] of HEADERS) {
    it(expected, () => {
      assert.deepEqual(
        found(withHeader(header)).map((each) => each.slice(0, expected.length)),
        [expected],
      );
      if (fixedText) assert.equal(fixed(withHeader(header), { only }), withHeader(fixedText));
    });
  }

  it('accepts empty lists, a variable-sized object and an argument on the stack', () => {
    const header =
      'registers:\nstack:\n  - { id: 0, type: variable-sized }\nmachineFunctionInfo:\n  argumentInfo:\n    workItemIDX: { offset: 4 }';
    assert.deepEqual(found(withHeader(header)), []);
  });

  it('gains a stack object in each layout of the list', () => {
    for (const header of ['', 'stack: []', 'stack:', 'stack:\n- { id: 0, size: 8 }', 'stack: [{ id: 0, size: 8 }]']) {
      const text = file('gfx900', '$sgpr0 = S_MOV_B32 %stack.1', { header });
      assert.equal(found(text).length, 1, header);
      assert.deepEqual(found(fixed(text, { only })), [], header);
    }
  });

  it('must keep the body within its indentation', () => {
    const text = file('gfx900', 'S_NOP 0').replace('    S_NOP', ' S_NOP');
    assert.match(found(text).join(), /^error syntax-error \[S_NOP 0\] YAML ends the body/);
    assert.deepEqual(found(fixed(text)), []);
  });
});

describe('an early-clobber result', () => {
  it("may overlap a part of a tuple only where it is the allocator's choice", () => {
    const codes = (flags: string) =>
      diagnose(
        mir(`${flags} $vgpr6_vgpr7, $sgpr_null = V_MAD_U64_U32_gfx11_e64 $vgpr3, 6, $vgpr5_vgpr6, 0, implicit $exec`, {
          mcpu: 'gfx1100',
        }),
      ).map(({ code }) => code);
    assert.deepEqual([codes(''), codes('renamable')], [['verify/early-clobber-overlap'], []]);
  });
});
