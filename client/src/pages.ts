// In a browser the extension's files have web addresses, so a link to a rule's page would show raw Markdown in a new tab.
import { Disposable, FileSystemError, Uri, workspace } from 'vscode';

const SCHEME = 'amdgpu-mir-docs';

export const RULE_PAGES = Uri.from({ scheme: SCHEME, path: '/dist/rules' });

/** Shows the extension's folder as a read-only file system, whose pages open in the editor. */
export function registerPages(extension: Uri): Disposable {
  // Joining to the root first takes out each `..`.
  const own = (uri: Uri): Uri => Uri.joinPath(extension, Uri.joinPath(uri.with({ path: '/' }), uri.path).path);
  const refuse = (uri: Uri): never => {
    throw FileSystemError.NoPermissions(uri);
  };
  const nothing = (): Disposable => Disposable.from();
  return workspace.registerFileSystemProvider(
    SCHEME,
    {
      stat: (uri) => workspace.fs.stat(own(uri)),
      readFile: (uri) => workspace.fs.readFile(own(uri)),
      readDirectory: () => [],
      onDidChangeFile: nothing,
      watch: nothing,
      createDirectory: refuse,
      writeFile: refuse,
      delete: refuse,
      rename: refuse,
    },
    { isReadonly: true, isCaseSensitive: true },
  );
}
