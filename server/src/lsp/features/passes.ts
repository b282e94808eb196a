import { PASS_REQUESTS, type PlaceParams } from '@amdgpu-mir/shared';
import { extractedAt, introducedAt, passDiffAt, removedAt } from '../../ide/passes.ts';
import type { Feature } from '../feature.ts';

export const passes: Feature = {
  register({ connection, documents }) {
    for (const [method, answer] of [
      [PASS_REQUESTS.diff, passDiffAt],
      [PASS_REQUESTS.introduced, introducedAt],
      [PASS_REQUESTS.removed, removedAt],
      [PASS_REQUESTS.extract, extractedAt],
    ] as const) {
      connection.onRequest<object, void>(method, async ({ uri, line }: PlaceParams) => {
        const document = await documents.get({ uri });
        return document ? answer(document.mir, line) : { refusal: 'The file is not open' };
      });
    }
  },
};
