// Reads the files that an assembly file includes. The file may be anyone's, so it cannot name what lies outside its project.
import { readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, isAbsolute, relative, resolve, sep } from 'node:path';
import { LIMITS, type IncludeReader } from '../frontend/asm/expander.ts';

/** `file` is absolute. `workspaces` are further folders to search, beside the file's own. */
export function includeReaderOf(file: string, workspaces: readonly string[]): IncludeReader {
  const folders = [dirname(file), ...workspaces];
  return (name, from) => {
    const roots = folders.flatMap((folder) => realPathOf(folder) ?? []);
    for (const folder of from ? [dirname(from), ...folders] : folders) {
      const path = realPathOf(resolve(folder, name));
      if (!path || !roots.some((root) => isWithin(root, path))) continue;
      try {
        const stats = statSync(path);
        if (!stats.isFile()) return 'it is not a regular file';
        if (stats.size > LIMITS.characters) return `it is larger than ${LIMITS.characters / 2 ** 20} MiB`;
        return { path, text: new TextDecoder().decode(readFileSync(path)) };
      } catch (error) {
        return (error as Error).message;
      }
    }
    return "there is no such file within this file's folder or the workspace";
  };
}

export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}

function realPathOf(path: string): string | undefined {
  try {
    return realpathSync(path);
  } catch {
    return undefined;
  }
}
