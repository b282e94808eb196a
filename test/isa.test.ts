import assert from 'node:assert/strict';
import { Isa } from '../server/src/target/isa.ts';
import { Target } from '../server/src/target/target.ts';
import { isa, tablesText } from './support/isa.ts';

const opcode = (name) => isa.opcode(name) ?? assert.fail(`no opcode ${name}`);
const register = (name) => isa.register(name) ?? assert.fail(`no register ${name}`);
const classNamed = (name) => isa.registerClass(name) ?? assert.fail(`no class ${name}`);
const index = (name) => isa.subregisterIndex(name) ?? assert.fail(`no index ${name}`);
const gpu = (mcpu, mattr?) => Target.get(isa, { mcpu, mattr }) ?? assert.fail(`no GPU ${mcpu}`);

describe('instruction tables', () => {
  describe('the file', () => {
    it('refuses other text, another format and a file that is cut short', () => {
      assert.throws(() => new Isa(''), /Not an instruction table/);
      assert.throws(() => new Isa('---\nname: f\n'), /Not an instruction table/);
      assert.throws(() => new Isa(tablesText.replace(/tables \d/, 'tables 3')), /has format 3, not 1 or 2/);
      assert.throws(() => new Isa(tablesText.slice(0, 100_000)), /cut short/);
    });

    it('reads a copy with Windows line ends', () => {
      const copy = new Isa(tablesText.replaceAll('\n', '\r\n'));
      assert.equal(copy.llvmVersion, isa.llvmVersion);
      assert.equal(copy.opcode('S_NOP').operands[0].name, 'simm16');
    });

    it('decodes every opcode, class and GPU of LLVM 22', () => {
      const target = gpu('gfx900');
      assert.equal(isa.opcodeNames().length, 47_278);
      for (const name of isa.opcodeNames()) {
        const { operands, implicitDefs, implicitUses, e32, e64, mfmaBase } = opcode(name);
        assert.ok(![...implicitDefs, ...implicitUses].includes(undefined), name);
        for (const relative of [e32, e64, mfmaBase]) if (relative) opcode(relative);
        for (const operand of operands) assert.equal(Boolean(target.classOf(operand)), operand.classSlot >= 0, name);
      }
      assert.equal(isa.registerClasses().length, 896);
      for (const registerClass of isa.registerClasses())
        assert.equal(isa.registerClassById(registerClass.id), registerClass);
      for (const name of isa.gpuNames()) assert.ok(gpu(name).limits.totalVGPRs >= 256, name);
    });

    it('has a field for every flag in the file', () => {
      const flags = tablesText.match(/^flags .*/gm).flatMap((line) => line.split(' ').slice(2));
      for (const flag of new Set(flags)) assert.equal(isa.unknownOpcode[flag], false, flag);
    });

    it('finds only whole keys', () => {
      for (const name of ['', 'S_NO', 'S_NOP ', 'S_NOP\n', 's_nop', '~', 'constructor', 'é'])
        assert.equal(isa.opcode(name), undefined, name);
    });
  });

  describe('opcodes', () => {
    it('gives one object for a name', () => {
      assert.equal(opcode('S_NOP'), opcode('S_NOP'));
      assert.notEqual(opcode('S_NOP').id, opcode('S_BRANCH').id);
    });

    it('names operands, with their types and ties', () => {
      const dpp = opcode('V_MOV_B32_dpp');
      assert.equal(
        dpp.operands.map(({ name }) => name).join(' '),
        'vdst old src0 dpp_ctrl row_mask bank_mask bound_ctrl',
      );
      assert.equal(dpp.operands[1].tiedTo, 0);
      assert.equal(dpp.operandIndex('dpp_ctrl'), 3);
      assert.equal(dpp.operandIndex('src1'), -1);
      assert.equal(opcode('COPY').operandIndex(''), -1);
      assert.equal(opcode('V_MUL_F32_e32').operands[1].type, 'reg-imm-fp32');
      assert.ok(opcode('V_MFMA_F32_32X32X8F16_e64').operands[0].isEarlyClobber);
    });

    it('lists implicit operands', () => {
      assert.equal(opcode('V_ADDC_U32_e32').implicitUses.join(), '$vcc,$exec');
      assert.deepEqual(opcode('S_ADD_U32').implicitDefs, [isa.special.scc]);
    });

    for (const [flag, has, lacks] of [
      ['isBarrier', 'S_BRANCH', 'S_CBRANCH_SCC0'],
      ['isMeta', 'IMPLICIT_DEF', 'S_NOP'],
      ['isGeneric', 'G_AMDGPU_BUFFER_LOAD', 'COPY'],
      ['isTRANS', 'V_RCP_F32_e64', 'V_MUL_F32_e64'],
      ['isVMEM', 'IMAGE_LOAD_V1_V1_gfx12', 'DS_READ_B32'],
      ['isLdsDma', 'GLOBAL_LOAD_LDS_DWORD', 'GLOBAL_LOAD_DWORD'],
      ['isMFMA', 'V_SMFMAC_F32_16X16X32_F16_e64', 'V_ACCVGPR_WRITE_B32_e64'],
      ['isDGEMM', 'V_MFMA_F64_4X4X4F64_e64', 'V_MFMA_F32_4X4X1F32_e64'],
      ['isGfx940XDL', 'V_MFMA_F32_4X4X4F16_e64', 'V_MFMA_F32_4X4X1F32_e64'],
      ['isXdlWMMA', 'V_WMMA_F32_16X16X32_F16_w32_twoaddr', 'V_WMMA_F32_16X16X4_F32_w32_twoaddr'],
      ['isBufferSMEM', 'S_BUFFER_LOAD_DWORD_IMM', 'S_LOAD_DWORD_IMM'],
      ['isBufferInvalidate', 'BUFFER_WBINVL1', 'BUFFER_LOAD_DWORD_OFFSET'],
      ['isVOPD', 'V_DUAL_MOV_B32_e32_X_MOV_B32_e32_gfx11', 'V_MOV_B32_e32'],
      ['isDebug', 'DBG_VALUE', 'KILL'],
    ])
      it(`${flag} holds for ${has} and not for ${lacks}`, () => {
        assert.deepEqual([opcode(has)[flag], opcode(lacks)[flag]], [true, false]);
      });

    it('knows related opcodes', () => {
      assert.equal(opcode('V_ADD_F32_e32').e64, 'V_ADD_F32_e64');
      assert.equal(opcode('V_ADD_F32_e64').e32, 'V_ADD_F32_e32');
      assert.equal(opcode('V_FMA_F32_e64').e32, undefined);
      assert.equal(opcode('S_WAITCNT_soft').nonSoft, 'S_WAITCNT');
      assert.equal(opcode('V_MFMA_F32_32X32X8F16_mac_vgprcd_e64').mfmaBase, 'V_MFMA_F32_32X32X8F16_e64');
    });

    it('describes images and partial results', () => {
      const { isNSA, dataDwords, addressOperands, extraArgs, sampler, store } = opcode(
        'IMAGE_SAMPLE_C_V4_V3_nsa_gfx10',
      ).image;
      assert.deepEqual([isNSA, dataDwords, addressOperands, extraArgs, sampler, store], [true, 4, 3, 1, true, false]);
      assert.equal(opcode('S_NOP').image, undefined);
      assert.equal(opcode('V_CVT_SR_BF8_F32_e64').partialResult, 'fp8');
      assert.equal(opcode('V_CVT_F32_F16_e64').partialResult, undefined);
    });
  });

  describe('registers', () => {
    it('finds each of them by its units and by its name', () => {
      let count = 0;
      for (let first = 0; first < isa.unitCount; first++)
        for (const width of [1, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 32, 64]) {
          const found = isa.registerAt(first, first + width);
          if (!found) continue;
          assert.equal(isa.register(found.name), found);
          count++;
        }
      assert.equal(count, 21_259 - 1, 'LLVM also counts $noreg');
    });

    it('has no name for what LLVM has none', () => {
      for (const name of ['sgpr1_sgpr2', 'vgpr0_vgpr2', 'vgpr01', 'sgpr106', 'vgpr1024', 'VGPR0', 'vgpr', 'noreg', ''])
        assert.equal(isa.register(name), undefined, name);
    });

    it('describes them', () => {
      const facts = (name) =>
        ['shortName', 'bits', 'file', 'family', 'index'].map((key) => register(name)[key]).join(' ');
      assert.equal(facts('vgpr4_vgpr5_vgpr6_vgpr7'), 'v[4:7] 128 vgpr vgpr 4');
      assert.equal(facts('vgpr3_hi16'), 'v3.h 16 vgpr vgpr 3');
      assert.equal(facts('agpr1'), 'a1 32 agpr agpr 1');
      assert.equal(facts('ttmp2_ttmp3'), 'ttmp[2:3] 64 scalar ttmp 2');
      assert.equal(facts('vcc_hi'), 'vcc_hi 32 scalar vcc 1');
      assert.equal(facts('sgpr_null64'), 'sgpr_null64 64 scalar sgpr_null 0');
      assert.equal(facts('scc'), 'scc 1 scalar scc 0');
      assert.equal(facts('mode'), 'mode 32 other mode 0');
    });

    it('decides overlap', () => {
      assert.ok(register('vgpr0_vgpr1').overlaps(register('vgpr1_vgpr2')));
      assert.ok(!register('vgpr0_vgpr1').contains(register('vgpr1_vgpr2')));
      assert.ok(!register('vgpr0_lo16').overlaps(register('vgpr0_hi16')));
      assert.ok(!register('vgpr0').overlaps(register('agpr0')));
      assert.ok(isa.special.exec.contains(isa.special.execHi));
    });

    it('takes parts', () => {
      const quad = register('sgpr4_sgpr5_sgpr6_sgpr7');
      assert.equal(quad.subregister(index('sub2_sub3')), register('sgpr6_sgpr7'));
      assert.equal(quad.subregister(index('sub1_sub2')), undefined);
      assert.equal(quad.subregister(index('sub4')), undefined);
      assert.equal(register('vgpr0').subregister(index('sub0')), undefined);
      assert.equal(isa.special.vcc.subregister(index('sub1')), isa.special.vccHi);
      assert.equal(index('sub1').laneMask, 0xcn);
    });

    it('knows classes', () => {
      assert.ok(classNamed('sreg_32').contains(isa.special.m0));
      assert.ok(!classNamed('sreg_32_xm0').contains(isa.special.m0));
      assert.ok(!classNamed('vreg_64_align2').contains(register('vgpr1_vgpr2')));
      assert.ok(classNamed('sreg_32_xm0').isSubclassOf(classNamed('sreg_32')));
      assert.ok(!classNamed('sreg_32').isSubclassOf(classNamed('sreg_32_xm0')));
      assert.ok(!classNamed('vs_32').isAllocatable);
      assert.equal(classNamed('sgpr_64').members().length, 53);
    });

    it('judges a part of a class', () => {
      const quads = classNamed('vreg_128_align2');
      assert.ok(!quads.supports(index('sub4')));
      assert.ok(quads.partIsIn(index('sub2_sub3'), classNamed('vreg_64_align2')));
      assert.ok(!quads.partIsIn(index('sub1_sub2'), classNamed('vreg_64_align2')));
      assert.ok(!quads.partIsIn(index('sub1'), classNamed('sreg_32')));
    });

    it('knows what a call clobbers', () => {
      const mask = isa.registerMask('csr_amdgpu');
      const clobbered = ['vgpr39', 'vgpr40', 'vgpr40_vgpr41', 'vgpr47_vgpr48', 'vgpr56', 'vcc'].filter((name) =>
        mask.clobbers(register(name)),
      );
      assert.deepEqual(clobbered, ['vgpr39', 'vgpr47_vgpr48', 'vcc']);
    });
  });

  describe('names', () => {
    it('lists banks and flags', () => {
      assert.deepEqual(isa.registerBanks, ['agpr', 'sgpr', 'vcc', 'vgpr']);
      assert.ok(isa.operandTargetFlags.includes('amdgpu-rel32-lo'));
      assert.ok(isa.memoryTargetFlags.includes('amdgpu-noclobber'));
    });

    it('finds intrinsics, with a suffix only if they are overloaded', () => {
      assert.equal(isa.intrinsic('llvm.amdgcn.s.barrier').hasSideEffects, true);
      assert.equal(isa.intrinsic('llvm.amdgcn.workitem.id.x').hasSideEffects, false);
      assert.equal(isa.intrinsic('llvm.amdgcn.readfirstlane.i32').isConvergent, true);
      assert.equal(isa.intrinsic('llvm.amdgcn.workitem.id.x.i32'), undefined);
      assert.equal(isa.intrinsic('llvm.amdgcn.nothing'), undefined);
    });
  });

  describe('targets', () => {
    it('gives one object for a spec, and none for an unknown GPU', () => {
      assert.equal(gpu('gfx900'), gpu('gfx900'));
      assert.notEqual(gpu('gfx900').key, gpu('gfx900', '-xnack').key);
      assert.equal(Target.get(isa, { mcpu: 'gfx9000' }), undefined);
    });

    it('knows generations, of aliases and generic GPUs too', () => {
      const names = ['tahiti', 'gfx700', 'fiji', 'gfx942', 'gfx10-3-generic', 'gfx1150', 'gfx1250'];
      assert.deepEqual(
        names.map((name) => gpu(name).generation),
        [6, 7, 8, 9, 10, 11, 12],
      );
      assert.equal(Target.get(isa, { triple: 'amdgcn' }).generation, 6);
      assert.equal(Target.get(isa, { triple: 'amdgcn-amd-amdhsa' }).generation, 7);
      assert.equal(Target.get(isa, {}).name, 'generic');
    });

    for (const [mcpu, mattr, waveSize] of [
      ['', '', 64],
      ['', '+wavefrontsize32', 32],
      ['gfx900', '-wavefrontsize64', 64],
      ['gfx1010', '', 32],
      ['gfx1010', '+wavefrontsize64', 64],
      ['gfx1010', 'WavefrontSize64', 64],
      ['gfx1010', '-wavefrontsize32', 32],
      ['gfx1100', '-wavefrontsize32,+wavefrontsize64', 64],
      ['gfx1250', '', 32],
    ])
      it(`"${mcpu}" with "${mattr}" is wave${waveSize}`, () => assert.equal(gpu(mcpu, mattr).waveSize, waveSize));

    it('applies -mattr, with implied features', () => {
      assert.ok(gpu('gfx942').has('mai-insts'));
      assert.ok(!gpu('gfx942', '-mai-insts').has('mai-insts'));
      assert.ok(gpu('gfx942', '+gfx950-insts').has('permlane16-swap'));
      assert.ok(!gpu('gfx900', '+nonsense').has('nonsense'));
      const xnack = [gpu('gfx900'), gpu('gfx900', '-xnack'), gpu('gfx1100', '+xnack')].map((target) => target.xnack);
      assert.deepEqual(xnack, [true, false, false]);
    });

    it('varies classes with the GPU and the wave size', () => {
      const resultClass = (target, name) => target.classOf(opcode(name).operands[0]).name;
      assert.equal(resultClass(gpu('gfx900'), 'GLOBAL_LOAD_DWORDX2'), 'vreg_64');
      assert.equal(resultClass(gpu('gfx90a'), 'V_ADD_F64_e64'), 'vreg_64_align2');
      assert.equal(gpu('gfx1100').classOf(opcode('V_CMP_EQ_U32_e64').operands[0]).bits, 32);
      assert.equal(gpu('gfx1100', '+wavefrontsize64').classOf(opcode('V_CMP_EQ_U32_e64').operands[0]).bits, 64);
      assert.equal(gpu('gfx900').classOf(opcode('S_NOP').operands[0]), undefined);
    });

    it('counts MFMA passes', () => {
      const passes = (name) => ['gfx90a', 'gfx942', 'gfx950'].map((mcpu) => gpu(mcpu).latency(opcode(name)));
      assert.deepEqual(passes('V_MFMA_F32_32X32X8F16_e64'), [16, 8, 8]);
      assert.deepEqual(passes('V_MFMA_F64_16X16X4F64_e64'), [8, 8, 16]);
    });

    it('lowers opcodes', () => {
      assert.equal(gpu('gfx900').encoding(opcode('V_MOV_B32_e32')), opcode('V_MOV_B32_e32_vi'));
      assert.equal(gpu('gfx900').encoding(opcode('COPY')), opcode('COPY'));
      assert.equal(gpu('gfx900').encoding(opcode('S_DELAY_ALU')), undefined);
    });

    for (const [name, has, lacks] of [
      ['V_MFMA_F32_4X4X1F32_e64', 'gfx908 gfx942', 'gfx900 gfx1100'],
      ['V_MFMA_F32_16X16X32_F16_e64', 'gfx950', 'gfx942'],
      ['V_ADD_U32_e32', 'gfx900 gfx1200', 'tahiti fiji'],
      ['V_MOV_B32_dpp', 'fiji gfx1250', 'tahiti gfx700'],
      ['V_MOV_B32_dpp8_gfx10', 'gfx1030', 'gfx900 gfx1100'],
      ['V_DOT2_F32_F16', 'gfx906 gfx1030', 'gfx900 gfx1010'],
      ['S_DELAY_ALU', 'gfx1100', 'gfx900 gfx1030'],
      ['S_ADD_F32', 'gfx1150', 'gfx1100'],
      ['FLAT_LOAD_DWORD', 'gfx700 generic-hsa', 'tahiti'],
      ['EXP', 'gfx908', 'gfx90a gfx1250'],
      ['IMAGE_LOAD_V1_V2_nsa_gfx10', 'gfx1010', 'gfx900 gfx1100'],
      ['IMAGE_BVH_INTERSECT_RAY_nsa_gfx10', 'gfx1030', 'gfx1010'],
      ['V_DUAL_MOV_B32_e32_X_MOV_B32_e32_gfx11', 'gfx1100', 'gfx1030 gfx1200'],
    ])
      it(`${name} is on ${has}, not on ${lacks}`, () => {
        const supporting = `${has} ${lacks}`.split(' ').filter((mcpu) => gpu(mcpu).supports(opcode(name)));
        assert.equal(supporting.join(' '), has);
      });

    it('lets -mattr add an instruction', () => {
      assert.ok(gpu('gfx900', '+dot10-insts').supports(opcode('V_DOT2_F32_F16')));
      assert.ok(!gpu('gfx900', '+xnack,+dpp').supports(opcode('V_DOT2_F32_F16')));
    });

    it('has the limits of occupancy', () => {
      const vgprs = ({ limits }) => [limits.totalVGPRs, limits.vgprGranule, limits.maxWavesPerEU];
      assert.deepEqual(vgprs(gpu('gfx900')), [256, 4, 10]);
      assert.deepEqual(vgprs(gpu('gfx90a')), [512, 8, 8]);
      assert.deepEqual(vgprs(gpu('gfx1100')), [1536, 24, 16]);
      assert.deepEqual(vgprs(gpu('gfx1100', '+wavefrontsize64')), [768, 12, 16]);
    });
  });
});
