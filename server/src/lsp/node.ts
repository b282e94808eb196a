// The server as a process.
import { resolve } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { createConnection } from 'vscode-languageserver/node';
import { DISK } from '../project/disk.ts';
import { FileWatcher } from './file-watcher.ts';
import { serve } from './server.ts';
import { tuneForEdits } from './tuning.ts';

/** Speaks the protocol on standard input and output. `rulePages` is the folder that holds a page for each rule. */
export function serveOnStdio(readTables: (name: string) => string, rulePages: string): void {
  tuneForEdits();
  serve((options) => createConnection(process.stdin, process.stdout, options), {
    readTables,
    rulePages: pathToFileURL(rulePages).href,
    nextTurn,
    disk: { ...DISK, pathOf, watcher: (changed) => new FileWatcher(changed) },
  });
}

/** The protocol library takes turns of its own to read a message, to hand it on and to write the answer. */
async function nextTurn(): Promise<void> {
  for (let turn = 0; turn < 5; turn++) await setImmediate();
}

function pathOf(uri: string): string | undefined {
  try {
    return resolve(fileURLToPath(uri));
  } catch {
    return undefined;
  }
}
