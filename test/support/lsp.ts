// A small protocol client that drives the built server: run `npm run build` first.
import { spawn } from 'node:child_process';
import { createMessageConnection } from 'vscode-jsonrpc/node';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { CLI } from './cli.ts';

/** The least with which a client gets code actions, and not commands. */
export const ACTION_LITERALS = { codeActionLiteralSupport: { codeActionKind: { valueSet: [] } } };

/** What a current editor announces. */
export const FULL_CAPABILITIES = {
  textDocument: {
    diagnostic: {},
    publishDiagnostics: { relatedInformation: true, codeDescriptionSupport: true, tagSupport: { valueSet: [1, 2] } },
    codeAction: {
      ...ACTION_LITERALS,
      isPreferredSupport: true,
      dataSupport: true,
      resolveSupport: { properties: ['edit'] },
    },
    hover: { contentFormat: ['markdown', 'plaintext'] },
    signatureHelp: {
      signatureInformation: { documentationFormat: ['markdown'], parameterInformation: { labelOffsetSupport: true } },
    },
  },
  workspace: { configuration: true, workspaceEdit: { documentChanges: true }, diagnostics: { refreshSupport: true } },
  window: { workDoneProgress: true },
};

export const rangeOf = (line: number, character: number, endLine = line, endCharacter = character) => ({
  start: { line, character },
  end: { line: endLine, character: endCharacter },
});

/**
 *     const client = await Client.start();
 *     const file = client.open(text);
 *     await file.request('textDocument/hover', { position: file.positionOf('S_NOP') });
 *     await client.stop();
 */
export class Client {
  readonly server = spawn(process.execPath, [CLI, 'lsp', '--stdio'], { stdio: ['pipe', 'pipe', 'inherit'] });
  readonly connection = createMessageConnection(this.server.stdout, this.server.stdin);
  /** The server's notifications and requests that `next` has not taken. */
  readonly received: { method: string; params }[] = [];
  /** The answer to `workspace/configuration`. */
  settings: unknown = null;
  /** The answer to `window/showMessageRequest`. */
  choice: unknown = null;
  /** The server's. */
  capabilities;
  private wake = () => {};
  private fileCount = 0;

  /** `params` replaces fields of the `initialize` request, such as `capabilities`. */
  static async start(params = {}) {
    const client = new Client();
    const { connection } = client;
    const receive = (method: string, received) => {
      client.received.push({ method, params: received });
      client.wake();
      if (method === 'window/showMessageRequest') return client.choice;
      return method === 'workspace/configuration' ? received.items.map(() => client.settings) : null;
    };
    connection.onRequest(receive);
    connection.onNotification((method, received) => void receive(method, received));
    connection.onUnhandledProgress((progress) => receive('$/progress', progress));
    connection.listen();
    const defaults = { processId: process.pid, rootUri: null, capabilities: FULL_CAPABILITIES };
    client.capabilities = (await client.request('initialize', { ...defaults, ...params })).capabilities;
    client.notify('initialized', {});
    return client;
  }

  request(method: string, ...paramsAndToken) {
    return this.connection.sendRequest(method, ...paramsAndToken) as Promise<ReturnType<typeof JSON.parse>>;
  }

  notify(method: string, params) {
    void this.connection.sendNotification(method, params);
  }

  /** Takes the parameters of the server's first such message, and waits for one if need be. */
  async next(method: string) {
    for (;;) {
      const index = this.received.findIndex((message) => message.method === method);
      if (index >= 0) return this.received.splice(index, 1)[0]!.params;
      await new Promise<void>((resolve) => (this.wake = resolve));
    }
  }

  open(text: string, uri = `file:///project/${++this.fileCount}.mir`) {
    this.notify('textDocument/didOpen', { textDocument: { uri, languageId: 'amdgpu-mir', version: 1, text } });
    return new OpenFile(this, TextDocument.create(uri, 'amdgpu-mir', 1, text));
  }

  /** Gives the server's exit code. */
  async stop() {
    const exited = new Promise((resolve) => this.server.once('exit', resolve));
    await this.request('shutdown');
    await this.connection.sendNotification('exit');
    const code = await exited;
    this.connection.dispose();
    return code;
  }
}

/** The editor's side of a file. */
export class OpenFile {
  private readonly client: Client;
  private readonly document: TextDocument;

  constructor(client: Client, document: TextDocument) {
    this.client = client;
    this.document = document;
  }

  get uri() {
    return this.document.uri;
  }

  get text() {
    return this.document.getText();
  }

  /** Where `needle` first stands, plus `offset` characters. */
  positionOf(needle: string, offset = 0) {
    if (!this.text.includes(needle)) throw new Error(`the file has no '${needle}'`);
    return this.document.positionAt(this.text.indexOf(needle) + offset);
  }

  /** Adds `textDocument` to the parameters. */
  request(method: string, params = {}, ...token) {
    return this.client.request(method, { textDocument: { uri: this.uri }, ...params }, ...token);
  }

  async diagnostics() {
    return (await this.request('textDocument/diagnostic')).items;
  }

  codeActions(needle: string, context = {}) {
    const range = { start: this.positionOf(needle), end: this.positionOf(needle) };
    return this.request('textDocument/codeAction', { range, context: { diagnostics: [], ...context } });
  }

  change(...contentChanges) {
    const version = this.document.version + 1;
    TextDocument.update(this.document, contentChanges, version);
    this.client.notify('textDocument/didChange', { textDocument: { uri: this.uri, version }, contentChanges });
  }

  replace(needle: string, text: string) {
    this.change({ range: { start: this.positionOf(needle), end: this.positionOf(needle, needle.length) }, text });
  }

  /** Applies a code action as an editor does, and gives its edits. */
  async apply(action) {
    const { edit } = action.edit ? action : await this.client.request('codeAction/resolve', action);
    const edits = edit.documentChanges?.[0].edits ?? edit.changes[this.uri];
    this.change({ text: TextDocument.applyEdits(this.document, edits) });
    return edits;
  }

  close() {
    this.client.notify('textDocument/didClose', { textDocument: { uri: this.uri } });
  }
}
