import {
  DEFAULT_EDITOR_SETTINGS,
  SET_FILE_SETTINGS,
  SETTINGS_SECTION,
  type EditorSettings,
  type InitializationOptions,
  type SetFileSettingsParams,
} from '@amdgpu-mir/shared';
import { DidChangeConfigurationNotification, type Connection, type InitializeParams } from 'vscode-languageserver';
import type { SettingSources } from '../ide/assumptions.ts';
import type { IncludeReader } from '../frontend/asm/expander.ts';
import { includeReaderOf } from '../project/includes.ts';
import type { Releases } from '../release/release.ts';
import { Projects, type Layer, type Project } from '../project/project.ts';
import { GROUPS } from '../rules/rule.ts';
import type { Setup } from '../workspace/api-document.ts';
import { isMapping, nameOfSetting } from '../workspace/settings.ts';
import { EditorFiles, editorPathOf, parseUri } from './editor-files.ts';
import { withEditorSettings } from './editor-settings.ts';
import type { Disk, Watcher } from './host.ts';

interface Listener {
  changed(): void;
  warn(message: string): void;
}

export interface FileConfiguration extends Setup {
  readonly sources: SettingSources;
  readonly editor: EditorSettings;
  readonly isReadByEditor: boolean;
}

type NamedLayer = Layer & { readonly where: string };

const ALL_OFF = Object.fromEntries(GROUPS.map((group) => [group, 'off' as const]));

/** Gathers a file's settings from each way in which clients send them, and from its project. */
export class Configuration {
  readonly files: EditorFiles;
  private readonly options: InitializationOptions;
  private readonly disk: Disk | undefined;
  private readonly connection: Connection;
  private readonly client: InitializeParams;
  private readonly listener: Listener;
  private readonly projects: Projects;
  private readonly watcher: Watcher | undefined;
  private readonly byFile = new Map<string, unknown>();
  private readonly warnings = new Set<string>();
  private folderUris: string[] = [];
  private pushed: unknown;

  constructor(
    connection: Connection,
    releases: Releases,
    client: InitializeParams,
    disk: Disk | undefined,
    listener: Listener,
  ) {
    this.connection = connection;
    this.client = client;
    this.listener = listener;
    this.options = (client.initializationOptions ?? {}) as InitializationOptions;
    this.disk = disk;
    const changed = (): void => {
      this.projects.forgetTables();
      this.warnings.clear();
      listener.changed();
    };
    this.files = new EditorFiles(connection, disk, { changed, arrived: () => listener.changed() });
    this.projects = new Projects(releases, this.files);
    this.watcher = disk?.watcher(changed);
    this.setFolders(client.workspaceFolders?.map(({ uri }) => uri) ?? []);
    connection.onDidChangeConfiguration((params) => {
      this.projects.forgetTables();
      this.pushed = sectionOf(params.settings) ?? this.pushed;
      listener.changed();
    });
    connection.onNotification(SET_FILE_SETTINGS, ({ uri, settings }: SetFileSettingsParams) => {
      this.byFile.set(uri, settings);
      listener.changed();
    });
  }

  /** Some clients tell of changes only when asked to. */
  subscribe(): void {
    const { workspace } = this.client.capabilities;
    if (workspace?.workspaceFolders) {
      this.connection.workspace.onDidChangeWorkspaceFolders(({ added, removed }) => {
        const kept = this.folderUris.filter((old) => !removed.some(({ uri }) => uri === old));
        this.setFolders([...kept, ...added.map(({ uri }) => uri)]);
        this.listener.changed();
      });
    }
    if (!workspace?.didChangeConfiguration?.dynamicRegistration) return;
    this.connection.client
      .register(DidChangeConfigurationNotification.type, { section: SETTINGS_SECTION })
      .catch(() => undefined);
  }

  async settingsOf(uri: string): Promise<FileConfiguration> {
    const file = this.pathOfDocument(uri);
    const isReadByEditor = file !== undefined && !this.files.diskOf(file);
    const places = file ? this.projects.placesOfSettings(file) : [];
    this.watcher?.watch(uri, isReadByEditor ? [] : places);
    const sent = [sectionOf(this.client.initializationOptions), this.pushed, await this.ask(uri)];
    await this.files.load(places);
    // Nothing watched a settings file while no open file was below it.
    this.projects.forgetSettingsFiles();
    const project = file ? this.projects.projectOf(file) : undefined;
    const folder = this.folderOf(file);
    // An editor sends its defaults as if the user had set them, so they cannot beat the project's file.
    const layers: NamedLayer[] = [
      ...withLastSeverity(sent).map((given) => ({ given, folder, where: 'in the settings' })),
      ...(project ? this.layersOf(project) : []),
      { given: this.byFile.get(uri), folder, where: 'for this file' },
    ];
    await this.files.load(this.projects.placesOfTables(layers));
    const { releases, setBy, problems, ...resolved } = this.projects.resolve(layers);
    let { settings } = resolved;
    for (const problem of problems) {
      const { key, value, layer, message } = problem;
      const isOverridden = layers.indexOf(setBy[key]!) > layers.indexOf(layer);
      // verify/unknown-gpu says so in each file, which beats checking for a GPU that the user did not mean.
      if ((key === 'mcpu' || key === 'defaultMcpu') && typeof value === 'string') {
        if (!isOverridden) [settings, setBy[key]] = [{ ...settings, [key]: value }, layer];
      } else this.ignore(nameOfSetting(problem), message, layer.path);
    }
    const excludedBy = project?.isExcluded ? project.path : undefined;
    return {
      releases,
      include: file === undefined ? undefined : this.includeReader(uri, file, project),
      isReadByEditor,
      settings: excludedBy ? { ...settings, severity: ALL_OFF } : settings,
      sources: { ...Object.fromEntries(Object.entries(setBy).map(([key, { where }]) => [key, where])), excludedBy },
      editor: [...sent, this.byFile.get(uri)].reduce<EditorSettings>(
        (all, given) => withEditorSettings(all, given, (key, message) => this.ignore(key, message)),
        DEFAULT_EDITOR_SETTINGS,
      ),
    };
  }

  /** The file was closed. */
  release(uri: string): void {
    this.watcher?.watch(uri, []);
  }

  private setFolders(uris: string[]): void {
    this.folderUris = uris;
    this.files.folders = uris.flatMap((uri) => this.pathOf(uri) ?? []);
  }

  private pathOf(uri: string | null | undefined): string | undefined {
    if (!uri) return undefined;
    return this.disk?.pathOf(uri) ?? (this.options.readsFiles ? editorPathOf(uri) : undefined);
  }

  /**
   * Undefined for what is in no project, such as an untitled file. A version of a file, as in a `git:`, `pr:` or `review:`
   * URI, has the file's path under a scheme that cannot read the files beside it. It belongs to the working tree's project.
   */
  private pathOfDocument(uri: string): string | undefined {
    const [own, parsed] = [this.pathOf(uri), parseUri(uri)];
    if (own !== undefined && this.files.diskOf(own)) return own;
    if (!parsed?.path.startsWith('/') || parsed.path.startsWith('//')) return undefined;
    const isInWorkspace = (path: string | undefined): boolean =>
      path !== undefined && this.files.folders.some((folder) => this.files.holds(folder, path));
    if (isInWorkspace(own)) return own;
    if (parsed.scheme === 'file') return undefined;
    const moved = this.folderUris.map((folder) =>
      this.pathOf(parseUri(folder)?.with({ path: parsed.path }).toString()),
    );
    return moved.find((path) => isInWorkspace(path));
  }

  /** A file that it reads is watched from then on. */
  private includeReader(uri: string, file: string, project: Project | undefined): IncludeReader {
    const folders = [...this.files.folders, this.pathOf(this.client.rootUri)].flatMap((each) => each ?? []);
    const around = folders.filter((each) => this.files.holds(each, file));
    const read = includeReaderOf(this.files, file, [...(project ? [project.folder] : []), ...around]);
    if (!this.files.diskOf(file)) return read;
    const watched = new Set(this.projects.placesOfSettings(file));
    return (name, from) => {
      const found = read(name, from);
      if (typeof found !== 'string' && watched.size < watched.add(found.path).size)
        this.watcher?.watch(uri, [...watched]);
      return found;
    };
  }

  private async ask(scopeUri: string): Promise<unknown> {
    if (!this.client.capabilities.workspace?.configuration) return undefined;
    return this.connection.workspace.getConfiguration({ scopeUri, section: SETTINGS_SECTION }).catch(() => undefined);
  }

  private layersOf(project: Project): NamedLayer[] {
    for (const problem of project.problems) this.warn(`${project.path}: ${problem}`);
    const { isWorkspaceTrusted = true } = this.options;
    return project.layers.map((layer) => {
      const { tables, ...others } = layer.given as Record<string, unknown>;
      if (tables && !isWorkspaceTrusted) this.ignore('tables', 'the workspace is not trusted', layer.path);
      return { ...layer, given: isWorkspaceTrusted ? layer.given : others, where: `in ${layer.path}` };
    });
  }

  /** Where a relative path in the editor's settings starts: the innermost workspace folder around the file, or the root. */
  private folderOf(file: string | undefined): string {
    const { folders } = this.files;
    const around = folders.filter((folder) => file !== undefined && this.files.holds(folder, file));
    return around.sort((a, b) => b.length - a.length)[0] ?? this.pathOf(this.client.rootUri) ?? folders[0] ?? '.';
  }

  private ignore(key: string, message: string, path?: string): void {
    this.warn(`The setting ${path ? `${key} in ${path}` : `${SETTINGS_SECTION}.${key}`} is ignored: ${message}.`);
  }

  private warn(warning: string): void {
    if (!this.warnings.has(warning)) this.listener.warn(warning);
    this.warnings.add(warning);
  }
}

function sectionOf(settings: unknown): unknown {
  return (settings as Record<string, unknown> | null | undefined)?.[SETTINGS_SECTION];
}

/** These are versions of the same settings, so an entry that the user has since removed must not stay. */
function withLastSeverity(sent: readonly unknown[]): unknown[] {
  const last = sent.findLastIndex((given) => isMapping(given) && isMapping(given.severity));
  return sent.map((given, index) => (index < last && isMapping(given) ? { ...given, severity: undefined } : given));
}
