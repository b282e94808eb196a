import { getSystemErrorMap } from 'node:util';

/** Takes the arguments after the command's name, and gives the exit code. */
export type Command = (args: string[]) => Promise<number>;

export const EXIT = { clean: 0, problems: 1, failed: 2 } as const;

/** An error that the user can correct. */
export class Refusal extends Error {}

/** In words for the user: "no such file or directory" instead of Node's "ENOENT: ..., open 'a.mir'". */
export function reasonOf(error: unknown): string {
  if (error instanceof Refusal) return error.message;
  const { errno, code, message, cause } = error as NodeJS.ErrnoException;
  if (code === 'ERR_FIX_FAILED') return message;
  if (code === 'ERR_BAD_TEXT') return cause as string;
  if (errno !== undefined) return getSystemErrorMap().get(errno)?.[1] ?? message;
  if (code?.startsWith('ERR_PARSE_ARGS')) return `${message.split(/\.\s/)[0]}; see --help`;
  return `internal error (${message}); this is a bug in amdgpu-mir, please report it`;
}
