// The extension on the desktop, where the server is a process.
import { join } from 'node:path';
import type { ExtensionContext } from 'vscode';
import { LanguageClient, TransportKind } from 'vscode-languageclient/node';
import { DiskStorage } from './disk-storage.ts';
import { activateWith } from './extension.ts';

export { deactivate } from './extension.ts';

export function activate(context: ExtensionContext): void {
  const { extensionPath, globalStorageUri } = context;
  const server = {
    module: join(extensionPath, 'dist', 'cli.cjs'),
    args: ['lsp'],
    transport: TransportKind.stdio,
    options: { cwd: extensionPath },
  };
  activateWith(
    context,
    (id, name, options) => new LanguageClient(id, name, server, options),
    new DiskStorage(join(globalStorageUri.fsPath, 'files')),
  );
}
