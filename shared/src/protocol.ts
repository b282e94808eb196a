import type { Settings } from './settings.ts';

/** Request, no parameters: the GPU names that the server's tables know. Answer: `string[]`. */
export const LIST_GPUS = 'amdgpuMir/listGpus';

/** Notification: the user's choices for one file, which beat the settings. Replaces earlier choices. */
export const SET_FILE_SETTINGS = 'amdgpuMir/setFileSettings';
export interface SetFileSettingsParams {
  readonly uri: string;
  readonly settings: Partial<Pick<Settings, 'mcpu' | 'mattr' | 'waveSize' | 'stage' | 'llvm'>>;
}

/** Command that a client may implement; its argument is the file's URI. */
export const CHOOSE_GPU_COMMAND = 'amdgpuMir.chooseGpu';

export interface InitializationOptions {
  /** The commands of this file that the client implements; the server offers no others. */
  readonly commands?: readonly string[];
  /** With false, a project's settings file cannot name instruction tables. */
  readonly isWorkspaceTrusted?: boolean;
  /** The client answers `READ_FILE`, so a project need not be on the server's disk. */
  readonly readsFiles?: boolean;
}

/**
 * Request to a client that `readsFiles`, about a path within a workspace folder. Answer: a `FileEntry`, or null if nothing
 * is there. The client sends `workspace/didChangeWatchedFiles` when that changes.
 */
export const READ_FILE = 'amdgpuMir/readFile';
export interface ReadFileParams {
  readonly uri: string;
  /** In bytes. The text of a larger file is left out. */
  readonly maxSize: number;
}
export interface FileEntry {
  /** Only a regular file has one. */
  readonly size?: number;
  readonly text?: string;
  readonly isSymbolicLink?: boolean;
  /** Why it cannot be read. */
  readonly error?: string;
}

/** What the server needs when it runs as a Web Worker, which cannot read the extension's files. */
export interface WorkerSetup {
  /** The files of the shipped tables, by name. */
  readonly tables: Readonly<Record<string, Uint8Array>>;
  /** The URI of the folder that holds a page for each rule. */
  readonly rulePages: string;
}
