// What the timeline view draws.
import type { Timeline, TimelineIssue } from '@amdgpu-mir/shared';
import { pressureOf } from '../analysis/pressure.ts';
import { firstFrom } from '../mir/machine-function.ts';
import { describeInserted, describeStall } from '../model/cost/stalls.ts';
import { eventsOf, sumOf, timingOf, type BlockRun, type Event } from '../model/cost/timing.ts';
import type { FunctionContext } from '../rules/rule.ts';
import { getOrCreate } from '../support/get-or-create.ts';
import { describeShares } from '../workspace/cost-wording.ts';
import type { Steps } from '../support/in-steps.ts';
import type { MirDocument } from '../workspace/document.ts';
import { resumable } from '../support/resumable.ts';

/** In instructions. A longer block or trip is shown in parts, which overlap by half. */
const MOST_SHOWN = 600;

export function* timelineAt(document: MirDocument, line: number): Steps<Timeline | null> {
  const placed = document.functionAt(line);
  const context = placed && (yield* document.contextInSteps(placed));
  const ownLine = line - (placed?.start ?? 0);
  const block = context?.fn.blocks[firstFrom(context.fn.blocks, ownLine + 1) - 1];
  if (!placed || !context || !block) return null;
  const timing = yield* timingOf(context);
  if (!timing) {
    const summary = context.hasGpu
      ? 'Cycles are not modelled before instruction selection.'
      : 'Choose a GPU to see the timeline.';
    return { title: context.fn.name, summary, issues: [] };
  }
  const loop = yield* timing.loopThrough(block);
  const runs = loop?.trip ?? [yield* timing.block(block)];
  const lengthOf = (some: readonly BlockRun[]): number =>
    some.reduce((sum, run) => sum + run.block.instructions.length, 0);
  const length = lengthOf(runs);
  const cursor =
    lengthOf(
      runs.slice(
        0,
        runs.findIndex((run) => run.block === block),
      ),
    ) + firstFrom(block.instructions, ownLine);
  const step = MOST_SHOWN / 2;
  const first = Math.max(0, Math.min(length - MOST_SHOWN, (Math.round(cursor / step) - 1) * step));

  yield* resumable(() => pressureOf(context.fn));
  const events: Event[] = [];
  let [passed, elapsed] = [0, 0];
  for (const run of runs) {
    for (const event of eventsOf(run, first - passed, first + MOST_SHOWN - passed))
      events.push({ ...event, start: elapsed + event.start });
    passed += run.block.instructions.length;
    elapsed += run.cycles;
  }
  const isWhole = length <= MOST_SHOWN;
  const period = loop && isWhole ? elapsed : undefined;
  const awaited = awaitedTimes(events, period);
  const summary = [
    `${elapsed} cycles for one wave on ${context.target.name}, ${describeShares(sumOf(runs))}.`,
    loop && loop.period > 1 && `This is the slowest of ${loop.period} trips that repeat; their mean is ${loop.cycles}.`,
    !isWhole && `Instructions ${first + 1} to ${first + MOST_SHOWN} of ${length} are drawn.`,
    'This is a model, not a measurement.',
  ];
  return {
    title: `${loop ? 'Loop' : 'Block'} ${runs[0]!.block.name} of ${context.fn.name}`,
    summary: summary.filter(Boolean).join(' '),
    ...(period && { period }),
    issues: events.map((event) => issueOf(event, context, placed.start, awaited.get(event))),
  };
}

function issueOf(
  event: Event,
  { fn, target }: FunctionContext,
  start: number,
  awaited: number | undefined,
): TimelineIssue {
  const { instruction, issued } = event;
  const { cost, stall, insertedFor, operation } = issued;
  const live = pressureOf(fn).after(instruction.block, instruction.index + (insertedFor ? 0 : 1));
  const latency = Math.max(...cost.accesses.map((access) => access.latency));
  return {
    line: start + instruction.line,
    opcode: insertedFor ? describeInserted(operation, target) : operation.opcodeWord.text,
    pipe: cost.pipe,
    start: event.start,
    busy: cost.busy,
    isPredicted: insertedFor !== undefined,
    ...(stall && {
      stall: {
        cycles: stall.cycles,
        cause: stall.cause,
        message: describeStall({ longest: event }, target, start + 1),
      },
    }),
    ...(cost.accesses.length > 0 && { access: { done: event.start + latency, awaited } }),
    live: [live.vgpr + live.agpr, live.sgpr],
  };
}

/** For each access, the cycle of the first wait that covers it: in this trip, or with a `period` in the next. */
function awaitedTimes(events: readonly Event[], period: number | undefined): Map<Event, number> {
  const times = new Map<Event, number>();
  const queues = new Map<number, (Event | undefined)[]>();
  for (const shift of period ? [0, period] : [0]) {
    for (const event of events) {
      const { bounds, accesses } = event.issued.cost;
      for (const [counter, queue] of bounds ? queues : [])
        for (const access of queue.splice(0, Math.max(0, queue.length - bounds![counter]!)))
          if (access) times.set(access, shift + event.start);
      for (const { counter } of accesses) getOrCreate(queues, counter, () => []).push(shift === 0 ? event : undefined);
    }
  }
  return times;
}
