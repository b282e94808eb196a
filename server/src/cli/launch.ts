#!/usr/bin/env node
// Compiling the commands would be most of the time that a small file takes, so the build saves V8's bytecode of them.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';

const filename = join(import.meta.dirname, 'cli.main.cjs');

/** Bytecode suits only the Node that made it. Any other compiles the source. */
export const cachePath = join(import.meta.dirname, `cli.main.${process.version}-${process.arch}.cache`);

// The build sees to it that the source is ASCII, which is quicker to read.
export const script = new Script(`(function (require, __dirname) {${readFileSync(filename, 'latin1')}\n})`, {
  filename,
  cachedData: existsSync(cachePath) ? readFileSync(cachePath) : undefined,
});

const start = script.runInThisContext() as (load: NodeJS.Require, folder: string) => void;
start(require, import.meta.dirname);
