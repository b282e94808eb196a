import assert from 'node:assert/strict';
import { startsLikeAmdgpuMir } from '@amdgpu-mir/shared';

const BANNER = '*** IR Dump After Expand fp (expand-fp) ***';
const CLAIMED = {
  "Triton's dump": '--- |\n  ; ModuleID = \'k\'\n  target triple = "amdgcn-amd-amdhsa"\n',
  'MIR without IR, under comments': '# a test\n\n---\nname: f\nbody: |\n  bb.0:\n    $vgpr0 = IMPLICIT_DEF\n',
  'a log that starts with IR': `${BANNER}\ndefine amdgpu_kernel void @k() {\n`,
  'a log of machine code, after a warning': `warning: x\n# ${BANNER}:\n  %3:vgpr_32 = IMPLICIT_DEF\n`,
  "clang's log, which starts with the IR passes": `; ${BANNER}\ntarget triple = "amdgcn-amd-amdhsa"\n`,
  'a log with timestamps, far below the start of a build': `${'10:11:12 building\n'.repeat(50)}10:11:13 ${BANNER}\n10:11:13 define amdgpu_kernel void @k() {\n`,
};
const LEFT_ALONE = {
  'MIR of another target': '--- |\n  target triple = "x86_64-linux"\n',
  'a log of another target': `# ${BANNER}:\n  $eax = MOV32r0\n`,
  'a test that checks a log': `; CHECK: ${BANNER}\ntarget triple = "amdgcn-amd-amdhsa"\n`,
  'plain IR': 'target triple = "amdgcn-amd-amdhsa"\n',
  'notes that quote MIR': 'The bug:\n---\nname: f\n  $vgpr0 = IMPLICIT_DEF\n',
  'other YAML': '---\nname: build\non: push\n',
  'an empty file': '',
};

describe('recognising a .txt or .log file', () => {
  for (const [name, text] of Object.entries(CLAIMED)) {
    it(`claims ${name}`, () => {
      assert.ok(startsLikeAmdgpuMir(text));
      assert.ok(startsLikeAmdgpuMir(text.replaceAll('\n', '\r\n')));
    });
  }
  for (const [name, text] of Object.entries(LEFT_ALONE)) {
    it(`leaves ${name} alone`, () => assert.ok(!startsLikeAmdgpuMir(text)));
  }
});
