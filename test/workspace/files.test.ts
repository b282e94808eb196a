import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { gpuOfTriple } from '../../server/src/target/triple.ts';
import { check, contextOf, diagnose, fixed, mir, open } from '../support/analyse.ts';
import { folderWith } from '../support/cli.ts';
import { Client } from '../support/lsp.ts';
import { DPP, WRITE } from '../support/samples.ts';

const read = (path: string) => readFileSync(new URL(path, import.meta.url), 'latin1');
const found = (text: string, settings = {}) =>
  diagnose(text, settings).map(({ range, severity, code }) => `${range.start.line + 1} ${severity} ${code}`);
const HAZARD = 'warning hazard/dpp-after-vgpr-write';
const NOTE = 'info syntax/other-llvm-version';
const UPGRADE = { only: ['other-llvm-version'] };
const LOAD = '$vgpr0 = DS_READ_B32_gfx9 $vgpr1, 0, 0, implicit $exec';
const USE = '$vgpr2 = V_MOV_B32_e32 $vgpr0, implicit $exec';

describe('a file as people save it', () => {
  const clean = mir(`; größer → 😀\n${WRITE}\n/* é😀 */ ${DPP}\nS_ENDPGM 0`);
  const forms = {
    'with CRLF': (text: string) => text.replaceAll('\n', '\r\n'),
    'with a byte-order mark': (text: string) => `\uFEFF${text}`,
    'without a final newline': (text: string) => text.replace(/\n\.\.\.\n$/, ''),
    'with trailing blanks': (text: string) => text.replace(/(?<!S_NOP 1)\n/g, ' \t\n'),
    'with tabs between operands': (text: string) => text.replaceAll(', ', ',\t'),
  };
  for (const [name, reform] of Object.entries(forms)) {
    it(`${name} has the same findings, and keeps its form when fixed`, () => {
      const places = (text: string) => diagnose(text).map(({ range, code }) => ({ range, code }));
      assert.equal(places(clean).length, 1);
      assert.deepEqual(places(reform(clean)), places(clean));
      assert.equal(fixed(reform(clean)), reform(fixed(clean)));
    });
  }
});

describe('a file from an older LLVM', () => {
  const old = read('../cases/older-syntax/syntax-2017.mir');

  it('gets one note beside its hazards', () => {
    assert.deepEqual(found(old), [`23 ${NOTE}`, `24 ${HAZARD}`, '33 warning hazard/dpp-after-exec-write']);
  });

  it('is not one whose savePoint is still being typed', () => {
    assert.deepEqual(found(mir('S_ENDPGM 0', { header: 'frameInfo:\n  savePoint:' })), []);
  });

  it('has no error and the same hazards once it is upgraded', () => {
    const text = fixed(old, UPGRADE);
    assert.deepEqual(found(text, { llvm: '22' }), found(old).slice(1));
    assert.match(text, /\$vgpr7 = V_MOV_B32_dpp undef \$vgpr7, \$vgpr6, 273, 15, 15, 1, implicit \$exec\n/);
    assert.match(text, / {4}V_CMPX_LT_U32_e32 3, \$vgpr4, implicit-def \$exec, implicit-def \$vcc, implicit \$exec\n/);
    assert.match(text, /reg: '\$vgpr4'[^]*# bb.0 reads|# bb.0 reads[^]*reg: '\$vgpr4'/);
  });

  it('has keys, operand lists and classes of inline assembly upgraded where their meaning is certain', () => {
    const store = (tail: string) =>
      `BUFFER_STORE_DWORD_OFFSET $vgpr0, $sgpr0_sgpr1_sgpr2_sgpr3, 0, 4, ${tail}, implicit $exec`;
    const asm = (flag: number) => `INLINEASM &"", 1, ${flag} /* regdef:VGPR_32 */, def $vgpr0`;
    const before = mir(`${store('0, 0, 0')} ; stays\n${store('0, 1, 0')}\n$sgpr0 = S_GETREG_B32 1\n${asm(1835018)}`, {
      header: "hasEHCatchret: false\nframeInfo:\n  savePoint:  '%bb.0'\n  restorePoint: '' # none",
    });
    const after = mir(
      `${store('0, 0')} ; stays\n${store('0, 1, 0')}\n$sgpr0 = S_GETREG_B32 1, implicit $mode\n${asm(1114122)}`,
      {
        header: "hasEHContTarget: false\nframeInfo:\n  savePoint:  [ { point: '%bb.0' } ]\n  restorePoint: [] # none",
      },
    );
    assert.deepEqual(found(before, { only: ['syntax', 'verify'] }), [`6 ${NOTE}`]);
    assert.equal(fixed(before, UPGRADE), after);
    assert.equal(fixed(before), before);
  });
});

describe('a file from a newer LLVM', () => {
  const body = `S_WAITCNT .Lgkmcnt_0\nS_NEW_OPCODE 1\nS_NOP 0, 0\n${WRITE}\n${DPP}`;

  it('has one note for all that LLVM 23 lacks, and is still checked', () => {
    const [note, hazard, ...rest] = diagnose(mir(body, { header: 'brandNewKey: 1' })).filter(
      ({ severity }) => severity !== 'hint',
    );
    assert.equal(
      note.message,
      "Unknown key 'brandNewKey', so this file may be from a newer LLVM than 23: 3 errors specific to LLVM 23 are suppressed. " +
        'Hazards and waits are not checked for 1 line with an unknown opcode or register',
    );
    assert.deepEqual([note.related.length, hazard.code, rest], [3, 'hazard/dpp-after-vgpr-write', []]);
    assert.deepEqual(found(mir(body), { only: ['verify'] }), ['8 error verify/operand-count']);
    assert.deepEqual(found(mir(body, { header: 'brandNewKey: 1' }), { only: ['verify'] }), []);
  });

  it('has errors where the setting insists on LLVM 22', () => {
    assert.deepEqual(found(mir(body), { llvm: '22', only: ['syntax', 'verify'] }), [
      '6 error syntax/other-llvm-version',
      '7 error syntax/unknown-opcode',
      '8 error verify/operand-count',
    ]);
  });

  it('is known by the setting where nothing shows it', () => {
    assert.deepEqual(found(mir('S_NEW_OPCODE 1\nS_OTHER_OPCODE 2'), { llvm: 'other' }), [
      '6 warning syntax/other-llvm-version',
    ]);
    assert.deepEqual(found(mir('S_ENDPGM 0, 0'), { llvm: 'other' }), [`6 ${NOTE}`]);
    assert.deepEqual(found(mir('S_ENDPGM 0'), { llvm: 'other' }), []);
  });

  it('is known by a key in a header that llc printed, but not by a typo there', () => {
    const printed = (key: string) =>
      mir('S_ENDPGM 0', { header: `exposesReturnsTwice: false\nfailedISel: false\nframeInfo:\n  ${key}: 1` });
    assert.deepEqual(found(printed('somethingElse')), [`7 ${NOTE}`]);
    assert.deepEqual(found(printed('stackSiz')), ['7 error syntax/yaml-unknown-key']);
  });

  it('has its waits read from their words', () => {
    const waits = (wait: string) => found(mir(`${LOAD}\nS_WAITCNT ${wait}\n${USE}`), { only: ['waitcnt'] });
    assert.deepEqual([waits('.Lgkmcnt_0'), waits('.Vmcnt_0')], [[], ['8 warning waitcnt/result-read']]);
    const [{ operation }] = contextOf(mir('S_WAITCNT_DEPCTR .VaVdst_0_VmVsrc_1')).fn.instructions;
    assert.equal(operation.immediate(0), 0x0f87);
  });

  it('has the flags of inline assembly read from their words', () => {
    const text = mir(
      `INLINEASM &"", sideeffect mayload attdialect, regdef:VGPR_32, def $vgpr0, reguse tiedto:$0, $vgpr0(tied-def 3), imm, 3`,
    );
    const [{ operation }] = contextOf(text).fn.instructions;
    assert.deepEqual(
      [1, 2, 4, 6].map((position) => operation.immediate(position)),
      [9, 10, 2147483657, 13],
    );
    assert.deepEqual(found(text), []);
  });

  it('takes its GPU from the triple', () => {
    const versions = ['9.0a', '12.50', '10.3', '9', '6', ''];
    assert.deepEqual(
      versions.map((version) => gpuOfTriple(`amdgpu${version}-amd-amdhsa`)),
      ['gfx90a', 'gfx1250', 'gfx10-3-generic', 'gfx9-generic', 'gfx600', undefined],
    );
    assert.deepEqual(found(mir(`${WRITE}\n${DPP}`).replace('amdgcn -mcpu=gfx900', 'amdgpu9.00')), [`7 ${HAZARD}`]);
    const ir = 'target triple = "amdgpu9.42-amd-amdhsa"\ndefine void @example() { ret void }';
    assert.equal(contextOf(mir('S_ENDPGM 0', { mcpu: undefined, ir })).target.name, 'gfx942');
  });
});

describe("tables from the user's LLVM", () => {
  const tables = read('../../server/tables/llvm-22.txt')
    .replace(/llvm 22\S+/, 'llvm 23.0.0')
    .replace('\nop S_SLEEP ', '\nop S_SLEEO ');
  const text = mir('S_SLEEO 1\nS_SLEEP 1');

  it('replace ours on the command line', () => {
    const { run } = folderWith({ 'own.txt': tables, 'a.mir': text });
    const lines = (...flags: string[]) =>
      JSON.parse(run('check', '--format=json', ...flags, 'a.mir').stdout).files[0].diagnostics.map(({ line }) => line);
    assert.deepEqual([lines(), lines('--tables=own.txt')], [[6], [7]]);
    const { status, stderr } = run('check', '--tables=a.mir', 'a.mir');
    assert.equal(status, 2);
    assert.match(stderr, /--tables: Not an instruction table/);
  });

  it('bring the scheduling model and occupancy limits that are beside them', () => {
    const sched = read('../../server/tables/llvm-22.sched.txt');
    const files = {
      'own.txt': tables,
      'a.mir': mir(`${WRITE}\n$vgpr2 = V_RCP_F32_e32 $vgpr1, implicit $mode, implicit $exec`),
    };
    const cyclesWith = (beside: object) => {
      const { stdout } = folderWith({ ...files, ...beside }).run('cost', '--format=json', '--tables=own.txt', 'a.mir');
      return JSON.parse(stdout).files[0].functions[0].blocks[0].cycles;
    };
    const slower = sched.replace(/^(class \w+) \d+/gm, '$1 50');
    assert.equal(cyclesWith({ 'own.sched.txt': sched }), cyclesWith({}));
    assert.ok(cyclesWith({ 'own.sched.txt': slower }) > cyclesWith({}));
  });

  it('are refused with the name of a bad file beside them', () => {
    for (const name of ['own.sched.txt', 'own.asm.txt']) {
      const { run } = folderWith({ 'own.txt': tables, [name]: 'notes\n', 'a.mir': text });
      const { status, stderr } = run('cost', '--tables=own.txt', 'a.mir');
      assert.equal(status, 2);
      assert.match(stderr, new RegExp(`--tables: .*${name}: Not an instruction table`));
    }
  });

  it('replace ours in the editor without a restart, and a bad path is reported', async () => {
    const client = await Client.start();
    const file = client.open(text);
    const linesWith = async (path: string) => {
      client.settings = { tables: path };
      client.notify('workspace/didChangeConfiguration', { settings: null });
      return (await file.diagnostics()).map(({ range }) => range.start.line + 1);
    };
    const { path } = folderWith({ 'own.txt': tables });
    assert.deepEqual(
      [await linesWith(''), await linesWith(path('own.txt')), await linesWith(path('none'))],
      [[6], [7], [6]],
    );
    assert.match((await client.next('window/showMessage')).message, /amdgpuMir.tables is ignored: .*none/);
    await client.stop();
  });
});

describe("Triton's dump", () => {
  it('is read up to its trailer', () => {
    const text = mir(`${WRITE}\n${DPP}`);
    const dump = `${text}---\n========== SCHEDULING DAG ==========\nSU(0):   %0:vgpr_32 = COPY $vgpr0\n---\n  # preds left : 0\nPressure: [\n`;
    assert.deepEqual(found(dump), [`7 ${HAZARD}`, '10 hint syntax/triton-trailer']);
    assert.equal(fixed(dump, { only: ['triton-trailer'] }), text);
    assert.ok(fixed(dump).endsWith(dump.slice(text.length)));
  });
});

describe('a log of passes', () => {
  const dump = (banner: string, body: string, properties = 'NoPHIs, NoVRegs') =>
    `${banner}\n# Machine code for function k: ${properties}\nFrame Objects:\n  fi#0: size=4, align=4, at location [SP]\n\n${body}\n\n# End machine code for function k.\n\n`;
  const module = `*** IR Dump After Expand fp (expand-fp) ***\ndefine amdgpu_kernel void @k() #0 {\n  ret void\n}\nattributes #0 = { "target-cpu"="gfx900" }\n`;
  const body = `bb.0 (%ir-block.0):\n  ${WRITE}\n  ${DPP}\n  S_ENDPGM 0`;

  it('has each dump checked at the stage of its banner, for the GPU of its IR', () => {
    const banners = [
      '# *** IR Dump After PostRA Machine Instruction Scheduler (postmisched) ***:',
      '# *** IR Dump Before Post RA hazard recognizer (post-RA-hazard-rec) ***:',
      '# *** IR Dump After Post RA hazard recognizer (post-RA-hazard-rec) ***:',
      '; *** IR Dump After PostRAHazardRecognizerPass on k ***',
      '# *** IR Dump After Live DEBUG_VALUE analysis (livedebugvalues) ***:',
    ];
    const log = `llc: warning: noise\n${module}${banners.map((banner) => dump(banner, body)).join('more: [noise\n')}`;
    const document = open(log);
    assert.deepEqual(
      document.outline.functions
        .flatMap((placed) => document.diagnosticsOf(placed))
        .map(({ severity, fixes }) => [severity, fixes.length]),
      ['hint', 'hint', 'warning', 'warning', 'warning'].map((severity) => [severity, 0]),
    );
    assert.deepEqual(
      document.diagnostics().map(({ passes }) => passes),
      [{ first: 'post-RA-hazard-rec', last: 'livedebugvalues', dumps: 3 }],
    );
  });

  it('has slot indexes, masks, bundles and inline assembly read, and errors in their columns', () => {
    const early = `0B\tbb.0.entry:
\t  successors: %bb.1(0x80000000); %bb.1(100.00%)
16B\t  INLINEASM &"v_mov_b32 $0, 0" [sideeffect] [attdialect], $0:[regdef:VGPR_32], def %0:vgpr_32, $1:[clobber], implicit-def $vgpr9, !7
32B\t  BUNDLE implicit-def $sgpr4, debug-location !9; k.cl:8:33 {
\t    $sgpr4 = S_MOV_B32 %stack.0
\t  }
48B\t  DBG_VALUE $noreg, $noreg, !"x", !DIExpression(), debug-location !9; k.cl:1:2 line no:1
64B\t  dead $sgpr30_sgpr31 = SI_CALL undef $sgpr6_sgpr7, @f, <regmask $sgpr33 $sgpr34 and 9 more...>, implicit $sgpr32

80B\tbb.1:
\t; predecessors: %bb.0
96B\t  S_ENDPGM 0, implicit %0:vgpr_32, implicit $vgpr5
;                                               ^^^^^^ error verify/undefined-physical-register`;
    check(
      module + dump('# *** IR Dump After Greedy Register Allocator (greedy) ***:', early, 'NoPHIs, TracksLiveness'),
    );
  });
});

describe('a file that is not AMDGPU MIR', () => {
  const x86 = mir('$eax = MOV32ri 1\nRET64 $eax', { mcpu: undefined });
  const files = {
    'for the target of its RUN line': `# RUN: llc -mtriple=x86_64-- %s\n${x86}`,
    'for R600': `# RUN: llc -march=r600 -mcpu=cypress %s\n${x86}`,
    'with no triple at all': x86,
    "from Rust's compiler": '// MIR for `main`\nfn main() -> () {\n    bb0: {\n        return;\n    }\n}\n',
  };
  for (const [name, text] of Object.entries(files)) {
    it(`${name} gets one note`, () => assert.deepEqual(found(text), ['1 info syntax/not-amdgpu-mir']));
  }

  it('is not one with a typo or two', () => {
    assert.ok(found(mir('S_NOPE 0\n$vgpr0 = FOO', { mcpu: undefined })).includes('5 error syntax/unknown-opcode'));
  });
});
