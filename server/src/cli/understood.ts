import { hasAmdgpuCode } from '@amdgpu-mir/shared';
import type { ApiDocument } from '../workspace/api-document.ts';
import type { Input } from './inputs.ts';
import type { Options } from './options.ts';
import { tell } from './terminal.ts';

/**
 * Refuses a file of which nothing was understood. A folder may hold other things called .mir; they are refused only
 * if they are empty, as a failed llc run leaves them, or hold AMDGPU code.
 */
export function openUnderstood({ path, text, isNamed }: Input, chosen: Options): ApiDocument {
  const document = chosen.open(path, text);
  document.requireUnderstood((cause) => {
    const { source, outline } = document.mir;
    const isCode = (line: string): boolean => !/^\s*[#;](?! \|)/.test(line) && hasAmdgpuCode(line);
    if (isNamed || text.trim() === '' || text.includes('\0') || source.lines.some(isCode)) return false;
    if (!outline.parts.some(({ foreignness }) => foreignness)) tell(`amdgpu-mir: ${path}: ${cause}`);
    return true;
  });
  return document;
}
