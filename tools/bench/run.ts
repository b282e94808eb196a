// Times the built product beside llc 22, on Linux: `npm run bench -- FILE...`. docs/results.md names the files.
import { benchEditing } from './editing.ts';
import { benchScaling } from './scaling.ts';
import { checking, race } from './timing.ts';

const [bare, small] = await race(21, [process.execPath, '-e', '0'], checking('examples/row-sum.mir'));
console.log(
  `check on a small file: ${(small! - bare!).toFixed(0)} ms more than the ${bare!.toFixed(0)} ms of node -e 0`,
);
for (const path of process.argv.slice(2)) await benchEditing(path);
await benchScaling();
