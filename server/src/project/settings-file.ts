// A project's settings file. It is data: nothing in it runs.
import { DEFAULT_SETTINGS } from '@amdgpu-mir/shared';
import ignore, { type Ignore } from 'ignore';
import { didYouMean, nearestNames } from '../rules/nearest.ts';
import { isMapping } from '../workspace/settings.ts';

const SETTING_KEYS = Object.keys(DEFAULT_SETTINGS);

interface Override {
  readonly files: Ignore;
  readonly given: Record<string, unknown>;
}

export class SettingsFile {
  /** What is wrong with its shape. The values are judged later, since the tables decide which GPUs exist. */
  readonly problems: string[] = [];
  private readonly given: Record<string, unknown> = {};
  private readonly excluded: Ignore = ignore();
  private readonly overrides: Override[] = [];

  constructor(read: () => string) {
    try {
      const root: unknown = JSON.parse(read());
      if (!isMapping(root)) throw new Error('it is not a JSON object');
      const { exclude = [], overrides = [], ...given } = root;
      this.given = this.withKnownKeys(given, ['$schema', 'exclude', 'overrides'], '');
      this.excluded = this.globs(exclude, 'exclude');
      if (!Array.isArray(overrides)) throw new Error('overrides is not a list');
      for (const [index, override] of overrides.entries()) this.addOverride(override, `overrides[${index}]`);
    } catch (error) {
      this.problems.push((error as Error).message);
    }
  }

  /** What it sets for a file, the weakest first. `file` is the way to it from this one's folder. */
  settingsFor(file: string): Record<string, unknown>[] {
    const matching = this.overrides.filter(({ files }) => files.ignores(file));
    return [this.given, ...matching.map(({ given }) => given)];
  }

  excludes(file: string): boolean {
    return this.excluded.ignores(file);
  }

  private addOverride(override: unknown, name: string): void {
    if (!isMapping(override)) return void this.problems.push(`${name} is not an object`);
    const { files, ...given } = override;
    this.overrides.push({
      files: this.globs(files, `${name}.files`),
      given: this.withKnownKeys(given, ['files'], ` in ${name}`),
    });
  }

  private withKnownKeys(given: Record<string, unknown>, others: string[], where: string): Record<string, unknown> {
    const known = [...SETTING_KEYS, ...others];
    for (const key of Object.keys(given).filter((each) => !known.includes(each))) {
      const similar = nearestNames(key.replace(/^amdgpuMir\./, ''), known);
      this.problems.push(`unknown setting '${key}'${where}${didYouMean(similar)}`);
    }
    return given;
  }

  private globs(list: unknown, name: string): Ignore {
    const matcher = ignore({ ignorecase: false });
    if (Array.isArray(list) && list.every((glob): glob is string => typeof glob === 'string'))
      return matcher.add(list.map((glob) => glob.replace(/^(!?)\.\//, '$1/')));
    this.problems.push(`${name} is not a list of globs`);
    return matcher;
  }
}
