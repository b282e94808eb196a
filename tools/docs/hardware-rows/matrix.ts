// The tables "Dependency Resolution" of CDNA1 to CDNA4.
import { hazards, pair, tuple, type Row, type Section } from './row.ts';
import { CMPX } from './wait-states.ts';

/** An opcode, with the registers of its result and of each factor. */
type Shape = readonly [name: string, result: number, factor: number];

const XDL_2: Shape = ['F32_4X4X4F16', 4, 2];
const XDL_16X16: Shape = ['F32_16X16X16F16', 4, 2];
const XDL_32X32: Shape = ['F32_32X32X8F16', 16, 2];
const XDL_16: Shape = ['F32_32X32X4F16', 32, 2];
const SGEMMS: Shape[] = [
  ['F32_4X4X1F32', 4, 1],
  ['F32_16X16X4F32', 4, 1],
  ['F32_32X32X2F32', 16, 1],
];
const DGEMM_16X16: Shape = ['F64_16X16X4F64', 8, 2];
const DGEMM_4X4: Shape = ['F64_4X4X4F64', 2, 2];

/** The first AGPRs of the first instruction's result and accumulator, and of the second's result. */
const [RESULT, ACCUMULATOR, OTHER] = [32, 64, 96];
const TAIL = 'implicit $mode, implicit $exec';

function mfma([name, size, factor]: Shape, { result = OTHER, c = OTHER, a = tuple('vgpr', 0, factor) } = {}): string {
  const operands = [a, tuple('vgpr', 2, factor), tuple('agpr', c, size), '0, 0, 0', TAIL];
  return `${tuple('agpr', result, size)} = V_MFMA_${name}_e64 ${operands.join(', ')}`;
}

function sparse({ c = OTHER, a = '$vgpr0_vgpr1' } = {}): string {
  const result = tuple('agpr', c, 4);
  return `${result} = V_SMFMAC_F32_16X16X32_F16_e64 ${a}, ${tuple('vgpr', 4, 4)}, $vgpr8, 0, 0, ${result}, ${TAIL}`;
}

const read = (agpr: number, vgpr = 10) => `$vgpr${vgpr} = V_ACCVGPR_READ_B32_e64 $agpr${agpr}, implicit $exec`;
const write = (agpr: number, vgpr = 10) => `$agpr${agpr} = V_ACCVGPR_WRITE_B32_e64 $vgpr${vgpr}, implicit $exec`;
const TO_VGPR = '$vgpr0 = V_MOV_B32_e32 0, implicit $exec';
const dot = (result: number, a: number, c: number) =>
  `$vgpr${result} = V_DOT4_I32_I8 8, $vgpr${a}, 8, $vgpr11, 8, $vgpr${c}, 0, 0, 0, implicit $exec`;

/** What follows an MFMA: the words, the rule, and the instructions that are tried. */
type Use = readonly [what: string, rule: string, seconds: (first: Shape) => string[]];

const SRCC = 'mfma-srcc-after-mfma-write';
const overlapping = (shape: Shape) => mfma(shape, { c: RESULT - 2 });
const asFactor = (shape: Shape) => mfma(shape, { a: tuple('agpr', RESULT, shape[2]) });
const SAME_C: Use = ['the same MFMA takes it as SrcC', SRCC, (first) => [mfma(first, { c: RESULT })]];
const XDL_C: Use = ["it overlaps an XDL's SrcC", SRCC, () => [overlapping(XDL_2)]];
const SPARSE_C: Use = [
  "it overlaps an XDL's or SMFMAC's SrcC",
  SRCC,
  () => [overlapping(XDL_2), sparse({ c: RESULT - 2 })],
];
const DGEMM_C: Use = ["it overlaps a DGEMM's SrcC", SRCC, () => [overlapping(DGEMM_16X16)]];
const GEMM_C: Use = ["it overlaps an SGEMM's or DGEMM's SrcC", SRCC, () => [SGEMMS[0], DGEMM_16X16].map(overlapping)];
const factors = (what: string, seconds: string[]): Use => [
  `${what} takes it as SrcA or SrcB`,
  'mfma-srcab-after-mfma-write',
  () => seconds,
];
const AB_90A = factors('an XDL or DGEMM', [XDL_2, DGEMM_4X4].map(asFactor));
const AB = factors('any MFMA or SMFMAC', [
  ...[XDL_2, SGEMMS[0], DGEMM_4X4].map(asFactor),
  sparse({ a: tuple('agpr', RESULT, 2) }),
]);
const VALU_READ: Use = ['a VALU reads it', 'read-after-mfma-write', () => [read(RESULT)]];
const VALU_WRITE: Use = ['a VALU overwrites it', 'write-after-mfma-write', () => [write(RESULT)]];
const MEMORY_READ: Use = [
  'a memory instruction reads it',
  'read-after-mfma-write',
  () => [`GLOBAL_STORE_DWORD $vgpr0_vgpr1, $agpr${RESULT}, 0, 0, implicit $exec`],
];

/** `needs` has one number for each shape, or one for all. */
function after(gpu: string, who: string, shapes: Shape[], uses: [Use, ...needs: number[]][]): Row[] {
  return uses.map(([[what, rule, seconds], ...needs]) => ({
    what: `${who}, then ${what}`,
    rules: needs.some((each) => each > 0) ? hazards(rule) : [],
    probes: shapes.flatMap((shape, index) =>
      seconds(shape).map((second) =>
        pair(gpu, mfma(shape, { result: RESULT, c: ACCUMULATOR }), second, needs[index] ?? needs[0]),
      ),
    ),
  }));
}

const overwritesSrcC = (rule: string): Use => ['a VALU overwrites it', rule, () => [write(ACCUMULATOR)]];

const row = (gpu: string, what: string, rule: string, first: string, seconds: string[], needs: number): Row => ({
  what,
  rules: rule ? hazards(rule) : [],
  probes: seconds.map((second) => pair(gpu, first, second, needs)),
});

function valuAndDot(gpu: string): Row[] {
  const DOT = dot(0, 12, 13);
  return [
    row(gpu, 'A VALU writes a VGPR, then an MFMA reads it', 'mai-after-valu-write', TO_VGPR, [mfma(XDL_2)], 2),
    row(gpu, 'V_CMPX, then an MFMA', 'mai-after-exec-write', CMPX, [mfma(XDL_2)], 4),
    row(gpu, "A DOT's result, then the same DOT takes it as SrcC", '', DOT, [dot(0, 12, 0)], 0),
    row(
      gpu,
      "A DOT's result, then the same DOT takes it as SrcA or SrcB",
      'read-after-dot-write',
      DOT,
      [dot(1, 0, 13)],
      3,
    ),
    row(gpu, "A DOT's result, then another VALU reads it", 'read-after-dot-write', DOT, [write(0, 0)], 3),
    row(gpu, "A DOT's result, then another VALU overwrites it", 'write-after-dot-write', DOT, [TO_VGPR], 3),
    row(gpu, "A DOT's result, then an MFMA reads it", 'mfma-after-dot-write', DOT, [mfma(XDL_2)], 3),
  ];
}

function dgemms(gpu: string, uses: Use[], long: number[]): Row[] {
  const rows = (who: string, shape: Shape, needs: number[]) =>
    after(
      gpu,
      who,
      [shape],
      uses.map((use, index) => [use, needs[index]]),
    );
  return [
    ...rows("A 16x16 DGEMM's result", DGEMM_16X16, long),
    ...rows("A 4x4 DGEMM's result", DGEMM_4X4, [4, 4, 0, 6, 6, 6, 9]),
  ];
}

const THREE_XDLS = [XDL_2, XDL_16X16, XDL_32X32];
const FOUR_XDLS = [...THREE_XDLS, XDL_16];
const DGEMM_USES = [SAME_C, GEMM_C, SPARSE_C, AB, VALU_READ, VALU_WRITE, MEMORY_READ];
const XDL = "An XDL's result";
const SGEMM = "An SGEMM's result";
const ITS_SRCC = "An XDL's SrcC";
const FROM_GFX942 = 'Several numbers are for an XDL of 2, 4, 8 and 16 passes, or an SGEMM of 2, 8 and 16; none has 4.';

const cdna1: Section = {
  title: 'MFMA on CDNA1 (MI100, gfx908)',
  introduction: 'Section 7.2, table 29. Three numbers are for an MFMA of 2, 8 and 16 passes.',
  rows: [
    row(
      'gfx908',
      'A VALU writes a VGPR, then an MFMA or V_ACCVGPR_WRITE reads it',
      'mai-after-valu-write',
      TO_VGPR,
      [mfma(XDL_2), write(0, 0)],
      2,
    ),
    ...after('gfx908', "An MFMA's result", THREE_XDLS, [
      [SAME_C, 0],
      [XDL_C, 2],
      [factors('an MFMA', [asFactor(XDL_2)]), 4],
      [['V_ACCVGPR_READ reads it', 'accvgpr-read-after-mfma-write', () => [read(RESULT)]], 4, 10, 18],
      [['V_ACCVGPR_WRITE overwrites it', 'accvgpr-write-after-mfma-write', () => [write(RESULT)]], 1, 7, 15],
    ]),
    row(
      'gfx908',
      "An MFMA's result, then one with other passes takes the same tuple as SrcC",
      SRCC,
      mfma(XDL_16X16, { result: RESULT }),
      [mfma(XDL_2, { c: RESULT })],
      2,
    ),
    ...after('gfx908', "An MFMA's SrcC", THREE_XDLS, [
      [overwritesSrcC('accvgpr-write-after-mfma-srcc-read'), 0, 5, 13],
    ]),
    row(
      'gfx908',
      "V_ACCVGPR_READ's result, then a VALU reads it",
      '',
      read(0, 0),
      ['$vgpr1 = V_MOV_B32_e32 $vgpr0, implicit $exec'],
      0,
    ),
    row(
      'gfx908',
      "V_ACCVGPR_READ's result, then an MFMA or V_ACCVGPR_WRITE reads it",
      'mai-after-valu-write',
      read(0, 0),
      [mfma(XDL_2), write(1, 0)],
      2,
    ),
    row(
      'gfx908',
      "V_ACCVGPR_WRITE's result, then an MFMA takes it as SrcC",
      'mfma-srcc-after-accvgpr-write',
      write(RESULT),
      [mfma(XDL_2, { c: RESULT })],
      1,
    ),
    row(
      'gfx908',
      "V_ACCVGPR_WRITE's result, then an MFMA takes it as SrcA or SrcB",
      'mfma-srcab-after-accvgpr-write',
      write(RESULT),
      [asFactor(XDL_2)],
      3,
    ),
    row(
      'gfx908',
      "V_ACCVGPR_WRITE's result, then V_ACCVGPR_READ reads it",
      'accvgpr-read-after-accvgpr-write',
      write(0),
      [read(0)],
      3,
    ),
    row('gfx908', 'V_CMPX, then an MFMA or V_ACCVGPR_WRITE', 'mai-after-exec-write', CMPX, [mfma(XDL_2), write(0)], 4),
  ],
};

const cdna2: Section = {
  title: 'MFMA on CDNA2 (MI200, gfx90a)',
  introduction: 'Section 7.2, table 26. Three numbers are for an XDL of 2, 8 and 16 passes.',
  rows: [
    ...valuAndDot('gfx90a'),
    ...after('gfx90a', XDL, THREE_XDLS, [
      [SAME_C, 0],
      [XDL_C, 2, 8, 16],
      [DGEMM_C, 3, 9, 17],
      [AB_90A, 5, 11, 19],
      [VALU_READ, 5, 11, 19],
      [VALU_WRITE, 5, 11, 19],
      [MEMORY_READ, 5, 11, 19],
    ]),
    {
      ...after('gfx90a', ITS_SRCC, THREE_XDLS, [[overwritesSrcC(''), 1, 11, 19]])[0],
      rules: hazards('write-after-mfma-srcc-read', 'write-after-mfma-srcc-read-gfx90a'),
    },
    ...dgemms(
      'gfx90a',
      [SAME_C, DGEMM_C, XDL_C, AB_90A, VALU_READ, VALU_WRITE, MEMORY_READ],
      [0, 9, 0, 11, 11, 11, 18],
    ),
  ],
};

const cdna3: Section = {
  title: 'MFMA on CDNA3 (MI300, gfx942)',
  introduction: `Section 7.5, table 37. ${FROM_GFX942}`,
  rows: [
    ...valuAndDot('gfx942'),
    ...after('gfx942', XDL, FOUR_XDLS, [
      [SAME_C, 2, 0, 0, 0],
      [SPARSE_C, 3, 5, 9, 17],
      [GEMM_C, 3, 5, 9, 17],
      [AB, 5, 7, 11, 19],
      [VALU_READ, 5, 7, 11, 19],
      [VALU_WRITE, 5, 7, 11, 19],
      [MEMORY_READ, 5, 7, 11, 19],
    ]),
    ...after('gfx942', ITS_SRCC, FOUR_XDLS, [[overwritesSrcC('write-after-mfma-srcc-read'), 1, 3, 7, 15]]),
    {
      what: `${SGEMM}, then an XDL of as many passes takes the same tuple as SrcC`,
      rules: hazards(SRCC),
      note: 'We ask for 2 after 2 passes, as llc does.',
      probes: [pair('gfx942', mfma(SGEMMS[0], { result: RESULT }), mfma(XDL_2, { c: RESULT }), 0, 2)],
    },
    ...after('gfx942', SGEMM, SGEMMS, [
      [SPARSE_C, 2, 8, 16],
      [GEMM_C, 2, 8, 16],
      [AB, 4, 10, 18],
      [VALU_READ, 4, 10, 18],
      [VALU_WRITE, 4, 10, 18],
      [MEMORY_READ, 4, 10, 18],
    ]),
    ...dgemms('gfx942', DGEMM_USES, [0, 9, 0, 11, 11, 11, 18]),
  ],
};

const cdna4: Section = {
  title: 'MFMA on CDNA4 (MI350, gfx950)',
  introduction: `Section 7.6, table 38. ${FROM_GFX942}`,
  rows: [
    ...valuAndDot('gfx950'),
    ...after('gfx950', XDL, FOUR_XDLS, [
      [SAME_C, 2, 0, 0, 0],
      [SPARSE_C, 4, 6, 10, 18],
      [GEMM_C, 3, 6, 10, 18],
      [AB, 5, 8, 12, 20],
      [VALU_READ, 5, 8, 12, 20],
      [VALU_WRITE, 5, 8, 12, 20],
      [MEMORY_READ, 5, 8, 12, 20],
    ]),
    ...after('gfx950', ITS_SRCC, FOUR_XDLS, [[overwritesSrcC('write-after-mfma-srcc-read'), 1, 3, 7, 15]]),
    ...after('gfx950', SGEMM, SGEMMS, [
      [SAME_C, 2, 0, 0],
      [SPARSE_C, 0],
      [GEMM_C, 2, 8, 16],
      [AB, 4, 10, 18],
      [VALU_READ, 4, 10, 18],
      [VALU_WRITE, 4, 10, 18],
      [MEMORY_READ, 4, 10, 18],
    ]),
    ...dgemms('gfx950', DGEMM_USES, [0, 17, 0, 19, 19, 19, 18]),
  ],
};

export const matrixSections = [cdna1, cdna2, cdna3, cdna4];
