import { setFlagsFromString } from 'node:v8';
import { createConnection, type ResponseError, type ServerCapabilities } from 'vscode-languageserver/node';
import manifest from '../../../package.json' with { type: 'json' };
import { shippedReleases } from '../release/release.ts';
import { Documents, TEXT_SYNC } from './documents.ts';
import type { Session } from './feature.ts';
import { FEATURES } from './features/index.ts';
import { Lifecycle, REFUSE } from './lifecycle.ts';

/** Speaks the protocol on standard input and output. `rulePages` is the folder that holds a page for each rule. */
export function serve(readTables: (name: string) => string, rulePages: string): void {
  // Left alone, V8 lets the heap grow to four times what is live, and each edit leaves a version behind.
  setFlagsFromString('--heap-growing-percent=40');
  // An edit takes paths that opening a file did not. Inlined code would be thrown away and compiled again for each.
  setFlagsFromString('--no-turbo-inlining');
  const lifecycle = new Lifecycle();
  const connection = createConnection(process.stdin, process.stdout, { messageStrategy: lifecycle });
  connection.onRequest(REFUSE, (error: ResponseError) => error);
  const releases = shippedReleases(readTables);
  connection.onInitialize((client) => {
    const documents = new Documents(connection, releases, client);
    const session: Session = { connection, client, releases, documents, features: FEATURES, rulePages };
    const capabilities: ServerCapabilities = { textDocumentSync: TEXT_SYNC };
    for (const feature of FEATURES) Object.assign(capabilities, feature.register?.(session));
    connection.onInitialized(() => documents.configuration.subscribe());
    lifecycle.didInitialize();
    return { capabilities, serverInfo: { name: manifest.name, version: manifest.version } };
  });
  connection.listen();
}
