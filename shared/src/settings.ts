export const LANGUAGE_ID = 'amdgpu-mir';
export const SETTINGS_SECTION = 'amdgpuMir';

export const STAGES = ['auto', 'final'] as const;
export const RULE_SETS = ['latest', 'llvm-22'] as const;

/** What the analysis can be told, by a flag or by a setting of the same name. */
export interface Settings {
  /** Replaces the RUN lines' GPUs. Empty: follow the RUN lines. */
  readonly mcpu: string;
  /** Replaces the RUN lines' features. */
  readonly mattr: string;
  /** The GPU of a file that names none. */
  readonly defaultMcpu: string;
  readonly stage: (typeof STAGES)[number];
  readonly rules: (typeof RULE_SETS)[number];
  /** Groups and codes to report. Empty: all. */
  readonly only: readonly string[];
}

export const DEFAULT_SETTINGS: Settings = {
  mcpu: '',
  mattr: '',
  defaultMcpu: '',
  stage: 'auto',
  rules: 'latest',
  only: [],
};
