// The commands on a log. All lines count within the file.
import type { ExtractedTest, PassDiff, PassPlace, PassRefusal } from '@amdgpu-mir/shared';
import type { MirDocument } from '../workspace/document.ts';
import { placeOfRemoved, traceInstruction } from '../workspace/log/changes.ts';
import { extractTest } from '../workspace/log/extract.ts';
import type { PassDump } from '../workspace/log/history.ts';

const NO_DUMP = { refusal: "The cursor is not in a pass's dump" };
const NO_INSTRUCTION = { refusal: "The cursor is not on a machine instruction of a pass's dump" };

/** On the banner of IR, or among its globals, the function below is meant. */
function dumpAt({ passDumps }: MirDocument, line: number): PassDump | undefined {
  const dump = passDumps.find(({ end }) => line < end);
  return dump && dump.bannerLine <= line ? dump : undefined;
}

export function passDiffAt(document: MirDocument, line: number): PassDiff | PassRefusal {
  const dump = dumpAt(document, line);
  if (!dump) return NO_DUMP;
  const { pass, isBefore } = dump.banner;
  if (dump.isPartial) return { refusal: `${pass} prints only a loop or a region; the next whole dump has its changes` };
  const [before, after] = isBefore ? [dump, dump.next] : [dump.previous, dump];
  if (!before || !after)
    return { refusal: `The log has no such dump of ${dump.name} ${isBefore ? 'after' : 'before'} ${pass}` };
  if (!after.isChanged) return { refusal: `${pass} did not change ${dump.name}` };
  const textOf = ({ code }: PassDump): string => `${code.join('\n')}\n`;
  return { title: `${dump.name}: ${pass}`, before: textOf(before), after: textOf(after) };
}

export function introducedAt(document: MirDocument, line: number): PassPlace | PassRefusal {
  const from = dumpAt(document, line);
  const trace = from && traceInstruction(from, line, 'previous');
  if (!trace) return NO_INSTRUCTION;
  const { dump, beyond } = trace;
  const message = beyond ? `Introduced ${causeOf(dump)}` : `Already in the first dump, ${dump.title}`;
  return { line: trace.line, message };
}

export function removedAt(document: MirDocument, line: number): PassPlace | PassRefusal {
  const from = dumpAt(document, line);
  const trace = from && traceInstruction(from, line, 'next');
  if (!trace) return NO_INSTRUCTION;
  const { dump, beyond } = trace;
  if (!beyond) return { refusal: `No pass removes it: it is still in the last dump, ${dump.title}` };
  return { line: placeOfRemoved(trace, beyond), message: `Removed or replaced ${causeOf(beyond)}` };
}

export function extractedAt(document: MirDocument, line: number): ExtractedTest | PassRefusal {
  const dump = dumpAt(document, line);
  return dump ? extractTest(document, dump) : NO_DUMP;
}

function causeOf({ madeBy, title }: PassDump): string {
  return madeBy ? `by ${madeBy}` : title;
}
