// Checks registers and occupancy against llc: `npm run compare:occupancy [-- FILE...]`.
// Without files, llc compiles kernels with seeded registers, LDS, work-group sizes and waves per EU.
// A finished function must agree. For one before allocation, llc runs with its schedulers off, and the estimate
// must give its occupancy in 90% of the functions.
import { readFileSync } from 'node:fs';
import { DEFAULT_SETTINGS } from '@amdgpu-mir/shared';
import { occupancyOf } from '../../server/src/analysis/occupancy.ts';
import { occupancyLimitsOf } from '../../server/src/model/cost/resources.ts';
import { Target } from '../../server/src/target/target.ts';
import { resourcesIn } from '../../server/src/workspace/cost.ts';
import { MirDocument } from '../../server/src/workspace/document.ts';
import { finish } from '../../server/src/workspace/steps.ts';
import { llc, outputOf } from '../llvm.mjs';
import { releases } from '../tables/shipped.ts';
import { finishedByLlc, openForLlc } from './llc-finish.ts';

const GPUS = [
  ...'gfx600 gfx700 gfx802 gfx803 gfx900 gfx908 gfx90a gfx942 gfx950 gfx1010 gfx1030 gfx1100 gfx1150 gfx1200 gfx1250'.split(
    ' ',
  ),
  ...'gfx900,-xnack gfx1030,+wavefrontsize64 gfx1100,+cumode gfx1200,+wavefrontsize64,+cumode'.split(' '),
];
const PROBES_PER_GPU = 100;
const LEAST_SHARE = 0.9;

interface Verdict {
  readonly isEstimate: boolean;
  readonly isBelowMost: boolean;
  readonly hasSameWaves: boolean;
  readonly hasSameRegisters: boolean;
  readonly vgprError: number;
  readonly text: string;
}

let seed = 1;
const below = (end: number): number => (seed = (seed * 48271) % 2147483647) % end;

const paths = process.argv.slice(2);
const documents =
  paths.length > 0 ? paths.map((path) => openForLlc(readFileSync(path, 'utf8'), path)) : GPUS.map(probesFor);
const verdicts = documents.flatMap(compare);
const [finished, estimates] = [false, true].map((kind) => verdicts.filter(({ isEstimate }) => isEstimate === kind)) as [
  Verdict[],
  Verdict[],
];
const wrong = finished.filter((each) => !each.hasSameWaves || !each.hasSameRegisters);
const missed = estimates.filter((each) => !each.hasSameWaves);
for (const { text } of [...wrong, ...missed]) console.log(text);
const share = (some: Verdict[], isMet: (each: Verdict) => boolean): string =>
  `${some.filter(isMet).length} of ${some.length}`;
console.log(
  `Finished: registers and occupancy agree in ${finished.length - wrong.length} of ${finished.length} functions`,
);
if (estimates.length > 0) {
  const limited = estimates.filter(({ isBelowMost }) => isBelowMost);
  console.log(`Estimates: occupancy agrees in ${share(estimates, (each) => each.hasSameWaves)} functions`);
  console.log(`  where llc's is below the GPU's most: ${share(limited, (each) => each.hasSameWaves)}`);
  console.log(
    `  VGPRs equal: ${share(estimates, (each) => each.vgprError === 0)}; within 2: ${share(estimates, (each) => each.vgprError <= 2)}`,
  );
}
process.exitCode =
  verdicts.length === 0 || wrong.length > 0 || missed.length > (1 - LEAST_SHARE) * estimates.length ? 1 : 0;

function probesFor(gpu: string): MirDocument {
  const [mcpu, ...features] = gpu.split(',');
  const target = Target.get(releases.at(-1)!.isa, { mcpu, mattr: features.join() })!;
  const { maxWavesPerEU, addressableLocalMemory } = target.limits;
  const maybe = (text: string): string => (below(2) ? text : '');
  const kernels = Array.from({ length: PROBES_PER_GPU }, (_, index) => {
    const clobbers = [
      `~{v${below(below(2) ? 250 : 40)}}`,
      `~{s${below(88)}}`,
      maybe('~{vcc}'),
      target.has('mai-insts') ? maybe(`~{a${below(200)}}`) : '',
    ];
    const largest = below(2) ? 64 * (1 + below(16)) : 1 + below(1024);
    const least = 1 + below(maxWavesPerEU);
    const attributes = [
      maybe(`"amdgpu-flat-work-group-size"="${below(2) ? largest : 1 + below(largest)},${largest}"`),
      maybe(`"amdgpu-waves-per-eu"="${least},${least + below(maxWavesPerEU - least + 1)}"`),
    ];
    const bytes = 4 + below(addressableLocalMemory / (below(2) ? 2 : 16));
    return `@lds${index} = internal addrspace(3) global [${bytes} x i8] poison
define amdgpu_kernel void @k${index}() ${attributes.join(' ')} {
  ${maybe(`store volatile i8 0, ptr addrspace(3) @lds${index}`)}
  call void asm sideeffect "", "${clobbers.filter(Boolean).join()}"()
  ret void
}\n`;
  });
  const triple = target.generation > 6 ? 'amdgcn-amd-amdhsa' : 'amdgcn';
  const flags = [`-mtriple=${triple}`, `-mcpu=${mcpu}`, ...features.map((feature) => `-mattr=${feature}`)];
  const mir = outputOf(llc([...flags, '-stop-before=branch-relaxation'], kernels.join('')));
  return new MirDocument(`# RUN: llc ${flags.join(' ')}\n${mir}`, releases, { ...DEFAULT_SETTINGS, llvm: '22' });
}

/** llc prints an occupancy only for a kernel. For another function, its registers go through our formula. */
function compare(document: MirDocument): Verdict[] {
  const assembly = finishedByLlc(document, []);
  const comments = assembly.split('-- Begin function ').slice(1);
  const byName = new Map(comments.map((text) => [text.slice(0, text.indexOf('\n')), text]));
  return document.outline.functions.flatMap((placed) => {
    const context = document.contextOf(placed);
    const { fn, target, ir } = context;
    const field = (name: string): string | undefined =>
      new RegExp(`^; ${name}: (.*)`, 'm').exec(byName.get(fn.name)!)?.[1];
    const [vgpr, agpr, sgpr] = ['NumVgprs', 'NumAgprs', 'TotalNumSgprs'].map((name) => Number(field(name) ?? 0)) as [
      number,
      number,
      number,
    ];
    if (Number.isNaN(vgpr + agpr + sgpr)) {
      console.log(`${fn.name} on ${target.name} is left out: llc leaves its figures to the assembler`);
      return [];
    }
    const registers = { vgpr, agpr, sgpr };
    const ours = finish(resourcesIn(document, placed, context));
    const limits = occupancyLimitsOf(context)!;
    const waves = Number(
      field('Occupancy') ?? occupancyOf(target, limits, { registers, ldsSize: ours.ldsSize, ir }).waves,
    );
    // With this bug llc prints a fixed number.
    const hasSameSgprs = sgpr === ours.registers.sgpr || target.has('sgpr-init-bug');
    const show = (counts: object, occupancy: number): string =>
      `${Object.values(counts).join('/')}, occupancy ${occupancy}`;
    return {
      isEstimate: ours.isEstimate,
      isBelowMost: waves < target.limits.maxWavesPerEU,
      hasSameWaves: waves === ours.occupancy!.waves,
      hasSameRegisters: vgpr === ours.registers.vgpr && agpr === ours.registers.agpr && hasSameSgprs,
      vgprError: Math.abs(vgpr + agpr - ours.registers.vgpr - ours.registers.agpr),
      text: `${fn.name} on ${target.name}: ${show(ours.registers, ours.occupancy!.waves)}; llc has ${show(registers, waves)}`,
    };
  });
}
