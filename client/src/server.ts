import { join } from 'node:path';
import { type Disposable, window } from 'vscode';
import { LanguageClient, State, TransportKind } from 'vscode-languageclient/node';
import { type InitializationOptions, LANGUAGE_ID, SETTINGS_SECTION } from '@amdgpu-mir/shared';
import { onEachDocument } from './documents.ts';
import { sendRequest } from './versioned-edits.ts';

const NAME = 'AMDGPU MIR';

/** The bundled language server. No setting and no file of the workspace has a say in what is run. */
export class Server {
  readonly client: LanguageClient;

  constructor(extensionPath: string, initializationOptions: InitializationOptions) {
    this.client = new LanguageClient(
      SETTINGS_SECTION,
      NAME,
      {
        module: join(extensionPath, 'dist', 'cli.cjs'),
        args: ['lsp'],
        transport: TransportKind.stdio,
        options: { cwd: extensionPath },
      },
      {
        documentSelector: [{ language: LANGUAGE_ID }],
        synchronize: { configurationSection: SETTINGS_SECTION },
        // A channel of our own keeps its text over a restart.
        outputChannel: window.createOutputChannel(NAME, { log: true }),
        initializationOptions,
        middleware: { sendRequest },
      },
    );
    this.onDidStart(() => this.client.info('The server is running.', undefined, false));
  }

  /** The extension also wakes for text files, which must not cost a process. */
  startOnFirstMirFile(): Disposable {
    let started = false;
    return onEachDocument(({ languageId }) => {
      if (started || languageId !== LANGUAGE_ID) return;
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
