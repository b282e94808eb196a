// What ten times the input costs each command and each feature of the editor.
import { folderWith } from '../../test/support/cli.ts';
import { productScript } from '../../test/conformance/lib/product.mjs';
import { SHAPES } from './inputs.ts';
import { run } from './timing.ts';
import { cpuMilliseconds, tour } from './tour.ts';

/** Of about 25 instructions each. Pinning prepares only a function of 2,000 lines, so both sizes must have that many. */
const COPIES = 90;
const LIMIT = 12;
/** Less than this is noise: one collection of garbage takes as long. */
const LEAST_MS = 8;
const WORST_ROWS = 25;
const REPORT_USAGE =
  'data:text/javascript,process.on("exit", () => console.error(JSON.stringify(process.resourceUsage())))';

type Row = { name: string; times: number; memory: number; small: number; large: number };
type Costs = Map<string, { ms: number; megabytes: number }>;

/** `wanted` chooses among the names of the shapes. */
export async function benchScaling(wanted = /./, copies = COPIES) {
  const rows: Row[] = [];
  console.log('\nTen times the input, the worst growth in time of each shape:');
  for (const [shape, grow] of Object.entries(SHAPES).filter(([name]) => wanted.test(name))) {
    const startUp = costsOfCommands(shape, grow(4));
    const [less, more] = [
      await costsOf(shape, grow(copies), startUp),
      await costsOf(shape, grow(10 * copies), startUp),
    ];
    const first = rows.length;
    for (const [name, { ms: small, megabytes }] of less) {
      const large = more.get(name)!;
      const times = large.ms / Math.max(small, LEAST_MS);
      rows.push({ name: `${shape}, ${name}`, times, memory: large.megabytes / megabytes, small, large: large.ms });
    }
    console.log(lineOf(rows.slice(first).reduce((a, b) => (b.times > a.times ? b : a))));
  }
  const over = rows.filter(({ times, memory }) => Math.max(times, memory) > LIMIT).length;
  const memory = Math.max(...rows.map((row) => row.memory)).toFixed(1);
  console.log(`${over} of ${rows.length} rows take over ${LIMIT} times the CPU time or memory`);
  console.log(`  peak memory grows at most ${memory} times. The worst rows in time:`);
  for (const row of rows.sort((a, b) => b.times - a.times).slice(0, Math.max(over, WORST_ROWS)))
    console.log(lineOf(row));
}

function lineOf({ name, times, small, large }: Row): string {
  return `  ${times.toFixed(1).padStart(5)}  ${name}: ${small.toFixed(0)} to ${large.toFixed(0)} ms`;
}

/** A command's time is without that of its start, which would hide the growth. */
async function costsOf(shape: string, text: string, startUp: Costs): Promise<Costs> {
  const costs = costsOfCommands(shape, text);
  for (const [name, cost] of costs) cost.ms -= startUp.get(name)!.ms;
  await tour(folderWith({ [shape]: text }).path(shape), async (name, action, server) => {
    const start = cpuMilliseconds(server);
    await action();
    costs.set(name, { ms: cpuMilliseconds(server) - start, megabytes: server.peakMegabytes() });
  });
  return costs;
}

function costsOfCommands(shape: string, text: string): Costs {
  // In each copy, a load or its address changes places with the next instruction.
  const swapped = text.replace(/^(\s+[^;\n]*global_load.*\n)(.*\n)/gim, '$2$1');
  const { path } = folderWith({ [shape]: text, [`after-${shape}`]: swapped });
  const [file, after] = [path(shape), path(`after-${shape}`)];
  const commands = shape.endsWith('.log')
    ? { check: [file], passes: [file] }
    : { check: [file], fix: ['--stdout', '--only=waitcnt,hazard', file], diff: [file, after], cost: [file] };
  return new Map(
    Object.entries(commands).map(([name, args]) => {
      const { stderr } = run([process.execPath, '--import', REPORT_USAGE, productScript(), name, ...args]);
      const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(stderr.slice(stderr.lastIndexOf('{')));
      return [`the command ${name}`, { ms: (userCPUTime + systemCPUTime) / 1000, megabytes: maxRSS / 1024 }];
    }),
  );
}
