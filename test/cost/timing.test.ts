import assert from 'node:assert/strict';
import fc from 'fast-check';
import { describeInserted, stallsOf } from '../../server/src/model/cost/stalls.ts';
import { eventsOf, timingOf } from '../../server/src/model/cost/timing.ts';
import { SourceText } from '../../server/src/text/source.ts';
import { allLoopsOf, costOfDocument } from '../../server/src/workspace/cost.ts';
import { MirDocument } from '../../server/src/workspace/document.ts';
import { finish } from '../../server/src/workspace/steps.ts';
import { mir, open } from '../support/analyse.ts';
import { costOf, costOfCase, openCase, readCase } from './support.ts';

const LATENCIES = { vmemLatency: 400, ldsLatency: 40, smemLatency: 80, stage: 'final' } as const;
const load = (to) => `$vgpr${to} = GLOBAL_LOAD_DWORD $vgpr100_vgpr101, 0, 0, implicit $exec`;
const add = (to, from) => `$vgpr${to} = V_ADD_F32_e32 $vgpr${from}, $vgpr${from}, implicit $mode, implicit $exec`;
const tuple = (file, first, count) => `$${Array.from({ length: count }, (_, at) => file + (first + at)).join('_')}`;
const mfma = (first) =>
  `${tuple('agpr', first, 16)} = V_MFMA_F32_32X32X8F16_e64 $vgpr0_vgpr1, $vgpr2_vgpr3, 0, 0, 0, 0, implicit $mode, implicit $exec`;
const vmcnt = (count) => `S_WAITCNT ${0xf70 | count}`;
const loopOf = (lines, mcpu = 'gfx942') =>
  mir(['bb.0:', 'bb.1:', ...lines, 'S_CBRANCH_SCC1 %bb.1, implicit $scc', 'bb.2:', 'S_ENDPGM 0'].join('\n'), { mcpu });
const firstContext = (document) => document.contextOf(document.outline.functions[0]);

/** For each instruction, its cycle, with the cause of its stall and the producer's index. */
function issues(mcpu, lines, mattr?) {
  const context = firstContext(open(mir(lines.join('\n'), { mcpu, mattr }), LATENCIES));
  return eventsOf(finish(finish(timingOf(context)).block(context.fn.blocks[0]))).map(({ start, issued, producer }) =>
    [start, issued.stall?.cause, producer?.index].join(' ').trim(),
  );
}

describe('the timing model', () => {
  it('issues every fourth cycle before gfx10, and from then on waits for ALU results', () => {
    const chain = [add(1, 0), add(2, 0), add(3, 1), 'S_NOP 2', add(4, 3)];
    assert.deepEqual(issues('gfx942', chain), ['0', '4', '8', '24 nop', '24']);
    assert.deepEqual(issues('gfx1100', chain), ['0', '1', '5 dependence 0', '9 nop', '10 dependence 2']);
    assert.deepEqual(issues('gfx1100', chain.slice(0, 2), '+wavefrontsize64'), ['0', '2 pipe 0']);
  });

  it('holds a wait until its count is reached, by the latency of each memory', () => {
    assert.deepEqual(issues('gfx942', [load(0), 'S_NOP 1', load(1), vmcnt(1), vmcnt(0)]).slice(3), [
      '400 wait 0',
      '412 wait 2',
    ]);
    const lds = '$vgpr0 = DS_READ_B32_gfx9 $vgpr1, 0, 0, implicit $exec';
    const scalar = '$sgpr0 = S_LOAD_DWORD_IMM $sgpr2_sgpr3, 0, 0';
    assert.equal(issues('gfx942', [lds, 'S_WAITCNT 49279'])[1], '40 wait 0');
    assert.equal(issues('gfx942', [scalar, lds, 'S_WAITCNT 49279'])[2], '80 wait 0');
  });

  it('stalls an access while its counter is full', () => {
    const loads = Array.from({ length: 64 }, (_, at) => load(at));
    assert.deepEqual(issues('gfx942', loads).slice(-2), ['248', '400 counter-full 0']);
  });

  it('runs VALU beside an MFMA, but not beside a WMMA of gfx11', () => {
    assert.deepEqual(issues('gfx942', [mfma(0), add(9, 8), mfma(16)]), ['0', '4', '32 pipe 0']);
    assert.deepEqual(issues('gfx90a', [mfma(0), mfma(16)]), ['0', '64 pipe 0']);
    const [d, a] = [tuple('vgpr', 16, 8), tuple('vgpr', 24, 8)];
    const wmma = `${d} = V_WMMA_F32_16X16X16_F16_twoaddr_w32 8, ${a}, 8, ${a}, 8, ${d}, 0, 0, implicit $exec`;
    assert.deepEqual(issues('gfx1100', [wmma, '$sgpr0 = S_MOV_B32 0', add(1, 0)]), ['0', '1', '32 pipe 0']);
  });

  it('issues both halves of a VOPD at once', () => {
    const dual = (to) =>
      `$vgpr${to}, $vgpr${to + 1} = V_DUAL_MOV_B32_e32_X_MOV_B32_e32_gfx11 $vgpr0, $vgpr1, implicit $exec, implicit $exec, implicit $exec`;
    assert.deepEqual(issues('gfx1100', [dual(2), dual(4)]), ['0', '1']);
  });

  it('runs the instructions of inline assembly', () => {
    assert.deepEqual(issues('gfx942', [load(0), 'INLINEASM &"s_nop 1\\0As_waitcnt vmcnt(0)", 1']), [
      '0',
      '12 nop',
      '400 wait 0',
    ]);
  });

  it('carries accesses across the back edge', () => {
    const [loop] = costOf(loopOf([vmcnt(0), add(1, 0), load(0), mfma(0)]), LATENCIES).loops;
    assert.deepEqual([loop.cycles, loop.matrixCycles, loop.period], [408, 32, 1]);
    assert.match(loop.stalls[0].message, /^waits on vmcnt for GLOBAL_LOAD_DWORD on line 9$/);
  });

  it('gives the mean where accesses stay in flight for several trips', () => {
    const [loop] = costOf(loopOf([vmcnt(1), load(0)]), LATENCIES).loops;
    assert.deepEqual([loop.cycles, loop.period], [202, 2]);
  });

  it("follows the longest path through a loop's body", () => {
    const body = ['S_CBRANCH_EXECZ %bb.4, implicit $exec', 'bb.3:', add(1, 0), add(2, 0), 'bb.4:'];
    const [loop] = costOf(loopOf(body), LATENCIES).loops;
    assert.deepEqual([loop.path, loop.cycles], [['bb.1', 'bb.3', 'bb.4'], 48]);
  });

  it("makes Triton's matmul clearly slower with its loads sunk", () => {
    const [original, sunk] = ['triton/matmul-gfx942.txt', 'cost/matmul-gfx942-loads-sunk.txt'].map(
      (name) => costOfCase(name).loops[0],
    );
    assert.ok(sunk.cycles > 1.25 * original.cycles, `${sunk.cycles} against ${original.cycles}`);
  });

  it("predicts the waits and NOPs that llc gives Triton's loops with its schedulers off", () => {
    const predicted = (name) => {
      const context = firstContext(openCase(name));
      const { trip } = finish(finish(timingOf(context)).loop(allLoopsOf(context.fn)[0]));
      return stallsOf(trip.flatMap((run) => eventsOf(run))).flatMap(({ inserted }) =>
        inserted.map((each) => describeInserted(each, context.target)),
      );
    };
    const countdown = [7, 6, 5, 4, 3, 2, 1, 0].map((count) => `lgkmcnt(${count})`);
    assert.deepEqual(predicted('triton/matmul-gfx942.txt'), [...countdown, 'vmcnt(2)', 'vmcnt(0)']);
    assert.deepEqual(predicted('triton/attention-gfx942.txt').slice(0, 9), [...countdown, 'S_NOP 10']);
  });

  it('after an edit, runs only the segments that it reaches', () => {
    const group = (at) => [load(at % 50), add(60, 61), vmcnt(0), add(62, at % 50)];
    const document = open(loopOf(Array.from({ length: 500 }, (_, at) => group(at)).flat()), LATENCIES);
    const segments = () => {
      const context = firstContext(document);
      return finish(finish(timingOf(context)).block(context.fn.blocks[1])).segments;
    };
    const before = new Set(segments());
    document.source = document.source.replaceLines(1000, 1001, `    S_NOP 3\n${document.source.lines[1000]}\n`);
    const fresh = segments().filter((each) => !before.has(each));
    assert.ok(before.size > 10 && fresh.length >= 1 && fresh.length <= 3, `${fresh.length} of ${before.size}`);
  });

  it('gives after edits what a fresh start gives', () => {
    const name = 'triton/matmul-async-gfx950.txt';
    const lines = readCase(name).split('\n');
    const document = openCase(name);
    const swap = fc.integer({ min: 1778, max: 1852 });
    fc.assert(
      fc.property(swap, (at) => {
        [lines[at], lines[at + 1]] = [lines[at + 1], lines[at]];
        document.source = SourceText.of(lines.join('\n'));
        assert.deepEqual(costOfDocument(document), [costOf(lines.join('\n'), document.settings)]);
      }),
      { seed: 1, numRuns: 6, endOnFailure: true },
    );
  });

  // The longer one is timed without the estimate of allocation.
  for (const groups of [100, 2010]) {
    it(`gives the same after edits of ${4 * groups} instructions on virtual registers, some cut short`, () => {
      const group = (at) => [
        `%${3 * at + 1}:vgpr_32 = DS_READ_B32_gfx9 %0, 0, 0, implicit $exec`,
        `%${3 * at + 2}:vgpr_32 = COPY %${3 * at + 1}`,
        `%${3 * at + 3}:vgpr_32 = V_ADD_U32_e32 %${3 * at + 2}, %0, implicit $exec`,
        `%wide:vreg_64 = COPY %pair`,
      ];
      const code = Array.from({ length: groups }, (_, at) => group(at)).flat();
      const text = loopOf(['%0:vgpr_32 = COPY $vgpr0', '%pair:vreg_64 = COPY $vgpr2_vgpr3', ...code]);
      const document = open(text, LATENCIES);
      const edits = [
        // The class of a register that every later segment names.
        (old) => old.replace('%wide:vreg_64', '%wide:vreg_128'),
        (old) => old.replace('%200, %0', '%2, %199').replace(/ +%100:.*\n/, ''),
        (old) => old.replace('    %250:', '  bb.7:\n    %250:'),
        (old) => old.replace('name: example', 'name: example\nregisters:\n  - { id: 0, class: vreg_1024 }'),
      ];
      costOfDocument(document);
      for (const edit of edits.slice(0, groups > 100 ? 1 : undefined)) {
        const edited = edit(document.source.toString());
        document.source = SourceText.of(edited.replace('%7:vgpr_32', '%7:sreg_32'));
        const steps = timingOf(firstContext(document));
        for (let left = 6; left > 0; left--) steps.next();
        document.source = SourceText.of(edited);
        assert.deepEqual(costOfDocument(document), [costOf(edited, LATENCIES)]);
      }
    });
  }

  it('is not loaded by a check', () => {
    const document = openCase('cost/av-registers.mir');
    const release = Object.create(document.releases[0], {
      schedTable: { get: () => assert.fail('the tables were read') },
    });
    const checked = new MirDocument(document.source.toString(), [release], document.settings);
    assert.deepEqual(
      checked.diagnostics().filter(({ code }) => code.includes('internal')),
      [],
    );
    assert.throws(() => costOfDocument(checked), /the tables were read/);
  });
});
