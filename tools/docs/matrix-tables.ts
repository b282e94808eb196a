// The distances after MFMA and WMMA, found by asking the hazard rules about each pair of instructions.
import { DEFAULT_SETTINGS } from '@amdgpu-mir/shared';
import { buildMI } from '../../server/src/mir/build-mi.ts';
import { isXdl, passesOf } from '../../server/src/model/hazards/cdna/mfma-timing.ts';
import { distanceBetween } from '../../server/src/model/hazards/distance-rule.ts';
import { HazardContext } from '../../server/src/model/hazards/hazard.ts';
import { hazardRulesFor } from '../../server/src/model/hazards/index.ts';
import { Step, Timeline } from '../../server/src/model/hazards/timeline.ts';
import { rulesOf } from '../../server/src/release/lifetime.ts';
import { groupBy } from '../../server/src/support/group-by.ts';
import { isF8F6F4 } from '../../server/src/target/name-patterns.ts';
import { MirDocument } from '../../server/src/workspace/document.ts';
import { table } from './markdown.ts';

/** Asks about built instructions on one GPU. Only overlap and equality of registers matter, not their widths. */
function probeOf(releases, mcpu: string, rules = 'latest') {
  const document = new MirDocument('name: f\nbody: |\n  bb.0:\n    S_NOP 0\n', releases, {
    ...DEFAULT_SETTINGS,
    mcpu,
    rules,
    llvm: '22',
  });
  const scope = document.contextOf(document.outline.functions[0]);
  const { fn, target } = scope;
  const { isa } = target;
  const context = new HazardContext(scope, new Timeline(target), rulesOf(scope.settings));
  const hazards = hazardRulesFor(scope);
  const build = (name, values) => {
    const operands = isa.opcode(name).operands.map((operand) => values[operand.name] ?? 0);
    return buildMI(
      target,
      name,
      operands.map((value) => (typeof value === 'string' ? isa.register(value) : value)),
    );
  };
  const distance = (producer, consumer) => {
    const step = new Step(producer, fn.instructions[0], 'self', target);
    const relevant = hazards.filter((rule) => rule.isConsumer(consumer.opcode, target));
    return Math.max(0, ...relevant.map((rule) => distanceBetween(rule, step, consumer, context).needed));
  };
  const opcodes = (pattern) =>
    [...isa.opcodeNames()].filter((name) => pattern.test(name) && target.supports(isa.opcode(name)));
  return { target, build, distance, opcodes };
}

const RESULT = 'agpr0_agpr1_agpr2_agpr3';
const OVERLAP = 'agpr2_agpr3_agpr4_agpr5';
const OTHER = 'agpr8_agpr9_agpr10_agpr11';

function mfmaTable(releases, mcpu: string) {
  const { target, build, distance, opcodes } = probeOf(releases, mcpu);
  const mfma = (name, values) => build(name, { vdst: RESULT, src0: 'vgpr0', src1: 'vgpr1', src2: OTHER, ...values });
  const producers = opcodes(/^V_S?MFMAC?_.*(?<!_mac|_vgprcd)_e64$/).flatMap((name) => {
    const wide = mfma(name, {});
    return isF8F6F4(wide.opcode) ? [wide, mfma(name, { cbsz: 4, blgp: 4 })] : [wide];
  });
  const kindOf = (producer) => (producer.opcode.isDGEMM ? 'DGEMM' : isXdl(producer, target) ? 'XDL' : 'SGEMM');
  const [xdl, gemm] = [true, false].map((is) => producers.find((each) => isXdl(each, target) === is)?.opcode.name);
  const consumers = {
    'VALU read': () => build('V_ACCVGPR_READ_B32_e64', { vdst: 'vgpr2', src0: 'agpr0' }),
    'Memory read': gemm && (() => build('GLOBAL_STORE_DWORD', { vaddr: 'vgpr2_vgpr3', vdata: 'agpr0' })),
    'VALU write': () => build('V_ACCVGPR_WRITE_B32_e64', { vdst: 'agpr0', src0: 'vgpr2' }),
    'MFMA SrcA, SrcB': () => mfma(xdl, { src0: 'agpr0' }),
    'Same SrcC': ({ opcode }) => mfma(opcode.name, { src2: RESULT }),
    'Overlapped SrcC, XDL': () => mfma(xdl, { src2: OVERLAP }),
    'Overlapped SrcC, other': gemm && (() => mfma(gemm, { src2: OVERLAP })),
    "VALU write of the producer's SrcC": () => build('V_ACCVGPR_WRITE_B32_e64', { vdst: 'agpr8', src0: 'vgpr2' }),
  };
  const columns = Object.entries(consumers).filter(([, consumerOf]) => consumerOf);
  const classes = groupBy(producers, (each) => `${kindOf(each)}, ${passesOf(each, target)} passes`);
  const rows = Array.from(classes, ([name, members]) => [
    name,
    ...columns.map(([, consumerOf]) =>
      [...new Set(members.map((each) => distance(each, consumerOf(each))))].join(' or '),
    ),
  ]);
  rows.sort(([a], [b]) => a.localeCompare(b, 'en', { numeric: true }));
  return table(['Producer', ...columns.map(([name]) => name)], rows);
}

const FORMATS = { 'with an 8-bit input': 0, 'with a 6-bit and no 8-bit input': 2, 'with two 4-bit inputs': 4 };

function wmmaTable(releases) {
  const probes = [probeOf(releases, 'gfx1250'), probeOf(releases, 'gfx1251')];
  const { target, build, opcodes } = probes[0];
  const wmma = (name, values) => build(name, { vdst: 'vgpr0', src0: 'vgpr1', src1: 'vgpr2', src2: 'vgpr3', ...values });
  const names = opcodes(/^V_S?WMMAC?_.*_twoaddr$/).filter((name) => target.isa.opcode(name).isXdlWMMA);
  const consumers = [build('V_MOV_B32_e32', { vdst: 'vgpr4', src0: 'vgpr0' }), wmma(names[0], { src0: 'vgpr0' })];
  const producers = names.flatMap((name) => {
    const shape = name
      .replace(/^V_(S?WMMAC?)_.*?(\d+X\d+X\d+_[A-Z\d]+).*/, '$1 $2')
      .replace(/_(?:FP|BF)8$/, '_FP8/BF8');
    if (!isF8F6F4(wmma(name, {}).opcode)) return [[shape, wmma(name, {})]];
    return Object.entries(FORMATS).map(([inputs, format]) => [
      `${shape} ${inputs}`,
      wmma(name, { matrix_a_fmt: format, matrix_b_fmt: format }),
    ]);
  });
  const rows = producers.map(([shape, producer]) =>
    [
      shape as string,
      ...probes.map(({ distance }) => consumers.map((consumer) => distance(producer, consumer)).join(', ')),
    ].join(' | '),
  );
  return table(
    ['Producer', 'gfx1250', 'gfx1251'],
    [...new Set(rows)].sort().map((row) => [row]),
  );
}

/** The paragraphs of docs/matrix-hazards.md. */
export function matrixTables(releases): string[] {
  return [
    '# Distances after MFMA and WMMA',
    'Each number is what the [hazard rules](rules/hazard.md) ask for between a matrix instruction and a later user of its registers.',
    '## MFMA',
    `In wait states, for a use of the result unless the column says otherwise. XDL runs on the matrix core; SGEMM (f32
inputs, from gfx942) and DGEMM (f64) do not. The hover of an opcode gives its passes. "Same SrcC" is the same MFMA
accumulating into the same tuple; from gfx942, another opcode needs at least the overlapped number.`,
    ...['gfx908', 'gfx90a', 'gfx942', 'gfx950'].flatMap((mcpu) => [`### ${mcpu}`, mfmaTable(releases, mcpu)]),
    '## WMMA',
    `In VALU instructions. The first number is for a VALU that uses the result or overwrites an input, the second for a
WMMA that takes the result as A, B or index.`,
    wmmaTable(releases),
  ];
}
