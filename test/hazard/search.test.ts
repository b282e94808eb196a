import assert from 'node:assert/strict';
import fc from 'fast-check';
import { randomBodies } from '../flow/support.ts';
import { contextOf, diagnose, fixed, mir } from '../support/analyse.ts';

const only = ['hazard'];
const TAIL = '0, 0, 0, implicit $mode, implicit $exec';
const CONSUMER = '$vgpr8 = V_MOV_B32_e32 $vgpr4, implicit $exec';

/** What each line needs before the consumer on gfx90a, and what it adds to the distance. */
const LINES = {
  [`$vgpr4_vgpr5_vgpr6_vgpr7 = V_MFMA_F32_16X16X4F32_vgprcd_e64 $vgpr0, $vgpr1, 0, ${TAIL}`]: { needs: 11, length: 1 },
  [`$vgpr4_vgpr5_vgpr6_vgpr7 = V_MFMA_F32_4X4X1F32_vgprcd_e64 $vgpr0, $vgpr1, 0, ${TAIL}`]: { needs: 5, length: 1 },
  '$sgpr0 = S_MOV_B32 0': { length: 1 },
  'S_NOP 1': { length: 2 },
  'S_NOP 5': { length: 6 },
  '$sgpr1 = IMPLICIT_DEF': { length: 0 },
  [CONSUMER]: { length: 1 },
};

/** The largest lack over every path that repeats no block: going round a cycle only adds distance. */
function lackByEnumeration(block, distance, passed) {
  const line = LINES[block.instructions[0]?.operation.text.trim()] ?? { length: 0 };
  if (line.needs) return Math.max(0, line.needs - distance);
  const further = block.predecessors.filter((predecessor) => !passed.includes(predecessor));
  return Math.max(0, ...further.map((next) => lackByEnumeration(next, distance + line.length, [...passed, next])));
}

describe('the hazard search', () => {
  it('agrees with a plain enumeration of paths on random graphs, irreducible ones too', () => {
    const fillers = [...Object.keys(LINES).filter((line) => line !== CONSUMER), '', '', ''];
    let [hazards, missedByLlc] = [0, 0];
    const property = fc.property(randomBodies(fillers), fc.nat(), (body, pick) => {
      const blocks = body.split(/(?=bb\.\d+:)/);
      const index = pick % blocks.length;
      blocks[index] = blocks[index].replace(/(successors:.*\n).*/, (_, list) => list + CONSUMER);
      const text = mir(blocks.join(''), { mcpu: 'gfx90a' });
      const { predecessors } = contextOf(text).fn.blocks[index];
      const expected = Math.max(0, ...predecessors.map((block) => lackByEnumeration(block, 0, [block])));
      const found = diagnose(text, { only });
      assert.deepEqual(
        found.map(({ fixes }) => fixes[0].title),
        expected > 0 ? [`Insert S_NOP ${expected - 1}`] : [],
      );
      hazards += found.length;
      missedByLlc += found.filter(({ message }) => /llc \d+ /.test(message)).length;
    });
    fc.assert(property, { seed: 22, numRuns: 2000 });
    assert.ok(hazards > 500 && missedByLlc > 20, `the graphs are too tame: ${hazards}, ${missedByLlc}`);
  });

  it('leaves nothing for a second fix, wherever several hazards meet', () => {
    const property = fc.property(randomBodies(Object.keys(LINES)), (body) => {
      assert.deepEqual(diagnose(fixed(mir(body, { mcpu: 'gfx90a' }), { only }), { only }), []);
    });
    fc.assert(property, { seed: 23, numRuns: 300 });
  });

  it('crosses a chain of 20,000 empty blocks', () => {
    const chain = Array.from({ length: 20_000 }, (_, index) => `bb.${index + 1}:`).join('\n');
    const text = mir(`bb.0:\n${Object.keys(LINES)[0]}\n${chain}\n${CONSUMER}`, { mcpu: 'gfx90a' });
    const [found] = diagnose(text, { only });
    assert.match(
      found.message,
      /it has 0 on the path through bb\.1, bb\.2, bb\.3, bb\.4, bb\.5, \.\.\., bb\.19999 from bb\.0$/,
    );
  });
});
