import assert from 'node:assert/strict';
import { contextOf, diagnose, mir } from '../support/analyse.ts';
import { DPP, DPP_CODE, WRITE } from '../support/samples.ts';

const successors = (body: string) =>
  contextOf(mir(body)).fn.blocks.map((block) => block.successors.map(({ number }) => number));
const codes = (text: string) =>
  diagnose(text)
    .filter(({ severity }) => severity === 'error' || severity === 'warning')
    .map(({ code, range }) => `${range.start.line + 1} ${code}`);

describe('successors', () => {
  it('are the blocks named, then the next one unless a barrier ends the block', () => {
    const body = 'bb.0:\nS_CBRANCH_SCC1 %bb.7, implicit $scc\nbb.3:\nbb.2:\nS_BRANCH %bb.0\nbb.7:\nS_ENDPGM 0\nbb.8:';
    assert.deepEqual(successors(body), [[7, 3], [2], [0], [], []]);
  });

  it("leave out a PHI's blocks, and are not inferred once a list is written", () => {
    assert.deepEqual(successors('bb.0:\nsuccessors:\nbb.1:\n%0:sgpr_32 = PHI %1, %bb.0\nbb.2:'), [[], [2], []]);
    assert.deepEqual(successors('bb.0:\nsuccessors: %bb.1\nsuccessors: %bb.0(0x1)\nbb.1:'), [[1, 0], []]);
  });
});

describe('a function', () => {
  it('knows the members of its bundles', () => {
    const { fn } = contextOf(mir('BUNDLE {\nS_NOP 0\nS_NOP 1\n}\nS_NOP 2'));
    assert.deepEqual(
      fn.instructions.map(({ bundle }) => bundle?.index),
      [undefined, 0, 0, undefined],
    );
  });

  it('reads an implicit $vcc as $vcc_lo in wave32 only', () => {
    const body = 'S_CBRANCH_VCCZ %bb.0, implicit $vcc';
    const read = (rest) =>
      contextOf(mir(body, { mcpu: 'gfx1030', ...rest })).fn.instructions[0].operation.reads[0].register.name;
    assert.deepEqual([read({}), read({ mattr: '+wavefrontsize64' })], ['vcc_lo', 'vcc']);
  });

  it('reads %vgpr0 as a physical register only in the 2017 spelling', () => {
    const kind = (body: string) => contextOf(mir(body)).fn.instructions[0].operation.operands[0].kind;
    assert.equal(kind('%vgpr0 = V_MOV_B32_e32 0, implicit %exec'), 'physical');
    assert.equal(kind('%vgpr0:vgpr_32 = IMPLICIT_DEF'), 'virtual');
  });

  it('skips a comment of several lines', () => {
    assert.deepEqual(codes(mir(`${WRITE} /* a\nS_NOP 7 b\n*/\n${DPP}\nS_ENDPGM 0`)), [`9 ${DPP_CODE}`]);
  });
});

describe('a broken line', () => {
  const rest = `${WRITE}\n${DPP}\nS_ENDPGM 0`;

  for (const [line, code] of [
    ['$sgpr0 = S_MOV_B32 $', 'syntax-error'],
    ['$sgpr0 = S_MOV_B33 0', 'unknown-opcode'],
    ['$sgpr0 = S_MOV_B32 $sgpr999', 'unknown-register'],
    ['}', 'bundle-syntax'],
  ]) {
    it(`${line} costs one error, and the rest is checked`, () => {
      assert.deepEqual(codes(mir(`${line}\n${rest}`)), [`6 syntax/${code}`, `8 ${DPP_CODE}`]);
    });
  }

  it('that opens a bundle or labels a block gets no second error', () => {
    assert.deepEqual(codes(mir('BUNDLE $ {\nS_NOP 0\n}\nS_ENDPGM 0')), ['6 syntax/syntax-error']);
    assert.deepEqual(codes(mir('bb.0:\nS_BRANCH %bb.1\nbb1:\nS_ENDPGM 0')), ['7 syntax/syntax-error']);
  });

  it('that defines a virtual register spares its uses', () => {
    const text = mir('%0:sreg_32 = S_MOV_B32 1 2\n%1:sreg_32 = S_MOV_B32 %0\nS_ENDPGM 0', {
      header: 'tracksRegLiveness: true',
    });
    assert.deepEqual(codes(text), ['7 syntax/syntax-error']);
  });

  it('in the header spares the other keys and the body', () => {
    const text = mir(rest, { header: 'registers: [ { id: 0\ntracksRegLiveness: false' });
    assert.deepEqual(codes(text), ['4 syntax/syntax-error', `9 ${DPP_CODE}`]);
    assert.equal(contextOf(text).fn.name, 'example');
  });
});
