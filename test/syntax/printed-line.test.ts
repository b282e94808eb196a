import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { LineReader } from '../../server/src/frontend/mir/line-reader.ts';
import { releases } from '../support/isa.ts';

const reader = new LineReader(releases[0]!, { waveSize: 32, percentRegisters: false });
const operationOf = (text: string) => reader.operation(text);

/** The line as plain data, with the columns of every part. */
function described(text: string) {
  const { statements, error, openComment } = reader.read(text);
  const plain = (operation, value) => {
    if (Array.isArray(value)) return value.map((each) => plain(operation, each));
    if (typeof value !== 'object') return value;
    if (!('from' in value) && value.constructor !== Object) return value.name;
    const fields = Object.entries(value).filter(([key]) => !/^(?:alone|(?:name)?(?:from|to))$/i.test(key));
    const spans = ['from' in value && value, value.nameSpan].map((part) => part && operation.spanOf(part));
    return [spans, fields.map(([key, field]) => [key, plain(operation, field)])];
  };
  const parts = statements.map((each) => {
    if (each.kind !== 'operation') return each.kind === 'liveins' ? each : each.kind;
    const { start, end, opcodeWord, flags, operandsEnd, opensBundle, operands, memory } = each;
    assert.equal(new Set(operands).size, operands.length, text);
    return [start, end, opcodeWord, flags, operandsEnd, opensBundle, plain(each, operands), plain(each, memory)];
  });
  return { parts, openComment, isBroken: error !== undefined };
}

/** So long a line is left to the full parser. */
function assertSameAsFullParser(text: string) {
  const quick = described(text);
  const full = described(text + ' '.repeat(4001));
  assert.deepEqual(quick.isBroken || quick, full.isBroken || full, text);
}

const SAMPLES = [
  '    renamable $vgpr0, dead $vcc = nsw nuw V_ADD_CO_U32_e64 0, 0, 0, implicit $exec, implicit $exec, debug-location !7',
  '    undef %1.sub0:vreg_64 = DS_READ_B32 %2, 0, 0, implicit $vcc :: (volatile load (s32) from %ir.p, !tbaa !1), (load 4) {',
  '\tS_BARRIER debug-location !DILocation(line: 0, scope: !5) ; a = b, c :: d',
  '    %0:_(s32) = G_INTRINSIC intrinsic(@llvm.x), %1(s32), i32 1, %bb.1.loop, %stack.0.x, csr_amdgpu',
  '    $sgpr0 = S_ADD_U32 $sgpr0, target-flags(amdgpu-rel32-lo) @"a = b, c; :: d" + 4, implicit-def $scc',
  '    liveins: $vgpr0, $sgpr0_sgpr1, $vcc',
  '    S_ENDPGM implicit $vgpr0(tied-def 0), 0, 0',
];

describe('a line as llc prints it', () => {
  it('shares operands by their text, wherever they stand', () => {
    const short = operationOf('$vgpr0 = V_ADD_U32_e32 $vgpr1, $vgpr1, implicit $exec');
    const long = operationOf('  renamable $vgpr10 = V_MOV_B32_e32 $vgpr1, implicit $exec');
    assert.equal(long.operands[1], short.operands[1]);
    assert.equal(long.operands[2], short.operands[3]);
    assert.deepEqual(
      short.operands.map((operand) => short.spanOf(operand).start),
      [0, 23, 31, 39],
    );
    assert.deepEqual(long.spanOf(long.reads[1]!.nameSpan), { start: 53, end: 58 });
  });

  it('is read as the full parser reads it, in the fixtures', () => {
    const folder = new URL('../fixtures/', import.meta.url);
    const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.mir'));
    const lines = new Set(files.flatMap((name) => readFileSync(new URL(name, folder), 'utf8').split('\n')));
    assert.ok(lines.size > 1000);
    for (const line of [...SAMPLES, ...lines]) assertSameAsFullParser(line);
  });

  it('is read as the full parser reads it, half typed', () => {
    const typed = fc.constantFrom('', ' ', ',', ', ', ' = ', ' :: ', ' {', ';', '/*', '/* */', '"', ' implicit', '\t');
    const edit = fc.tuple(fc.nat(130), fc.oneof(fc.nat(2), fc.nat(130)), typed);
    fc.assert(
      fc.property(fc.constantFrom(...SAMPLES), fc.array(edit, { minLength: 1, maxLength: 2 }), (line, edits) =>
        assertSameAsFullParser(
          edits.reduce((text, [at, length, added]) => text.slice(0, at) + added + text.slice(at + length), line),
        ),
      ),
      { seed: 1, numRuns: 4000 },
    );
  });
});
