import type { Files } from '../project/files.ts';

/** What the server needs of the place where it runs: node.ts and worker.ts each give one. */
export interface Host {
  /** Gives a file of server/tables by its name. */
  readonly readTables: (name: string) => string;
  /** The URI of the folder that holds a page for each rule. */
  readonly rulePages: string;
  /** Settles once the messages that have come are handled. */
  readonly nextTurn: () => Promise<void>;
  /** A browser has none. */
  readonly disk?: Disk;
}

export interface Disk extends Files {
  /** Undefined for what is not on this disk. */
  pathOf(uri: string): string | undefined;
  /** `changed` is called when a watched file is made, changed or removed. */
  watcher(changed: () => void): Watcher;
}

export interface Watcher {
  /** Replaces the paths that `owner` cares about. */
  watch(owner: string, paths: readonly string[]): void;
}
