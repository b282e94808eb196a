import { randomUUID } from 'node:crypto';
import { constants, type Stats } from 'node:fs';
import { access, open, realpath, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Refusal } from './command.ts';

const WRITE_BITS = 0o222;
const MODE_BITS = 0o7777;

/** Replaces the file, or the file that a link leads to, in one step or not at all. `read` is how it was when read. */
export async function replaceFile(path: string, text: string, read: Stats): Promise<void> {
  const target = await realpath(path);
  // A rename needs no right to the file itself, so ask.
  if ((read.mode & WRITE_BITS) === 0) throw new Refusal('the file is read-only');
  await access(target, constants.W_OK);

  const draft = join(dirname(target), `.amdgpu-mir-${randomUUID()}`);
  try {
    await writeLike(draft, text, read);
    const now = await stat(target);
    if (now.mtimeMs !== read.mtimeMs || now.size !== read.size) throw new Refusal('another program changed the file');
    await rename(draft, target);
  } finally {
    await rm(draft, { force: true });
  }
}

async function writeLike(path: string, text: string, { mode, uid, gid }: Stats): Promise<void> {
  const file = await open(path, 'wx', 0o600);
  try {
    await file.writeFile(text);
    // Only root may give a file away; others can still keep its group.
    await file.chown(process.getuid?.() === 0 ? uid : -1, gid).catch(() => undefined);
    await file.chmod(mode & MODE_BITS);
    await file.sync();
  } finally {
    await file.close();
  }
}
