// Checks the occupancy against llc: `npm run compare:occupancy [-- FILE.mir...]`.
// Without files, llc compiles kernels that name one high register of each kind. With them, it finishes their
// kernels, and its occupancy is compared with ours as allocated.
import { readFileSync } from 'node:fs';
import { DEFAULT_SETTINGS } from '@amdgpu-mir/shared';
import { wavesAllowed } from '../../server/src/analysis/occupancy.ts';
import { allocatedRegisters } from '../../server/src/analysis/pressure.ts';
import { releases } from '../tables/shipped.ts';
import { Target } from '../../server/src/target/target.ts';
import { MirDocument } from '../../server/src/workspace/document.ts';
import { llc, outputOf } from '../llvm.mjs';

const GPUS = 'gfx700 gfx803 gfx900 gfx908 gfx90a gfx942 gfx950 gfx1010 gfx1030 gfx1100 gfx1150 gfx1200 gfx1250'.split(
  ' ',
);

const paths = process.argv.slice(2);
const texts = paths.length > 0 ? paths.map((path) => readFileSync(path, 'utf8')) : GPUS.map(probesFor);
const verdicts = texts.flatMap(compare);
for (const verdict of verdicts) if (verdict) console.log(verdict);
console.log(`${verdicts.filter((verdict) => !verdict).length} of ${verdicts.length} kernels agree`);
process.exitCode = verdicts.some(Boolean) ? 1 : 0;

function probesFor(mcpu: string): string {
  const steps = (last: number, step: number): number[] =>
    Array.from({ length: Math.floor(last / step) + 1 }, (_, index) => index * step);
  const probes = [
    ...steps(255, 3).map((index) => `~{v${index}}`),
    ...steps(95, 1).flatMap((index) => [`~{s${index}}`, `~{s${index}},~{vcc}`]),
    ...(Target.get(releases, { mcpu })!.has('mai-insts')
      ? steps(240, 5).map((index) => `~{v${(index * 7) % 240}},~{a${index}}`)
      : []),
  ];
  const kernels = probes.map(
    (clobbers, index) =>
      `define amdgpu_kernel void @k${index}() #0 {\ncall void asm sideeffect "", "${clobbers}"()\nret void\n}\n`,
  );
  const module = `${kernels.join('')}attributes #0 = { "amdgpu-flat-work-group-size"="1,64" }\n`;
  return `# RUN: llc -mtriple=amdgcn -mcpu=${mcpu}\n${compile(module, '-mtriple=amdgcn', `-mcpu=${mcpu}`, '-stop-after=branch-relaxation')}`;
}

/** For each kernel that calls nothing: empty, or what differs. llc's figure is lower where LDS limits it. */
function compare(text: string): string[] {
  const document = new MirDocument(text, releases, DEFAULT_SETTINGS);
  const contexts = document.outline.functions.map((placed) => document.contextOf(placed));
  const { name: mcpu, spec } = contexts[0]!.target;
  const assembly = compile(
    text,
    `-mtriple=${spec.triple}`,
    `-mcpu=${mcpu}`,
    '-x=mir',
    '-start-after=branch-relaxation',
  );
  return contexts.flatMap(({ fn, target, ir }) => {
    if (ir?.callingConvention !== 'amdgpu_kernel' || fn.opcodes.some(({ isCall }) => isCall)) return [];
    const theirs = /; Occupancy: (\d+)/.exec(assembly.slice(assembly.indexOf(`\n${fn.name}:`)))?.[1];
    const counts = allocatedRegisters(fn);
    const usesVcc = fn.instructions.some(({ operation }) => operation.writesRegister(releases.special.vcc));
    const ours = wavesAllowed(target, counts, usesVcc);
    return String(ours) === theirs
      ? ''
      : `${fn.name} on ${mcpu}, ${JSON.stringify(counts)}: ${ours}, but ${theirs} in llc`;
  });
}

function compile(input: string, ...flags: string[]): string {
  return outputOf(llc(flags, input));
}
