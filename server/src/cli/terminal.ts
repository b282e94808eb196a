import { fstatSync, writeSync } from 'node:fs';
import { reasonOf, Refusal } from './command.ts';

const STDOUT = 1;

const mayBeTerminal = fstatSync(STDOUT).isCharacterDevice();
let isClosed = false;
let hasStatus = false;
let heldNotes: Note[] | undefined;
const subjects = new Set<string>();

/** The arguments of `tell`. */
export type Note = readonly [message: string, subject: string | undefined];

/** Waits until the text is written. Once the reader has gone, as `head` does, the text is dropped. */
export async function print(text: string): Promise<void> {
  if (text === '' || isClosed) return;
  showStatus('');
  const error = await write(Buffer.from(text));
  if (!error) return;
  isClosed = true;
  if (error.code !== 'EPIPE') throw new Refusal(`cannot write the output: ${reasonOf(error)}`);
}

export function isOutputClosed(): boolean {
  return isClosed;
}

/** One line on standard error. Of the lines with one `subject`, only the first is written. */
export function tell(message: string, subject?: string): void {
  if (heldNotes) heldNotes.push([message, subject]);
  else if (subject === undefined || subjects.size < subjects.add(subject).size) {
    showStatus('');
    quiet(process.stderr).write(`${printable(message)}\n`);
  }
}

/** What `work` tells goes into `notes`, to be told when it is the file's turn. */
export function holdingNotes<Result>(notes: Note[], work: () => Result): Result {
  heldNotes = notes;
  try {
    return work();
  } finally {
    heldNotes = undefined;
  }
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
  const hasColours = mayBeTerminal && process.stdout.isTTY && process.stdout.hasColors();
  return hasColours ? `\x1b[${STYLES[style]}m${text}\x1b[0m` : text;
}

/** Setting `process.stdout` up is a fifth of a small check, so it serves only terminals and pipes that make us wait. */
async function write(bytes: Buffer): Promise<NodeJS.ErrnoException | null | undefined> {
  let written = 0;
  try {
    if (!mayBeTerminal) written = writeSync(STDOUT, bytes);
  } catch {
    // The stream waits for a full pipe, and meets any other error again.
  }
  if (written === bytes.length) return undefined;
  return new Promise((resolve) => quiet(process.stdout).write(bytes.subarray(written), resolve));
}

/** Without a listener, a failed write would end the process with a stack trace. */
function quiet(stream: NodeJS.WriteStream): NodeJS.WriteStream {
  return stream.listenerCount('error') > 0 ? stream : stream.on('error', () => undefined);
}
