import assert from 'node:assert/strict';
import fc from 'fast-check';
import { INSTR_CHECKS } from '../../server/src/rules/index.ts';
import { OpcodeChecks } from '../../server/src/rules/operation/opcode-checks.ts';
import { Scope } from '../../server/src/rules/operation/scope.ts';
import { InstrVerifier } from '../../server/src/rules/operation/verifier.ts';
import { getOrCreate } from '../../server/src/support/get-or-create.ts';
import { mir, open } from '../support/analyse.ts';

const CLASSES = ['vgpr_32', 'sreg_32', 'vreg_64', 'vreg_64_align2', 'agpr_32', 'sreg_64'];
const REGISTERS =
  '$vgpr0 $vgpr1 $sgpr0 $sgpr1 $agpr0 $vgpr0_vgpr1 $vgpr1_vgpr2 $src_scc %0 %1 %2 %3 %3.sub1 %3.sub2 %4';
const register = fc.constantFrom(...REGISTERS.split(' '));
const number = fc.constantFrom('0', '0', '1', '4', '100', '70000');
const OPERANDS = { r: register, n: number, s: fc.oneof(register, number) };
const FORMS = [
  '<r> = V_ADD_U32_e64 <s>, <s>, <n>, implicit $exec',
  '<r> = V_FMAC_F32_e32 <s>, <r>, <r>, implicit $mode, implicit $exec',
  '<r> = S_ADD_U32 <s>, <s>, implicit-def $scc',
  '<r> = GLOBAL_LOAD_DWORD <r>, <n>, <n>, implicit $exec',
  'DS_WRITE2_B32_gfx9 <r>, <r>, <r>, <n>, 0, 0, implicit $exec',
  'S_NOP <n>, implicit <r>',
];
const line = fc.constantFrom(...FORMS).chain((form) => {
  const parts = form.split(/<(\w)>/).map((part, at) => (at % 2 ? OPERANDS[part] : fc.constant(part)));
  return fc.tuple(...parts).map((texts) => texts.join(''));
});

describe('the checks that are skipped for operands that passed before', () => {
  for (const mcpu of ['gfx908', 'gfx942', 'gfx1100']) {
    it(`would have found nothing on ${mcpu}`, () => {
      const declarations = CLASSES.map((name, id) => `%${id}:${name} = IMPLICIT_DEF`);
      const document = open(mir([...declarations, ...fc.sample(line, { seed: 1, numRuns: 6000 })].join('\n')), {
        mcpu,
      });
      const context = document.contextOf(document.outline.functions[0]!);
      const { target, fn } = context;
      const concerning = (opcode) =>
        INSTR_CHECKS.filter(
          ({ rules, concerns }) => (rules[0].appliesTo?.(target) ?? true) && (concerns?.(opcode, target) ?? true),
        );
      const [kept, lists] = [new Map(), new Map()];
      const anew = (opcode) => new OpcodeChecks(opcode, getOrCreate(lists, opcode, concerning));
      const remembering = new InstrVerifier(new Scope(context), target, (opcode) => getOrCreate(kept, opcode, anew));
      const fresh = new InstrVerifier(new Scope(context), target, anew);
      let skipped = 0;
      for (const { operation } of fn.instructions) {
        const codesOf = (verifier) => verifier.verify(operation).map(({ rule }) => rule.code);
        const expected = codesOf(fresh);
        if (kept.get(operation.opcode)?.havePassed(fresh)) skipped++;
        assert.deepEqual(codesOf(remembering), expected, operation.text);
      }
      assert.ok(skipped > 300, `${skipped}`);
    });
  }
});
