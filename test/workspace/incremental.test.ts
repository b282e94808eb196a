import assert from 'node:assert/strict';
import { DEFAULT_SETTINGS } from '@amdgpu-mir/shared';
import fc from 'fast-check';
import { ALL_CHECKS } from '../../server/src/rules/index.ts';
import { MirDocument } from '../../server/src/workspace/document.ts';
import { fixed, mir, open } from '../support/analyse.ts';
import { runsIn } from '../support/hazard-cases.ts';
import { releases } from '../support/isa.ts';
import { DPP, DPP_CODE, manyFunctions, WRITE } from '../support/samples.ts';

const plain = (diagnostics) =>
  diagnostics.map(({ code, severity, range, message, related, fixes }) => ({
    code,
    severity,
    range,
    message,
    related,
    edits: fixes.map((fix) => fix.edits()),
  }));

const structureOf = (document) =>
  document.outline.functions.map((placed) => {
    const { fn } = document.contextOf(placed);
    const blocks = fn.blocks.map((block) => [
      [block.line, block.lastLine, block.isBroken, block.fallsThrough, block.hasUnknownEdges],
      [block.successors, block.predecessors].map((others) => others.map(({ index }) => index)),
      block.liveInLists.map(({ line }) => line),
      block.instructions.map(({ line, index, bundle }) => [line, index, bundle?.line]).join(' '),
      block.segments.every(({ start }, at) => start === (block.segments[at - 1]?.end ?? 0)) &&
        block.segments.at(-1)?.end,
    ]);
    const opcodes = fn.opcodes.map(({ name }) => name).sort();
    return [placed.start, fn.body, blocks, opcodes, fn.errors, [...fn.bundleEnds.values()], fn.hasVirtualRegisters];
  });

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

/** Long blocks dealt from the GPU's hazard cases and then mended, so that most runs are clean and get reused. */
function longFile(mcpu: string, mattr: string, seed: number) {
  const texts = runsIn('hazards').filter(({ settings }) => settings.mcpu === mcpu && settings.mattr === mattr);
  const lines = texts.flatMap(({ text }) => text.match(/^ {4}[$A-Ze][^%@{\n]*$/gm));
  const pool = [...new Set(lines.filter((line) => !/ENDPGM|SETPC|SWAPPC|RFE|RETURN|CALL|_term|INLINEASM/.test(line)))];
  const deal = (count: number) => fc.sample(fc.constantFrom(...pool), { seed: seed++, numRuns: count }).join('\n');
  // Short blocks, so that searches cross edges and edits land near them.
  const short = Array.from({ length: 40 }, (_, at) => {
    const end = [`S_CBRANCH_SCC1 %bb.${12 + ((at * 7) % 38)}, implicit undef $scc`, '', `BUNDLE {\n${deal(2)}\n}`][
      at % 3
    ];
    return `bb.${10 + at}:\nliveins: $vgpr0\n${deal(1 + (at % 4))}\n${end}`;
  });
  const long = `bb.0:\n${deal(150)}\nbb.1:\n${deal(300)}\nS_CBRANCH_SCC1 %bb.1, implicit undef $scc`;
  const body = `${long}\n${short.join('\n')}\nbb.2:\n${deal(5)}\nS_ENDPGM 0`;
  const after = `---\nname: second\nbody: |\n  bb.0:\n${deal(5)}\n...`;
  return { pool, text: fixed(mir(body, { mcpu, mattr, after })) };
}

describe('after any sequence of edits the result equals a fresh one', () => {
  for (const [mcpu, mattr] of [
    ['gfx908', ''],
    ['gfx942', ''],
    ['gfx1010', ''],
    ['gfx1100', '+wavefrontsize64'],
    ['gfx1200', ''],
    ['gfx1250', ''],
  ]) {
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
          if (asks === 0) document.analyse().next();
          else {
            const fresh = open(document.source.toString());
            assert.deepEqual(structureOf(document), structureOf(fresh));
            assert.deepEqual(plain(document.diagnostics()), plain(fresh.diagnostics()));
          }
        }
      });
      fc.assert(property, { seed: 8, numRuns: Number(process.env.EDIT_RUNS ?? 4), endOnFailure: true });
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
