import assert from 'node:assert/strict';
import { DEFAULT_SETTINGS } from '@amdgpu-mir/shared';
import fc from 'fast-check';
import { ALL_CHECKS } from '../../server/src/rules/index.ts';
import { MirDocument } from '../../server/src/workspace/document.ts';
import { mir, open } from '../support/analyse.ts';
import { longFile, startAnalysis, structureOf } from '../support/edited.ts';
import { releases } from '../support/isa.ts';
import { DPP, DPP_CODE, manyFunctions, WRITE } from '../support/samples.ts';
import { plain } from '../support/plain.ts';

const STRUCTURE = [
  '  bb.9:',
  '    S_CBRANCH_SCC1 %bb.1, implicit undef $scc',
  '    S_BRANCH %bb.0',
  '    BUNDLE {',
  '    }',
  '    /* open',
  '    */',
  '    S_NOP 3',
  '    S_WAITCNT 0',
  '    %0:sreg_32 = S_MOV_B32 0',
  '    $sgpr0 = ',
  '',
  '---',
  '...',
  'name: other',
  'body: |',
  'tracksRegLiveness: true',
  '# RUN: llc -mcpu=gfx1030',
  '--- |',
  '  define amdgpu_kernel void @example() { ret void }',
];

/** One GPU for each set of hazards. */
const GPU_FAMILIES = [
  ...'gfx600 gfx700 gfx803 gfx900 gfx908 gfx90a gfx942 gfx950 gfx1010 gfx1030'.split(' ').map((mcpu) => [mcpu, '']),
  ...'gfx1100 gfx1150 gfx1200 gfx1250'.split(' ').map((mcpu) => [mcpu, '']),
  ['gfx1100', '+wavefrontsize64'],
];

describe('after any sequence of edits the result equals a fresh one', () => {
  for (const [mcpu, mattr] of GPU_FAMILIES) {
    it(`on ${mcpu}`, () => {
      const { pool, text } = longFile(mcpu, mattr, 1);
      const line = fc.oneof(
        { weight: 6, arbitrary: fc.constantFrom(...pool) },
        { weight: 1, arbitrary: fc.constantFrom(...STRUCTURE) },
      );
      const edit = fc.record({
        at: fc.noBias(fc.nat(9999)),
        removes: fc.nat(2),
        adds: fc.array(line, { maxLength: 2 }),
        asks: fc.nat(4),
      });
      const property = fc.property(fc.array(edit, { minLength: 8, maxLength: 8 }), (edits) => {
        const document = open(text);
        document.diagnostics();
        for (const { at, removes, adds, asks } of edits) {
          const first = at % (document.source.lines.length - removes - 1);
          document.source = document.source.replaceLines(first, first + removes, [...adds, ''].join('\n'));
          // An analysis that the next edit cuts short must leave no trace either.
          if (asks === 0) startAnalysis(document);
          else {
            const fresh = open(document.source.toString());
            assert.deepEqual(structureOf(document), structureOf(fresh));
            assert.deepEqual(plain(document.diagnostics()), plain(fresh.diagnostics()));
          }
        }
      });
      fc.assert(property, { seed: 8, numRuns: Number(process.env.EDIT_RUNS ?? 2), endOnFailure: true });
    });
  }
});

describe('a hazard that a distant edit brings about', () => {
  const FILLER = '$sgpr40 = S_MOV_B32 0\n'.repeat(300);
  const EXPORT = 'EXP_DONE 0, $vgpr0, $vgpr0, $vgpr0, $vgpr0, 1, 0, 15, implicit $exec\nS_SETPRIO 0\nS_NOP 0\nS_NOP 0';
  const SHIFT = '$vgpr0_vgpr1 = V_LSHLREV_B64_e64 $vgpr7, $vgpr2_vgpr3, implicit $exec';
  const USE = '$vgpr8 = V_MOV_B32_e32 0, implicit $exec';
  const LOAD = '$sgpr0 = S_LOAD_DWORD_IMM $sgpr2_sgpr3, 0, 0\n';
  const BUFFER = '$vgpr1 = BUFFER_LOAD_DWORD_OFFSET $sgpr0_sgpr1_sgpr2_sgpr3, $sgpr40, 0, 0, 0, implicit $exec';
  const CLAUSE = `$sgpr8 = S_LOAD_DWORD_IMM $sgpr4_sgpr5, 0, 0\nS_NOP 0\n${LOAD.repeat(400)}${LOAD.replace('0', '4')}`;
  const MASK =
    '$vgpr0 = V_CNDMASK_B32_e64 0, $vgpr1, 0, $vgpr2, $sgpr2_sgpr3, implicit $exec\n$sgpr2_sgpr3 = S_MOV_B64 0';
  const WAIT = 'S_WAITCNT_DEPCTR 65534';

  for (const [name, mcpu, deleted, body] of [
    ['export-priority-entry', 'gfx1150', 'S_SETPRIO 2', `S_SETPRIO 2\n${FILLER}${EXPORT}\nS_ENDPGM 0`],
    ['shift64-high-register', 'gfx90a', USE, `${SHIFT}\n${FILLER}${USE}`],
    ['smem-soft-clause', 'gfx900', 'S_NOP 0', CLAUSE],
    ['vmem-read-then-sgpr-write', 'gfx1010', USE, `${BUFFER}\n${USE}\n${FILLER}${FILLER}$sgpr0 = S_MOV_B32 0`],
    ['mask-read-then-sgpr-write', 'gfx1100', WAIT, `${MASK}\n${FILLER}${WAIT}`],
  ]) {
    it(`is found: ${name}`, () => {
      const document = open(mir(body, { mcpu, mattr: '+wavefrontsize64' }), { only: ['hazard'] });
      assert.deepEqual(document.diagnostics(), []);
      const line = document.source.lines.findIndex((text) => text.trim() === deleted);
      document.source = document.source.replaceLines(line, line + 1, '');
      const fresh = open(document.source.toString(), { only: ['hazard'] }).diagnostics();
      assert.equal(fresh.at(-1).code, `hazard/${name}`);
      assert.deepEqual(plain(document.diagnostics()), plain(fresh));
    });
  }
});

describe('a finding that an edit in another segment brings about', () => {
  const FILLER = '$sgpr40 = S_MOV_B32 0\n'.repeat(300);
  const LOOP = 'S_CBRANCH_SCC1 %bb.1, implicit undef $scc';
  const READ = '$vgpr2 = DS_READ_B32_gfx9 $vgpr0, 0, 0, implicit $exec';
  const REFILL = 'DS_WRITE_B32_gfx9 $vgpr1, $vgpr3, 0, 0, implicit $exec';
  const AT_BARRIER = 'waitcnt/lds-read-at-barrier';

  for (const [where, code, added, body] of [
    ['at the end of a loop', DPP_CODE, WRITE, `bb.0:\nbb.1:\n${DPP}\n${FILLER}; here\n${LOOP}\nbb.2:`],
    ['at the end of the block above', DPP_CODE, WRITE, `bb.0:\n${FILLER}; here\nbb.1:\n${DPP}`],
    ['above a barrier', AT_BARRIER, READ, `bb.0:\n${FILLER}; here\n${FILLER}bb.1:\nS_BARRIER\n${REFILL}`],
    ['below a barrier', AT_BARRIER, REFILL, `${READ}\nS_BARRIER\n${FILLER}; here\n${FILLER}`],
  ]) {
    it(`is found: ${where}`, () => {
      const document = open(mir(`${body}\nS_ENDPGM 0`, { mcpu: 'gfx942' }), { only: [code], stage: 'final' });
      assert.deepEqual(document.diagnostics(), []);
      const line = document.source.lines.findIndex((text) => text.trim() === '; here');
      document.source = document.source.replaceLines(line, line + 1, `    ${added}\n`);
      assert.deepEqual(
        document.diagnostics().map((each) => each.code),
        [code],
      );
    });
  }
});

describe('the document', () => {
  function watched(text: string, extra = []) {
    const seen: string[] = [];
    const spy = { rules: ALL_CHECKS.functionChecks[0].rules, run: ({ fn }) => void seen.push(fn.name) };
    const checks = { ...ALL_CHECKS, functionChecks: [...extra, ...ALL_CHECKS.functionChecks, spy] };
    const document = new MirDocument(text, releases, DEFAULT_SETTINGS, checks);
    return { document, seen };
  }

  it('analyses only the edited function again, and moves the findings of the others', () => {
    const { document, seen } = watched(manyFunctions(3, `${WRITE}\n${DPP}`));
    const before = document.diagnostics().map(({ range }) => range.start.line);
    seen.length = 0;
    document.source = document.source.replaceLines(before[1], before[1], '    S_NOP 1\n');
    assert.deepEqual(
      document.diagnostics().map(({ range }) => range.start.line),
      [before[0], before[2] + 1],
    );
    assert.deepEqual(seen, ['f1']);
  });

  it('after an edit of the IR analyses only the function whose IR changed', () => {
    const ir = '--- |\n  define void @f0() { ret void }\n  define void @f1() { ret void }\n...\n';
    const { document, seen } = watched(manyFunctions(2, 'S_NOP 0').replace('---', `${ir}---`));
    document.diagnostics();
    seen.length = 0;
    document.source = document.source.replaceLines(3, 4, '  define amdgpu_ps void @f1() { ret void }\n');
    document.diagnostics();
    assert.deepEqual(seen, ['f1']);
  });

  it('frees a checked function when asked to, and builds it again for the edits of a fix', () => {
    const text = manyFunctions(2, `${WRITE}\n${DPP}`);
    const document = open(text);
    document.freesFunctions = true;
    const first = () => document.contextOf(document.outline.functions[0]).fn;
    const before = first();
    const edits = (each) => each.diagnostics().map(({ fixes }) => fixes[0].edits());
    document.diagnostics();
    assert.notEqual(first(), before);
    assert.deepEqual(plain(document.diagnostics()), plain(open(text).diagnostics()));
    assert.deepEqual(edits(document), edits(open(text)));
  });

  it("gives a function's name as its header does, before that is read", () => {
    for (const name of ['f.1', "'a b'", 'f # comment', 'f\n  g', '']) {
      const text = `---\nname: first\n...\n---\nname:   ${name}\nalignment: 1\nbody: |\n  bb.0:\n    S_ENDPGM 0\n...\n`;
      const { unit } = open(text, { llvm: '22' }).outline.functions[1];
      assert.equal(unit.name, unit.text.name);
    }
  });

  it('reports a check that throws once, and runs the others', () => {
    const faulty = { rules: ALL_CHECKS.functionChecks[0].rules, run: () => assert.fail('on purpose') };
    const { document } = watched(manyFunctions(2, `${WRITE}\n${DPP}`), [faulty]);
    assert.deepEqual(
      document.diagnostics().map(({ code }) => code),
      ['verify/internal-error', DPP_CODE, DPP_CODE],
    );
  });
});

describe('a search that no distance ends', () => {
  it('finds its hazard, however far up, after others have stopped early', () => {
    const load = '$vgpr1 = BUFFER_LOAD_DWORD_OFFSET $sgpr0_sgpr1_sgpr2_sgpr3, 0, 0, 0, 0, implicit $exec';
    const stretch = '$sgpr9 = S_MOV_B32 0\n'.repeat(500);
    const found = open(
      mir(`${load}\n${stretch}${load.replace(', 0,', ', $sgpr9,')}\n${stretch}`, { mcpu: 'gfx1010' }),
      { only: ['hazard'] },
    );
    assert.deepEqual(
      found.diagnostics().map(({ code, range }) => [code, range.start.line]),
      [['hazard/vmem-read-then-sgpr-write', 507]],
    );
  });
});
