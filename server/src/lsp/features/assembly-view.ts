import { GET_ASSEMBLY, type AssemblyListing, type PlaceParams } from '@amdgpu-mir/shared';
import { listingOf } from '../../ide/assembly/listing.ts';
import { assemblyOf } from '../../ide/cursor.ts';
import type { Feature } from '../feature.ts';

export const assemblyView: Feature = {
  register({ connection, documents }) {
    connection.onRequest<AssemblyListing | null, void>(GET_ASSEMBLY, async ({ uri, line }: PlaceParams) => {
      const mir = (await documents.get({ uri }))?.mir;
      const functions = mir && !assemblyOf(mir) ? mir.outline.functions : [];
      const placed = functions.find(({ end }) => line < end) ?? functions.at(-1);
      return placed ? listingOf(mir!, placed) : null;
    });
  },
};
