import assert from 'node:assert/strict';
import { mir } from '../support/analyse.ts';
import { assertFix, findings } from './support.ts';

const VALUES = { s1: 's1', s16: 's16', s32: 's32', s64: 's64', p1: 'p1', p3: 'p3', v2: '<2 x s16>', v4: '<4 x s16>' };
const DEFINITIONS = Object.entries(VALUES).map(([name, type]) => `%${name}:_(${type}) = G_IMPLICIT_DEF`);
const file = (...lines: string[]) => mir([...DEFINITIONS, ...lines, 'S_ENDPGM 0'].join('\n'));

/** By rule: an instruction with its wrong and its right part in braces, and the text that is blamed. */
const CASES = {
  'generic-type-mismatch': [
    ['%0:_(s32) = G_ADD %s32, {%s64|%s32}', '%s64'],
    ['%0:_({s64|s32}) = G_ADD %s32, %s32', '%0:_(s64)'],
    ['%0:_(s64) = G_SHL {%s32|%s64}, %s32', '%s32'],
    ['%0:_(s96) = G_MERGE_VALUES %s32, %s32, {%v2|%s32}', '%v2'],
    ['%0:_(s32), %1:_({p3|s32}) = G_UNMERGE_VALUES %s64', '%1:_(p3)'],
  ],
  'generic-size': [
    ['%0:_({s32|s64}) = G_SEXT %s32', '%0:_(s32)'],
    ['%0:_({s32|<2 x s32>}) = G_ANYEXT %v2', '%v2'],
    ['%0:_(s32) = G_FCONSTANT {double|float} 1.0', 'double 1.0'],
    ['%0:_(s32) = G_SEXT_INREG %s32, {32|31}', '32'],
    ['%0:_(s32) = G_BITCAST {%s32|%v2}', '%0:_(s32)'],
    ['%0:_(<2 x s16>) = G_BUILD_VECTOR %s16{|, %s16}', '%0:_(<2 x s16>)'],
    ['%0:_(<4 x s16>) = {G_BUILD_VECTOR|G_CONCAT_VECTORS} %v2, %v2', '%0:_(<4 x s16>)'],
    ['%0:_(<2 x s16>) = G_BUILD_VECTOR_TRUNC {%s16, %s16|%s32, %s32}', '%s16'],
    ['%0:_(s32), %1:_(s32) = G_UNMERGE_VALUES {%v2|%v4}', '%v2'],
    ['%0:_(s32) = G_EXTRACT %s64, {33|32}', '33'],
    ['%0:_(s64) = G_INSERT %s64, {%p1|%s32}, 0', '%p1'],
    ['%0:_(<2 x s16>) = G_EXTRACT_SUBVECTOR %v4, {1|2}', '1'],
    ['%0:_(s16) = G_EXTRACT_VECTOR_ELT %v2, {%s64|%s32}', '%s64'],
    ['%0:_(<2 x s16>) = G_SHUFFLE_VECTOR %v2, %v2, shufflemask(undef, {4|3})', 'shufflemask(undef, 4)'],
    ['%0:_({s1|<2 x s1>}) = G_ICMP intpred(eq), %v2, %v2', '%v2'],
    ['%0:_(<2 x s16>) = G_LSHR %v2, {%s16|%v2}', '%s16'],
  ],
  'generic-pointer': [
    ['%0:_(p3) = G_PTR_ADD %p3, {%s64|%s32}', '%s64'],
    ['%0:_(s64) = {G_BITCAST|G_PTRTOINT} %p1', '%0:_(s64)'],
    ['%0:_({p1|p0}) = G_ADDRSPACE_CAST %p1', '%0:_(p1)'],
    ['%0:_(s32) = G_TRUNC {%p1|%s64}', '%p1'],
  ],
  'generic-memory-operand': [
    ['G_STORE %s16, %p1 :: (store ({s32|s8}), addrspace 1)', '(store (s32), addrspace 1)'],
    ['%0:_(s32) = G_ZEXTLOAD %p1 :: (load ({s32|s16}), addrspace 1)', '(load (s32), addrspace 1)'],
    ['%0:_(s32) = G_LOAD %p1 :: (load {release|acquire} (s32))', '(load release (s32))'],
    ['G_MEMSET %p3, %s16, %s32, 0 :: (store (s8), addrspace {1|3})', '(store (s8), addrspace 1)'],
  ],
  'generic-operand': [
    ['%0:_(s64) = G_MERGE_VALUES %s32, {1|%s32}', '1'],
    ['%0:_(s1) = G_IS_FPCLASS %s32, {1024|1023}', '1024'],
    ['%0:vgpr_32{|(s32)} = G_FNEG %s32', '%0:vgpr_32'],
  ],
  'generic-register-use': [['%0:_(s32) = COPY {%s64.sub0|%s32}', '%s64.sub0']],
  'copy-type-mismatch': [
    ['%0:_(s32) = COPY {%p3|%s32}', '%p3'],
    ['{$vgpr0|$sgpr0_sgpr1} = COPY %s1', '%s1'],
    ['{%0:vgpr_32|$vgpr0} = COPY %s16', '%s16'],
  ],
};

describe('GlobalISel', () => {
  for (const [rule, cases] of Object.entries(CASES)) {
    it(`${rule} blames one operand, and spares the right twin`, () => {
      for (const [template, blamed] of cases) {
        const [wrong, right] = ['$1', '$2'].map((part) => template!.replace(/\{(.*)\|(.*)\}/, part));
        assert.deepEqual(findings(file(wrong!)), [`error ${rule}: ${blamed}`], wrong);
        assert.deepEqual(findings(file(right!)), [], right);
      }
    });
  }

  it('converts a source, or retypes a result at every mention', () => {
    assertFix(
      file('%0:_(s32) = G_ADD %s32, %s64(s64)'),
      file('%1:_(s32) = G_TRUNC %s64', '%0:_(s32) = G_ADD %s32, %1'),
    );
    const sum = (type: string) => file(`%0:_(${type}) = G_ADD %s32, %s32`, `S_NOP 0, implicit %0(${type})`);
    assertFix(sum('s64'), sum('s32'));
  });

  it('passes physical registers through copies', () => {
    assertFix(
      file('$vgpr0 = G_ADD $sgpr0, %v2'),
      file('%1:_(<2 x s16>) = COPY $sgpr0', '%0:_(<2 x s16>) = G_ADD %1, %v2', '$vgpr0 = COPY %0'),
    );
  });

  it('asks once for a bank, and gives it in the header too', () => {
    const banked = (bank: string) =>
      mir(`%0:${bank}(s32) = G_IMPLICIT_DEF\nS_ENDPGM 0, implicit %0`, {
        header: `regBankSelected: true\nregisters:\n  - { id: 0, class: ${bank} }`,
      });
    assert.deepEqual(findings(banked('_')), ['error missing-register-bank: %0:_(s32)']);
    assertFix(banked('_'), banked('vgpr'));
  });

  it('says once that a selected function is not', () => {
    const body = DEFINITIONS.join('\n');
    assert.deepEqual(findings(mir(body, { header: 'selected: true' })), ['error generic-after-select: G_IMPLICIT_DEF']);
    assert.deepEqual(findings(mir(body, { header: 'selected: true\nfailedISel: true' })), []);
  });
});
