import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, isAbsolute, relative, resolve, sep } from 'node:path';
import type { Files } from './files.ts';

export const DISK: Files = {
  folderOf: dirname,
  resolve,
  relative(folder, path) {
    const way = relative(folder, path);
    return way.split(sep)[0] === '..' || isAbsolute(way) ? undefined : way.replaceAll(sep, '/');
  },
  exists: existsSync,
  locate(path, roots) {
    const real = realPathOf(path);
    const holdsIt = (root: string | undefined): boolean =>
      root !== undefined && DISK.relative(root, real!) !== undefined;
    return real !== undefined && roots.map(realPathOf).some(holdsIt) ? real : undefined;
  },
  sizeOf(path) {
    const stats = statSync(path);
    return stats.isFile() ? stats.size : undefined;
  },
  read: (path, isAscii) => (isAscii ? readFileSync(path, 'latin1') : new TextDecoder().decode(readFileSync(path))),
};

function realPathOf(path: string): string | undefined {
  try {
    return realpathSync(path);
  } catch {
    return undefined;
  }
}
