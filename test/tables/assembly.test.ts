import assert from 'node:assert/strict';
import { AsmTable } from '../../server/src/target/asm-table.ts';
import { Target } from '../../server/src/target/target.ts';
import { isas, read, RELEASES } from './support.ts';

for (const release of RELEASES)
  describe(`the assembly tables of LLVM ${release}`, () => {
    const isa = isas[release];
    const table = new AsmTable(read(`llvm-${release}.asm.txt`));
    const forms = (mnemonic, mcpu) => table.formsOf(mnemonic, Target.get(isa, { mcpu }));
    const spell = ({ opcode, mnemonic, suffix, syntax }) => {
      const operand = ({ keyword, positions, isOptional }) =>
        `${keyword ?? ''}$${positions.map((at) => opcode.operands[at].name).join('+')}${isOptional ? '?' : ''}`;
      return [mnemonic + suffix, ...syntax.map((word) => word.text ?? operand(word))].join(' ');
    };
    const asmString = (name, mcpu) => spell(table.formOf(Target.get(isa, { mcpu }).encoding(isa.opcode(name))));

    it('give the forms of a mnemonic that a GPU has', () => {
      const suffixes = (mcpu) => forms('v_add_f32', mcpu).map(({ suffix }) => suffix);
      assert.deepEqual(suffixes('gfx900').sort(), ['_dpp', '_e32', '_e64', '_sdwa']);
      assert.deepEqual(suffixes('gfx700').sort(), ['_e32', '_e64']);
      assert.deepEqual(forms('v_mfma_f32_4x4x1f32', 'gfx900'), []);
      assert.deepEqual(forms('v_no_such', 'gfx900'), []);
    });

    it('follow an alias only on the GPUs that have it', () => {
      const meaning = (alias, mcpu) => [...new Set(forms(alias, mcpu).map(({ mnemonic }) => mnemonic))];
      assert.deepEqual(meaning('s_load_dwordx2', 'gfx1100'), ['s_load_b64']);
      assert.deepEqual(meaning('ds_read_b32', 'gfx1200'), ['ds_load_b32']);
      assert.deepEqual(meaning('v_mfma_f32_32x32x8f16', 'gfx942'), ['v_mfma_f32_32x32x8_f16']);
      assert.deepEqual(meaning('v_accvgpr_read', 'gfx942'), ['v_accvgpr_read_b32']);
      assert.deepEqual(meaning('ds_load_b32', 'gfx942'), []);
    });

    it('give the order and syntax of operands', () => {
      assert.equal(asmString('V_ADD_F32_e64', 'gfx900'), 'v_add_f32_e64 $vdst , $src0 , $src1 clamp$clamp? mul:$omod?');
      assert.equal(asmString('V_CNDMASK_B32_e32', 'gfx1030'), 'v_cndmask_b32_e32 $vdst , $src0 , $src1 , vcc');
      assert.equal(asmString('S_WAITCNT', 'gfx900'), 's_waitcnt $simm16');
      assert.equal(
        asmString('GLOBAL_STORE_DWORD', 'gfx1030'),
        'global_store_dword $vaddr , $vdata , off offset:$offset? glc$cpol?',
      );
      assert.equal(
        spell(forms('v_dual_mov_b32::v_dual_add_f32', 'gfx1100')[0]),
        'v_dual_mov_b32::v_dual_add_f32 $vdstX , $src0X :: $vdstY , $src0Y , $vsrc1Y',
      );
    });

    it('lead from a real opcode to its pseudos', () => {
      const target = Target.get(isa, { mcpu: 'gfx1100' });
      const [{ opcode }] = table.formsOf('s_and_b64', target);
      assert.deepEqual(
        table.pseudosOf(opcode, target).map(({ name }) => name),
        ['S_AND_B64'],
      );
    });

    it('have a form and a way back for what GPUs of five families encode', () => {
      const pseudos = isa
        .opcodeNames()
        .filter((_, at) => at % 29 === 0)
        .map((name) => isa.opcode(name));
      for (const target of ['gfx700', 'gfx942', 'gfx1030', 'gfx1100', 'gfx1250'].map((mcpu) =>
        Target.get(isa, { mcpu }),
      ))
        for (const pseudo of pseudos.filter((each) => each.isPseudo && target.supports(each))) {
          const real = target.encoding(pseudo);
          // `supports` passes the SDWA comparisons on every GPU; the rules go by the feature.
          if (real.isPseudo || (real.isSDWA && !target.has('sdwa'))) continue;
          const form = table.formOf(real);
          assert.ok(form && table.formsOf(form.mnemonic, target).includes(form), `${real.name} on ${target.name}`);
          assert.ok(table.pseudosOf(real, target).includes(pseudo), pseudo.name);
          assert.ok(!form.syntax.some(({ positions }) => positions?.includes(-1)), real.name);
        }
    });
  });
