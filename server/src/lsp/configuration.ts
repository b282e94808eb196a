import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import {
  DEFAULT_EDITOR_SETTINGS,
  DEFAULT_SETTINGS,
  SET_FILE_SETTINGS,
  SETTINGS_SECTION,
  type EditorSettings,
  type SetFileSettingsParams,
  type Settings,
} from '@amdgpu-mir/shared';
import { DidChangeConfigurationNotification, type Connection, type InitializeParams } from 'vscode-languageserver';
import { Isa } from '../isa/isa.ts';
import { readSettings } from '../workspace/settings.ts';
import { withEditorSettings } from './editor-settings.ts';

interface Listener {
  changed(): void;
  warn(message: string): void;
}

/** Gathers a file's settings from each way in which clients send them. */
export class Configuration {
  private readonly connection: Connection;
  private readonly isa: Isa;
  private readonly client: InitializeParams;
  private readonly listener: Listener;
  private readonly byFile = new Map<string, unknown>();
  private readonly warnings = new Set<string>();
  private readonly ownTables = new Map<string, Isa>();
  private pushed: unknown;

  constructor(connection: Connection, isa: Isa, client: InitializeParams, listener: Listener) {
    this.connection = connection;
    this.isa = isa;
    this.client = client;
    this.listener = listener;
    connection.onDidChangeConfiguration((params) => {
      this.ownTables.clear();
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
    if (!this.client.capabilities.workspace?.didChangeConfiguration?.dynamicRegistration) return;
    this.connection.client
      .register(DidChangeConfigurationNotification.type, { section: SETTINGS_SECTION })
      .catch(() => undefined);
  }

  async settingsOf(uri: string): Promise<{ settings: Settings; editor: EditorSettings; isa: Isa }> {
    const answer = await this.ask(uri);
    const weakestFirst = [sectionOf(this.client.initializationOptions), this.pushed, answer, this.byFile.get(uri)];
    const read = (isa: Isa, isQuiet: boolean): Settings =>
      weakestFirst.reduce<Settings>(
        (all, given) => ({ ...all, ...this.validPart(given, isa, isQuiet) }),
        DEFAULT_SETTINGS,
      );
    // The tables decide which GPUs and features the other settings may name.
    const isa = this.tablesAt(read(this.isa, true).tables);
    return {
      isa,
      settings: read(isa, false),
      editor: weakestFirst.reduce<EditorSettings>(
        (all, given) => withEditorSettings(all, given, (key, message) => this.ignore(key, message)),
        DEFAULT_EDITOR_SETTINGS,
      ),
    };
  }

  private async ask(scopeUri: string): Promise<unknown> {
    if (!this.client.capabilities.workspace?.configuration) return undefined;
    return this.connection.workspace.getConfiguration({ scopeUri, section: SETTINGS_SECTION }).catch(() => undefined);
  }

  /** A relative path starts at the first workspace folder. */
  private tablesAt(path: string): Isa {
    if (path === '') return this.isa;
    try {
      const folder = this.client.workspaceFolders?.[0]?.uri;
      const file = resolve(folder ? fileURLToPath(folder) : '.', path);
      if (!this.ownTables.has(path)) this.ownTables.set(path, new Isa(readFileSync(file, 'latin1')));
      return this.ownTables.get(path)!;
    } catch (error) {
      this.ignore('tables', (error as Error).message.replace(/\.$/, ''));
      return this.isa;
    }
  }

  private validPart(given: unknown, isa: Isa, isQuiet: boolean): Partial<Settings> {
    const { valid, problems } = readSettings(given, isa);
    for (const { key, value, message } of isQuiet ? [] : problems) {
      // verify/unknown-gpu says so in each file, which beats checking for a GPU that the user did not mean.
      if ((key === 'mcpu' || key === 'defaultMcpu') && typeof value === 'string') {
        Object.assign(valid, { [key]: value });
        continue;
      }
      this.ignore(key, message);
    }
    return valid;
  }

  private ignore(key: string, message: string): void {
    const warning = `The setting ${SETTINGS_SECTION}.${key} is ignored: ${message}.`;
    if (!this.warnings.has(warning)) this.listener.warn(warning);
    this.warnings.add(warning);
  }
}

function sectionOf(settings: unknown): unknown {
  return (settings as Record<string, unknown> | null | undefined)?.[SETTINGS_SECTION];
}
