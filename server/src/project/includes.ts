// Reads the files that an assembly file includes. The file may be anyone's, so it cannot name what lies outside its project.
import { LIMITS, type IncludeReader } from '../frontend/asm/expander.ts';
import type { Files } from './files.ts';

/** `workspaces` are further folders to search, beside the file's own. */
export function includeReaderOf(files: Files, file: string, workspaces: readonly string[]): IncludeReader {
  const folders = [files.folderOf(file), ...workspaces];
  return (name, from) => {
    try {
      for (const folder of from ? [files.folderOf(from), ...folders] : folders) {
        const path = files.locate(files.resolve(folder, name), folders);
        if (!path) continue;
        const size = files.sizeOf(path);
        if (size === undefined) return 'it is not a regular file';
        if (size > LIMITS.characters) return `it is larger than ${LIMITS.characters / 2 ** 20} MiB`;
        return { path, text: files.read(path) };
      }
    } catch (error) {
      return (error as Error).message;
    }
    return "there is no such file within this file's folder or the workspace";
  };
}
