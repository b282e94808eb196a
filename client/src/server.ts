import { Disposable, window, workspace } from 'vscode';
import { type BaseLanguageClient, type LanguageClientOptions, State } from 'vscode-languageclient';
import { type InitializationOptions, SETTINGS_SECTION } from '@amdgpu-mir/shared';
import { LANGUAGES, onEachDocument } from './documents.ts';
import { provideDiagnostics } from './old-versions.ts';
import { sendRequest } from './versioned-edits.ts';

const NAME = 'AMDGPU MIR';

export type ClientFactory = (id: string, name: string, options: LanguageClientOptions) => BaseLanguageClient;

/** The bundled language server. No setting and no file of the workspace has a say in what is run. */
export class Server {
  readonly client: BaseLanguageClient;
  private readonly replaced = new Map<string, (...args: unknown[]) => void>();

  constructor(createClient: ClientFactory, initializationOptions: InitializationOptions) {
    this.client = createClient(SETTINGS_SECTION, NAME, {
      documentSelector: LANGUAGES.map((language) => ({ language })),
      synchronize: { configurationSection: SETTINGS_SECTION },
      // A channel of our own keeps its text over a restart.
      outputChannel: window.createOutputChannel(NAME, { log: true }),
      initializationOptions: (): InitializationOptions => ({
        ...initializationOptions,
        isWorkspaceTrusted: workspace.isTrusted,
      }),
      middleware: {
        sendRequest,
        provideDiagnostics,
        executeCommand: (command, args: unknown[], next): unknown => {
          const handler = this.replaced.get(command);
          return handler ? handler(...args) : next(command, args);
        },
      },
    });
    this.onDidStart(() => this.client.info('The server is running.', undefined, false));
  }

  /** The extension also wakes for text files, which must not cost a process. */
  startOnFirstMirFile(): Disposable {
    let started = false;
    return onEachDocument(({ languageId }) => {
      if (started || !LANGUAGES.includes(languageId)) return;
      started = true;
      this.client.start().catch((error: unknown) => this.client.error('The server did not start.', error, false));
    });
  }

  /** Fires after every start, also the automatic one that follows a crash. */
  onDidStart(listener: () => void): Disposable {
    return this.client.onDidChangeState(({ newState }) => {
      if (newState === State.Running) listener();
    });
  }

  /** Runs the handler in place of the server's own, also when a code action names the command. */
  replaceCommand(command: string, handler: (...args: unknown[]) => void): Disposable {
    this.replaced.set(command, handler);
    return new Disposable(() => this.replaced.delete(command));
  }

  async restart(): Promise<void> {
    await this.stop();
    await this.client.start();
  }

  async dispose(): Promise<void> {
    await this.stop();
    this.client.outputChannel.dispose();
  }

  private async stop(): Promise<void> {
    if (!this.client.isRunning()) return;
    // A server that hangs makes this time out; the client then ends its process.
    await this.client
      .stop()
      .catch((error: unknown) => this.client.warn('The server was ended by force.', error, false));
  }
}
