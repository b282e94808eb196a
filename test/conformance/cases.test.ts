// The kit's cases that need no LLVM, judged by its own suites.
import assert from 'node:assert/strict';
import { relative } from 'node:path';
import { diagnose } from '../support/analyse.ts';
import { inProcess } from '../support/in-process.ts';
import { casesFor } from './lib/cases.mjs';
import { isError } from './lib/tally.mjs';
import { faultOfMarked } from './suites/marked.mjs';
import { faultOfPlain } from './suites/plain.mjs';
import { faultOfSchedule } from './suites/schedules.mjs';
import { faultOfSpellings } from './suites/spellings.mjs';

/** Folders and files under test/cases, by suite. Add a case when it passes. */
const CASES = {
  marked: ['verifier', 'dominance', 'skip-blocks', 'exports', 'merging', 'reports'],
  plain: [
    'files/body-folded.mir',
    'files/body-indented-with-tabs.mir',
    'files/flag-of-a-newer-llvm.mir',
    'llvm-23/new-gpu-gfx1170.mir',
    'llvm-23/simplified-dump.mir',
    'llvm-23/tensor-load-renamed.mir',
    'llvm-23/wmma-without-source-modifiers.mir',
    'files/hash-in-column-one.mir',
    'files/header-indented-with-tabs.mir',
    'files/kernarg-preload-prolog.mir',
    'files/log-names-its-gpu.mir',
    'files/log-without-ir.log',
    'files/mattr-beats-attribute.mir',
    'files/negative-waitcnt.mir',
    'files/no-gpu-named.mir',
    'files/pasted-blocks.mir',
    'files/run-line-of-a-wrapper.mir',
    'files/sgpr-hazard-flag-off.mir',
    'files/split-file-parts.mir',
    'files/start-before-late-pass.mir',
    'files/two-dumps-in-one-file.mir',
    'files/two-variables-in-one-stack-slot.mir',
    'files/virtual-register-reused.mir',
    'hardware',
    'llvm-23',
  ],
  schedules: ['schedules'],
  spellings: ['older-syntax/syntax-2017.mir'],
};

const JUDGES = { marked: faultOfMarked, plain: faultOfPlain, schedules: faultOfSchedule, spellings: faultOfSpellings };

/** In llc's place. `.ci/conformance` gives the fixed files to llc itself. */
const verify = (_target, text: string) => diagnose(text).find(isError)?.message;

for (const [suite, paths] of Object.entries(CASES)) {
  describe(`the ${suite} case`, () => {
    for (const path of paths) {
      const files = casesFor(suite, [`test/cases/${path}`]);
      assert.notEqual(files.length, 0, `${path} holds no ${suite} case`);
      for (const file of files) {
        it(relative('test/cases', file), () => {
          const fault = JUDGES[suite](file, inProcess, verify);
          assert.ok(!fault, fault);
        });
      }
    }
  });
}
