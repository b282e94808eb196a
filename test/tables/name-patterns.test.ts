import assert from 'node:assert/strict';
import * as patterns from '../../server/src/target/name-patterns.ts';
import { isas, RELEASES } from './support.ts';

const { spellingsOf, ...tests } = patterns;

for (const release of RELEASES)
  describe(`patterns on opcode names, in LLVM ${release}`, () => {
    const isa = isas[release];

    it('each match an opcode', () => {
      const named = isa.opcodeNames().map((name) => ({ name }) as never);
      assert.deepEqual(
        Object.keys(tests).filter((pattern) => !named.some(tests[pattern])),
        [],
      );
    });

    it('find each kind of other spelling', () => {
      for (const [name, other] of [
        ['DS_READ_B32', 'DS_READ_B32_gfx9'],
        ['V_ADD_F16_t16_e32', 'V_ADD_F16_fake16_e64'],
        ['V_ASHRREV_I16_e64', 'V_ASHRREV_I16_opsel_e64'],
        ['V_LSHLREV_B64_e64', 'V_LSHLREV_B64_pseudo_e64'],
        ['BUFFER_ATOMIC_ADD_OFFEN_RTN', 'BUFFER_ATOMIC_ADD_VBUFFER_OFFEN_RTN'],
      ]) {
        assert.ok(isa.opcode(other), other);
        assert.ok(spellingsOf(isa.opcode(name)).includes(other), name);
      }
    });
  });
