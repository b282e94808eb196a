import { unwatchFile, watchFile, type Stats } from 'node:fs';
import type { Watcher } from './host.ts';

const POLL_MILLISECONDS = 500;

/** It polls, since a client watches only its workspace folders, and many clients watch nothing. */
export class FileWatcher implements Watcher {
  private readonly byOwner = new Map<string, readonly string[]>();
  private readonly listener: (current: Stats, previous: Stats) => void;
  private watched = new Set<string>();

  constructor(changed: () => void) {
    this.listener = (current, previous) => {
      // Node also calls once for a file that is missing from the start.
      if (current.ctimeMs !== 0 || previous.ctimeMs !== 0) changed();
    };
  }

  watch(owner: string, paths: readonly string[]): void {
    if (paths.length > 0) this.byOwner.set(owner, paths);
    else this.byOwner.delete(owner);
    const wanted = new Set([...this.byOwner.values()].flat());
    for (const path of this.watched) if (!wanted.has(path)) unwatchFile(path, this.listener);
    for (const path of wanted)
      if (!this.watched.has(path)) watchFile(path, { interval: POLL_MILLISECONDS, persistent: false }, this.listener);
    this.watched = wanted;
  }
}
