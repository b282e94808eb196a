import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { DEFAULT_SETTINGS } from '@amdgpu-mir/shared';
import { releasesOfTables, shippedReleases } from '../server/src/release/release.ts';
import { Isa } from '../server/src/target/isa.ts';
import { SourceText } from '../server/src/text/source.ts';
import { MirDocument } from '../server/src/workspace/document.ts';
import { diagnose, fixed, open } from './support/analyse.ts';
import { releases, tablesText } from './support/isa.ts';
import { finish } from '../server/src/workspace/steps.ts';

const file = (lines: string[], { header = '', run = '-mtriple=amdgcn -mcpu=gfx942' } = {}) =>
  `# RUN: llc ${run} -run-pass=none %s\n---\nname: f\n${header}body: |\n  bb.0:\n${lines.map((line) => `    ${line}\n`).join('')}    S_ENDPGM 0\n...\n`;
const OF_22 = { header: 'machineFunctionInfo:\n  noSignedZerosFPMath: false\n  isEntryFunction: true\n' };
const OF_23 = { header: 'frameInfo:\n  framePointerPolicy: none\nmachineFunctionInfo:\n  isEntryFunction: true\n' };
const dma = (last: string) => `GLOBAL_LOAD_LDS_DWORD $vgpr0_vgpr1, 0, ${last}, implicit $m0, implicit $exec`;
const problems = (text: string, settings = {}) =>
  diagnose(text, settings)
    .filter(({ severity }) => severity !== 'hint')
    .map(({ severity, code }) => `${severity} ${code}`);
const majorOf = (text: string, settings = {}) => open(text, settings).chooseRelease().major;

describe('the release of a file', () => {
  it('is the newest that fits, unless the rules name another', () => {
    assert.equal(majorOf(file([])), 23);
    assert.equal(majorOf(file([]), { rules: 'llvm-22' }), 22);
    assert.equal(majorOf(file([dma('0, 0')]), { rules: 'llvm-22' }), 23);
    assert.equal(majorOf(file([], { run: '-mcpu=gfx1170' }), { rules: 'llvm-22' }), 23);
    assert.equal(majorOf(file([], { run: '-mcpu=gfx942 -mattr=+tgsplit' })), 22);
  });

  it('follows the operand lists, whatever is reported, and from edit to edit', () => {
    assert.equal(majorOf(file([dma('0')]), { only: ['hazard'] }), 22);
    const document = open('');
    for (const [last, major, errors] of [
      ['0', 22, 0],
      ['0, 0', 23, 0],
      ['0', 22, 0],
      ['0, 0, 0', 23, 1],
    ] as const) {
      document.source = SourceText.of(file([dma(last)]));
      assert.equal(document.diagnostics().filter(({ severity }) => severity === 'error').length, errors);
      assert.equal(document.release.major, major);
    }
  });

  it('is what the user chose, and then the other is an error', () => {
    assert.deepEqual(problems(file([dma('0')]), { llvm: '23' }), ['error verify/operand-count']);
    assert.deepEqual(problems(file(['S_WAITCNT .Vmcnt_0']), { llvm: '22' }), ['error syntax/other-llvm-version']);
    assert.deepEqual(problems(file(['%0:_(f32) = G_IMPLICIT_DEF']), { llvm: '22' }), ['error syntax/unknown-name']);
  });

  it('loads only the tables of a release that the text shows', () => {
    const dump = (wait: string) =>
      `# *** IR Dump After X (si-insert-waitcnts) ***:\n# Machine code for function f: NoVRegs\n\nbb.0:\n  S_WAITCNT ${wait}\n  S_ENDPGM 0\n\n# End machine code for function f.\n`;
    for (const [text, major] of [
      [file(['S_NOP'], OF_22), 22],
      [file(['S_NOP'], OF_23), 23],
      [file(['S_NOP'], { run: '-mtriple=amdgpu9.42-amd-amdhsa' }), 23],
      [dump('0'), 22],
      [dump('.Vmcnt_0'), 23],
    ] as const) {
      const read: string[] = [];
      const own = shippedReleases((name) => (read.push(name), readFileSync(`server/tables/${name}`, 'latin1')));
      new MirDocument(text, own, DEFAULT_SETTINGS).diagnostics();
      assert.deepEqual(read, [`llvm-${major}.txt`]);
    }
  });

  it("is that of the user's tables", () => {
    const own = releasesOfTables(new Isa(tablesText.replace(/llvm 22\S+/, 'llvm 24.0.0git')));
    const document = new MirDocument(file([dma('0')], { header: 'newKey: 1\n' }), own, DEFAULT_SETTINGS);
    assert.deepEqual(
      document.diagnostics().filter(({ severity }) => severity === 'error'),
      [],
    );
    assert.equal(document.release.major, 24);
  });
});

describe("LLVM 23's dialect", () => {
  it('keeps VCC apart from the SGPR tuples that end in it', () => {
    for (const { isa } of releases) assert.equal(`${isa.special.vccHi.family} ${isa.special.vccHi.index}`, 'vcc 1');
  });

  it('takes s32 for i32 or f32, but not i32 for f32', () => {
    const copy = (type: string) => problems(file(['%0:_(i32) = G_IMPLICIT_DEF', `%1:_(${type}) = COPY %0`]));
    assert.deepEqual([copy('s32').length, copy('i32').length, copy('f32').length], [0, 0, 1]);
  });

  it('refuses words of a wait that llc refuses', () => {
    for (const words of ['.Foo_1', '.Lgkmcnt_16', '.Vmcnt'])
      assert.deepEqual(problems(file([`S_WAITCNT ${words}`], OF_23)), ['error syntax/unknown-name']);
  });

  it("writes a fix's waits as the function spells them", () => {
    const load = '$vgpr2 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec';
    const use = '$vgpr3 = V_MOV_B32_e32 $vgpr2, implicit $exec';
    const fix = (lines: string[], options) => fixed(file(lines, options), { stage: 'final' });
    assert.equal(fix([load, use], OF_23), file([load, 'S_WAITCNT .Vmcnt_0', use], OF_23));
    assert.equal(fix([load, 'S_WAITCNT .Vmcnt_1', use], OF_23), file([load, 'S_WAITCNT .Vmcnt_0', use], OF_23));
    assert.equal(fix([load, use], OF_22), file([load, 'S_WAITCNT 3952', use], OF_22));
  });

  it('upgrades a file of LLVM 22', () => {
    const subreg = (first: string) => `%0:vreg_64_align2 = SUBREG_TO_REG ${first}undef %1:vgpr_32, %subreg.sub0`;
    const after = file([dma('2, 0'), subreg('')], { header: 'machineFunctionInfo:\n  isEntryFunction: true\n' });
    const before = file([dma('2'), subreg('0, ')], OF_22);
    assert.equal(fixed(before, { llvm: '23', only: ['other-llvm-version'] }), after);
    const document = open(before);
    assert.equal(document.source.applyEdits(finish(document.editsOfUpgrade(releases[0]))).toString(), after);
  });
});

describe("a file of LLVM's main branch", () => {
  const NOTE = 'syntax/other-llvm-version';
  const load = '$vgpr2 = new-flag GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec :: (brand-new load (s32))';

  it('has a note for unknown flags, and the instruction counts', () => {
    const text = file([load, '$vgpr3 = V_MOV_B32_e32 $vgpr2, implicit $exec'], OF_23);
    assert.deepEqual(problems(text, { stage: 'final' }), [`info ${NOTE}`, 'warning waitcnt/result-read']);
  });

  it('has a note for an unknown key, and a warning once an opcode is unknown too', () => {
    const newer = { header: `${OF_23.header}  somethingElse: 1\n` };
    assert.deepEqual(problems(file([], newer)), [`info ${NOTE}`]);
    assert.deepEqual(problems(file(['S_QUITE_UNHEARD_OF 0'], newer)), [`warning ${NOTE}`]);
  });

  it('is not assumed of a typo, or of a file with no sign', () => {
    assert.deepEqual(problems(file(['$vgpr0 = lr-splt COPY $vgpr1'], OF_23)), ['error syntax/unknown-name']);
    assert.ok(problems(file([load])).includes('error syntax/unknown-name'));
  });
});

describe('small outputs of llc 23', () => {
  for (const name of ['wmma-simplified.mir', 'lds-dma.log'])
    it(`${name} is read whole, with no error`, () => {
      const document = open(readFileSync(`test/cases/llvm-23-output/${name}`, 'utf8'));
      assert.deepEqual(
        document.diagnostics().filter(({ code }) => /^(?:syntax|verify)\//.test(code)),
        [],
      );
      assert.equal(document.release.major, 23);
      assert.ok(document.outline.functions.length > 0);
    });
});
