import { hasAmdgpuCode } from '@amdgpu-mir/shared';
import type { MirDocument } from '../workspace/document.ts';
import { whyNotUnderstood } from '../workspace/results.ts';
import { reasonOf, Refusal } from './command.ts';
import { readInput, type Input } from './inputs.ts';
import type { Options } from './options.ts';
import { tell } from './terminal.ts';

/**
 * Refuses a file of which nothing was understood. A folder may hold other things called .mir; they are refused only
 * if they are empty, as a failed llc run leaves them, or hold AMDGPU code.
 */
export function requireUnderstood(document: MirDocument, { path, text, isNamed }: Input): void {
  const cause = whyNotUnderstood(document);
  if (!cause) return;
  const isCode = (line: string): boolean => !/^\s*[#;](?! \|)/.test(line) && hasAmdgpuCode(line);
  if (isNamed || text.trim() === '' || text.includes('\0') || document.source.lines.some(isCode))
    throw new Refusal(cause);
  if (!document.outline.parts.some(({ foreignness }) => foreignness)) tell(`amdgpu-mir: ${path}: ${cause}`);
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
