// The test puts `FILES` above this: the text of each path. A `pr:` URI has a file's path, and its text in the query.
/* global FILES */
const { commands, EventEmitter, FileChangeType, FileSystemError, FileType, Uri, workspace } = require('vscode');

function refuse(uri) {
  throw FileSystemError.NoPermissions(uri);
}

function fileSystem(textOf) {
  const changed = new EventEmitter();
  const below = ({ path }) => Object.keys(FILES).filter((each) => each.startsWith(`${path}/`));
  let mtime = 1;
  return {
    onDidChangeFile: changed.event,
    watch: () => ({ dispose() {} }),
    createDirectory() {},
    delete: refuse,
    rename: refuse,
    stat(uri) {
      const text = textOf(uri);
      if (text === undefined && below(uri).length === 0) throw FileSystemError.FileNotFound(uri);
      return {
        type: text === undefined ? FileType.Directory : FileType.File,
        size: text?.length ?? 0,
        ctime: 1,
        mtime,
      };
    },
    readDirectory(uri) {
      const names = below(uri).map((path) => path.slice(uri.path.length + 1).split('/'));
      return [...new Map(names.map(([name, next]) => [name, next ? FileType.Directory : FileType.File]))];
    },
    readFile(uri) {
      this.stat(uri);
      return new TextEncoder().encode(textOf(uri));
    },
    writeFile(uri, bytes) {
      FILES[uri.path] = new TextDecoder().decode(bytes);
      mtime++;
      changed.fire([{ type: FileChangeType.Changed, uri }]);
    },
  };
}

exports.activate = () => {
  workspace.registerFileSystemProvider(
    'vscode-vfs',
    fileSystem(({ path }) => FILES[path]),
  );
  workspace.registerFileSystemProvider(
    'pr',
    fileSystem(({ query }) => query),
    { isReadonly: true },
  );
  const fileOf = (name) => Uri.joinPath(workspace.workspaceFolders[0].uri, name);
  const sidesOf = (name) => ['base', 'head'].map((side) => fileOf(name).with({ scheme: 'pr', query: FILES[side] }));
  const show = async (...command) => {
    await commands.executeCommand('workbench.action.closeAllEditors');
    await commands.executeCommand(...command);
  };
  commands.registerCommand('test.diff', () => show('vscode.diff', ...sidesOf('a.mir'), 'Pull request'));
  commands.registerCommand('test.changes', async () => {
    await workspace.fs.writeFile(fileOf('.amdgpu-mir.json'), new TextEncoder().encode(FILES.settings));
    await show('vscode.changes', 'All changes', [[fileOf('b.mir'), ...sidesOf('b.mir')]]);
  });
};
