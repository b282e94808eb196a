import { reasonOf, Refusal } from './command.ts';

let isClosed = false;
let hasStatus = false;

/** Waits until the text is written. Once the reader has gone, as `head` does, the text is dropped. */
export async function print(text: string): Promise<void> {
  if (text === '' || isClosed) return;
  showStatus('');
  const error = await new Promise<NodeJS.ErrnoException | null | undefined>((resolve) =>
    quiet(process.stdout).write(text, resolve),
  );
  if (!error) return;
  isClosed = true;
  if (error.code !== 'EPIPE') throw new Refusal(`cannot write the output: ${reasonOf(error)}`);
}

export function isOutputClosed(): boolean {
  return isClosed;
}

/** One line on standard error. */
export function tell(message: string): void {
  showStatus('');
  quiet(process.stderr).write(`${printable(message)}\n`);
}

export function complain(error: unknown, path?: string): void {
  tell(`amdgpu-mir: ${path === undefined ? '' : `${path}: `}${reasonOf(error)}`);
}

/** A line on a terminal that the next output replaces. */
export function showStatus(text: string): void {
  if (text === '' && !hasStatus) return;
  const { stderr, env } = process;
  if (!stderr.isTTY || env.TERM === 'dumb') return;
  hasStatus = text !== '';
  stderr.write(`\r\x1b[K${printable(text).slice(0, (stderr.columns || 80) - 1)}`);
}

/** Spells out the characters that could steer a terminal or reorder a line. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu,
    (character) => `<U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}>`,
  );
}

const STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, blue: 34, cyan: 36 };
export type Style = keyof typeof STYLES;

export function paint(style: Style, text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? `\x1b[${STYLES[style]}m${text}\x1b[0m` : text;
}

/** Without a listener, a failed write would end the process with a stack trace. */
function quiet(stream: NodeJS.WriteStream): NodeJS.WriteStream {
  return stream.listenerCount('error') > 0 ? stream : stream.on('error', () => undefined);
}
