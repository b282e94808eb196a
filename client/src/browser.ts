// The extension in a browser, where the server is a Web Worker.
import { type ExtensionContext, Uri, workspace } from 'vscode';
import {
  BrowserMessageReader,
  BrowserMessageWriter,
  LanguageClient,
  type MessageTransports,
} from 'vscode-languageclient/browser';
import type { WorkerSetup } from '@amdgpu-mir/shared';
import { activateWith } from './extension.ts';
import { MementoStorage } from './memento-storage.ts';
import { registerPages, RULE_PAGES } from './pages.ts';

export { deactivate } from './extension.ts';

/** From the build: the names of the files in server/tables. */
declare const TABLE_FILES: string[];

export function activate(context: ExtensionContext): void {
  const read = async (name: string): Promise<Uint8Array> =>
    workspace.fs.readFile(Uri.joinPath(context.extensionUri, 'dist', name));
  let stopWorker: (() => void) | undefined;
  const startWorker = async (): Promise<MessageTransports> => {
    // The language client never ends a worker.
    stopWorker?.();
    const [script, ...tables] = await Promise.all([read('web/lsp.js'), ...TABLE_FILES.map(read)]);
    // A worker cannot be started from every kind of URI that an extension may have, but a blob always works.
    const url = URL.createObjectURL(new Blob([script as BlobPart], { type: 'text/javascript' }));
    const worker = new Worker(url, { name: 'AMDGPU MIR server' });
    stopWorker = () => {
      worker.terminate();
      URL.revokeObjectURL(url);
    };
    const setup: WorkerSetup = {
      tables: Object.fromEntries(TABLE_FILES.map((name, index) => [name, tables[index]!])),
      rulePages: RULE_PAGES.toString(),
    };
    worker.postMessage(setup);
    // The extension host wraps `Worker`, so the language client would not know this for one.
    return { reader: new BrowserMessageReader(worker), writer: new BrowserMessageWriter(worker) };
  };
  activateWith(
    context,
    (id, name, options) => new LanguageClient(id, name, startWorker, options),
    // Two local folders of one name have the same URIs in a browser, so the state is each workspace's own.
    new MementoStorage(context.workspaceState),
  );
  context.subscriptions.push(registerPages(context.extensionUri));
}
