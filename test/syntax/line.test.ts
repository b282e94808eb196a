import assert from 'node:assert/strict';
import { parseLine } from '../../server/src/frontend/mir/line.ts';

function instruction(text: string) {
  const { statements, error } = parseLine(text);
  assert.equal(error, undefined);
  return statements[0];
}

describe('the line parser', () => {
  it('reads every form of operand', () => {
    const forms = {
      'killed renamable $vgpr0': 'register',
      'undef %12.sub0:vreg_64': 'register',
      '%name:_(<2 x s16>)': 'register',
      'implicit $vgpr0(tied-def 0)': 'register',
      _: 'register',
      '-7': 'immediate',
      'i1 true': 'integer-constant',
      'half 0xH3C00': 'float-constant',
      'float -1.500000e+00': 'float-constant',
      '%bb.3.for.body': 'block',
      '%stack.0.x': 'stack',
      '%fixed-stack.1': 'fixed-stack',
      '%const.0 + 4': 'const',
      '%jump-table.0': 'jump-table',
      'target-flags(amdgpu-rel32-lo) @"a, b" - 4': 'global',
      '&"s_nop 0 ; x"': 'symbol',
      '%subreg.sub0': 'subreg',
      'intrinsic(@llvm.amdgcn.s.nop)': 'form',
      'shufflemask(0, undef)': 'form',
      'blockaddress(@f, %ir-block.1) + 2': 'form',
      '<mcsymbol .Lpost>': 'form',
      '!DIExpression(DW_OP_constu, 1)': 'metadata',
      '.id0_VALU_DEP_1': 'mnemonic',
      csr_amdgpu: 'word',
    };
    const text = `OP ${Object.keys(forms).join(' /* a, b */, ')}, debug-location !3 ; comment`;
    const read = instruction(text).operands.map(({ kind, from, to }) => [text.slice(from, to), kind]);
    assert.deepEqual(read, Object.entries(forms));
  });

  it('keeps 64-bit immediates exact', () => {
    const { operands } = instruction('OP 9007199254740993, -9223372036854775808, 18446744073709551615, 5');
    assert.deepEqual(
      operands.map(({ value }) => value),
      [9007199254740993n, -(2n ** 63n), 2n ** 64n - 1n, 5],
    );
    assert.match(parseLine('OP 18446744073709551616').error.message, /64 bits/);
  });

  it('reads memory operands, in the 2020 spelling too', () => {
    const { memory } = instruction(
      'OP :: (volatile "amdgpu-noclobber" load store syncscope("agent") seq_cst monotonic (<2 x p3>) on %ir.p + 8, align 4, !tbaa !1, addrspace 1), ' +
        '(store 8 into `double addrspace(3)* undef` - 4)',
    );
    const facts = memory.map((each) => [
      each.loads,
      each.stores,
      each.bits,
      each.offset,
      each.addressSpace,
      each.ordering,
    ]);
    assert.deepEqual(facts, [
      [true, true, 64, 8, 1, 'seq_cst'],
      [false, true, 64, -4, 0, undefined],
    ]);
  });

  it('takes several statements on a line, and a CFI directive with its commas', () => {
    assert.deepEqual(
      parseLine('bb.1 (align 4): BUNDLE { S_NOP 0').statements.map(({ kind }) => kind),
      ['label', 'instruction', 'instruction'],
    );
    assert.equal(instruction('frame-setup CFI_INSTRUCTION escape 0x0f, 0x09, debug-location !1').operands.length, 1);
  });

  for (const [text, message, fixedText] of [
    ['OP $sgpr0 $sgpr1', /Expected ','/, 'OP $sgpr0, $sgpr1'],
    ['OP 0x10', /decimal/, 'OP 16'],
    ['$sgpr0 OP', /Expected '='/, '$sgpr0 = OP'],
    ['bb.1', /Expected ':'/, 'bb.1:'],
    ['# note', /start with ';'/, '; note'],
    ['OP :: (load (s32) into %ir.p)', /'from'/, 'OP :: (load (s32) from %ir.p)'],
    ['OP\u00a01', /U\+00A0/],
    ['OP 1.0', /bit pattern/],
    ['OP &"open', /never closed/],
  ]) {
    it(`names the cause in ${JSON.stringify(text)}`, () => {
      const { error } = parseLine(text);
      assert.match(error.message, message);
      const { start, end, replacement } = error;
      assert.equal(
        replacement === undefined ? undefined : text.slice(0, start) + replacement + text.slice(end),
        fixedText,
      );
    });
  }
});
