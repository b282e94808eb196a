import assert from 'node:assert/strict';
import { Target } from '../../server/src/target/target.ts';
import { differencesBetween, mentionsIn } from '../../tools/tables/differences.ts';
import { nameTypes } from '../../tools/tables/name-types.ts';
import { isas, read } from './support.ts';

const withOpcodes = (isa, keeps) =>
  Object.assign(Object.create(isa), { opcodeNames: () => isa.opcodeNames().filter(keeps) });

describe('the tables of LLVM 23', () => {
  const isa = isas[23];
  const operands = (name) => isa.opcode(name).operands.map((operand) => operand.name);

  it('hold all that it has', () => {
    const lists = [isa.opcodeNames(), isa.gpuNames(), isa.featureNames(), isa.registerClassNames()];
    assert.deepEqual(
      lists.map(({ length }) => length),
      [55_722, 81, 294, 889],
    );
  });

  it('have its operand lists', () => {
    assert.deepEqual(operands('GLOBAL_LOAD_LDS_DWORD'), ['vaddr', 'offset', 'cpol', 'IsAsync']);
    assert.equal(operands('SUBREG_TO_REG').length, 3);
    assert.equal(isa.opcode('V_PK_ADD_F64').operands[2].type, 'reg-imm-v2fp64');
  });

  it('know the new GPUs', () => {
    const [gfx1170, gfx1310] = ['gfx1170', 'gfx1310'].map((mcpu) => Target.get(isa, { mcpu }));
    assert.deepEqual([gfx1170.generation, gfx1310.generation, gfx1310.waveSizes], [11, 13, [32, 64]]);
    assert.equal(gfx1310.encoding(isa.opcode('S_NOP')).name, 'S_NOP_gfx13');
    assert.equal(gfx1310.supports(isa.opcode('V_MFMA_F32_4X4X1F32_e64')), false);
  });

  it('choose register classes by GPU', () => {
    const [vdst] = isa.opcode('GLOBAL_LOAD_DWORDX2').operands;
    const classes = ['gfx900', 'gfx942'].map((mcpu) => Target.get(isa, { mcpu }).classOf(vdst).name);
    assert.deepEqual(classes, ['vreg_64', 'av_64_align2']);
  });
});

describe('the types of names', () => {
  it('are those of the tables; if not, run `npm run tables:names`', () => {
    // All opcodes would take seconds.
    const inSample = (name) => /^(?:[ACT]|S_|V_W)/.test(name);
    const generated = nameTypes(Object.values(isas).map((isa) => withOpcodes(isa, inSample)));
    const names = (text) => text.match(/(?<=').*(?=')/g).filter((name) => inSample(name) || /^[a-z\d]/.test(name));
    assert.deepEqual(names(read('names.d.ts')), names(generated));
  });
});

describe('the differences between two tables', () => {
  const sample = (isa) => withOpcodes(isa, (name) => /^(?:GLOBAL_LOAD_LDS_DWORD$|TENSOR_LOAD|ASYNC|S_NOP)/.test(name));
  let differences;
  before(() => {
    differences = differencesBetween(sample(isas[22]), sample(isas[23]));
  });
  const changesOf = (wanted) => differences.filter(({ name }) => name === wanted).map(({ change }) => change);

  it('are what was added, removed and changed', () => {
    assert.deepEqual(['ASYNCMARK', 'gfx1310', 'tgsplit', 'S_NOP'].map(changesOf), [
      ['added'],
      ['added'],
      ['removed'],
      [],
    ]);
    assert.ok(changesOf('GLOBAL_LOAD_LDS_DWORD').includes('operands +IsAsync:unknown'));
    assert.match(changesOf('gfx1200').join(), /\+real-true16/);
    assert.deepEqual(differencesBetween(sample(isas[23]), sample(isas[23])), []);
  });

  it('are found in source text', () => {
    const source = "oneOf('S_NOP TENSOR_LOAD_TO_LDS')\n'ASYNCMARK'\ntarget.has('tgsplit')";
    assert.deepEqual(mentionsIn(source, differences), [
      { line: 1, name: 'TENSOR_LOAD_TO_LDS' },
      { line: 3, name: 'tgsplit' },
    ]);
  });
});
