// Works out a file's settings from all their sources, in one way for the command line and the server.
import { getOrCreate } from '../support/get-or-create.ts';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, format, join, parse, resolve } from 'node:path';
import { DEFAULT_SETTINGS, SETTINGS_FILE, type Settings } from '@amdgpu-mir/shared';
import { releasesOfTables, type Releases } from '../release/release.ts';
import { AsmTable } from '../target/asm-table.ts';
import { Isa } from '../target/isa.ts';
import { MAX_FILE_SIZE, TOO_LARGE } from '../workspace/limits.ts';
import { isMapping, overlay, readSettings, type SettingProblem } from '../workspace/settings.ts';
import { SettingsFile } from './settings-file.ts';

/** One source of settings. */
export interface Layer {
  /** Not yet validated. */
  readonly given: unknown;
  /** Where its relative paths start. */
  readonly folder: string;
  /** The settings file that it is from, if any. */
  readonly path?: string;
}

export interface Resolved<Source extends Layer> {
  readonly settings: Settings;
  readonly releases: Releases;
  /** The strongest layer that sets each setting. */
  readonly setBy: Partial<Record<keyof Settings, Source>>;
  readonly problems: readonly (SettingProblem & { readonly layer: Source })[];
}

/** Reads settings files and instruction tables from the disk, each once. */
export class Projects {
  private readonly shipped: Releases;
  private readonly files = new Map<string, SettingsFile | undefined>();
  private readonly tables = new Map<string, Releases>();

  constructor(shipped: Releases) {
    this.shipped = shipped;
  }

  /** The nearest one above a file. Its path must be absolute. */
  settingsFileOf(file: string): SettingsFile | undefined {
    for (const path of placesOfSettings(file)) {
      if (!this.files.has(path)) {
        const read = (): string => new TextDecoder().decode(readRegularFile(path));
        this.files.set(path, existsSync(path) ? new SettingsFile(path, read) : undefined);
      }
      if (this.files.get(path)) return this.files.get(path);
    }
    return undefined;
  }

  layersOf(file: string): Layer[] {
    const found = this.settingsFileOf(file);
    return found?.settingsFor(file).map((given) => ({ given, folder: dirname(found.path), path: found.path })) ?? [];
  }

  /** The weakest layer first. */
  resolve<Source extends Layer>(layers: readonly Source[]): Resolved<Source> {
    const problems: (SettingProblem & { layer: Source })[] = [];
    const setBy: Resolved<Source>['setBy'] = {};
    // The tables decide which GPUs and features the other settings may name.
    const naming = layers.findLast((layer) => tablesOf(layer) !== undefined);
    const path = naming && tablesOf(naming);
    let releases = this.shipped;
    try {
      if (path) releases = this.tablesAt(resolve(naming.folder, path));
    } catch (error) {
      const message = (error as Error).message.replace(/\.$/, '');
      problems.push({ key: 'tables', value: path, message, layer: naming! });
    }
    let settings = DEFAULT_SETTINGS;
    for (const layer of layers) {
      const read = readSettings(layer.given, releases);
      problems.push(...read.problems.map((problem) => ({ ...problem, layer })));
      settings = overlay(settings, read.valid);
      for (const key of Object.keys(read.valid)) setBy[key as keyof Settings] = layer;
    }
    return { settings, releases, setBy, problems };
  }

  forgetSettingsFiles(): void {
    this.files.clear();
  }

  forgetTables(): void {
    this.tables.clear();
  }

  private tablesAt(path: string): Releases {
    const read = (file: string): string => readRegularFile(file).toString('latin1');
    return getOrCreate(this.tables, path, () => {
      const isa = new Isa(read(path));
      const beside = format({ ...parse(path), base: undefined, ext: '.asm.txt' });
      // Tables of format 1 came without that file.
      const nearest = this.shipped.find(({ major }) => major <= isa.major) ?? this.shipped.at(-1)!;
      return releasesOfTables(
        isa,
        () => (existsSync(beside) ? new AsmTable(read(beside)) : nearest.asmTable),
        () => nearest.schedTable,
      );
    });
  }
}

/** Where a file's settings file may be, the nearest first. */
export function placesOfSettings(file: string): string[] {
  const folder = dirname(file);
  return folder === file ? [] : [join(folder, SETTINGS_FILE), ...placesOfSettings(folder)];
}

function tablesOf({ given }: Layer): string | undefined {
  return isMapping(given) && typeof given.tables === 'string' ? given.tables : undefined;
}

/** A project may be anyone's, and a FIFO or a device would never end. */
function readRegularFile(path: string): Buffer {
  const stats = statSync(path);
  if (!stats.isFile()) throw new Error(`${path} is not a regular file`);
  if (stats.size > MAX_FILE_SIZE) throw new Error(TOO_LARGE);
  return readFileSync(path);
}
