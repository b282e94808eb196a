import assert from 'node:assert/strict';
import { SourceText } from '../../server/src/text/source.ts';
import { costOfDocument } from '../../server/src/workspace/cost.ts';
import { mir, open } from '../support/analyse.ts';

const PAIR = 'bb.0:\n%0 = IMPLICIT_DEF\nS_NOP 0, implicit %0\nbb.1:\nS_ENDPGM 0';
const virtual = (body: string) => mir(body, { mcpu: 'gfx900', header: 'registers:\n  - { id: 0, class: vreg_64 }' });
const LOAD = '$vgpr4 = DS_READ_B32_gfx9 $vgpr9, 0, 0, implicit $exec\n$vgpr5 = V_MOV_B32_e32 $vgpr4, implicit $exec';

describe('the cost follows an edit that leaves the instructions concerned as they are', () => {
  const vgprs = ({ vgprs }) => vgprs;
  for (const [what, text, from, to, figure] of [
    ['a class in the header', virtual(`${PAIR}, implicit $vgpr0`), 'vreg_64', 'vreg_64_align2', vgprs],
    ['a physical register that becomes live', virtual(PAIR), 'S_ENDPGM 0', 'S_ENDPGM 0, implicit $vgpr0', vgprs],
    [
      'a COPY, which shows that waits are still to come',
      mir(`bb.0:\n${LOAD}\nbb.1:\nS_ENDPGM 0`),
      'S_ENDPGM 0',
      '$sgpr0 = COPY $sgpr1\n    S_ENDPGM 0',
      ({ blocks }) => blocks[0].cycles,
    ],
  ] as const) {
    it(what, () => {
      const document = open(text);
      const [before] = costOfDocument(document);
      document.source = SourceText.of(text.replace(from, to));
      const fresh = costOfDocument(open(text.replace(from, to)));
      assert.notEqual(figure(fresh[0]), figure(before));
      assert.deepEqual(costOfDocument(document), fresh);
    });
  }
});
