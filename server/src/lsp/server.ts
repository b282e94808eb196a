import type { Connection, ConnectionOptions, ResponseError, ServerCapabilities } from 'vscode-languageserver';
import manifest from '../../../package.json' with { type: 'json' };
import { shippedReleases } from '../release/release.ts';
import { Documents, TEXT_SYNC } from './documents.ts';
import type { Session } from './feature.ts';
import { FEATURES } from './features/index.ts';
import type { Host } from './host.ts';
import { Lifecycle, REFUSE } from './lifecycle.ts';

export function serve(connect: (options: ConnectionOptions) => Connection, host: Host): void {
  const lifecycle = new Lifecycle();
  const connection = connect({ messageStrategy: lifecycle });
  connection.onRequest(REFUSE, (error: ResponseError) => error);
  const releases = shippedReleases(host.readTables);
  connection.onInitialize((client) => {
    const documents = new Documents(connection, releases, client, host.disk);
    const session: Session = { connection, client, releases, documents, features: FEATURES, host };
    const capabilities: ServerCapabilities = { textDocumentSync: TEXT_SYNC };
    for (const feature of FEATURES) Object.assign(capabilities, feature.register?.(session));
    connection.onInitialized(() => documents.configuration.subscribe());
    lifecycle.didInitialize();
    return { capabilities, serverInfo: { name: manifest.name, version: manifest.version } };
  });
  connection.listen();
}
