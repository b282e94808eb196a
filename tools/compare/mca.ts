// Holds the timing model against llvm-mca: `npm run compare:mca -- FILE.mir...`, for finished functions.
// Each run of ALU instructions in llc's assembly is timed by both. A run that differs is classed by the first
// instruction that issues at another cycle; docs/cost.md explains the classes. One that fits no class fails.
import { readFileSync } from 'node:fs';
import { DEFAULT_SETTINGS } from '@amdgpu-mir/shared';
import { isMatrix } from '../../server/src/model/cost/issue-cost.ts';
import { eventsOf, timingOf, type Event } from '../../server/src/model/cost/timing.ts';
import type { FunctionContext } from '../../server/src/rules/rule.ts';
import { groupBy } from '../../server/src/support/group-by.ts';
import { MirDocument } from '../../server/src/workspace/document.ts';
import { finish } from '../../server/src/workspace/steps.ts';
import { outputOf, run } from '../llvm.mjs';
import { releases } from '../tables/shipped.ts';
import { finishedByLlc, openForLlc } from './llc-finish.ts';

const { LLVM_MCA = 'llvm-mca-22' } = process.env;
const RUN_LENGTH = 12;
const RUNS_PER_FILE = 150;

const ALU =
  /^\t(?:v_|s_(?!wait|load|buffer|c?branch|setpc|swappc|getpc|endpgm|barrier|sendmsg|clause|delay_alu|set_|code_end|[di]cache))[^@]*$/;

interface McaRegion {
  TimelineView: { TimelineInfo: { CycleIssued: number; CycleExecuted: number }[] };
  InstructionInfoView: { InstructionList: { NumMicroOpcodes: number; Latency: number }[] };
}

const verdicts = process.argv.slice(2).flatMap(compare);
for (const [kind, all] of groupBy(verdicts, (verdict) => verdict.kind)) {
  const gpus = [...new Set(all.map(({ gpu }) => gpu))].join(' ');
  console.log(`${kind}: ${all.length} of ${verdicts.length} runs, on ${gpus}`);
  if (kind === 'unexplained') for (const { text } of all.slice(0, 12)) console.log(text);
}
process.exitCode = verdicts.length === 0 || verdicts.some(({ kind }) => kind === 'unexplained') ? 1 : 0;

function compare(path: string): { kind: string; gpu: string; text: string }[] {
  const finished = openForLlc(readFileSync(path, 'utf8'), path);
  const gpu = finished.contextOf(finished.outline.functions[0]!).target.name;
  const runs = runsOf(finishedByLlc(finished, []));
  if (runs.length === 0) return [];
  // The parser looks ahead past an instruction, and would see a marker there twice.
  const regions = runs
    .map((lines) => `; LLVM-MCA-BEGIN\n.text\n${lines.join('\n')}\n.text\n.text\n; LLVM-MCA-END\n.text\n`)
    .join('');
  const flags = [
    '-mtriple=amdgcn',
    `-mcpu=${gpu}`,
    '-iterations=1',
    '-timeline',
    '-timeline-max-cycles=0',
    '-resource-pressure=0',
    '-json',
  ];
  const theirs = (JSON.parse(outputOf(run(LLVM_MCA, flags, regions))) as { CodeRegions: McaRegion[] }).CodeRegions;
  const source = runs.map((lines, at) => `.type f${at},@function\nf${at}:\n${lines.join('\n')}\ns_endpgm\n`).join('');
  const document = new MirDocument(`.amdgcn_target "amdgcn-amd-amdhsa--${gpu}"\n${source}`, releases, {
    ...DEFAULT_SETTINGS,
    llvm: '22',
  });
  return document.outline.functions.map((placed, at) => {
    const context = document.contextOf(placed);
    const events = eventsOf(finish(finish(timingOf(context))!.block(context.fn.blocks[0]!)), 0, RUN_LENGTH);
    const slot = context.target.generation < 10 ? 4 : 1;
    const ours = events.map(({ start, issued }) => (start - issued.cost.idle) / slot);
    const cycles = theirs[at]!.TimelineView.TimelineInfo.map(({ CycleIssued }) => CycleIssued);
    const first = cycles.findIndex((cycle, index) => cycle !== ours[index]);
    const text = runs[at]!.slice(0, first + 1)
      .map((line, index) => `${ours[index]} ${cycles[index]}${line}`)
      .slice(-5)
      .join('\n');
    return {
      gpu,
      text: `${gpu}\n${text}`,
      kind: first < 0 ? 'same' : classOf(context, events, theirs[at]!, first, cycles[first]! > ours[first]!),
    };
  });
}

function classOf(
  context: FunctionContext,
  events: readonly Event[],
  region: McaRegion,
  at: number,
  isLaterInMca: boolean,
): string {
  const { TimelineInfo: times } = region.TimelineView;
  const { InstructionList: facts } = region.InstructionInfoView;
  const [event, before] = [events[at]!, events[at - 1]];
  const { opcode } = event.instruction;
  if (!isLaterInMca) {
    if (before?.issued.cost.idle) return 'S_NOP';
    if (event.producer && isMatrix(event.producer.opcode) && !event.producer.opcode.isMFMA) return 'WMMA';
    const { producer } = event;
    if (producer && times[producer.index]!.CycleExecuted > times[at]!.CycleIssued) return 'missed dependence';
    return 'unexplained';
  }
  if ([at - 1, at].some((index) => (facts[index]?.NumMicroOpcodes ?? 0) > 1)) return 'micro-ops';
  if (times.slice(0, at).some(({ CycleExecuted }) => CycleExecuted === times[at]!.CycleExecuted))
    return 'write-back order';
  if (opcode.isMAI && !context.target.has('gfx1250-insts')) return 'ReadAdvance';
  return 'unexplained';
}

/** Distinct ones, spread over the file. */
function runsOf(assembly: string): string[][] {
  const runs = new Map<string, string[]>();
  let lines: string[] = [];
  for (const line of assembly.split('\n').map((text) => text.replace(/\s*;.*/, ''))) {
    if (ALU.test(line)) lines.push(line);
    else if (line !== '' && !line.includes('s_delay_alu')) lines = [];
    if (lines.length < RUN_LENGTH) continue;
    runs.set(lines.join(), lines);
    lines = [];
  }
  const step = Math.ceil(runs.size / RUNS_PER_FILE);
  return [...runs.values()].filter((_, at) => at % step === 0);
}
