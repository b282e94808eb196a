// The stalls of a block by instruction of the text, and their words.
import type { MachineInstr } from '../../mir/machine-function.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import { waitcntOf } from '../../mir/waits.ts';
import { groupBy } from '../../support/group-by.ts';
import type { Target } from '../../target/target.ts';
import { counterName, COUNTERS, describeCounts } from '../../target/waitcnt.ts';
import type { Event } from './timing.ts';
import type { StallCause } from './wave.ts';

export interface InstructionStall {
  readonly instruction: MachineInstr;
  /** With the stalls of what llc will insert for it. */
  readonly cycles: number;
  /** The longest part of the stall, and its cause. */
  readonly longest: Event;
  readonly cause: StallCause;
  readonly inserted: readonly ParsedInstr[];
}

/** Of the instructions that stall, or for which llc will insert something. */
export function stallsOf(events: readonly Event[]): InstructionStall[] {
  const cyclesOf = ({ issued }: Event): number => issued.stall?.cycles ?? 0;
  const notable = events.filter(({ issued }) => issued.stall ?? issued.insertedFor);
  return Array.from(
    groupBy(notable, ({ instruction }) => instruction),
    ([instruction, own]) => {
      const longest = own.reduce((a, b) => (cyclesOf(b) > cyclesOf(a) ? b : a));
      return {
        instruction,
        cycles: own.reduce((sum, event) => sum + cyclesOf(event), 0),
        longest,
        cause: longest.issued.stall?.cause ?? 'wait',
        inserted: own.flatMap(({ issued }) => (issued.insertedFor ? issued.operation : [])),
      };
    },
  );
}

/** `firstLine` is the number that the function's first line is shown with. */
export function describeStall(
  { longest }: Pick<InstructionStall, 'longest'>,
  target: Target,
  firstLine: number,
): string {
  const { issued, producer } = longest;
  const source = producer
    ? `${producer.operation.opcodeWord.text} on line ${firstLine + producer.line}`
    : 'earlier code';
  const counter = counterName(target, COUNTERS[issued.stall?.counter ?? 0]!);
  switch (issued.stall?.cause) {
    case 'wait':
      return `waits on ${counter} for ${source}`;
    case 'counter-full':
      return `${counter} is full until ${source} is done`;
    case 'dependence':
      return `needs the result of ${source}`;
    case 'pipe':
      return `its pipe is busy with ${source}`;
    case 'nop':
      return issued.insertedFor ? `wait states for hazard/${issued.insertedFor}` : 'wait states';
    default:
      return 'does not stall';
  }
}

/** "vmcnt(2)" or "S_NOP 3" */
export function describeInserted(operation: ParsedInstr, target: Target): string {
  const counts = describeCounts(target, waitcntOf(operation, target));
  return counts || [operation.opcode.name, operation.immediate(0)].join(' ').trim();
}
