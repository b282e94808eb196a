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
}
