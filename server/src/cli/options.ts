import { join, relative, resolve } from 'node:path';
import type { Settings } from '@amdgpu-mir/shared';
import { shippedReleases } from '../release/release.ts';
import { DISK } from '../project/disk.ts';
import { includeReaderOf } from '../project/includes.ts';
import { Projects, type Layer, type Resolved } from '../project/project.ts';
import { getOrCreate } from '../support/get-or-create.ts';
import { ApiDocument } from '../workspace/api-document.ts';
import { nameOfSetting } from '../workspace/settings.ts';
import { Refusal } from './command.ts';
import { readTables } from './installation.ts';
import { tell } from './terminal.ts';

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

/** Those that only `cost` has. */
export const COST_OPTIONS = {
  'dynamic-lds': { type: 'string' },
  'vmem-latency': { type: 'string' },
  'lds-latency': { type: 'string' },
  'smem-latency': { type: 'string' },
} as const;

interface SettingValues extends Partial<Record<keyof typeof COST_OPTIONS, string>> {
  readonly mattr?: string[];
  readonly 'wave-size'?: string;
  readonly 'default-mcpu'?: string;
  readonly only?: string[];
  readonly severity?: string[];
}

/** Each file's settings: the flags, over those of its project. Standard input belongs to the working folder's. */
export class Options {
  /** What the flags alone say. */
  readonly flags: Partial<Settings>;
  /** From which a worker makes its own. */
  readonly args: readonly [values: SettingValues, first: string];
  /** How often a file has asked for another. */
  includeCount = 0;
  private readonly layer: Layer;
  private readonly projects: Projects;
  private readonly known = new Map<string, Resolved<Layer>>();

  /** Refuses a bad flag. `first` is the first file or folder, whose project's tables may have a GPU that ours lack. */
  constructor(values: SettingValues, first = '.') {
    this.args = [values, first];
    this.projects = new Projects(shippedReleases(readTables), DISK);
    this.layer = { given: givenBy(values), folder: '.' };
    const { settings, setBy, problems } = this.resolve(join(resolve(first), '-'));
    const problem = problems.find(({ layer }) => layer === this.layer);
    if (problem) throw new Refusal(`${flagOf(problem.key)}: ${problem.message}`);
    const isFlag = ([key]: [string, unknown]): boolean => setBy[key as keyof Settings] === this.layer;
    this.flags = Object.fromEntries(Object.entries(settings).filter(isFlag));
  }

  readonly isExcluded = (path: string): boolean => this.projects.projectOf(resolve(path))?.isExcluded ?? false;

  /** Refuses a file whose settings are wrong, since it would be checked for something else than its project meant. */
  open(path: string, text: string): ApiDocument {
    const project = this.projects.projectOf(resolve(path));
    if (project?.problems[0]) throw new Refusal(`${relative('.', project.path)}: ${project.problems.join('; ')}`);
    const { settings, releases, problems } = this.resolve(resolve(path));
    for (const problem of problems) {
      const { layer, entry, key, message } = problem;
      const name = layer.path ? `${relative('.', layer.path)}: ${nameOfSetting(problem)}` : flagOf(key);
      if (entry === undefined) throw new Refusal(`${name}: ${message}`);
      tell(`amdgpu-mir: ${name} is ignored: ${message}`, name);
    }
    const read = includeReaderOf(DISK, resolve(path), project ? [project.folder] : []);
    const include: typeof read = (...args) => {
      this.includeCount++;
      return read(...args);
    };
    return new ApiDocument(text, { releases, settings, include });
  }

  /** Files with equal settings share one object, and so what is cached for it. */
  private resolve(file: string): Resolved<Layer> {
    const layers = this.projects.projectOf(file)?.layers ?? [];
    const key = JSON.stringify(layers);
    return getOrCreate(this.known, key, () => this.projects.resolve([...layers, this.layer]));
  }
}

function givenBy(values: SettingValues): unknown {
  const itemsOf = (lists: string[] | undefined): string[] | undefined =>
    lists?.flatMap((list) => list.split(',')).map((item) => item.trim());
  const levels = itemsOf(values.severity)?.map((item) => [item.split('=')[0], item.split('=')[1] ?? '']);
  const numberOf = (text: string | undefined): unknown => (text && /^\d+$/.test(text) ? Number(text) : text);
  return {
    ...values,
    dynamicLds: numberOf(values['dynamic-lds']),
    vmemLatency: numberOf(values['vmem-latency']),
    ldsLatency: numberOf(values['lds-latency']),
    smemLatency: numberOf(values['smem-latency']),
    mattr: values.mattr?.join(),
    waveSize: values['wave-size'],
    defaultMcpu: values['default-mcpu'],
    only: itemsOf(values.only),
    severity: levels && (Object.fromEntries(levels) as unknown),
  };
}

function flagOf(key: string): string {
  return `--${key.replace(/[A-Z]/g, '-$&').toLowerCase()}`;
}
