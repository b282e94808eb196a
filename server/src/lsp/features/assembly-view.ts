import { GET_ASSEMBLY, type AssemblyListing, type PlaceParams } from '@amdgpu-mir/shared';
import type { CancellationToken } from 'vscode-languageserver';
import { listingOf } from '../../ide/assembly/listing.ts';
import { assemblyOf } from '../../ide/cursor.ts';
import type { Feature } from '../feature.ts';
import { readInSteps } from '../map-functions.ts';

export const assemblyView: Feature = {
  register(session) {
    const { connection, documents } = session;
    connection.onRequest<AssemblyListing | null, void>(
      GET_ASSEMBLY,
      async ({ uri, line }: PlaceParams, token: CancellationToken) => {
        const document = await documents.get({ uri });
        if (!document) return null;
        return readInSteps(session, document, token, function* (mir) {
          const placed = assemblyOf(mir) ? undefined : mir.functionFrom(line);
          return placed ? yield* listingOf(mir, placed) : null;
        });
      },
    );
  },
};
