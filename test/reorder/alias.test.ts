import assert from 'node:assert/strict';
import { aliasAnalysisOf } from '../../server/src/analysis/alias/alias-analysis.ts';
import { memoryAccessOf, overlapOf } from '../../server/src/analysis/dependence/memory.ts';
import { SourceText } from '../../server/src/text/source.ts';
import { contextOf, open } from '../support/analyse.ts';
import { dsRead, dsWrite, file } from './support.ts';

const P = 'ptr addrspace(3)';
const MODULE = `
%pair = type { i8, [4 x i32], <3 x float> }
%loop = type { %loop }
@a = addrspace(3) global [64 x i32] poison
@"b c" = addrspace(3) global [64 x i32] poison
@also = alias i32, ${P} getelementptr (i8, ${P} @a, i32 8)
@dynamic = external addrspace(3) global [0 x i8]
@dynamic2 = external addrspace(3) global [0 x i32]
!0 = !{!"domain"}
!1 = distinct !{!1, !0, !"one, with a comma"}
!2 = distinct !{!2, !0}
!3 = !{!1}
!4 = !{!2}
!5 = !{!1, !2}
!10 = !{!"Simple C/C++ TBAA"}
!11 = !{!"omnipotent char", !10, i64 0}
!12 = !{!"int", !11, i64 0}
!13 = !{!"float", !11, i64 0}
!14 = !{!"S", !12, i64 0, !12, i64 4}
!20 = !{!11, !11, i64 0}
!21 = !{!12, !12, i64 0}
!22 = !{!13, !13, i64 0}
!23 = !{!14, !12, i64 0}
!24 = !{!14, !12, i64 4}`;
const PARAMETERS = `${P} %p, ${P} %q, ${P} noalias %own, i32 %i, i32 %j, i16 %h, i1 %c, i1 %d, ${P} noalias`;

const fileWith = (lines: string[], ir: string[] = []) =>
  file(lines, { ir: `define void @example(${PARAMETERS}) {\nentry:\n${ir.join('\n')}\n  ret void\n}${MODULE}` });

function overlapIn({ fn, target, ir }: ReturnType<typeof contextOf>) {
  const [a, b] = fn.instructions.map(({ operation }) => memoryAccessOf(operation, target)!);
  const overlap = overlapOf(a!, b!, false, aliasAnalysisOf(ir));
  assert.equal(overlapOf(b!, a!, false, aliasAnalysisOf(ir)), overlap);
  return overlap;
}

const pair = (write: string, read: string) => [dsWrite('%0', '%1', 0, write), dsRead('%2', '%3', 0, read)];
const gep = (to: string, base: string, index: string | number, type = 'i8') =>
  `%${to} = getelementptr ${type}, ${P} ${base}, i32 ${index}, !dbg !0`;
const loop = (...body: string[]) => ['br label %loop', 'loop:', ...body, 'br i1 %c, label %loop, label %end', 'end:'];
const phi = (to: string, first: string, next: string) => `%${to} = phi ${P} [ ${first}, %entry ], [ ${next}, %loop ]`;
const select = (to: string, on: string, a: string, b: string) => `%${to} = select i1 ${on}, ${P} ${a}, ${P} ${b}`;
const at = (offset: number) => `getelementptr (i8, ${P} @a, i32 ${offset})`;

// prettier-ignore
const POINTERS: [string, string | undefined, ...string[]][] = [
  ['equal GEPs', 'certain', gep('w', '@a', '%i'), gep('r', '@a', '%i')],
  ['two indices', 'possible', gep('w', '@a', '%i'), gep('r', '@a', '%j')],
  ['neighbours', undefined, gep('w', '@a', '%i'), gep('r', '%w', 4)],
  ['a shared byte', 'certain', gep('w', '@a', '%i'), gep('r', '%w', -3)],
  ['two element types', 'certain', gep('w', '%p', 2, 'i32'), gep('r', '%p', 4, 'half')],
  ['a member and its offset', 'certain', gep('w', '%p', '1, i32 1, i32 2', '%pair'), gep('r', '%p', 60)],
  ['a packed member and its offset', 'certain', gep('w', '%p', '0, i32 1', '<{ i8, i64 }>'), gep('r', '%p', -2)],
  ['a type without a size', 'possible', gep('w', '%p', 1, '%loop'), gep('r', '%p', 64)],
  ['i and i + 1', undefined, '%k = add i32 %i, 1', gep('w', '%p', '%i', 'i32'), gep('r', '%p', '%k', 'i32')],
  ['a shift and a scale', 'certain', '%k = shl i32 %i, 2', gep('w', '%p', '%i', 'i32'), gep('r', '%p', '%k')],
  ['a disjoint or', undefined, '%k = or disjoint i32 %i, 4', gep('w', '%p', '%i'), gep('r', '%p', '%k')],
  ['a plain or', 'possible', '%k = or i32 %i, 4', gep('w', '%p', '%i'), gep('r', '%p', '%k')],
  ['even and odd elements', undefined, gep('w', '%p', '%i', 'i64'), gep('x', '%p', '%j', 'i64'), gep('r', '%x', 4)],
  ['strides of 12 that may wrap', 'possible', gep('w', '%p', '%i', '[3 x i32]'), gep('r', '%p', '%j, i32 1', '[3 x i32]')],
  ['strides of 12 in bounds', undefined, gep('w', '%p', '%i', 'inbounds [3 x i32]'), gep('r', '%p', '%j, i32 1', 'inbounds [3 x i32]')],
  ['a masked index and what lies past it', undefined, '%k = and i32 %i, 252', gep('w', '%p', '%k'), gep('r', '%p', 256)],
  ['a masked index and its last value', 'possible', '%k = and i32 %i, 252', gep('w', '%p', '%k'), gep('r', '%p', 252)],
  ['a work-item and what lies past all', undefined, '%k = tail call i32 @llvm.amdgcn.workitem.id.x()', gep('w', '%p', '%k', 'i32'), gep('r', '%p', 4096)],
  ['a range and what lies past it', undefined, '%k = call range(i32 0, 64) i32 @f()', gep('w', '%p', '%k', 'i32'), gep('r', '%p', 256)],
  ['an index that only grows', undefined, gep('w', '%p', 0), gep('x', '%p', 4), gep('r', '%x', '%i', 'inbounds nuw i8')],
  ['an index that may be negative', 'possible', gep('w', '%p', 0), gep('x', '%p', 4), gep('r', '%x', '%i', 'inbounds i8')],
  ['an index that grows twice', undefined, gep('w', '%p', '%i', 'inbounds nuw i8'), gep('x', '%w', 4), gep('r', '%x', '%i', 'inbounds nuw i8')],
  ['an odd index and an even one', undefined, '%k = or i32 %i, 1', gep('w', '%p', '%k', 'i32'), gep('r', '%p', '%j', 'i64')],
  ['an index that is not zero', undefined, '%k = or i32 %i, 8', gep('w', '%p', 0), gep('r', '%p', '%k', 'inbounds i32')],
  ['a stride of 12 by a sum', undefined, '%k = add i32 %i, %j', gep('w', '%p', 4), gep('r', '%p', '%k', 'inbounds [3 x i32]')],
  ['narrow sums that may wrap', undefined, '%k = add i16 %h, 1', '%x = zext i16 %h to i32', '%y = zext i16 %k to i32', gep('w', '%p', '%x', 'i32'), gep('r', '%p', '%y', 'i32')],
  ['two extensions of one value', 'possible', '%x = zext i16 %h to i32', '%y = sext i16 %h to i32', gep('w', '%p', '%x'), gep('z', '%p', '%y'), gep('r', '%z', 65536)],
  ['casts', 'certain', `%x = addrspacecast ${P} %p to ptr`, `%w = addrspacecast ptr %x to ${P}`, gep('r', '%p', 0)],
  ['a round trip through an integer', 'certain', `%x = ptrtoint ${P} %p to i32`, '%y = add i32 %x, 8', `%w = inttoptr i32 %y to ${P}`, gep('r', '%p', 8)],
  ['two globals', undefined, gep('w', '@a', '%i'), gep('r', '@"b c"', '%j')],
  ['a global and its alias', 'certain', gep('w', '@a', 8), gep('r', '@also', 0)],
  ['two dynamic LDS variables', 'ir-decides', gep('w', '@dynamic', 0), gep('r', '@dynamic2', 0)],
  ['two arguments', 'ir-decides', gep('w', '%p', 0), gep('r', '%q', 64)],
  ['an argument and a global', 'ir-decides', gep('w', '%p', 0), gep('r', '@a', 0)],
  ['a noalias argument and another', undefined, gep('w', '%own', '%i'), gep('r', '%q', '%j')],
  ['an unnamed noalias argument and another', undefined, gep('w', '%0', '%i'), gep('r', '%q', '%j')],
  ['a noalias argument and itself', 'possible', gep('w', '%own', '%i'), gep('r', '%own', '%j')],
  ['a noalias argument and a loaded pointer', 'ir-decides', gep('w', '%own', 0), `%r = load ${P}, ${P} %q`],
  ['a select and one arm', 'possible', select('w', '%c', '@a', '%own'), gep('r', '@a', 0)],
  ['a select and neither arm', undefined, select('w', '%c', at(4), '%own'), gep('r', '@a', 0)],
  ['opposite selects', undefined, select('w', '%c', '@a', at(4)), select('r', '%c', at(4), '@a')],
  ['selects on two conditions', 'possible', select('w', '%c', '@a', at(4)), select('r', '%d', at(4), '@a')],
  ['a running pointer and its object', 'possible', ...loop(phi('w', '@a', '%x'), gep('x', '%w', 4)), gep('r', '@a', 4096)],
  ['a running pointer and another object', undefined, ...loop(phi('w', '@a', '%x'), gep('x', '%w', 4)), gep('r', '%own', 0)],
  ['two buffers that swap', undefined, ...loop(phi('w', '@a', '%r'), phi('r', at(64), '%w'))],
  ['pointers that run in step', undefined, ...loop(phi('w', '@a', '%x'), phi('r', at(64), '%y'), gep('x', '%w', 4), gep('y', '%r', 4))],
  ['a pointer that catches up', 'possible', ...loop(phi('w', '@a', '%x'), phi('r', at(64), '%y'), gep('x', '%w', 8), gep('y', '%r', 4))],
  ['an index of this iteration and of the last', 'possible', ...loop(phi('w', '%own', '%x'), '%k = call i32 @f()', gep('r', '@a', '%k'), gep('x', '%r', 4))],
  ['GEPs of each other', 'ir-decides', gep('w', '%w', 4), gep('r', '%r', 4)],
  ['IR that is cut short', 'ir-decides', '%w = getelementptr [4 x', '%r = phi'],
];

// prettier-ignore
const OPERANDS: [string | undefined, string, string][] = [
  ['certain', '@a + 8', `\`${P} ${at(8)}\``],
  [undefined, '@a + 4', `\`${P} ${at(8)}\``],
  ['certain', `\`${P} null\` + 16`, `\`${P} inttoptr (i32 16 to ${P})\``],
  ['possible', '@a', `\`${P} poison\``],
  [undefined, '%ir.p, !alias.scope !3', '%ir.q, !noalias !3'],
  [undefined, '%ir.p, !alias.scope !3', `\`${P} poison\`, !noalias !5`],
  ['ir-decides', '%ir.p, !alias.scope !5', '%ir.q, !noalias !3'],
  ['ir-decides', '%ir.p, !alias.scope !3', '%ir.q, !alias.scope !4, !noalias !4'],
  ['ir-decides', '%ir.p, !noalias !3', '%ir.q, !noalias !3'],
  ['certain', '%ir.p, !alias.scope !3', '%ir.p, !noalias !3'],
  [undefined, '%ir.p, !tbaa !21', '%ir.q, !tbaa !22'],
  [undefined, '%ir.p, !tbaa !23', '%ir.q, !tbaa !24'],
  ['ir-decides', '%ir.p, !tbaa !21', '%ir.q, !tbaa !24'],
  ['ir-decides', '%ir.p, !tbaa !20', '%ir.q, !tbaa !22'],
  ['ir-decides', '%ir.p, !tbaa !22', '%ir.q'],
];

describe('alias analysis', () => {
  for (const [name, expected, ...ir] of POINTERS) {
    it(`finds the overlap of ${name} to be ${expected ?? 'none'}`, () =>
      assert.equal(overlapIn(contextOf(fileWith(pair('%ir.w', '%ir.r'), ir))), expected));
  }
  for (const [expected, write, read] of OPERANDS) {
    it(`finds the overlap of ${write} and ${read} to be ${expected ?? 'none'}`, () =>
      assert.equal(overlapIn(contextOf(fileWith(pair(write, read)))), expected));
  }

  it('lets a DMA load fill a dword for each lane of the wave', () => {
    const dma = (operands: string) => `GLOBAL_LOAD_LDS_DWORD %0, 0, 0, implicit $m0, implicit $exec :: ${operands}`;
    const [load, store] = ['(load (s32) from %ir.p, addrspace 1)', '(store (s32) into @a, addrspace 3)'];
    const overlap = (operands: string, read: string) =>
      overlapIn(contextOf(fileWith([dma(operands), dsRead('%2', '%3', 0, read)])));
    assert.equal(overlap(`${load}, ${store}`, '@a + 252'), 'certain');
    assert.equal(overlap(`${load}, ${store}`, '@a + 256'), undefined);
    assert.equal(overlap(load, '%ir.own'), 'possible');
  });

  it('follows a buffer resource to its object, at any offset', () => {
    const resource = (to: string, from: string) =>
      `%${to} = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p3(${P} ${from}, i16 0, i64 64, i32 0)`;
    const store = (into: string) =>
      `BUFFER_STORE_DWORD_OFFEN %1, %0, %2, 0, 0, 0, 0, implicit $exec :: (store (s32) into %ir.${into}, addrspace 8)`;
    const overlap = (from: string) =>
      overlapIn(contextOf(fileWith([store('w'), store('r')], [resource('w', '@a'), resource('r', from)])));
    assert.deepEqual(['@a', at(64), '%own'].map(overlap), ['possible', 'ir-decides', undefined]);
  });

  it('sees an edit of the function, of metadata, of a type and of a global', () => {
    const ir = [gep('w', '%p', 1, '%pair'), gep('r', '%p', 48)];
    for (const [write, read, old, fresh, before, after] of [
      ['%ir.w', '%ir.r', 'i32 48', 'i32 52', 'certain', undefined],
      ['%ir.w', '%ir.r', '[4 x i32], <3', '[8 x i32], <3', 'certain', undefined],
      ['%ir.p, !alias.scope !3', '%ir.q, !noalias !5', '!5 = !{!1, !2}', '!5 = !{!2}', undefined, 'ir-decides'],
      ['@a', '@also', 'i32 8)', 'i32 0)', undefined, 'certain'],
    ]) {
      const text = fileWith(pair(write!, read!), ir);
      const document = open(text);
      const overlap = () => overlapIn(document.contextOf(document.outline.functions[0]!));
      assert.equal(overlap(), before);
      document.source = SourceText.of(text.replace(old!, fresh!));
      assert.equal(overlap(), after);
    }
  });
});
