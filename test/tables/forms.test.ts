import assert from 'node:assert/strict';
import { Isa } from '../../server/src/target/isa.ts';
import { Target } from '../../server/src/target/target.ts';
import { isas, read } from './support.ts';

/** Format 1 is format 2 without the `forms` section and without each opcode's key into it. */
const format1 = read('llvm-22.txt')
  .replace('tables 2', 'tables 1')
  .replace(/^forms .*\n/gm, '')
  .replace(/^(op \S+ \S+ \S+) \S+/gm, '$1');
const old = new Isa(format1);
const STRIDE = 13;

describe('the forms of an opcode', () => {
  const sources = { 'LLVM 22': isas[22], 'LLVM 23': isas[23], 'format 1': old };
  for (const [title, isa] of Object.entries(sources))
    it(`are known in ${title}`, () => {
      const forms = (name) => isa.opcode(name).forms;
      assert.equal(forms('V_SUB_F32_e32').commuted, 'V_SUBREV_F32_e32');
      assert.equal(forms('V_CMP_GE_U32_e32').commuted, 'V_CMP_LE_U32_e32');
      assert.equal(forms('V_ADD_F32_e32').commuted, undefined);
      assert.deepEqual(
        ['S_CMPK_LT_U32', 'S_CMPK_LT_I32', 'S_MOVK_I32'].map((name) => [
          forms(name).literalForm,
          forms(name).sopkIsZext,
        ]),
        [
          ['S_CMP_LT_U32', true],
          ['S_CMP_LT_I32', false],
          ['S_MOV_B32', false],
        ],
      );
      assert.equal(forms('V_MFMA_F32_4X4X1F32_e64').otherAccumulator, 'V_MFMA_F32_4X4X1F32_vgprcd_e64');
      assert.equal(forms('V_MFMA_F32_4X4X1F32_vgprcd_e64').otherAccumulator, 'V_MFMA_F32_4X4X1F32_e64');
      assert.deepEqual(forms('V_DUAL_FMAMK_F32_X_MOV_B32_e32_gfx11').components, ['V_FMAMK_F32', 'V_MOV_B32_e32']);
      assert.deepEqual(forms('BUFFER_LOAD_DWORDX2_IDXEN').buffer, {
        addressing: 'idxen',
        hasFormat: false,
        elements: 2,
        widths: ['', 'X2', 'X3', 'X4'].map((width) => `BUFFER_LOAD_DWORD${width}_IDXEN`),
      });
      assert.equal(forms('TBUFFER_LOAD_FORMAT_XY_OFFEN').buffer.hasFormat, true);
      assert.equal(forms('GLOBAL_LOAD_DWORD').buffer, undefined);
      assert.deepEqual(forms('DS_READ_U16_t16').d16, ['DS_READ_U16_D16', 'DS_READ_U16_D16_HI']);
      assert.deepEqual(forms('FLAT_LOAD_SBYTE_D16_t16_SADDR').d16, [
        'FLAT_LOAD_SBYTE_D16_SADDR',
        'FLAT_LOAD_SBYTE_D16_HI_SADDR',
      ]);
      assert.equal(forms('IMAGE_LOAD_V1_V2_gfx11').masked[2], 'IMAGE_LOAD_V3_V2_gfx11');
    });
});

describe('tables of format 1', () => {
  it('give what format 2 gives', () => {
    const facts = (isa, name) => {
      const opcode = isa.opcode(name);
      const { commuted, literalForm, sopkIsZext, otherAccumulator, components, d16, masked, buffer } = opcode.forms;
      // What the rules ask, of the opcodes that they ask it of.
      const swaps = opcode.isPseudo && opcode.isCommutable && name.endsWith('_e32');
      const halves = ['V_MOV_B32_e32', 'V_FMAMK_F32'].map((half) => components?.filter((each) => each === half).length);
      return [
        [opcode.operands, opcode.image, opcode.size, Target.get(isa, { mcpu: 'gfx1100' }).supports(opcode)],
        [swaps && commuted, halves, buffer?.addressing, buffer?.hasFormat, d16],
        opcode.operandIndex('dmask') >= 0 && opcode.operandIndex('vdata') >= 0 && masked,
        opcode.isPseudo && [literalForm, sopkIsZext, otherAccumulator],
      ];
    };
    assert.deepEqual(old.opcodeNames(), isas[22].opcodeNames());
    for (const name of old.opcodeNames().filter((name, at) => at % STRIDE === 0))
      assert.deepEqual(facts(old, name), facts(isas[22], name), name);
  });

  it('give forms to an opcode that the shipped tables lack', () => {
    const own = new Isa(format1.replace('\nop BUFFER_LOAD_SBYTE_OFFEN ', '\nop BUFFER_LOAD_SBYTE_OFFEN2 '));
    assert.equal(own.opcode('BUFFER_LOAD_SBYTE_OFFEN2').forms.buffer.addressing, 'offen');
  });
});
