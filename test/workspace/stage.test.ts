import assert from 'node:assert/strict';
import { costOfDocument } from '../../server/src/workspace/cost.ts';
import { contextOf, diagnose, mir, open } from '../support/analyse.ts';
import { DPP, WRITE } from '../support/samples.ts';

const PRINTED = 'exposesReturnsTwice: false\nfailedISel: false\nframeInfo:\n  hasCalls: false';
const LDS = '$vgpr4 = DS_READ_B32_gfx9 $vgpr9, 0, 0, implicit $exec';
const GLOBAL = '$vgpr5 = GLOBAL_LOAD_DWORD $vgpr10_vgpr11, 0, 0, implicit $exec';
const USE = '$vgpr6 = V_ADD_U32_e32 $vgpr4, $vgpr5, implicit $exec';
const IR = 'define amdgpu_kernel void @example() { ret void }';

const file = (lines: string[], header = PRINTED) => mir([...lines, 'S_ENDPGM 0'].join('\n'), { header, ir: IR });
const waits = (text: string) => Object.values(contextOf(text).stage.waits).join();
const found = (text: string, settings = {}) =>
  diagnose(text, { only: ['waitcnt', 'hazard', 'assumed-stage'], ...settings }).map(
    ({ severity, code }) => `${severity} ${code.split('/')[0]}`,
  );

describe('the stage', () => {
  it('is past every pass before the one that llc starts with', () => {
    const at = (flags: string) => waits(mir('S_ENDPGM 0').replace('-run-pass=none', flags));
    assert.equal(at('-start-before=branch-relaxation'), 'due,due,due');
    assert.equal(at('-start-before=amdgpu-asm-printer'), 'due,due,due');
    assert.equal(at('-start-before si-late-branch-lowering'), 'due,pending,pending');
    assert.equal(at('-start-before=postmisched'), 'pending,pending,pending');
    assert.equal(at('-run-pass=branch-relaxation'), 'pending,pending,pending');
  });

  describe("of llc's output", () => {
    it('is before the memory legalizer while loads are bundled', () => {
      const text = file(['BUNDLE {', LDS, LDS.replace('4', '5'), '}', USE]);
      assert.equal(waits(text), 'pending,pending,pending');
      assert.deepEqual(contextOf(text).stage.assumed, []);
    });

    it("is assumed to be before the counter waits if it has only its barriers' waits, and says so", () => {
      const text = file(['S_WAITCNT 49279', 'S_BARRIER', LDS, GLOBAL, USE]);
      assert.deepEqual([...new Set(found(text))], ['info verify', 'hint waitcnt']);
      assert.match(diagnose(text, { only: ['waitcnt', 'assumed-stage'] })[0].message, /before si-insert-waitcnts/);
      assert.deepEqual([...new Set(found(text, { stage: 'final' }))], ['warning waitcnt']);
    });

    it('is assumed to be before the counter waits in a callable function that has none', () => {
      const callable = (first: string) => mir(`${first}\nS_SETPC_B64_return undef $sgpr30_sgpr31`, { header: PRINTED });
      assert.deepEqual(
        [waits(callable('')), waits(callable('S_WAITCNT 0'))],
        ['pending,pending,pending', 'due,due,due'],
      );
    });

    it('is assumed to be before the NOPs while moved blocks keep their old numbers', () => {
      const blocks = (order: number[], ...more: string[]) =>
        file([...order.flatMap((n) => [`bb.${n}:`, 'S_WAITCNT 0']), ...more, WRITE, DPP]);
      assert.deepEqual(found(blocks([0, 2, 3, 1])), ['info verify', 'hint hazard']);
      assert.deepEqual(found(blocks([0, 2, 3, 1], 'S_NOP 0')), ['warning hazard']);
      // As after an edge is split.
      assert.deepEqual(found(blocks([0, 3, 1, 2])), ['info verify', 'warning hazard']);
    });

    it('stays final when an edit drops one wait, even the only one', () => {
      assert.deepEqual(found(file([GLOBAL, 'S_WAITCNT 0', LDS, USE])), ['warning waitcnt']);
      assert.deepEqual(found(file([LDS, USE])), ['info verify', 'warning waitcnt']);
    });

    it('gets no note where nothing depends on it', () => {
      assert.deepEqual(found(file([WRITE])), []);
    });
  });

  it('of hand-written code is final, however many waits it lacks', () => {
    assert.deepEqual([...new Set(found(file([LDS, GLOBAL, USE], '')))], ['warning waitcnt']);
  });
});

it('the cycles follow the stage when only a RUN line is edited', () => {
  const document = open(file([LDS, GLOBAL, USE], ''));
  const finished = costOfDocument(document);
  const line = document.source.lines[0].replace('-run-pass=none', '-run-pass=si-memory-legalizer');
  document.source = document.source.replaceLines(0, 1, `${line}\n`);
  const fresh = costOfDocument(open(document.source.toString()));
  assert.notDeepEqual(fresh, finished);
  assert.deepEqual(costOfDocument(document), fresh);
});
