import assert from 'node:assert/strict';
import fc from 'fast-check';
import { dwordRegistersOf, livenessOf } from '../../server/src/analysis/liveness.ts';
import { pressureOf } from '../../server/src/analysis/pressure.ts';
import { isSsa } from '../../server/src/analysis/ssa.ts';
import { virtualRegistersOf } from '../../server/src/analysis/virtual-registers.ts';
import { mir, open } from '../support/analyse.ts';
import { plain } from '../support/plain.ts';

const EXEC = 'implicit $exec';
const load = (result: number, offset: number) =>
  `%${result}:vgpr_32 = DS_READ_B32_gfx9 %1, ${offset}, 0, ${EXEC} :: (load (s32), addrspace 3)`;

/** %0 to %5 are named all over the function; the others by one group of lines and the next. */
function groupOf(at: number): string[] {
  const [last, a, b, c] = [at, at + 1, at + 2, at + 3];
  return [
    `%${a}:vgpr_32 = V_ADD_U32_e32 %0, %${last}, ${EXEC}`,
    `undef %${b}.sub0:vreg_64_align2 = COPY killed %${a}`,
    `%${b}.sub1 = COPY %2.sub1`,
    load(at + 1000, 0),
    `%${c}:vgpr_32 = V_ADD_U32_e32 %${at + 1000}, %${b}.sub1, ${EXEC}`,
    at % 4 ? 'S_NOP 0, implicit $sgpr4' : 'S_BARRIER',
  ];
}

const groups = (first: number, count: number) =>
  Array.from({ length: count }, (_, at) => groupOf(10 + 3 * (first + at)).join('\n')).join('\n');

const TEXT = mir(
  `bb.0:
    liveins: $sgpr4
    %0 = S_MOV_B32 0
    %1 = V_MOV_B32_e32 0, ${EXEC}
    undef %2.sub0:vreg_64_align2 = COPY %1
    %2.sub1 = COPY %1
    %3:sreg_32 = S_MOV_B32 0
    %4:vgpr_32 = COPY %1
    %10:vgpr_32 = COPY %1
    ${groups(0, 4)}
  bb.1:
    liveins: $sgpr4
    ${groups(4, 50)}
    %3 = S_ADD_U32 %3, 1, implicit-def $scc
    S_CBRANCH_SCC1 %bb.1, implicit $scc
  bb.2:
    successors: %bb.3, %bb.4
    liveins: $sgpr4
    ${groups(54, 2)}
    S_CBRANCH_SCC1 %bb.4, implicit undef $scc
  bb.3:
    S_NOP 0, implicit %4
  bb.4:
    S_ENDPGM 0, implicit %2, implicit %4`,
  {
    mcpu: 'gfx942',
    header: 'tracksRegLiveness: true\nregisters:\n  - { id: 0, class: sreg_32 }\n  - { id: 1, class: vgpr_32 }',
  },
);

const LINES = [
  ...[0, 1, 2, 3, 4, 5, 13, 100, 160].flatMap((number) => [
    `S_NOP 0, implicit %${number}`,
    `S_NOP 0, implicit killed %${number}`,
    `%${number} = IMPLICIT_DEF`,
    `dead %${number}:sreg_64 = IMPLICIT_DEF`,
    `%${number} = V_MO`,
  ]),
  'undef %2.sub0 = COPY %1',
  'undef %5.sub0:vreg_128_align2 = COPY %1',
  'S_NOP 0, implicit %5.sub2',
  '%5:_(s32) = G_IMPLICIT_DEF',
  'DBG_VALUE %5',
  '%6:vgpr_32 = PHI %4, %bb.0, %13, %bb.1',
  '$sgpr4 = S_MOV_B32 0',
  load(7, 4),
  'S_BARRIER',
  'BUNDLE {\n%4 = IMPLICIT_DEF\nS_NOP 0, implicit killed %4\n}',
];
const CFG_LINES = ['bb.9:', 'bb.8:\nsuccessors: %bb.4', 'S_BRANCH %bb.4', 'S_CBRANCH_SCC1 %bb.3, implicit undef $scc'];
const ROWS = ['0, class: sreg_64', '1, class: av_32', '2, class: sgpr_64', '5, class: vgpr_32', '100, class: agpr_32'];

const indented = (text: string) => text.replace(/^/gm, '    ').replace(/^ {2}( +bb\.)/gm, '$1') + '\n';
const functionOf = (document) => document.contextOf(document.outline.functions[0]).fn;

function analysesOf(document) {
  const fn = functionOf(document);
  const [liveness, pressure] = [livenessOf(fn), pressureOf(fn)];
  const places = (all) => all.map(({ instruction }) => instruction.line).join();
  return {
    registers: virtualRegistersOf(fn)
      .values()
      .map((each) =>
        [each.name, each.className, each.type, each.isUncertain, places(each.defs), places(each.uses)].join(' '),
      ),
    isSsa: isSsa(fn),
    units: fn.blocks.map((block) => dwordRegistersOf(fn.isa, liveness.unitsAt({ block, index: 1 })).join()),
    pressure: fn.instructions.map(({ block, index }) => Object.values(pressure.after(block, index + 1)).join()),
    entries: fn.blocks.map((block) => pressure.after(block, 0)),
    peak: [pressure.peak, pressure.peakLine],
  };
}

function assertFresh(document) {
  const fresh = open(document.source.toString());
  assert.deepEqual(plain(document.diagnostics()), plain(fresh.diagnostics()));
  assert.deepEqual(analysesOf(document), analysesOf(fresh));
}

function opened() {
  const document = open(TEXT);
  assert.deepEqual(plain(document.diagnostics()), []);
  analysesOf(document);
  return document;
}

describe('with virtual registers, the result after an edit equals a fresh one', () => {
  it('for any sequence of edits', () => {
    const edit = fc.record({
      at: fc.noBias(fc.nat(9999)),
      // Most lines are in the loop, and most of what matters is at the two ends.
      within: fc.constantFrom(12, 9999, 9999, -25),
      removes: fc.constantFrom(0, 0, 1, 2),
      adds: fc.oneof(
        { weight: 6, arbitrary: fc.constantFrom(...LINES) },
        { weight: 2, arbitrary: fc.constantFrom(...CFG_LINES) },
        { weight: 2, arbitrary: fc.constant(undefined) },
      ),
      row: fc.oneof(
        { weight: 5, arbitrary: fc.constant(undefined) },
        { weight: 1, arbitrary: fc.constantFrom(...ROWS) },
      ),
      isUndone: fc.boolean(),
      asks: fc.nat(4),
    });
    const property = fc.property(fc.array(edit, { minLength: 8, maxLength: 8 }), (edits) => {
      const document = opened();
      for (const { at, within, removes, adds, row, isUndone, asks } of edits) {
        const { lines } = document.source;
        const [start, end] = [lines.indexOf('body: |') + 2, lines.lastIndexOf('...') - 2];
        const offset = at % Math.min(Math.abs(within), end - start);
        const first = row ? lines.indexOf('registers:') + 1 : within > 0 ? start + offset : end - offset;
        const count = row ? at % 2 : removes;
        const text = row ? `  - { id: ${row} }\n` : adds ? indented(adds) : '';
        const old = lines.slice(first, first + count).map((line) => `${line}\n`);
        document.source = document.source.replaceLines(first, first + count, text);
        if (asks === 0) virtualRegistersOf(functionOf(document));
        else assertFresh(document);
        if (!isUndone) continue;
        document.source = document.source.replaceLines(first, first + text.split('\n').length - 1, old.join(''));
        assertFresh(document);
      }
    });
    fc.assert(property, { seed: 3, numRuns: Number(process.env.EDIT_RUNS ?? 6), endOnFailure: true });
  });

  // Each adds lines above those that hold some text. None touches the line that is then at fault.
  for (const [change, code, ...additions] of [
    ['a class', 'syntax/conflicting-register-class', ['%1 = V_MOV', '%100:sreg_32 = IMPLICIT_DEF']],
    ['an edge', 'flow/def-does-not-dominate', ['%4:vgpr_32', 'S_CBRANCH_SCC1 %bb.3, implicit undef $scc\nbb.9:']],
    [
      'a label between the operands of a local register',
      'verify/killed-live-out',
      ['%102.sub1 = COPY', 'S_CBRANCH_SCC1 %bb.9, implicit undef $scc\nbb.8:'],
      ['undef %102.sub0', 'bb.9:'],
    ],
    ['a load', 'merge/mergeable-access', ['%103:vgpr_32', load(7, 4)]],
  ]) {
    it(`after a change of ${String(change)}`, () => {
      const document = opened();
      for (const [below, added] of additions) {
        const at = document.source.lines.findIndex((text) => text.includes(below));
        document.source = document.source.replaceLines(at, at, indented(added));
        assertFresh(document);
      }
      assert.ok(document.diagnostics().some((each) => each.code === code));
    });
  }
});

describe('a change in another block is seen by', () => {
  const BODY = `bb.0:
    %0:sreg_64 = S_MOV_B64 0
    %1:sreg_32 = S_MOV_B32 0
  bb.1:
    %2 = PHI %1, %bb.0, %3, %bb.2
    %3 = S_ADD_U32 %2, 1, implicit-def $scc
  bb.2:
    SI_LOOP %0, %bb.1, implicit-def $exec, implicit-def $scc, implicit $exec
  bb.3:
    %4:vgpr_32 = COPY %3
    S_ENDPGM 0`;
  const header = 'tracksRegLiveness: true\nregisters:\n  - { id: 2, class: sreg_32 }\n  - { id: 3, class: sreg_32 }';
  const DIVERGENCE = 'flow/temporal-divergence';

  for (const [name, code, before, after, counts] of [
    ['a PHI', 'verify/phi-conflict', '%1:sreg_32 = S_MOV_B32', '%1:sreg_64 = S_MOV_B64', [0, 1]],
    ['the liveness of the inputs of a PHI', 'verify/phi-conflict', 'PHI %1', 'PHI undef %1', [0, 0]],
    ['a divergent loop, in a class', DIVERGENCE, 'id: 2, class: sreg_32', 'id: 2, class: vgpr_32', [1, 0]],
    ['a divergent loop, in its code', DIVERGENCE, 'S_ADD_U32 %2', 'S_ADD_U32 %1', [1, 0]],
  ] as const) {
    it(name, () => {
      const document = open(mir(BODY, { header }));
      const count = () => document.diagnostics().filter((each) => each.code === code).length;
      const first = count();
      analysesOf(document);
      const at = document.source.lines.findIndex((text) => text.includes(before));
      document.source = document.source.replaceLines(
        at,
        at + 1,
        `${document.source.lines[at].replace(before, after)}\n`,
      );
      assert.deepEqual([first, count()], counts);
      assertFresh(document);
    });
  }
});
