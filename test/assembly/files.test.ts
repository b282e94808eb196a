import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { moveInstruction } from '../../server/src/ide/move.ts';
import { DISK } from '../../server/src/project/disk.ts';
import { includeReaderOf } from '../../server/src/project/includes.ts';
import { SourceText } from '../../server/src/text/source.ts';
import { Baseline } from '../../server/src/workspace/baseline.ts';
import { contextOf, diagnose, fixed, open } from '../support/analyse.ts';

/** The code starts on line 3. */
const kernel = (code, gpu = 'gfx942') =>
  `.amdgcn_target "amdgcn-amd-amdhsa--${gpu}"\nk:\n${code.replace(/^\n/, '').replace(/^ {6}/gm, '').trimEnd()}\n`;
const summary = (diagnostics) =>
  diagnostics
    .filter(({ severity }) => severity !== 'hint')
    .map(({ range, severity, code }) => `${range.start.line + 1} ${severity} ${code}`);
const found = (text, settings?) => summary(diagnose(text, settings));
const texts = (text, settings?) =>
  contextOf(text, settings).fn.instructions.map(({ operation }) => operation.textOf(operation));
const values = (code) =>
  contextOf(kernel(code)).fn.instructions.map(({ operation }) => operation.immediate(operation.explicit.length - 1));

const LOAD = 'ds_read_b32 v1, v0';
const USE = 'v_add_f32 v2, v1, v1';
const UNWAITED = 'warning waitcnt/result-read';

describe('an assembly file', () => {
  it('is checked whatever its line ends, comments and letter case', () => {
    const text = kernel(
      `${LOAD} // a\n/* s_waitcnt 0\n s_waitcnt 0 */ # b\n# s_waitcnt 0\n${USE.toUpperCase()} ; c\ns_endpgm`,
    );
    for (const each of [text, text.replaceAll('\n', '\r\n'), text.trimEnd()])
      assert.deepEqual(found(each), [`7 ${UNWAITED}`]);
  });

  it("leaves another target's assembly alone", () => {
    const document = open('\t.text\n\t.globl main\nmain:\n\tmovl $0, %eax\n\tret\n');
    assert.equal(document.outline.functions.length, 0);
    assert.deepEqual(
      summary(document.diagnostics()).filter((each) => !each.includes('info')),
      [],
    );
  });

  it('is not told that it lacks the CHECK lines that it has', () => {
    const run = '; RUN: llvm-mc -triple=amdgcn -mcpu=gfx942 %s | FileCheck %s\n; CHECK: ds_read_b32';
    assert.deepEqual(found(`${run}\n${LOAD}\n${USE}\ns_endpgm\n`), [`4 ${UNWAITED}`]);
  });

  it('has an early read reported behind a barrier that lacks its wait, also when that is silenced', () => {
    const code = (comment) =>
      kernel(`global_load_dword v1, v[2:3], off\ns_barrier ${comment}\n${USE}\ns_endpgm`, 'gfx906');
    const silenced = code('; amdgpu-mir: ignore waitcnt/barrier');
    assert.deepEqual(found(code('')), ['4 warning waitcnt/barrier', `5 ${UNWAITED}`]);
    assert.deepEqual(found(silenced), [`5 ${UNWAITED}`]);
    assert.equal(fixed(code('')), code('').replace('s_barrier', 's_waitcnt vmcnt(0)\n$&'));
    assert.equal(fixed(silenced), silenced.replace(USE, 's_waitcnt vmcnt(0)\n$&'));
  });

  it('is told that an offset from an SGPR base is one VGPR', () => {
    for (const line of ['global_load_dword v1, v[2:3], s[0:1]', 'global_store_dword v[2:3], v1, s[0:1]'])
      assert.deepEqual(
        diagnose(kernel(`${line}\ns_endpgm`)).map(({ message }) => message),
        ['With the base in s[0:1], the offset is one VGPR, not v[2:3]'],
      );
  });

  it('is silenced by a comment of either style', () => {
    for (const mark of [';', '//'])
      assert.deepEqual(found(kernel(`${LOAD}\n${mark} amdgpu-mir: ignore waitcnt\n${USE}\ns_endpgm`)), []);
  });

  for (const name of ['matmul-gfx942', 'matmul-async-gfx950'])
    it(`from Triton is clean, and not without its waits: ${name}`, () => {
      const text = readFileSync(new URL(`../cases/triton/${name}.amdgcn`, import.meta.url), 'utf8');
      const warnings = (each) => found(each).filter((line) => !line.endsWith('info waitcnt/lds-dma'));
      assert.deepEqual(warnings(text), []);
      assert.equal(fixed(text), text);
      for (const [wait, code] of [
        [/^\ts_waitcnt.*\n/gm, UNWAITED],
        [/^\ts_nop.*\n/gm, 'warning hazard/'],
      ] as const) {
        const damaged = text.replace(wait, '');
        assert.ok(warnings(damaged).some((line) => line.includes(code)));
        // A plain fix does not put back the wait that kept an LDS read ahead of the next DMA load's barrier.
        const left = name.includes('async') && code === UNWAITED ? ['344 info waitcnt/lds-read-at-barrier'] : [];
        assert.deepEqual(warnings(fixed(damaged)), left);
      }
    });

  describe('has its target', () => {
    const targetOf = (text, settings?) => {
      const { name, waveSize } = contextOf(text, settings).target;
      return `${name} ${waveSize}`;
    };
    it('from a directive, the descriptor, metadata or a RUN line', () => {
      assert.equal(targetOf(kernel('s_endpgm', 'gfx1100')), 'gfx1100 32');
      assert.equal(
        targetOf(kernel('s_endpgm\n.amdhsa_kernel k\n.amdhsa_wavefront_size32 1 - 1\n.end_amdhsa_kernel', 'gfx1100')),
        'gfx1100 64',
      );
      const metadata =
        '.amdgpu_metadata\n---\n  - .wavefront_size: 64\namdhsa.target: amdgcn-amd-amdhsa--gfx1030\n...\n.end_amdgpu_metadata';
      assert.equal(targetOf(`k:\ns_endpgm\n${metadata}`), 'gfx1030 64');
      assert.equal(
        targetOf('// RUN: llvm-mc -triple=amdgcn -mcpu=gfx1010 -mattr=+wavefrontsize64 %s\ns_endpgm'),
        'gfx1010 64',
      );
      assert.equal(targetOf(kernel('s_endpgm'), { mcpu: 'gfx950' }), 'gfx950 64');
      assert.equal(contextOf(kernel('s_endpgm', 'gfx90a:xnack-')).target.xnack, false);
    });
    it('with the wave size that its code shows', () =>
      assert.equal(targetOf('v_cmp_eq_u32 vcc, 0, v0\ns_endpgm', { mcpu: 'gfx1100' }), 'gfx1100 64'));
    it('or else a warning', () => assert.deepEqual(found(`k:\n${LOAD}\n${USE}\n`), ['1 warning verify/no-gpu']));
  });

  describe('has its paths followed', () => {
    const skipping = (jump, label) => kernel(`${LOAD}\n${jump}\ns_waitcnt lgkmcnt(0)\n${label} ${USE}\ns_endpgm`);
    const getpc = 's_getpc_b64 s[4:5]\n';
    const JUMPS = {
      'a label': ['s_cbranch_scc0 done', 'done:'],
      'a numeric label': ['1: s_cbranch_scc0 1f', '1:'],
      'a count of words': ['s_cbranch_scc0 1', ''],
      'a long branch': [
        `${getpc}.Lpc:\ns_add_u32 s4, s4, (done-.Lpc)&4294967295\ns_addc_u32 s5, s5, (done-.Lpc)>>32\ns_setpc_b64 s[4:5]`,
        'done:',
      ],
      'an address in a register': ['s_mov_b32 s4, done@abs32@lo\ns_setpc_b64 s[4:5]', 'done:'],
      'a local call': ['s_call_b64 s[4:5], done', 'done:'],
    };
    for (const [title, [jump, label]] of Object.entries(JUMPS))
      it(`through ${title}`, () =>
        assert.deepEqual(found(skipping(jump, label)), [`${5 + jump.split('\n').length} ${UNWAITED}`]));

    it('back from a local call', () =>
      assert.deepEqual(found(kernel(`s_call_b64 s[4:5], load\n${USE}\ns_endpgm\nload: ${LOAD}\ns_setpc_b64 s[4:5]`)), [
        `4 ${UNWAITED}`,
      ]));
    it('from a label that nothing declares or names', () =>
      assert.deepEqual(found(kernel(`s_endpgm\nother:\n${LOAD}\n${USE}\ns_endpgm`)), [`6 ${UNWAITED}`]));
    it('or is told that one is not', () => {
      assert.deepEqual(found(kernel('s_mov_b32 s0, x@abs32@lo\ns_endpgm\nx: s_endpgm')), [
        '5 warning syntax/not-evaluated',
      ]);
      assert.deepEqual(found(kernel('s_setpc_b64 s[4:5]\ns_endpgm')), ['3 warning syntax/not-evaluated']);
      assert.deepEqual(found(kernel('s_branch nowhere\ns_endpgm')), ['3 warning syntax/not-evaluated']);
    });
    it('in a listing, which gets no fix', () => {
      const listing = [
        'a.o:\tfile format elf64-amdgpu',
        'Disassembly of section .text:',
        '0000000000000000 <first>:',
        '\tds_read_b32 v1, v0        // 000000000000: D86C0000 01000000',
        '\ts_cbranch_scc0 1          // 000000000008: BF840001 <first+0x10>',
        '\ts_waitcnt lgkmcnt(0)      // 00000000000C: BF8CC07F',
        '\tv_add_f32_e32 v2, v1, v1  // 000000000010: 02040301',
        '\ts_endpgm                  // 000000000014: BF810000',
        '\ts_nop 0                   // 000000000018: BF800000',
        '\t\t...',
        '0000000000000100 <second>:',
        '\ts_endpgm                  // 000000000100: BF810000',
      ].join('\n');
      const document = open(listing, { mcpu: 'gfx942' });
      assert.deepEqual(
        document.outline.functions.map(({ unit }) => unit.text.name),
        ['first', 'second'],
      );
      assert.deepEqual(summary(document.diagnostics()), [`7 ${UNWAITED}`]);
      assert.equal(fixed(listing, { mcpu: 'gfx942' }), listing);
    });
    it('for the mode of s_set_vgpr_msb', () => {
      const code = (mode) =>
        kernel(
          `s_set_vgpr_msb 0x40\nds_load_b32 v1, v0\ns_set_vgpr_msb ${mode}\ns_branch 1f\n1: v_mov_b32 v2, v1\ns_endpgm`,
          'gfx1250',
        );
      const waits = (mode) => found(code(mode)).filter((line) => line.includes('waitcnt/'));
      assert.deepEqual([waits(0), waits(1)], [[], [`7 ${UNWAITED}`]]);
    });
  });

  describe('is evaluated', () => {
    it('with the value that each symbol has at the time', () =>
      assert.deepEqual(
        values('.set n, 1\ns_nop n\nn = n * 3\ns_nop n\n.equ m, later + 1\ns_nop m\nlater = 4'),
        [1, 3, 5],
      ));
    it('with defaults, keywords, blanks and varargs in macros', () => {
      const code =
        '.macro m a:req, b=7, c:vararg\ns_nop \\a\ns_nop \\b\n.ifnb \\c\ns_mov_b32 \\c\n.endif\n.endm\nm 1\nm 1 + 1 3\nm b=4, a=5\nm 1, 2, s0, 9';
      assert.deepEqual(values(code), [1, 7, 2, 3, 5, 4, 1, 2, 9]);
    });
    it('with recursion, .exitm and counters', () => {
      assert.deepEqual(
        values('.macro down n\n.ifeq \\n\n.exitm\n.endif\ns_nop \\n\ndown (\\n-1)\n.endm\ndown 3'),
        [3, 2, 1],
      );
      assert.deepEqual(texts(kernel('.macro m op\nl\\@: s_\\op\\()_b32 s0, \\@\n.endm\nm mov\nm not')), [
        's_mov_b32 s0, 0',
        's_not_b32 s0, 1',
      ]);
      assert.deepEqual(values('.altmacro\n.macro m n\ns_nop 1\\n\n.endm\nx = 2\nm %x+1'), [13]);
    });
    it('with repeats and conditions', () => {
      assert.deepEqual(
        values('i = 0\n.rept 2\n.irp j, 1, 2\ns_nop i + \\j\n.endr\ni = i + 4\n.endr\n.irpc c, 78\ns_nop \\c\n.endr'),
        [1, 2, 5, 6, 7, 8],
      );
      const code =
        '.if .amdgcn.gfx_generation_number > 9\ns_nop 1\n.elseif 1\n.ifdef none\ns_nop 2\n.else\ns_nop 3\n.endif\n.else\ns_nop 4\n.endif';
      assert.deepEqual(values(code), [3]);
    });

    const UNEVALUATED = {
      'the C preprocessor': '#include "regs.h"',
      'an unknown condition': '.if UNKNOWN\ns_nop 0\n.endif',
      'an unknown directive': '.v_div v0, v1',
      'an include of no file': '.include "regs.inc"',
      'a name that nothing defines': 'v_mov_b32 v0, vv1',
      'an endless repeat': '.rept 1 << 60\n.endr',
    };
    for (const [title, code] of Object.entries(UNEVALUATED))
      it(`or warns of ${title}`, () =>
        assert.deepEqual(found(kernel(`${code}\ns_endpgm`)), ['3 warning syntax/not-evaluated']));
    it('up to a limit on recursion and on growth', () => {
      for (const argument of ['\\a', '\\a\\a\\a\\a'])
        assert.deepEqual(found(kernel(`.macro m a\ns_nop 0\nm ${argument}\nm 1\n.endm\nm x\ns_endpgm`)), [
          '8 warning syntax/not-evaluated',
        ]);
    });
  });

  describe('includes', () => {
    let root;
    before(() => {
      root = mkdtempSync(join(tmpdir(), 'includes-'));
      mkdirSync(join(root, 'src/inc'), { recursive: true });
      writeFileSync(join(root, 'src/inc/a.inc'), '.include "b.inc"\n');
      for (const path of ['src/inc/b.inc', 'outside.inc'])
        writeFileSync(join(root, path), `.macro use\n${LOAD}\n${USE}\n.endm\n`);
      symlinkSync(join(root, 'outside.inc'), join(root, 'src/link.inc'));
    });
    after(() => rmSync(root, { recursive: true }));
    const including = (name, workspaces: string[] = []) => {
      const document = open(kernel(`.include "${name}"\nuse\ns_endpgm`));
      document.include = includeReaderOf(DISK, join(root, 'src/k.s'), workspaces);
      return document.diagnostics();
    };
    it('a file of its own folder tree, which a fix does not change', () => {
      const [finding] = including('inc/a.inc');
      assert.deepEqual(summary([finding]), [`4 ${UNWAITED}`]);
      assert.match(finding.related[0].message, /In macro use \(b\.inc:3\): v_add_f32/);
      assert.match(finding.message, /There is no fix: it would change an included file/);
    });
    it('nothing beyond it but the workspace', () => {
      for (const name of ['../outside.inc', 'link.inc', join(root, 'outside.inc')]) {
        assert.deepEqual(summary(including(name)), [
          '3 warning syntax/not-evaluated',
          '4 warning syntax/not-evaluated',
        ]);
        assert.deepEqual(summary(including(name, [root])), [`4 ${UNWAITED}`]);
      }
    });
  });

  describe('is fixed', () => {
    it('by the verifier, unless the line would lose its symbols', () => {
      const only = ['verify'];
      const [before, after] = ['v1, v0 gds ; why', 'v1, v0 ; why'].map((each) =>
        kernel(`DS_READ_B32 ${each}\ns_endpgm`),
      );
      assert.equal(fixed(before, { only }), after);
      assert.equal(fixed(kernel(`${LOAD} offset:-4`), { only }), kernel(`${LOAD} offset:65532`));
      const [{ message, fixes }] = diagnose(kernel('.set sum, 1\nds_read_b32 v[sum], v0 gds'), { only });
      assert.deepEqual(fixes, []);
      assert.match(message, /There is no fix: it would replace the line's symbols by their values$/);
    });

    const assertFixed = (before, after) => assert.equal(fixed(kernel(before)), kernel(after));
    const GLOBAL = 'global_load_dword v3, v[4:5], off';
    it('in its own style', () => {
      assertFixed(`\t${LOAD}\n\tV_ADD_F32\tv2, v1, v1`, `\t${LOAD}\n\tS_WAITCNT\tlgkmcnt(0)\n\tV_ADD_F32\tv2, v1, v1`);
      assertFixed(`${LOAD}\nl: ${USE} ; sum`, `${LOAD}\nl: s_waitcnt lgkmcnt(0)\n   ${USE} ; sum`);
      const waiting = (wait) => `${GLOBAL}\n${LOAD}\ns_waitcnt  ${wait} ; both\nv_add_f32 v2, v1, v3`;
      assertFixed(waiting('lgkmcnt(1 - 1) & vmcnt(1)'), waiting('lgkmcnt(1 - 1) & vmcnt(0)'));
    });
    it('above a call whose first instruction needs it', () =>
      assertFixed(
        `.macro use\n${USE}\n.endm\nuse\n${LOAD}\nuse`,
        `.macro use\n${USE}\n.endm\nuse\n${LOAD}\ns_waitcnt lgkmcnt(0)\nuse`,
      ));
    it('once in a body that several calls need it in', () => {
      const code = (wait) => `.macro m r\nds_read_b32 \\r, v0\n${wait}v_mov_b32 v9, \\r\n.endm\nm v1\nm v2\nm v3`;
      assertFixed(code(''), code('s_waitcnt lgkmcnt(0)\n'));
    });
    it("without loosening another call's wait", () => {
      const code = (wait) =>
        `.macro m n\nds_read_b32 v5, v0\n${wait}s_waitcnt lgkmcnt(\\n)\n${USE}\n.endm\n${LOAD}\nm 0\n${LOAD}\nm 2`;
      assertFixed(code(''), code('s_waitcnt lgkmcnt(1)\n'));
    });
    it('not where a distance is a number of bytes', () => {
      const text = kernel(`s_cbranch_scc0 3\n${LOAD}\n${USE}\ns_endpgm`);
      assert.equal(fixed(text), text);
      assert.match(diagnose(text)[0].message, /There is no fix: .* counts bytes/);
    });
    it('without calling a wait spare that another call needs', () => {
      const text = kernel(`.macro m\ns_waitcnt lgkmcnt(0)\n${USE}\n.endm\nm\n${LOAD}\nm\ns_endpgm`);
      assert.deepEqual(diagnose(text), []);
    });
  });

  describe('without memory operands', () => {
    it('has a note on LDS that a DMA load may fill, which hides no warning', () => {
      const text = kernel(
        'global_load_dword v3, v[4:5], off\nglobal_load_lds_dword v[4:5], off\nds_read_b32 v1, v0\nv_mov_b32 v2, v3\ns_endpgm',
        'gfx942:xnack-',
      );
      assert.deepEqual(found(text), ['5 info waitcnt/lds-dma', `6 ${UNWAITED}`]);
    });
    it('has a note where a flat access would need more if it went to LDS', () => {
      const flat = (wait) => found(kernel(`flat_load_dword v1, v[4:5]\ns_waitcnt ${wait}\n${USE}\ns_endpgm`, 'gfx803'));
      assert.deepEqual(['vmcnt(1)', 'vmcnt(0)', '0'].map(flat), [
        [`5 ${UNWAITED}`],
        ['5 info waitcnt/result-read'],
        [],
      ]);
    });
  });

  it('is compared with an earlier version, also where only a symbol changed', () => {
    const changes = (before, after) =>
      new Baseline(SourceText.of(before)).diff(open(after)).map(({ code }) => code.split('/')[0]);
    const [a, b, c] = ['v_mov_b32 v1, 0', 'v_mov_b32 v2, v1', 'v_mov_b32 v3, 1'];
    const order = (...lines) => kernel([...lines, 's_endpgm'].join('\n'));
    assert.deepEqual(changes(order(a, b, c), order(c, a, b)), []);
    assert.deepEqual(changes(order(a, b, c), order(b, a, c)), ['order']);
    assert.notDeepEqual(changes(`n = 1\n${order('v_mov_b32 v[n], 0')}`, `n = 2\n${order('v_mov_b32 v[n], 0')}`), []);
    for (const control of ['row_shr:1', 'dpp8:[1,0,3,2,5,4,7,6]']) {
      const dpp = (fi) => kernel(`v_mov_b32_dpp v1, v0 ${control} ${fi}\ns_endpgm`, 'gfx1100');
      assert.deepEqual(changes(dpp(''), dpp('fi:0')), []);
      assert.deepEqual(changes(dpp(''), dpp('fi:1')), ['order', 'order']);
    }
  });

  it('has a line moved with its comment, but not across a dependence or a directive', () => {
    const moved = (code, line) => {
      const document = open(kernel(code));
      const move = moveInstruction(document, line - 1, 'down')!;
      return 'refusal' in move ? 'refused' : document.source.applyEdits(move.edits()).toString();
    };
    const [a, b] = ['// on a\nv_mov_b32 v1, 0', 'v_mov_b32 v2, 0'];
    assert.equal(moved(`${a}\n${b}\ns_endpgm`, 4), kernel(`${b}\n${a}\ns_endpgm`));
    assert.equal(moved(`${a}\nv_mov_b32 v2, v1\ns_endpgm`, 4), 'refused');
    assert.equal(moved(`n = 0\nv_mov_b32 v1, n\nn = 1\n${b}\ns_endpgm`, 4), 'refused');
  });

  it('gives after an edit what a fresh start gives', () => {
    const second = `.globl b\nb:\nds_read_b32 v[n], v0\ns_cbranch_scc0 1f\ns_nop 0\n1: ${USE}\ns_endpgm`;
    const versions = ['n = 1', 'n = 1\n\ns_nop 0', 'n = 3\n\ns_nop 0', 'n = 1'].map((head) =>
      kernel(`${head}\ns_endpgm\n${second}`),
    );
    const document = open('');
    const all = (diagnostics) => diagnostics.map(({ range, message }) => [range, message]);
    for (const text of versions) {
      document.source = SourceText.of(text);
      assert.deepEqual(all(document.diagnostics()), all(diagnose(text)));
    }
  });
});
