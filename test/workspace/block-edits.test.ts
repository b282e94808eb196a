import assert from 'node:assert/strict';
import fc from 'fast-check';
import { fixed, mir, open } from '../support/analyse.ts';
import { structureOf } from '../support/edited.ts';
import { plain } from '../support/plain.ts';
import { DPP, WRITE } from '../support/samples.ts';

const RUNS = Number(process.env.EDIT_RUNS ?? 2);
const FILLER = '$sgpr40 = S_MOV_B32 0\n';

const functionOf = (document) => document.contextOf(document.outline.functions[0]).fn;
const replace = (document, first, count, lines) =>
  (document.source = document.source.replaceLines(first, first + count, [...lines, ''].join('\n')));

describe('an edit of blocks', () => {
  it('builds what a fresh read does, whatever its lines hold', () => {
    const LINES =
      `bb.0:|bb.1:|bb.2: S_NOP 0|bb.|bb|bb.3: bb.4:|} bb.5:|S_NOP 0|S_ENDPGM 0|S_BRANCH %bb.1|S_BRANCH %bb.9|\
      S_BRANCH %b|$sgpr0 =|BUNDLE {|BUNDLE { S_NOP 0|}|}|} BUNDLE {|successors: %bb.2|successors: %|liveins: $sgpr0|\
      liveins: $|/* a|b */|; c|# d||DBG_VALUE 0`.split('|');
    const line = fc.tuple(fc.constantFrom('  ', '  ', '    ', ' '), fc.constantFrom(...LINES));
    const lines = (maxLength) =>
      fc.array(line, { maxLength, size: 'max' }).map((all) => all.map(([indent, text]) => indent + text.trim()));
    const edit = fc.record({ at: fc.noBias(fc.nat(999)), removes: fc.nat(3), adds: lines(3), header: fc.nat(9) });
    const property = fc.property(lines(20), fc.array(edit, { minLength: 10 }), (body, edits) => {
      const document = open(['---', 'name: f', 'body: |', ...body, '...', ''].join('\n'));
      for (const { at, removes, adds, header } of edits) {
        const { start, end } = functionOf(document).body;
        const first = start + (at % (end - start + 1));
        if (header !== 1) replace(document, first, Math.min(removes, end - first), adds);
        if (header < 2) replace(document, 2, 0, ['# moves the body']);
        assert.deepEqual(structureOf(document), structureOf(open(document.source.toString())));
      }
    });
    fc.assert(property, { seed: 3, numRuns: 60 * RUNS });
  });

  for (const [kind, label, adds] of [
    ['a label that a PHI names goes', 'bb.1:', []],
    ['a label comes above its like', 'bb.1:', ['  bb.3:', '  bb.1:']],
    ['a label that nothing names goes', 'bb.3:', []],
  ] as const) {
    it(`links the blocks elsewhere anew where they must be: ${kind}`, () => {
      const document = open(mir('bb.0:\nbb.1:\nbb.2:\n%1:sreg_32 = PHI undef %0:sreg_32, %bb.1\nbb.3:\nbb.4:'));
      functionOf(document);
      replace(document, document.source.lines.indexOf(`  ${label}`), 1, adds);
      assert.deepEqual(structureOf(document), structureOf(open(document.source.toString())));
    });
  }

  for (const [kind, at, removes, adds, keepsShape] of [
    ['a label', 300, 0, ['  bb.7:'], false],
    ['a deleted label', 603, 1, [], false],
    ['a branch condition', 602, 1, ['    S_CBRANCH_SCC0 %bb.0, implicit undef $scc'], true],
    ['a branch target', 602, 1, ['    S_CBRANCH_SCC1 %bb.1, implicit undef $scc'], false],
    ['live-ins', 1, 1, ['    liveins: $sgpr1'], true],
    ['successors', 1, 0, ['    successors: %bb.0, %bb.1'], true],
    ['a bundle', 300, 1, ['    BUNDLE {', '      S_NOP 0', '    }'], true],
  ] as const) {
    it(`keeps the instructions and segments that it does not touch: ${kind}`, () => {
      const loop = `bb.0:\nliveins: $sgpr0\n${FILLER.repeat(600)}S_CBRANCH_SCC1 %bb.0, implicit undef $scc`;
      const document = open(mir(`${loop}\nbb.1:\n${FILLER.repeat(600)}S_ENDPGM 0`));
      const partsOf = ({ instructions, blocks, shape }) => ({
        instructions: [...instructions],
        segments: blocks.flatMap(({ segments }) => segments.map(({ identity }) => identity)),
        shape,
      });
      const before = partsOf(functionOf(document));
      replace(document, document.source.lines.indexOf('  bb.0:') + at, removes, adds);
      const after = partsOf(functionOf(document));
      const lost = (key) => before[key].filter((each) => !after[key].includes(each)).length;
      assert.ok(lost('instructions') <= removes && lost('segments') <= 2);
      assert.equal(after.shape === before.shape, keepsShape);
    });
  }
});

/** Clean code whose blocks start with consumers and end with producers, so that a new edge or label is noticed. */
function edgyFile(mcpu: string) {
  const [read, load] = [
    '$vgpr5 = V_MOV_B32_e32 $vgpr4, implicit $exec',
    'DS_READ_B32_gfx9 $vgpr3, 0, 0, implicit $exec',
  ];
  const tops = [DPP, read, '$sgpr2 = S_MOV_B32 $sgpr1', '$vgpr6 = V_MOV_B32_e32 $sgpr1, implicit $exec', 'S_NOP 1'];
  const ends = [WRITE, `$vgpr4 = ${load}`, '$sgpr1 = V_READFIRSTLANE_B32 $vgpr3, implicit $exec', FILLER];
  const liveIns = 'liveins: $vgpr0, $vgpr1, $vgpr2_vgpr3, $vgpr4, $sgpr1';
  const blocks = Array.from({ length: 14 }, (_, at) => {
    const middle = FILLER.repeat(at % 5 === 1 ? 280 : at % 3);
    const branch = `S_CBRANCH_SCC1 %bb.${(at * 5) % 14}, implicit undef $scc`;
    const successors = at % 4 === 0 ? `successors: %bb.${at + 1}\n` : '';
    return `bb.${at}:\n${successors}${liveIns}\n${tops[at % 5]}\n${middle}${ends[at % 4]}\n${at % 4 === 1 ? branch : ''}`;
  });
  const body = `${blocks.join('\n')}\nbb.14:\nS_ENDPGM 0`.replaceAll(/\n+/g, '\n');
  return { liveIns, text: fixed(mir(body, { mcpu, header: 'tracksRegLiveness: true' }), { stage: 'final' }) };
}

describe('after any edits of blocks the result equals a fresh one', () => {
  for (const mcpu of ['gfx942', 'gfx1030', 'gfx1200']) {
    it(`on ${mcpu}`, () => {
      const { liveIns, text } = edgyFile(mcpu);
      const ANY = /^ {4}[$A-Z]/;
      /** Each has the lines where it is made, and what becomes of one. */
      const KINDS = [
        [ANY, (line, to) => [`  bb.${20 + to}:`, line]],
        [ANY, (line, to) => [`  bb.${to}:`, `    ${liveIns}`, line]],
        [ANY, (line) => ['  bb.', line]],
        [ANY, (line) => ['    BUNDLE {', line, '    }']],
        [ANY, (line, to) => [line, `    S_CBRANCH_SCC1 %bb.${to}, implicit undef $scc`]],
        [ANY, (line, to) => [line, `    S_BRANCH %bb.${to}`]],
        [/^ {2}bb\.\d+:/, (line, to) => [`    S_CBRANCH_SCC1 %bb.${to}, implicit undef $scc`, line]],
        [/^ {2}bb\.\d+:/, (line, to) => [line, `    successors: %bb.${to}`]],
        [/^ {2}bb\.\d+:/, (_, to) => [`  bb.${to}:`]],
        [/^ {2}bb\.|successors|liveins|BRANCH|[{}]/, () => []],
        [/WAIT|NOP/, () => []],
        [/DS_READ/, (line) => [line, '    $vgpr5 = V_MOV_B32_e32 $vgpr4, implicit $exec']],
        [/%bb\./, (line, to) => [line.replace(/%bb\.\d+/, `%bb.${to}`)]],
        [/liveins/, (line, to) => [line.replace(`$vgpr${to % 5},`, '$vgpr9,')]],
      ];
      const number = (most) => fc.noBias(fc.nat(most));
      const edit = fc.record({ kind: number(KINDS.length - 1), at: number(9999), to: number(14), stays: number(2) });
      const property = fc.property(fc.array(edit, { minLength: 12, maxLength: 12 }), (edits) => {
        const document = open(text, { stage: 'final' });
        const compare = () => {
          const fresh = open(document.source.toString(), { stage: 'final' });
          assert.deepEqual(structureOf(document), structureOf(fresh));
          assert.deepEqual(plain(document.diagnostics()), plain(fresh.diagnostics()));
        };
        document.diagnostics();
        for (const { kind, at, to, stays } of edits) {
          const { lines } = document.source;
          const [pattern, change] = KINDS[kind];
          const isWanted = (line, index) => pattern.test(line) && (line.trim() !== FILLER.trim() || index % 16 === 0);
          const places = lines.flatMap((line, index) => (isWanted(line, index) ? index : []));
          const place = places[at % places.length];
          const added = change(lines[place], to);
          replace(document, place, 1, added);
          compare();
          if (stays === 0) continue;
          replace(document, place, added.length, [lines[place]]);
          compare();
        }
      });
      fc.assert(property, { seed: 5, numRuns: RUNS, endOnFailure: true });
    });
  }
});

describe('a function with inline assembly, which is expanded anew after each edit', () => {
  it('keeps no finding that holds an instruction of the old expansion', () => {
    const load = '$vgpr4 = DS_READ_B32_gfx9 $vgpr3, 0, 0, implicit $exec';
    const use = '$vgpr5 = V_MOV_B32_e32 $vgpr4, implicit $exec';
    const body = `INLINEASM &"s_nop 0", 1\n${load}\n${FILLER.repeat(300)}${use}\n${FILLER.repeat(300)}S_ENDPGM 0`;
    const settings = { stage: 'final', only: ['waitcnt'] };
    const document = open(mir(body, { mcpu: 'gfx942' }), settings);
    assert.equal(document.diagnostics().length, 1);
    // The load is now another instruction, on another line.
    replace(document, 6, 1, ['  bb.1:', `    ${load} ; moved`]);
    assert.deepEqual(plain(document.diagnostics()), plain(open(document.source.toString(), settings).diagnostics()));
  });
});
