import assert from 'node:assert/strict';
import fc from 'fast-check';
import { dwordRegistersOf, livenessOf } from '../../server/src/analysis/liveness.ts';
import { pressureOf } from '../../server/src/analysis/pressure.ts';
import { reachedUses, reachingDefinitions, trackVirtual } from '../../server/src/analysis/reaching-definitions.ts';
import { closure } from '../../server/src/analysis/traversal.ts';
import { virtualRegistersOf } from '../../server/src/analysis/virtual-registers.ts';
import { contextOf, mir } from '../support/analyse.ts';
import { randomBodies } from './support.ts';

function virtualNames(fn, live) {
  const liveness = livenessOf(fn);
  const wordOf = (key: number) => BigInt(liveness.wordOf(live, key) >>> 0);
  return virtualRegistersOf(fn)
    .values()
    .flatMap(({ id, name }) => {
      const key = liveness.lanes.firstKeyOf(id);
      const lanes = wordOf(key) | (wordOf(key + 1) << 32n);
      return lanes ? [`%${name}:${lanes.toString(16)}`] : [];
    });
}

function analyse(body: string) {
  const { fn } = contextOf(mir(body));
  const liveness = livenessOf(fn);
  const liveIns = fn.blocks.map((block) => [
    ...dwordRegistersOf(fn.isa, liveness.unitsAt({ block, index: 0 })).map(String),
    ...virtualNames(fn, liveness.liveIn(block)),
  ]);
  return { fn, liveness, liveIns };
}

describe('liveness', () => {
  it('follows the parts of a register, not its flags or the live-in lists', () => {
    const { liveIns } = analyse(`
      bb.0:
        liveins: $sgpr9
        undef %0.sub0:vreg_1024 = COPY killed $vgpr4
      bb.1:
        %0.sub1 = COPY undef $vgpr5
        $sgpr1 = S_MOV_B32 0
      bb.2:
        S_ENDPGM 0, implicit %0.sub0_sub1, implicit %0.sub31, implicit $sgpr0_sgpr1`);
    assert.deepEqual(liveIns, [
      ['$sgpr0', '$vgpr4'],
      ['$sgpr0', '%0:c000000000000003'],
      ['$sgpr0', '$sgpr1', '%0:c00000000000000f'],
    ]);
  });

  it("has a PHI's input live on its own edge only", () => {
    const { fn, liveness, liveIns } = analyse(`
      bb.0:
        %0:sreg_32 = S_MOV_B32 0
      bb.1:
        %1:sreg_32 = PHI %0, %bb.0, %2, %bb.1
        %2:sreg_32 = COPY %1
        S_BRANCH %bb.1`);
    assert.deepEqual(liveIns, [[], []]);
    assert.deepEqual(
      fn.blocks.map((block) => virtualNames(fn, liveness.liveOut(block))),
      [['%0:3'], ['%2:3']],
    );
  });

  it('ends at a call what its mask does not keep', () => {
    const body = '$sgpr30_sgpr31 = SI_CALL undef $sgpr4_sgpr5, 0, csr_amdgpu\nS_ENDPGM 0, implicit $vgpr39_vgpr40';
    assert.deepEqual(analyse(body).liveIns, [['$vgpr40']]);
  });

  it('counts 32-bit registers', () => {
    const { fn } = analyse(`
      %0:vreg_128 = COPY $agpr0_agpr1_agpr2_agpr3
      %1:sgpr(s64) = G_IMPLICIT_DEF
      S_ENDPGM 0, implicit %0.sub1_sub2, implicit %0.lo16, implicit %1`);
    const counts = [2, 1, 0].map((count) => Object.values(pressureOf(fn).after(fn.blocks[0]!, count)).join());
    assert.deepEqual(counts, ['3,0,2', '3,0,0', '0,4,0']);
  });

  it('is, on random graphs, that a read can be reached without passing a write', () => {
    const registers = ['$sgpr0', '$vgpr15', '%0:sreg_32'];
    const code = registers.flatMap((name) => [`S_NOP 0, implicit ${name}`, `${name} = IMPLICIT_DEF`]);
    const property = fc.property(randomBodies(['', ...code]), (body) => {
      const { fn, liveIns } = analyse(body);
      for (const name of registers) {
        const holds = (block, text) => block.instructions[0]?.operation.text.includes(text);
        const readers = fn.blocks.filter((block) => holds(block, `implicit ${name}`));
        const live = closure(readers, (block) => block.predecessors.filter((other) => !holds(other, `${name} =`)));
        assert.deepEqual(
          liveIns.map((each) => each.includes(name.replace('sreg_32', '3'))),
          fn.blocks.map((block) => live.has(block)),
        );
      }
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});

describe('the peak of register pressure', () => {
  const peakOf = (...lines: string[]) => {
    const { fn } = contextOf(mir(lines.join('\n')));
    return fn.lines[pressureOf(fn).peakLine!]!.trim();
  };
  const [VECTOR, NARROW, WIDE] = ['%0:vgpr_32', '%1:sreg_32', '%2:sgpr_128'].map((name) => `${name} = IMPLICIT_DEF`);

  it('is where the most vector registers are first live, whatever the SGPRs do', () => {
    assert.equal(peakOf(VECTOR, WIDE, 'S_ENDPGM 0, implicit %0, implicit %2'), VECTOR);
  });

  it('is where the most SGPRs are live, if no vector register is', () => {
    assert.equal(peakOf(NARROW, WIDE, 'S_NOP 0, implicit %2', 'S_ENDPGM 0, implicit %1'), WIDE);
  });
});

describe('the value of a virtual register', () => {
  it('goes from a write to each read above the next write', () => {
    const { fn } = analyse(`
      %0:sreg_32 = S_MOV_B32 1
      S_NOP 0, implicit %0
      S_NOP 1, implicit %0
      %0 = S_MOV_B32 2
      S_ENDPGM 0, implicit %0`);
    const tracked = trackVirtual(fn, fn.instructions[0].operation.operands[0], 32);
    const indices = ({ accesses }) => accesses.map(({ instruction }) => instruction.index);
    assert.deepEqual(indices(reachingDefinitions(tracked, fn.instructions[2])), [0]);
    assert.deepEqual(indices(reachedUses(tracked, [{ block: fn.blocks[0], index: 1, lanes: tracked.lanes }])), [1, 2]);
  });
});
