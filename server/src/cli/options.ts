import { DEFAULT_SETTINGS, type Settings } from '@amdgpu-mir/shared';
import type { Isa } from '../isa/isa.ts';
import { readSettings } from '../workspace/settings.ts';
import { Refusal } from './command.ts';

/** For `parseArgs`: the options of every command that analyses a file. */
export const SETTING_OPTIONS = {
  mcpu: { type: 'string' },
  mattr: { type: 'string', multiple: true },
  'wave-size': { type: 'string' },
  'default-mcpu': { type: 'string' },
  stage: { type: 'string' },
  rules: { type: 'string' },
  only: { type: 'string', multiple: true },
  severity: { type: 'string', multiple: true },
  llvm: { type: 'string' },
  tables: { type: 'string' },
} as const;

interface SettingValues {
  readonly mattr?: string[];
  readonly 'wave-size'?: string;
  readonly 'default-mcpu'?: string;
  readonly only?: string[];
  readonly severity?: string[];
}

export function settingsOf(values: SettingValues, isa: Isa): Settings {
  const itemsOf = (lists: string[] | undefined): string[] | undefined =>
    lists?.flatMap((list) => list.split(',')).map((item) => item.trim());
  const levels = itemsOf(values.severity)?.map((item) => [item.split('=')[0], item.split('=')[1] ?? '']);
  const given = {
    ...values,
    mattr: values.mattr?.join(),
    waveSize: values['wave-size'],
    defaultMcpu: values['default-mcpu'],
    only: itemsOf(values.only),
    severity: levels && (Object.fromEntries(levels) as unknown),
  };
  const { valid, problems } = readSettings(given, isa);
  const [problem] = problems;
  if (problem) throw new Refusal(`--${problem.key.replace(/[A-Z]/g, '-$&').toLowerCase()}: ${problem.message}`);
  return { ...DEFAULT_SETTINGS, ...valid };
}
