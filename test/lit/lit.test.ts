import assert from 'node:assert/strict';
import type { Settings } from '@amdgpu-mir/shared';
import { checkActions } from '../../server/src/ide/check-actions.ts';
import { hover } from '../../server/src/ide/hover/index.ts';
import { SourceText } from '../../server/src/text/source.ts';
import { diagnose, open } from '../support/analyse.ts';

const RCP = '$vgpr1 = V_RCP_F32_e32 $vgpr0, implicit $mode, implicit $exec';
const MUL = '$vgpr2 = V_MUL_F32_e32 $vgpr1, $vgpr3, implicit $mode, implicit $exec';
const LOAD = '$vgpr0 = GLOBAL_LOAD_DWORD $vgpr2_vgpr3, 0, 0, implicit $exec';
const COUNTERS = 'si-insert-waitcnts';

const run = (gpu: string, prefixes = 'CHECK', pass = 'post-RA-hazard-rec') =>
  `# RUN: llc -mtriple=amdgcn -mcpu=${gpu} -run-pass=${pass} %s -o - | FileCheck -check-prefixes=${prefixes} %s\n`;
const comments = (...lines: string[]) => lines.map((line) => `# ${line}\n`).join('');
const fn = (name: string, ...body: string[]) =>
  `---\nname: ${name}\nbody: |\n  bb.0:\n${body.map((line) => (line.startsWith('bb.') ? `  ${line}\n` : `    ${line}\n`)).join('')}...\n`;
const labelled = (name: string, ...checks: string[]) => comments(`CHECK-LABEL: name: ${name}`, ...checks);

const found = (text: string, settings?: Partial<Settings>) =>
  diagnose(text, settings)
    .filter(({ severity }) => severity !== 'hint')
    .map(({ range, severity, code }) => `${range.start.line + 1} ${severity} ${code}`);
const failing = (text: string, settings?: Partial<Settings>) =>
  found(text, settings).filter((each) => each.includes(' lit/'));

function written(text: string, title: RegExp, line = text.split('\n').length - 3) {
  const document = open(text, { llvm: '22' });
  const action = checkActions(document, line).find((each) => title.test(each.title))!;
  return 'edits' in action
    ? document.source.applyEdits(document.source.placeEdits(action.edits(), 0)).toString()
    : action.whyNot;
}
/** The patterns that the action writes for a function, without its label. */
const patterns = (text: string) =>
  [...written(text, /of f,/).matchAll(/; CHECK(?:-NEXT)?: (.*)/g)].map(([, pattern]) => pattern);

describe('lit tests: the CHECK lines', () => {
  it('reports a shared line once, with the GPUs on which it fails', () => {
    const text =
      run('gfx942') +
      run('gfx900') +
      run('gfx90a') +
      labelled('f', 'CHECK: V_RCP', 'CHECK-NEXT: S_NOP 0') +
      fn('f', RCP, MUL);
    const failures = diagnose(text, { only: ['lit'] });
    assert.deepEqual(
      failures.map(({ range }) => range.start.line),
      [5],
    );
    assert.match(failures[0]!.message, /fail on gfx900 and gfx90a: llc \d+ prints '\$vgpr2 = V_MUL/);
  });

  it('takes the release whose spelling the checks have', () => {
    const test = (wait: string) =>
      run('gfx900', 'CHECK', COUNTERS) + labelled('f', `CHECK: ${wait}`) + fn('f', 'S_ENDPGM 0');
    assert.deepEqual(failing(test('S_WAITCNT 0')), []);
    assert.deepEqual(failing(test('S_WAITCNT .Vmcnt_0')), []);
    assert.deepEqual(failing(test('S_WAITCNT 0'), { llvm: '23' }), ['3 warning lit/check-fails']);
    assert.deepEqual(failing(test('S_WAITCNT 1')), ['3 warning lit/check-fails']);
  });

  it('notes checks that an older llc wrote, unless a release is chosen', () => {
    const body = [
      '$sgpr0 = S_MOV_B32 $exec_lo',
      'V_CMPX_EQ_U32_nosdst_e32 0, $vgpr0, implicit-def $exec, implicit $exec',
    ];
    const text = run('gfx1010') + labelled('f', 'CHECK: S_WAITCNT_DEPCTR 65534') + fn('f', ...body);
    assert.deepEqual(failing(text), ['3 info lit/check-fails']);
    assert.deepEqual(failing(text, { llvm: '22' }), ['3 warning lit/check-fails']);
  });

  it('says nothing where it is unsure', () => {
    const wrong = labelled('f', 'CHECK: S_NOP 5');
    assert.deepEqual(failing(run('gfx942') + wrong + fn('f', RCP, MUL)), ['3 warning lit/check-fails']);
    for (const text of [
      run('gfx942').replace('-o', '-amdgpu-snop-padding=6 -o') + wrong + fn('f', RCP, MUL),
      run('gfx942').replace('| F', '| sed s/0/5/ | F') + wrong + fn('f', RCP, MUL),
      run('gfx942', 'CHECK', 'post-RA-hazard-rec,postmisched') + wrong + fn('f', RCP, MUL),
      run('gfx942') + labelled('f', 'CHECK: tracksRegLiveness: false') + fn('f', RCP),
      run('gfx942') + labelled('f', 'CHECK: V_RCP_F32_e32 [[#N]]') + fn('f', RCP),
      run('gfx942') +
        labelled('f', `CHECK: ${LOAD} :: (load (s32), addrspace 1)`) +
        fn('f', `${LOAD} :: (load (s32), align 4, addrspace 1)`),
      run('gfx1250') +
        labelled('f', 'CHECK-COUNT-2: S_WAITCNT_DEPCTR') +
        fn('f', 'S_WAITCNT_DEPCTR 0', '$sgpr0 = S_GETREG_B32 63490, implicit $mode'),
      run('gfx803', 'CHECK', COUNTERS) +
        labelled('f', 'CHECK: S_DCACHE_WB') +
        fn('f', 'S_STORE_DWORD_IMM $sgpr0, $sgpr2_sgpr3, 0, 0', 'S_ENDPGM 0'),
    ])
      assert.deepEqual(failing(text), [], text);
  });

  it('gives after each edit what a fresh start gives', () => {
    const version = (wait: string, use: string) =>
      run('gfx942') +
      labelled('f', 'CHECK: V_RCP', `CHECK-NEXT: ${wait}`) +
      fn('f', RCP, use) +
      labelled('g', 'CHECK-NOT: S_NOP') +
      fn('g', RCP);
    const document = open('');
    const messages = (diagnostics: ReturnType<typeof diagnose>) =>
      diagnostics.map(({ range, message }) => [range, message]);
    for (const text of [
      version('S_NOP 0', MUL),
      version('S_NOP 1', MUL),
      version('S_NOP 0', RCP),
      `\n${version('S_NOP 0', MUL)}`,
    ]) {
      document.source = SourceText.of(text);
      assert.deepEqual(messages(document.diagnostics()), messages(diagnose(text)));
    }
  });
});

describe('lit tests: what a test expects', () => {
  const refused = (not: string, check: string, line: string) =>
    `# RUN: ${not} llc -mtriple=amdgcn -mcpu=gfx900 -run-pass=none %s 2>&1 | FileCheck %s\n# CHECK: ${check}\n${fn('f', line)}`;

  it('makes an info of an error that it expects', () => {
    const text = refused('not --crash', 'Bad machine code', 'S_ENDPGM');
    assert.deepEqual(found(text), ['7 info verify/operand-count']);
    assert.deepEqual(found(text, { llvm: '22' }), ['7 error verify/operand-count']);
    assert.deepEqual(found(refused('', 'S_ENDPGM', 'S_ENDPGM')), ['7 error verify/operand-count']);
  });

  it("keeps the parser's error in a test of the verifier", () => {
    assert.deepEqual(found(refused('not', 'Bad machine code', 'S_ENDPMG 0')), ['7 error syntax/unknown-opcode']);
    assert.deepEqual(found(refused('not', 'error: unknown', 'S_ENDPMG 0')), ['7 info syntax/unknown-opcode']);
  });

  it('keeps warnings where FileCheck is not used, or the code is said to be final', () => {
    const text = run('gfx942') + labelled('f') + fn('f', RCP, MUL);
    assert.deepEqual(found(text), ['8 info hazard/trans-forwarding']);
    assert.deepEqual(found(text, { stage: 'final' }), ['8 warning hazard/trans-forwarding']);
    assert.deepEqual(found(text.replace(/\| FileCheck.*/, '')), ['8 warning hazard/trans-forwarding']);
  });

  it('names the source of a hazard that llc leaves, and does not judge the checks', () => {
    const text = run('gfx942') + labelled('f', 'CHECK-NOT: S_NOP') + fn('f', `${RCP} {`, MUL, '}');
    const [only, ...rest] = diagnose(text, { only: ['hazard', 'lit'] });
    assert.deepEqual([only!.severity, rest], ['info', []]);
    assert.match(only!.message, /llc \d+ misses this hazard.*\(source: GCNHazardRecognizer/);
  });

  it('makes an info of what is normal in a reduced test', () => {
    const text =
      run('gfx900', 'CHECK', 'machine-cse') +
      labelled('f') +
      fn('f', '$vgpr0 = V_XOR3_B32_e64 0, 0, 0, implicit $exec');
    assert.deepEqual(found(text), ['7 info verify/unsupported-opcode']);
  });
});

describe('lit tests: writing CHECK lines', () => {
  it('shares a prefix where the GPUs agree, and lists the prefixes that stay unused', () => {
    const head = run('gfx942', 'GCN,GFX942') + run('gfx900', 'GCN,GFX900');
    const lines = (prefix: string, name: string, first: string, ...rest: string[]) => [
      `; ${prefix}-LABEL: name: ${name}`,
      `; ${prefix}: ${first}`,
      ...rest.map((line) => `; ${prefix}-NEXT: ${line}`),
    ];
    const same = fn('f', ...lines('GCN', 'f', RCP), RCP);
    const first = written(head + fn('f', RCP), /of f,/);
    assert.match(
      first,
      /\.\.\.\n## NOTE: These prefixes are unused.*\n# GFX900: \{\{\.\*\}\}\n# GFX942: \{\{\.\*\}\}\n$/,
    );
    const both = written(first.replace('## NOTE', `${fn('g', RCP, MUL)}$&`), /each function/);
    assert.equal(
      both,
      head +
        same +
        fn('g', ...lines('GFX942', 'g', RCP, 'S_NOP 0', MUL), ';', ...lines('GFX900', 'g', RCP, MUL), RCP, MUL),
    );
    assert.equal(written(both, /each function/), both);
  });

  it('prints blocks and virtual registers as llc does', () => {
    const body = [
      'liveins: $vgpr0',
      '%7:vgpr_32 = COPY $vgpr0',
      'S_CBRANCH_SCC1 %bb.9, implicit undef $scc',
      'bb.4:',
      'bb.9:',
      'S_ENDPGM 0, implicit %7',
    ];
    assert.deepEqual(patterns(run('gfx900') + fn('f', ...body)), [
      'bb.0:',
      '  successors: %bb.2(0x40000000), %bb.1(0x40000000)',
      '  liveins: $vgpr0',
      '{{  $}}',
      '  [[COPY:%[0-9]+]]:vgpr_32 = COPY $vgpr0',
      '  S_CBRANCH_SCC1 %bb.2, implicit undef $scc',
      '{{  $}}',
      'bb.1:',
      '  successors: %bb.2(0x80000000)',
      '{{  $}}',
      'bb.2:',
      '  S_ENDPGM 0, implicit [[COPY]]',
    ]);
  });

  it('leaves an S_NOP that is there, as llc does', () => {
    const dpp = '$vgpr0 = V_MOV_B32_dpp $vgpr0, $vgpr1, 177, 15, 15, 0, implicit $exec';
    assert.deepEqual(patterns(run('gfx900') + fn('f', RCP, 'S_NOP 0', dpp)), [RCP, 'S_NOP 0', 'S_NOP 0', dpp]);
  });

  it('keeps only the counts of a soft wait that have something to wait for', () => {
    const text = run('gfx900', 'CHECK', COUNTERS) + fn('f', 'S_WAITCNT_soft 0', LOAD, 'S_WAITCNT_soft 0', 'S_ENDPGM 0');
    assert.deepEqual(patterns(text), ['S_WAITCNT 0', LOAD, 'S_WAITCNT 3952', 'S_ENDPGM 0']);
  });

  it("keeps the checks in the functions' order where they stand together at the top", () => {
    const text = run('gfx942') + labelled('f', 'CHECK: old') + labelled('g') + fn('f', RCP) + fn('g', RCP);
    assert.equal(
      written(text, /of f,/, 1),
      text.replace('old', () => RCP),
    );
  });

  it('keeps CRLF, and needs no final line end', () => {
    const text = run('gfx942', 'A,B') + fn('f', RCP, MUL);
    const crlf = (each: string) => each.trimEnd().replaceAll('\n', '\r\n');
    assert.equal(written(crlf(text), /of f,/), crlf(written(text, /of f,/)));
  });

  it('says why it cannot write them', () => {
    assert.match(
      written(run('gfx942') + run('gfx900') + fn('f', RCP, MUL), /of f,/),
      /line 1 needs a prefix of its own/,
    );
    assert.match(written(run('gfx942') + run('gfx942', 'CHECK', 'none') + fn('f', RCP), /of f,/), /CHECK also serves/);
  });
});

describe('lit tests: hovers in CHECK lines', () => {
  const checks = ['OLD: S_WAITCNT 3952', 'NEW: S_WAITCNT 1015{{$}}', 'NEW: [[R:\\$vgpr[0-9]+]] = V_MOV_B32_e32 $sgpr4'];
  const text =
    run('gfx900', 'OLD', COUNTERS) + run('gfx1100', 'NEW', COUNTERS) + comments(...checks) + fn('f', 'S_ENDPGM 0');
  const on = (word: string) => {
    const line = text.split('\n').findIndex((each) => each.includes(word));
    return hover(open(text), { line, character: text.split('\n')[line]!.indexOf(word) + 1 })?.markdown ?? '';
  };

  it("decodes a wait for its prefix's GPU", () => {
    assert.match(on('3952'), /^\*\*`vmcnt\(0\)`\*\*/);
    assert.match(on('1015'), /^\*\*`vmcnt\(0\)`\*\*/);
  });

  it('describes opcodes and registers, and not variables', () => {
    assert.match(on('V_MOV_B32_e32'), /V_MOV_B32_e32/);
    assert.match(on('$sgpr4'), /s4.*32 bits/);
    assert.equal(on('[[R'), '');
  });
});
