// The server as a process.
import { resolve } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import { createConnection } from 'vscode-languageserver/node';
import { DISK } from '../project/disk.ts';
import { FileWatcher } from './file-watcher.ts';
import { serve } from './server.ts';

/** Speaks the protocol on standard input and output. `rulePages` is the folder that holds a page for each rule. */
export function serveOnStdio(readTables: (name: string) => string, rulePages: string): void {
  // Left alone, V8 lets the heap grow to four times what is live, and each edit leaves a version behind.
  setFlagsFromString('--heap-growing-percent=40');
  // All that opening a file makes survives. V8 would conclude that the same code's objects are old after each edit too.
  setFlagsFromString('--no-allocation-site-pretenuring');
  // An edit takes paths that opening a file did not. Inlined code would be thrown away and compiled again for each.
  setFlagsFromString('--no-turbo-inlining');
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
