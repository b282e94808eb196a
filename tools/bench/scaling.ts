import { readFileSync } from 'node:fs';
import { folderWith } from '../../test/support/cli.ts';
import { checking, race, run } from './timing.ts';

const REPORT_MEMORY = 'data:text/javascript,process.on("exit", () => console.error(process.resourceUsage().maxRSS))';

/** The example's loop, without its memory operands. Each copy has a line of its own, as real code would. */
const loop = /\n {2}bb\.2 [^]*?\n\s*\n([^]*?) {4}S_CBRANCH/
  .exec(readFileSync('examples/gemm.mir', 'utf8'))![1]!
  .replace(/ ::.*/g, '');
const copy = (number: number) => loop.replace(/\n/g, ` ; ${number}\n`);
const times = (count: number, part: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => part(index)).join('');
const functionOf = (number: number, body: string) =>
  `---\nname: f${number}\nbody: |\n  bb.0:\n${body}    S_ENDPGM 0\n...\n`;

const GROWTHS: Record<string, (copies: number) => string> = {
  functions: (copies) => times(copies, (number) => functionOf(number, copy(number))),
  blocks: (copies) =>
    functionOf(
      0,
      times(
        copies,
        (number) => `${copy(number)}    S_CBRANCH_SCC1 %bb.${number}, implicit $scc\n  bb.${number + 1}:\n`,
      ),
    ),
  instructions: (copies) => functionOf(0, times(copies, copy)),
};

export async function benchScaling() {
  console.log(`\nTen times the input, from ${1000 * (loop.split('\n').length - 1)} instructions:`);
  for (const [name, grow] of Object.entries(GROWTHS)) {
    const file = (copies: number) => `# RUN: llc -mtriple=amdgcn -mcpu=gfx942\n${grow(copies)}`;
    const { path } = folderWith({ 'small.mir': file(1000), 'large.mir': file(10_000) });
    const paths = [path('small.mir'), path('large.mir')];
    const [small, large] = await race(3, ...paths.map((each) => checking(each)));
    const [less, more] = paths.map((each) => Number(run(checking(each, '--import', REPORT_MEMORY)).stderr));
    console.log(
      `  in ${name}: ${(large! / small!).toFixed(1)} times the time, ${(more! / less!).toFixed(1)} times the memory`,
    );
  }
}
