// Times the built product, on Linux: `npm run bench -- [--only=PART] FILE...`. tools/README.md describes the parts.
import { parseArgs } from 'node:util';
import { benchEditing } from './editing.ts';
import { benchGaps } from './gaps.ts';
import { benchScaling } from './scaling.ts';
import { checking, race } from './timing.ts';

const { values, positionals: paths } = parseArgs({
  allowPositionals: true,
  options: { only: { type: 'string' }, shapes: { type: 'string' }, copies: { type: 'string' } },
});
const PARTS = {
  async start() {
    const [bare, small] = await race(21, [process.execPath, '-e', '0'], checking('examples/row-sum.mir'));
    console.log(
      `check on a small file: ${(small! - bare!).toFixed(0)} ms more than the ${bare!.toFixed(0)} ms of node -e 0`,
    );
  },
  async editing() {
    for (const path of paths.filter((each) => each.endsWith('.final.mir'))) await benchEditing(path);
  },
  async gaps() {
    for (const path of paths) await benchGaps(path);
  },
  scaling: () => benchScaling(new RegExp(values.shapes ?? '.'), values.copies ? Number(values.copies) : undefined),
};
if (values.only && !(values.only in PARTS)) throw new Error(`--only takes one of ${Object.keys(PARTS).join(', ')}`);
for (const [name, run] of Object.entries(PARTS)) if (name === (values.only ?? name)) await run();
