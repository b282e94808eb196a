// Works out a file's settings from all their sources, in one way for the command line and the server.
import { getOrCreate } from '../support/get-or-create.ts';
import { DEFAULT_SETTINGS, SETTINGS_FILE, type Settings } from '@amdgpu-mir/shared';
import { releasesOfTables, type Releases } from '../release/release.ts';
import { AsmTable } from '../target/asm-table.ts';
import { Isa } from '../target/isa.ts';
import { SchedTable } from '../target/sched-table.ts';
import { MAX_FILE_SIZE, TOO_LARGE } from '../workspace/limits.ts';
import { isMapping, overlay, readSettings, type SettingProblem } from '../workspace/settings.ts';
import type { Files } from './files.ts';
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

/** What a project says of one of its files. */
export interface Project {
  /** Of its settings file. */
  readonly path: string;
  readonly folder: string;
  /** What is wrong with the shape of its settings file. */
  readonly problems: readonly string[];
  readonly isExcluded: boolean;
  readonly layers: readonly Layer[];
}

/** Reads settings files and instruction tables, each once. */
export class Projects {
  private readonly shipped: Releases;
  private readonly files: Files;
  private readonly settingsFiles = new Map<string, SettingsFile | undefined>();
  private readonly tables = new Map<string, Releases>();

  constructor(shipped: Releases, files: Files) {
    this.shipped = shipped;
    this.files = files;
  }

  /** Where a file's settings file may be, the nearest first. */
  placesOfSettings(file: string): string[] {
    const folder = this.files.folderOf(file);
    return folder === file ? [] : [this.files.resolve(folder, SETTINGS_FILE), ...this.placesOfSettings(folder)];
  }

  /** The files that `resolve` may read: the tables that the layers name, and those of assembly and scheduling beside them. */
  placesOfTables(layers: readonly Layer[]): string[] {
    const naming = layerOfTables(layers);
    if (!naming || !tablesOf(naming)) return [];
    const path = this.files.resolve(naming.folder, tablesOf(naming)!);
    const beside = (kind: string): string => path.replace(/(?<=[^\\/])(?:\.[^.\\/]*)?$/, `.${kind}.txt`);
    return [path, beside('asm'), beside('sched')];
  }

  /** That of the nearest settings file above a file. Its path must be absolute. */
  projectOf(file: string): Project | undefined {
    for (const path of this.placesOfSettings(file)) {
      if (!this.settingsFiles.has(path))
        this.settingsFiles.set(path, this.files.exists(path) ? new SettingsFile(() => this.read(path)) : undefined);
      const found = this.settingsFiles.get(path);
      if (!found) continue;
      const folder = this.files.folderOf(path);
      const way = this.files.relative(folder, file)!;
      const layers = found.settingsFor(way).map((given) => ({ given, folder, path }));
      return { path, folder, problems: found.problems, isExcluded: found.excludes(way), layers };
    }
    return undefined;
  }

  /** The weakest layer first. */
  resolve<Source extends Layer>(layers: readonly Source[]): Resolved<Source> {
    const problems: (SettingProblem & { layer: Source })[] = [];
    const setBy: Resolved<Source>['setBy'] = {};
    // The tables decide which GPUs and features the other settings may name.
    const naming = layerOfTables(layers);
    const [path, assembly, scheduling] = this.placesOfTables(layers);
    let releases = this.shipped;
    try {
      if (path) releases = this.tablesAt(path, assembly!, scheduling!);
    } catch (error) {
      const message = (error as Error).message.replace(/\.$/, '');
      problems.push({ key: 'tables', value: tablesOf(naming!), message, layer: naming! });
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
    this.settingsFiles.clear();
  }

  forgetTables(): void {
    this.tables.clear();
  }

  private tablesAt(path: string, assembly: string, scheduling: string): Releases {
    return getOrCreate(this.tables, path, () => {
      const isa = new Isa(this.read(path, true));
      // Tables of format 1 came without those two files.
      const nearest = this.shipped.find(({ major }) => major <= isa.major) ?? this.shipped.at(-1)!;
      const [asmTable, schedTable] = [this.tableAt(assembly, AsmTable), this.tableAt(scheduling, SchedTable)];
      return releasesOfTables(
        isa,
        () => asmTable ?? nearest.asmTable,
        () => schedTable ?? nearest.schedTable,
      );
    });
  }

  /** Read with the instruction tables, so that a bad file is a problem of the setting and not of some later request. */
  private tableAt<Table>(path: string, Table: new (text: string) => Table): Table | undefined {
    try {
      return this.files.exists(path) ? new Table(this.read(path, true)) : undefined;
    } catch (cause) {
      throw new Error(`${path}: ${(cause as Error).message}`, { cause });
    }
  }

  /** A project may be anyone's, and a FIFO or a device would never end. */
  private read(path: string, isAscii = false): string {
    const size = this.files.sizeOf(path);
    if (size === undefined) throw new Error(`${path} is not a regular file`);
    if (size > MAX_FILE_SIZE) throw new Error(TOO_LARGE);
    return this.files.read(path, isAscii);
  }
}

function layerOfTables<Source extends Layer>(layers: readonly Source[]): Source | undefined {
  return layers.findLast((layer) => tablesOf(layer) !== undefined);
}

function tablesOf({ given }: Layer): string | undefined {
  return isMapping(given) && typeof given.tables === 'string' ? given.tables : undefined;
}
