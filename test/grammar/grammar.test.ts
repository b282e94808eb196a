import assert from 'node:assert/strict';
import { tokenize } from './tokenize.ts';

const HEADER = ['---', 'name: f'];
const BODY = [...HEADER, 'body:             |', '  bb.0:'];
const IR = ['--- |'];
const DUMP = ['# *** IR Dump After Greedy Register Allocator (greedy) ***:', '# Machine code for function k: NoPHIs'];
const IR_DUMP = ['*** IR Dump After Expand fp (expand-fp) ***'];

/** Each key is the whole text of a token of the line, and its value the start of that token's innermost scope. */
function check(before: string[], line: string, expected: Record<string, string>) {
  const tokens = tokenize([...before, line]).at(-1)!;
  const actual = Object.entries(expected).map(([text, scope]) => {
    const found = tokens.find((token) => token.text.trim() === text)?.scopes.at(-1);
    return [text, found?.startsWith(scope) ? scope : found];
  });
  assert.deepEqual(Object.fromEntries(actual), expected);
}

describe('grammar: comments', () => {
  it('marks the parts of a RUN line', () => {
    check([], '# RUN: llc -mcpu=gfx900 %s -o - | FileCheck --check-prefix=GCN %s', {
      'RUN:': 'keyword.control.lit',
      '-mcpu': 'variable.parameter',
      '=gfx900': 'string.unquoted',
      '%s': 'constant.character.escape',
      '|': 'keyword.operator',
      '--check-prefix': 'variable.parameter',
    });
    check([], '# REQUIRES: asserts', { 'REQUIRES:': 'keyword.control.lit' });
  });

  for (const prefix of ['CHECK', 'GCN-NEXT', 'GFX90A_W64-LABEL', 'gfx90a', 'Wave32-DAG', 'W32-COUNT-4', 'A{LITERAL}']) {
    it(`knows ${prefix} as a FileCheck prefix in every layer`, () => {
      const expected = { [`${prefix}:`]: 'keyword.other.filecheck', S_NOP: 'support.function.opcode' };
      check([], `# ${prefix}: S_NOP`, expected);
      check(BODY, `    ; ${prefix}: S_NOP`, expected);
      check(IR, `  ; ${prefix}: S_NOP`, expected);
    });
  }

  it('marks the variables and patterns of a CHECK line', () => {
    check(BODY, '    ; GCN: [[COPY:%[0-9]+]]:vgpr_32 = COPY {{.*}}', {
      COPY: 'variable.other.filecheck',
      '.*': 'string.regexp',
    });
  });

  it('colours the MIR of a CHECK line', () => {
    check(BODY, '    ; GCN-NEXT: $vgpr0 = V_MOV_B32_e32 [[X:[A-Z]+]], 17, implicit {{.*}}', {
      $vgpr0: 'variable.other.constant.physical-register',
      V_MOV_B32_e32: 'support.function.opcode',
      ':[A-Z]+]]': 'comment',
      17: 'constant.numeric',
      implicit: 'storage.modifier.register-flag',
    });
  });

  it('leaves prose alone', () => {
    for (const text of ['NOTE: Assertions are generated', 'Function Attrs: nounwind', 'Note: x', 'see CHECK: y']) {
      check(BODY, `    ; ${text}`, { [text]: 'comment' });
    }
  });
});

describe('grammar: YAML', () => {
  it('marks keys and values', () => {
    check(['---'], 'name:   row_sum # why', {
      name: 'entity.name.tag',
      row_sum: 'entity.name.function',
      why: 'comment',
    });
    check(HEADER, 'tracksRegLiveness: true', { tracksRegLiveness: 'entity.name.tag', true: 'constant.language' });
    check(HEADER, "  - { id: 12, class: vgpr_32, preferred-register: '$vgpr0' }", {
      'preferred-register': 'entity.name.tag',
      '12': 'constant.numeric',
      vgpr_32: 'string.unquoted',
      $vgpr0: 'variable.other.constant.physical-register',
    });
  });

  it('resumes after a body and after the IR', () => {
    check([...BODY, '', '    S_ENDPGM 0'], 'alignment: 4', { alignment: 'entity.name.tag' });
    check([...IR, '  define void @f() {', '---'], 'name: f', { name: 'entity.name.tag' });
    check(['---', '  body: |', '    bb.0:'], '  alignment: 4', { alignment: 'entity.name.tag' });
  });
});

describe('grammar: LLVM IR', () => {
  it('marks a definition and an instruction', () => {
    check(IR, '  define amdgpu_kernel void @"a b"(ptr addrspace(1) %out.1) #0 {', {
      define: 'storage.type',
      amdgpu_kernel: 'storage.modifier',
      '@"a b"': 'entity.name.function',
      ptr: 'support.type',
      '%out.1': 'variable.other.ir-value',
      '#0': 'entity.other.attribute-name',
    });
    check([...IR, '', '  bb.1:'], '    call void asm "s_nop 0 ; x", ""(i32 -1), !dbg !7', {
      call: 'support.function',
      '"s_nop 0 ; x"': 'string',
      '-1': 'constant.numeric',
      '!dbg': 'entity.other.attribute-name',
    });
  });
});

describe('grammar: machine code', () => {
  it('marks an instruction', () => {
    check(BODY, '    undef %12.sub0:vreg_64 = nofpexcept V_ADD_F32_e32 -16, killed $vgpr0_vgpr1, implicit-def $scc', {
      undef: 'storage.modifier.register-flag',
      '%12': 'variable.other.virtual-register',
      '.sub0': 'entity.other.attribute-name.subregister',
      vreg_64: 'entity.name.type',
      nofpexcept: 'storage.modifier.instruction-flag',
      V_ADD_F32_e32: 'support.function.opcode',
      '-16': 'constant.numeric',
      $vgpr0_vgpr1: 'variable.other.constant.physical-register',
      'implicit-def': 'storage.modifier.register-flag',
    });
  });

  it('marks blocks', () => {
    check(BODY, '  bb.12.for.body (align 64):', { 'bb.12.for.body': 'keyword.control.block-label' });
    check(BODY, '    successors: %bb.1(0x40000000)', {
      successors: 'keyword.other',
      '%bb.1': 'keyword.control.block-reference',
      '0x40000000': 'constant.numeric',
    });
  });

  it('marks the rarer operands', () => {
    check(BODY, '    %v:_(<2 x s16>) = G_LOAD %stack.0.x :: (volatile load (s32) from %ir.p.1) ; why', {
      s16: 'support.type',
      '%stack.0.x': 'variable.other.object',
      load: 'keyword.other',
      '%ir.p.1': 'variable.other.object',
      why: 'comment',
    });
    check(BODY, '    INLINEASM &"s_nop 0 ; x", 1 /* sideeffect */, %5', {
      '&"s_nop 0 ; x"': 'entity.name.function',
      sideeffect: 'comment.block',
      '%5': 'variable.other.virtual-register',
    });
    check(BODY, '    S_DELAY_ALU .id0_VALU_DEP_1', { '.id0_VALU_DEP_1': 'constant.other' });
    check(BODY, '    %vgpr0 = COPY %exec_lo', {
      '%vgpr0': 'variable.other.constant',
      '%exec_lo': 'variable.other.constant',
    });
  });

  it('confines a half-typed construct to its line', () => {
    for (const broken of ['INLINEASM &"s_nop', 'S_NOP /* x', 'G_LOAD :: (load (', '; GCN: {{', '']) {
      check([...BODY, `    ${broken}`], '    S_ENDPGM 0', { S_ENDPGM: 'support.function.opcode' });
    }
    check([...BODY, '# GCN: x'], '    S_ENDPGM 0', { S_ENDPGM: 'support.function.opcode' });
  });
});

describe('grammar: dumps', () => {
  it('marks banners, slot indexes and code', () => {
    check([...IR_DUMP, 'define void @f() {'], DUMP[0], { [DUMP[0]]: 'markup.heading' });
    check([...DUMP, '# End machine code for function k.'], IR_DUMP[0], { [IR_DUMP[0]]: 'markup.heading' });
    check(IR_DUMP, 'define void @f() {', { define: 'storage.type' });
    check(DUMP, '176B\tbb.1.a:', { '176B': 'comment.other.slot-index', 'bb.1.a': 'keyword.control.block-label' });
    check(DUMP, '16B\t  %6:sgpr_64(p4) = COPY $sgpr4_sgpr5', { COPY: 'support.function.opcode', p4: 'support.type' });
    check(DUMP, '  INLINEASM &"" [sideeffect], $0:[reguse:VGPR_32], %15', { '[reguse:VGPR_32]': 'comment' });
  });

  it("marks the scheduling graph that ends Triton's dumps", () => {
    check([...BODY, '...', '---', '========== SCHEDULING DAG =========='], 'SU(3):   %1:vgpr_32 = COPY $vgpr0', {
      'SU(3)': 'keyword.control',
      COPY: 'support.function.opcode',
    });
  });
});

// With a pattern that backtracks or rescans, these would take hours.
describe('grammar: a line of a megabyte', () => {
  const runs = ['a', 'A', '1', ' ', '-', '[a'].map((unit) => ['', unit]);
  const shapes = [...runs, ['; ', 'a-'], ['# ', 'A'], ['"', '\\'], [':: ', 'a']];
  for (const [layer, before] of Object.entries({ YAML: HEADER, IR, body: BODY })) {
    it(`ends in ${layer}`, () => {
      for (const [start, unit] of shapes) {
        const line = `  ${start}${unit.repeat(2 ** 20 / unit.length)}`;
        const tokens = tokenize([...before, line]).at(-1)!;
        assert.equal(tokens.map(({ text }) => text).join('').length, line.length);
      }
    });
  }
});
