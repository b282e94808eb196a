import { PASS_REQUESTS, type PlaceParams } from '@amdgpu-mir/shared';
import type { CancellationToken } from 'vscode-languageserver';
import { extractedAt, introducedAt, passDiffAt, removedAt } from '../../ide/passes.ts';
import type { Feature } from '../feature.ts';
import { documentAt } from '../map-functions.ts';

export const passes: Feature = {
  register(session) {
    const { connection } = session;
    for (const [method, answer] of [
      [PASS_REQUESTS.diff, passDiffAt],
      [PASS_REQUESTS.introduced, introducedAt],
      [PASS_REQUESTS.removed, removedAt],
      [PASS_REQUESTS.extract, extractedAt],
    ] as const) {
      connection.onRequest<object, void>(method, async ({ uri, line }: PlaceParams, token: CancellationToken) => {
        const document = await documentAt(session, { uri }, line, token);
        return document ? answer(document.mir, line) : { refusal: 'The file is not open' };
      });
    }
  },
};
