// The longest that the server does not answer, during each thing that an editor asks of it.
import { basename } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { cpuMilliseconds, ping, tour } from './tour.ts';

const LIMIT_MS = 50;
const PING_EVERY_MS = 2;

export async function benchGaps(path: string) {
  const rows: { name: string; total: number; gap: number; cpu: number }[] = [];
  await tour(path, async (name, action, server) => {
    const row = { name, total: performance.now(), gap: 0, cpu: 0 };
    const state = { isDone: false };
    const work = action().finally(() => (state.isDone = true));
    do {
      const [start, cpu] = [performance.now(), cpuMilliseconds(server)];
      await ping(server);
      row.gap = Math.max(row.gap, performance.now() - start);
      row.cpu = Math.max(row.cpu, cpuMilliseconds(server) - cpu);
      await Promise.race([work, setTimeout(PING_EVERY_MS)]);
    } while (!state.isDone);
    await work;
    rows.push({ ...row, total: performance.now() - row.total });
  });
  const over = rows.filter(({ gap }) => gap > LIMIT_MS).length;
  console.log(`\n${basename(path)}: a ping waits over ${LIMIT_MS} ms during ${over} of ${rows.length} steps`);
  console.log(`  ${'ms'.padEnd(30)}longest wait   its CPU time     whole step`);
  for (const { name, gap, cpu, total } of rows.sort((a, b) => b.gap - a.gap))
    console.log(`  ${name.padEnd(27)}${[gap, cpu, total].map((each) => each.toFixed(0).padStart(15)).join('')}`);
}
