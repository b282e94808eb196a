// Holds the preview of waits and NOPs against llc: `npm run compare:preview -- FILE...`, for files before allocation.
// llc finishes each with its schedulers off. It only measures.
import { readFileSync } from 'node:fs';
import { eventsOf, timingOf } from '../../server/src/model/cost/timing.ts';
import { isNop, waitStatesOf } from '../../server/src/model/hazards/timeline.ts';
import type { FunctionContext } from '../../server/src/rules/rule.ts';
import { isCounterWait } from '../../server/src/target/waitcnt.ts';
import { allLoopsOf } from '../../server/src/workspace/cost.ts';
import { MirDocument } from '../../server/src/workspace/document.ts';
import { finish } from '../../server/src/workspace/steps.ts';
import { finishedByLlc, openForLlc } from './llc-finish.ts';

type Figures = Record<'waits' | 'waitStates' | 'loopCycles', number[]>;

const pairs = process.argv.slice(2).flatMap((path) => {
  const early = openForLlc(readFileSync(path, 'utf8'), path);
  const gpu = early.contextOf(early.outline.functions[0]!).target.name;
  const text = finishedByLlc(early, ['-stop-before=branch-relaxation']);
  const late = new MirDocument(text, early.releases, { ...early.settings, mcpu: gpu, stage: 'final' });
  const [ours, theirs] = [early, late].map((document) =>
    document.outline.functions.map((placed) => figuresOf(document.contextOf(placed))),
  );
  const own = ours!.map((figures, at) => [figures, theirs![at]!] as const);
  if (own.length === 1)
    console.log(`${path}: ${JSON.stringify(own[0]![0])}; llc's code has ${JSON.stringify(own[0]![1])}`);
  return own;
});
report('waits', 'Counter waits, by function');
report('waitStates', 'Wait states in S_NOPs, by function');
report('loopCycles', 'Cycles, by loop');

/** Where both are 0, or llc changed the number of loops, nothing is compared. */
function report(key: keyof Figures, title: string): void {
  const values = pairs
    .filter(([ours, theirs]) => ours[key].length === theirs[key].length)
    .flatMap(([ours, theirs]) => ours[key].map((value, at) => [value, theirs[key][at]!] as const))
    .filter(([ours, theirs]) => ours + theirs > 0);
  const within = (share: number): number =>
    values.filter(([ours, theirs]) => Math.abs(ours - theirs) <= share * theirs).length;
  const [predicted, found] = [0, 1].map((side) => values.reduce((sum, pair) => sum + pair[side]!, 0));
  console.log(
    `${title}: of ${values.length}, ${within(0)} equal, ${within(0.1)} within 10%; in all ${predicted} against llc's ${found}`,
  );
}

/** Without the waits at the function's start, which wait for a caller's accesses. */
function figuresOf(context: FunctionContext): Figures {
  const { fn, target } = context;
  const timing = finish(timingOf(context))!;
  const all = fn.blocks.flatMap((block) => eventsOf(finish(timing.block(block)))).map(({ issued }) => issued.operation);
  const code = all.slice(all.findIndex(({ opcode }) => !isCounterWait(opcode)));
  return {
    waits: [code.filter(({ opcode }) => isCounterWait(opcode)).length],
    waitStates: [code.reduce((sum, each) => sum + (isNop(each.opcode) ? waitStatesOf(each, target) : 0), 0)],
    loopCycles: allLoopsOf(fn)
      .map((loop) => finish(timing.loop(loop)).cycles)
      .sort((a, b) => a - b),
  };
}
