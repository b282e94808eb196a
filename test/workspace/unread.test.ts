import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { gzipSync } from 'node:zlib';
import { diagnose, fixed, mir } from '../support/analyse.ts';
import { cli, folderWith } from '../support/cli.ts';
import { DPP, WRITE } from '../support/samples.ts';

const problems = (text: string, settings = {}) =>
  diagnose(text, settings)
    .filter(({ severity }) => severity === 'error' || severity === 'warning')
    .map(({ range, code }) => `${range.start.line + 1} ${code}`);
const HAZARD = 'hazard/dpp-after-vgpr-write';
const ERROR = 'syntax/syntax-error';
const RUN = '# RUN: llc -mtriple=amdgcn -mcpu=gfx900 -run-pass=post-RA-hazard-rec %s\n';
const fn = (name: string) => `name: ${name}\nbody: |\n  bb.0:\n    ${WRITE}\n    ${DPP}\n    S_ENDPGM 0\n`;
const ir = (name: string, gpu: string) => `--- |\n  define void @${name}() "target-cpu"="${gpu}" { ret void }\n`;
const TRAILER = '---\n========== SCHEDULING DAG ==========\nSU(0): [\n';

describe('a body that YAML cuts short', () => {
  const clean = mir('S_NOP 0\n; note\n\nS_ENDPGM 0');
  const faults: Record<string, [string, number]> = {
    'by folding': [clean.replace('body: |', 'body: >'), 4],
    'by no indentation': [clean.replace(/^ {2}/gm, ''), 5],
    'by tabs': [clean.replaceAll('  ', '\t'), 5],
    "by a '#' in column 1": [clean.replace('    ; note', '# note'), 7],
    'by a tab on a blank line': [clean.replace('\n\n', '\n\t\n'), 8],
  };
  for (const [name, [text, line]] of Object.entries(faults)) {
    it(`${name} is one error, whose fix restores it`, () => {
      assert.deepEqual(problems(text), [`${line} ${ERROR}`]);
      assert.equal(fixed(text).replace(/^ {2};/m, '    ;'), clean);
    });
  }

  it('is not one with a comment below its last line', () => {
    assert.deepEqual(problems(clean.replace('...', '# CHECK: x\n...')), []);
  });

  it("by a stray '...' is an error, and the rest is still checked", () => {
    assert.deepEqual(problems(`${clean}    ${WRITE}\n    ${DPP}\n`), [`11 ${ERROR}`, `12 ${HAZARD}`]);
  });
});

describe('code is checked', () => {
  const files: Record<string, [string, string[]]> = {
    "after IR with no '---' between": [ir('f', 'gfx900') + fn('f'), [`7 ${HAZARD}`]],
    'in each of two Triton dumps, with its own IR': [
      `${ir('f', 'gfx1030')}---\n${fn('f')}${TRAILER}${ir('f', 'gfx900')}---\n${fn('f')}${TRAILER}`,
      [`20 ${HAZARD}`],
    ],
    'in MIR and in the dump after it': [
      `${RUN}${fn('f')}# Machine code for function g: NoVRegs\nbb.0:\n  ${WRITE}\n  ${DPP}\n  S_ENDPGM 0\n# End machine code for function g.\n`,
      [`6 ${HAZARD}`, `11 ${HAZARD}`],
    ],
    'in the parts of a split file, each for its own GPU': [
      `# RUN: split-file %s %t\n# RUN: llc -mcpu=gfx1030 %t/a.mir\n# RUN: llc -mcpu=gfx900 %t/b.mir\n#--- a.mir\n${fn('f')}//--- notes.txt\nsome: [text\n;--- b.mir\n${fn('f')}`,
      [`18 ${HAZARD}`],
    ],
    "under another target's triple": [`# RUN: llc -mtriple=x86_64 %s\n${fn('f')}`, ['2 verify/no-gpu']],
    'as bare instructions in a fence': [
      `${RUN}\`\`\`\n${WRITE}\n${DPP}\nV_TYPO 0\n\`\`\`\n`,
      [`4 ${HAZARD}`, '5 syntax/unknown-opcode'],
    ],
  };
  for (const [name, [text, expected]] of Object.entries(files))
    it(name, () => assert.deepEqual(problems(text), expected));
});

describe('code that is not checked is a warning', () => {
  const files: Record<string, [string, number]> = {
    'in a quoted body': [`${RUN}name: f\nbody: "bb.0:\\n S_ENDPGM 0"\n`, 3],
    'in a flow mapping': [`${RUN}{ name: f, body: "bb.0:" }\n`, 2],
    "in MIR under lit's prefix, beside a dump": [
      `${RUN}# Machine code for function g:\nbb.0:\n  S_ENDPGM 0\n# End machine code for function g.\n${fn('f').replace(/^(?=.)/gm, '# | ')}`,
      7,
    ],
    'in a block below prose in a log': [`${RUN}*** IR Dump After P ***\nand then:\nbb.3:\n  S_NOP 0\n`, 4],
    'in a trailer': [`${mir('S_ENDPGM 0')}${TRAILER}${fn('g')}`, 12],
  };
  for (const [name, [text, line]] of Object.entries(files))
    it(name, () => assert.deepEqual(problems(text), [`${line} syntax/body-not-read`]));
});

describe('one unknown key in a printed header', () => {
  const header = 'exposesReturnsTwice: false\nfailedISel: false\nframeInfo:\n  somethingElse: 1';

  it('does not hide a misspelt opcode', () => {
    assert.deepEqual(problems(mir('S_NOPP 0\nS_ENDPGM 0', { header })), ['10 syntax/unknown-opcode']);
  });

  it('excuses it beside another sign, though the line is then unread', () => {
    assert.deepEqual(problems(mir('S_NOPP 0\nS_ENDPGM 0', { header: `${header}\n  savePoint: ''` })), [
      '8 syntax/other-llvm-version',
    ]);
  });
});

describe('on the command line, a file of which nothing is understood', () => {
  const { run, path, cwd } = folderWith({
    'a.mir.gz': gzipSync(mir('S_ENDPGM 0')),
    'a.ll': '; RUN: llc -mtriple=amdgcn %s\ndefine void @f() {\n  ret void\n}\n',
    'a.s': '\t.text\nf:\n\tmovl %edi, %eax\n\tretq\n',
    'good.mir': mir('S_ENDPGM 0'),
    'x86.mir': '# RUN: llc -mtriple=x86_64 %s\nname: f\n',
    'dumps/rust.mir': 'fn main() -> () {\n}\n',
    'dumps/kernel.txt': `--- |\n  target triple = "amdgcn-amd-amdhsa"\n${ir('f', 'gfx900').slice(6)}---\n${fn('f')}${TRAILER}`,
    'dumps/notes.txt': 'notes\n',
  });

  it('fails with its cause', () => {
    const { status, stderr } = run('check', 'a.mir.gz', 'a.ll', 'a.s', 'dumps/rust.mir', 'x86.mir');
    assert.match(
      stderr,
      /^.*gz: .*gzip.*\n.*ll: it is LLVM IR.*\n.*s: it is assembly.*\n.*rust.mir: it is not LLVM's.*\n$/,
    );
    assert.equal(status, 2);
  });

  it('fails in fix and diff too', () => {
    assert.deepEqual([run('fix', 'a.s').status, run('diff', 'good.mir', 'a.s').status], [2, 2]);
  });

  it("is a note in a folder, which stands for Triton's dumps too and for no FIFO", () => {
    spawnSync('mkfifo', [path('dumps/pipe.mir'), path('dumps/pipe.txt')]);
    const { status, stdout } = cli(['check', '--format=json', 'dumps'], { cwd, timeout: 60_000 });
    const codes = JSON.parse(stdout).files.map(({ diagnostics }) => diagnostics[0].code);
    assert.deepEqual([status, codes], [1, [HAZARD, 'syntax/not-amdgpu-mir']]);
  });
});
