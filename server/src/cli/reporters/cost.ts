import type { CostDifference, FunctionCost, Latencies, LoopCost } from '@amdgpu-mir/shared';
import { describeLimit, describeRegisters, describeShares } from '../../workspace/cost-wording.ts';
import { paint, printable } from '../terminal.ts';

const MOST_STALLS = 3;

export function costAsText(
  files: readonly { readonly path: string; readonly functions: readonly FunctionCost[] }[],
  difference: readonly CostDifference[] | undefined,
  { vmem, lds, smem }: Latencies,
): string {
  const sections = files.flatMap(({ path, functions }) => functions.map((each) => describeFunction(path, each)));
  if (difference) sections.push(['Difference', ...describeDifference(difference)]);
  const model = `Cycles are a model of one wave, not a measurement. Assumed latencies: VMEM ${vmem}, LDS ${lds}, SMEM ${smem}.`;
  const texts = sections.map(([title, ...lines]) =>
    [paint('bold', printable(title!)), ...lines.map((line) => `  ${printable(line)}`)].join('\n'),
  );
  return `${[...texts, paint('dim', model)].join('\n\n')}\n`;
}

function describeFunction(path: string, cost: FunctionCost): string[] {
  const { name, line, gpu, pass, lds, occupancy, maxOccupancy, estimate, notes, loops, blocks } = cost;
  const waves = [`occupancy ${occupancy} of ${maxOccupancy}`, describeLimit(cost, cost.agprs > 0)];
  return [
    `${path}:${line}: ${name} on ${gpu}${pass ? `, at ${pass}` : ''}`,
    `${describeRegisters(cost)}${lds > 0 ? `, ${lds} bytes of LDS` : ''}${estimate ? ' (estimated before allocation)' : ''}`,
    ...(occupancy === null ? [] : [waves.filter(Boolean).join(', ')]),
    ...loops.flatMap(describeLoop),
    ...(loops.length === 0 && blocks.length > 0
      ? [`${blocks.reduce((sum, { cycles }) => sum + cycles, 0)} cycles with each block run once`]
      : []),
    ...notes.map((note) => `note: ${note}`),
  ];
}

function describeLoop(loop: LoopCost): string[] {
  const longest = loop.stalls.toSorted((a, b) => b.cycles - a.cycles).slice(0, MOST_STALLS);
  return [
    `loop ${loop.header} on line ${loop.line}: ${loop.cycles} cycles a trip, ${describeShares(loop)}`,
    ...(loop.period > 1 ? [`  that is the mean of ${loop.period} trips; in the slowest:`] : []),
    ...longest.map(({ line, cycles, message }) => `  line ${line} stalls for ${cycles}: ${message}`),
  ];
}

function describeDifference(difference: readonly CostDifference[]): string[] {
  const signed = (change: number): string => (change > 0 ? `+${change}` : String(change));
  if (difference.length === 0) return ['the files share no function'];
  return difference.flatMap(({ name, gpu, vgprs, agprs, sgprs, occupancy, loops }) => [
    `${name} on ${gpu}: VGPRs ${signed(vgprs)}, AGPRs ${signed(agprs)}, SGPRs ${signed(sgprs)}` +
      (occupancy === null ? '' : `, occupancy ${signed(occupancy)}`),
    ...loops.map(({ header, cycles }) => `  loop ${header}: ${signed(cycles)} cycles`),
  ]);
}
