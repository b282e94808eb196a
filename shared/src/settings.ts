export const LANGUAGE_ID = 'amdgpu-mir';
export const SETTINGS_SECTION = 'amdgpuMir';
/** A project's settings, found upward from each file. */
export const SETTINGS_FILE = '.amdgpu-mir.json';

export const STAGES = ['auto', 'final'] as const;
export const WAVE_SIZES = ['auto', '32', '64'] as const;
/** The releases of LLVM whose tables are shipped, oldest first. */
export const RELEASES = ['22', '23'] as const;
export const RULE_SETS = ['latest', ...RELEASES.map((major) => `llvm-${major}` as const)] as const;
export const LLVM_VERSIONS = ['auto', ...RELEASES, 'other'] as const;
export const SEVERITY_LEVELS = ['error', 'warning', 'info', 'hint', 'off'] as const;

/** What the analysis can be told, by a flag or by a setting of the same name. */
export interface Settings {
  /** Replaces the RUN lines' GPUs, and keeps their features. It may be a target ID. Empty: follow the RUN lines. */
  readonly mcpu: string;
  /** Replaces the RUN lines' features. */
  readonly mattr: string;
  /** Replaces the wave size, and keeps the other features. */
  readonly waveSize: (typeof WAVE_SIZES)[number];
  /** The GPU of a file that names none. */
  readonly defaultMcpu: string;
  readonly stage: (typeof STAGES)[number];
  readonly rules: (typeof RULE_SETS)[number];
  /** Groups and codes to report. Empty: all. */
  readonly only: readonly string[];
  /** By group or code. */
  readonly severity: Readonly<Record<string, (typeof SEVERITY_LEVELS)[number]>>;
  /** Which LLVM the files are from. With `other`, what the nearest release lacks is not an error. */
  readonly llvm: (typeof LLVM_VERSIONS)[number];
  /** The path of instruction tables made from the user's own LLVM. Empty: those that are shipped. */
  readonly tables: string;
  /** The bytes of LDS that a work-group is given at launch, on top of the kernel's own. */
  readonly dynamicLds: number;
  /** The cycles from an access to its result, in the timing model. */
  readonly vmemLatency: number;
  readonly ldsLatency: number;
  readonly smemLatency: number;
}

export const DEFAULT_SETTINGS: Settings = {
  mcpu: '',
  mattr: '',
  waveSize: 'auto',
  defaultMcpu: '',
  stage: 'auto',
  rules: 'latest',
  only: [],
  severity: {},
  llvm: 'auto',
  tables: '',
  dynamicLds: 0,
  vmemLatency: 790,
  ldsLatency: 69,
  smemLatency: 69,
};

export const OPERAND_NAME_MODES = ['off', 'immediates', 'all'] as const;

/** The kinds of encoded immediates, each of which has an inlay hint. */
const IMMEDIATE_HINTS = {
  waitcnt: true,
  depctr: true,
  delayAlu: true,
  hwreg: true,
  sendmsg: true,
  dpp: true,
  sdwa: true,
  modifiers: true,
  cachePolicy: true,
  exportTarget: true,
  fence: true,
  inlineAsm: true,
  float: true,
};

export type ImmediateKind = keyof typeof IMMEDIATE_HINTS;

export interface InlayHintSettings extends Readonly<Record<ImmediateKind, boolean>> {
  readonly operandNames: (typeof OPERAND_NAME_MODES)[number];
  readonly registerTuples: boolean;
  readonly registerPressure: boolean;
  readonly stalls: boolean;
}

/** What an editor shows. The analysis never sees these, so a change of them costs none of its results. */
export interface EditorSettings {
  readonly inlayHints: InlayHintSettings;
  readonly codeLens: boolean;
}

export const DEFAULT_EDITOR_SETTINGS: EditorSettings = {
  inlayHints: { ...IMMEDIATE_HINTS, operandNames: 'off', registerTuples: false, registerPressure: false, stalls: true },
  codeLens: true,
};
