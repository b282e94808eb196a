import { readFileSync } from 'node:fs';
import { Random } from '../../test/reliability/inputs.ts';
import { Client, rangeOf } from '../../test/support/lsp.ts';
import { LLC } from '../llvm.mjs';
import { checking, quantile, race, timed } from './timing.ts';

const ROUNDS = 60;
const VISIBLE_LINES = 60;
const LONG_SESSION = 10_000;

/** `path` is a final MIR file with a RUN line and S_NOPs, and without hazards. */
export async function benchEditing(path: string) {
  const text = readFileSync(path, 'utf8');
  const lines = text.split('\n');
  const target = text.match(/-m(?:triple|cpu)=\S+/g)!.slice(0, 2);
  const llc = [LLC, ...target, '-run-pass=post-RA-hazard-rec', '-verify-machineinstrs', path, '-o', '-'];
  const [llcTime, checkTime] = await race(7, llc, checking(path));
  console.log(`\n${path}: ${lines.length} lines; llc takes ${llcTime!.toFixed(0)} ms`);
  console.log(`  check from a cold start: ${(checkTime! / llcTime!).toFixed(2)} times llc's time`);

  const client = await Client.start({ capabilities: { textDocument: { diagnostic: {} } } });
  const file = client.open(text);
  await file.diagnostics();
  let version = 1;
  // Not through `file`, whose own copy of the text would take longer to change than the server takes to answer.
  const edit = (range: object, newText: string) =>
    client.notify('textDocument/didChange', {
      textDocument: { uri: file.uri, version: ++version },
      contentChanges: [{ range, text: newText }],
    });
  const times = new Map<string, number[]>();
  const measure = async (name: string, action: () => unknown) =>
    times.set(name, [...(times.get(name) ?? []), await timed(action)]);
  const editAndAsk = (range: object, newText: string) => (edit(range, newText), file.diagnostics());

  const nops = lines.flatMap((line, index) => (line.startsWith('    S_NOP ') ? [index] : []));
  const places = Array.from({ length: ROUNDS }, (_, round) => nops[Math.floor((round * nops.length) / ROUNDS)]!);
  for (const line of places) {
    await measure('delete or restore an S_NOP', () => editAndAsk(rangeOf(line, 0, line + 1, 0), ''));
    await measure('delete or restore an S_NOP', () => editAndAsk(rangeOf(line, 0), `${lines[line]}\n`));
  }
  for (const line of places) {
    const ask = (method: string, params: object) =>
      measure(method, () => file.request(`textDocument/${method}`, params));
    await measure('type half a line', () => editAndAsk(rangeOf(line, 0), '    V_ADD_\n'));
    await ask('completion', { position: { line, character: 10 } });
    await editAndAsk(rangeOf(line, 0, line + 1, 0), '');
    await ask('hover', { position: { line: line + 1, character: lines[line + 1]!.search(/[A-Z]/) } });
    await ask('inlayHint', { range: rangeOf(line, 0, line + VISIBLE_LINES, 0) });
  }
  for (const [name, each] of times) {
    const [p50, p95] = [quantile(each, 0.5), quantile(each, 0.95)];
    console.log(
      `  ${name}: p50 ${p50.toFixed(1)} ms, p95 ${p95.toFixed(1)} ms, ${(llcTime! / p95).toFixed(0)} times faster than llc`,
    );
  }

  const megabytes = (field: string) =>
    Math.round(
      Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${client.server.pid}/status`, 'utf8'))![1]) /
        1024,
    );
  const [random, sizes] = [new Random(1), [megabytes('VmRSS')]];
  for (let count = 2; count <= LONG_SESSION; count += 2) {
    const line = random.pick(nops);
    await editAndAsk(rangeOf(line, 0), `    $sgpr90 = S_MOV_B32 ${count}\n`);
    await editAndAsk(rangeOf(line, 0, line + 1, 0), '');
    if (count % (LONG_SESSION / 5) === 0) sizes.push(megabytes('VmRSS'));
  }
  console.log(`  memory over ${LONG_SESSION} more edits: ${sizes.join(', ')} MB; peak ${megabytes('VmHWM')} MB`);
  await client.stop();
}
