import { hasAmdgpuCode } from '@amdgpu-mir/shared';
import type { MirDocument } from '../workspace/document.ts';
import { reasonOf, Refusal } from './command.ts';
import { readInput, type Input } from './inputs.ts';
import type { Options } from './options.ts';
import { tell } from './terminal.ts';

/**
 * Refuses a file of which nothing was understood, so that it does not look like one that passed. Another target's MIR
 * was understood. A folder may hold other things called .mir; they are refused only if they are empty, as a failed
 * llc run leaves them, or hold AMDGPU code.
 */
export function requireUnderstood({ outline, source }: MirDocument, { path, text, isNamed }: Input): void {
  const { functions, parts, hasForeignDumps } = outline;
  if (functions.length > 0 || hasForeignDumps || parts.some(({ foreignness }) => foreignness?.isMir)) return;
  if (outline.surroundings.assembly?.problems.length) return;
  const foreignness = parts.find((part) => part.foreignness)?.foreignness;
  const isEmpty = text.trim() === '';
  const cause = foreignness
    ? `it is ${foreignness.what}`
    : `it ${isEmpty ? 'is empty, and ' : ''}holds no machine function`;
  const isCode = (line: string): boolean => !/^\s*[#;](?! \|)/.test(line) && hasAmdgpuCode(line);
  if (isNamed || isEmpty || text.includes('\0') || source.lines.some(isCode)) throw new Refusal(cause);
  if (!foreignness) tell(`amdgpu-mir: ${path}: ${cause}`);
}

/** For a command that names its one or two files. A refusal names the file. */
export async function openUnderstood(path: string, chosen: Options): Promise<MirDocument> {
  try {
    const input = await readInput(path);
    const document = chosen.open(path, input.text);
    requireUnderstood(document, input);
    return document;
  } catch (error) {
    throw new Refusal(`${path}: ${reasonOf(error)}`);
  }
}
