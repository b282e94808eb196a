import assert from 'node:assert/strict';
import { loopsOf } from '../../server/src/analysis/loops.ts';
import { buildFix } from '../../server/src/fixes/fix.ts';
import { asMir } from '../../server/src/frontend/mir/mir-function.ts';
import { printOperand } from '../../server/src/frontend/mir/print.ts';
import {
  buildMI,
  immediateOperand,
  memOperand,
  physicalOperand,
  virtualOperand,
} from '../../server/src/mir/build-mi.ts';
import { FunctionBuilder } from '../../server/src/mir/function-builder.ts';
import { NO_INFO } from '../../server/src/mir/function-info.ts';
import { MachineFunction } from '../../server/src/mir/machine-function.ts';
import { RegisterFlag } from '../../server/src/mir/operand.ts';
import { Target } from '../../server/src/target/target.ts';
import { rangeOn, SourceText } from '../../server/src/text/source.ts';
import { contextOf, mir } from '../support/analyse.ts';

const { fn: empty, target } = contextOf(mir('S_ENDPGM 0'));
const { isa } = target;
const [v0, v1, scc] = ['vgpr0', 'vgpr1', 'scc'].map((name) => isa.register(name));
const nop = buildMI(target, 'S_NOP', [1]);

describe('buildMI', () => {
  const printed = (...parts) => empty.origin.print(buildMI(target, ...parts));

  it("takes the definitions and the implicit operands from the opcode's descriptor", () => {
    assert.equal(
      printed('V_ADD_CO_U32_e32', [v0, -1, v0]),
      '$vgpr0 = V_ADD_CO_U32_e32 -1, $vgpr0, implicit-def $vcc, implicit $exec',
    );
    assert.equal(printed('V_NOP_e32'), 'V_NOP_e32 implicit $exec');
  });

  it('lets a given implicit operand set flags, and appends the others', () => {
    const dead = physicalOperand(scc, RegisterFlag.implicit | RegisterFlag.def | RegisterFlag.dead);
    const result = virtualOperand('3', 0, { registerClass: 'sreg_32' });
    const source = virtualOperand('1', RegisterFlag.killed, { subregister: 'sub1' });
    assert.equal(
      printed('S_NOT_B32', [result, source, physicalOperand(v1, RegisterFlag.implicit), dead]),
      '%3:sreg_32 = S_NOT_B32 killed %1.sub1, implicit-def dead $scc, implicit $vgpr1',
    );
  });

  it('writes only the low half of VCC in wave32, as the parsed instruction does', () => {
    const wave32 = Target.get(isa, { mcpu: 'gfx1100' });
    const { writes } = buildMI(wave32, 'V_CMP_EQ_U32_e32', [v0, v1]);
    assert.deepEqual(
      writes.map(({ register, written }) => [register, written].join(' ')),
      ['$vcc_lo $vcc'],
    );
  });
});

describe('an operand', () => {
  it('prints as it was read', () => {
    const texts =
      `implicit-def dead $scc; implicit killed renamable $vgpr0_vgpr1; undef %a.sub0:vreg_64(tied-def 0); %2:_(s32);
      $noreg; -5; 18446744073709551615; i32 7; float 1.0; %bb.0; %stack.1; %const.0 + 4; @"a b" - 8; &"v_nop\\0A"; !3;
      target-flags(amdgpu-rel32-lo) @f + 4; %subreg.sub1; intrinsic(@llvm.x); <mcsymbol x>; csr_amdgpu`.split(/;\s*/);
    const [{ operation }] = contextOf(mir(`S_NOP ${texts.join(', ')}`)).fn.instructions;
    assert.deepEqual(
      operation.operands.map((operand) => printOperand(operand)),
      texts,
    );
  });

  it('is shared between instructions, but never within one', () => {
    const body = ['$vgpr0 = V_AND_B32_e32 $vgpr1, $vgpr1', '$vgpr2 = V_XOR_B32_e32 $vgpr1, $vgpr1'];
    const [a, b] = contextOf(mir(body.join('\n'))).fn.instructions;
    const [, first, second] = a.operation.operands;
    assert.equal(b.operation.operands[1], first);
    assert.equal(a.range(second).start.character - a.range(first).start.character, '$vgpr1, '.length);
  });

  it('is not taken for a shared one that it begins with', () => {
    const lines = ['%0', '%0 .sub0', '%0:vgpr_32', '%0:vgpr_32:x', '%0 /* , */ .sub1', '%0 :: (load 4)'];
    const { instructions } = contextOf(mir(lines.map((text) => `S_NOP ${text}`).join('\n'))).fn;
    assert.deepEqual(
      instructions.map(({ operation }) => operation.operands.map((operand) => printOperand(operand)).join()),
      ['%0', '%0.sub0', '%0:vgpr_32', '', '%0.sub1', '%0'],
    );
  });
});

describe('a memory operand', () => {
  it('prints as it was read, when it is built from the same parts', () => {
    const texts = [
      '(volatile "amdgpu-noclobber" load (s64) from %ir."a b" + 8, align 4, addrspace 1)',
      '(store (s32) into %stack.0.slot - 4, addrspace 5)',
      '(load store (<2 x s16>) on @g + 4)',
      '(load (s32) from `ptr addrspace(4) poison` + 16, align 16, addrspace 4)',
      '(load unknown-size from custom "GWSResource")',
      '(load (s32) from unknown-address + 4, align 2)',
    ];
    const [{ operation }] = contextOf(mir(`S_NOP 0 :: ${texts.join(', ')}`)).fn.instructions;
    const built = operation.memory.map(({ size, loads, stores, flags, pointer, offset, align, addressSpace }) =>
      memOperand(size.text, { loads, stores, flags, pointer, offset, align, addressSpace }),
    );
    assert.equal(empty.origin.print(buildMI(target, 'S_NOP', [0], built)), operation.textOf(operation));
  });
});

describe("MIR's origin", () => {
  function edited(body, edit) {
    const { fn } = contextOf(mir(body));
    const { lines } = SourceText.of(fn.lines.join('\n')).applyEdits([edit(fn.origin, fn.instructions, fn)]);
    return lines
      .slice(asMir(fn).body.start + 1, -1)
      .map((line) => line.slice(4))
      .join('\n');
  }

  it('inserts inside a bundle before a member, and outside it after the last', () => {
    const body = 'BUNDLE {\nS_NOP 0\n}';
    assert.equal(
      edited(body, (origin, [, member]) => origin.insertBefore(member, [nop])),
      'BUNDLE {\nS_NOP 1\nS_NOP 0\n}',
    );
    assert.equal(
      edited(body, (origin, [, member]) => origin.insertAfter(member, [nop])),
      `${body}\nS_NOP 1`,
    );
  });

  it('inserts into an empty block below its lists', () => {
    const insert = (origin, _, fn) => origin.insertAtStart(fn.blocks[0], [nop]);
    assert.equal(edited('bb.0:', insert), 'S_NOP 1');
    assert.equal(edited('liveins: $vgpr0', insert), 'liveins: $vgpr0\nS_NOP 1');
  });

  it('keeps the debug location and the comment of what it replaces', () => {
    const replace = (origin, [old]) => origin.replace(old, nop);
    assert.equal(edited('S_BARRIER debug-location !1 ; why', replace), 'S_NOP 1, debug-location !1 ; why');
  });

  it('keeps the memory operands of what it replaces, unless the replacement has its own', () => {
    const body = 'S_NOP 0, debug-location !1 :: (load (s8)), (load (s16)) ; why';
    const store = buildMI(target, 'S_NOP', [1], [memOperand('s32', { stores: true, align: 4 })]);
    assert.deepEqual(
      [nop, store].map((each) => edited(body, (origin, [old]) => origin.replace(old, each))),
      [body.replace('0', '1'), 'S_NOP 1, debug-location !1 :: (store (s32), align 4) ; why'],
    );
  });

  it('replaces one of two equal operands', () => {
    const replace = (origin, [old]) => origin.replaceOperand(old, old.operation.operands[2], immediateOperand(7));
    assert.equal(edited('$vgpr0 = V_OR_B32_e32 $vgpr1, $vgpr1', replace), '$vgpr0 = V_OR_B32_e32 $vgpr1, 7');
  });
});

describe('another front end', () => {
  it('builds a function without a header, whose instructions are placed and fixed by their own origins', () => {
    const originAt = (lineOf, callSite?) => ({
      callSite,
      rangeOf: (instruction, part) => rangeOn(lineOf(instruction), part),
      insertBefore: (instruction, [added]) => ({
        range: rangeOn(lineOf(instruction), { start: 0, end: 0 }),
        newText: `${added.opcode.name.toLowerCase()} ${added.immediate(0)}\n`,
      }),
    });
    const builder = new FunctionBuilder(originAt(({ line }) => line));
    const macro = originAt(({ index }) => index + 1, rangeOn(6, { start: 0, end: 5 }));
    builder.addBlock({ kind: 'label', name: 'loop', number: 0, start: 0, end: 4 }, 5);
    builder.addInstruction(buildMI(target, 'V_MOV_B32_e32', [v0, 0]), 6, macro);
    const expanded = builder.addInstruction(buildMI(target, 'V_MOV_B32_e32', [v1, v0]), 6, macro);
    const branch = builder.addInstruction(buildMI(target, 'S_BRANCH', [{ kind: 'block', number: 0 }]), 7);
    const fn = new MachineFunction({ name: 'f', info: NO_INFO, lines: [] }, isa, builder.finish());

    assert.equal(loopsOf(fn).get(fn.blocks[0]).header.name, 'loop');
    assert.deepEqual([expanded.range().start.line, branch.range().start.line], [2, 7]);
    const [edit] = buildFix('Pad', (fix) => fix.at(expanded).insertBefore(nop)).edits();
    assert.deepEqual([edit.range.start.line, edit.newText], [2, 's_nop 1\n']);
    assert.throws(() => asMir(fn), /not read from MIR/);
    assert.throws(buildFix('Flag', (fix) => fix.at(expanded).mir).edits, /only/);
  });
});
