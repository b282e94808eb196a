import {
  GET_ASSUMPTIONS,
  GET_GRAPH,
  GET_TIMELINE,
  type Assumptions,
  type Graph,
  type PlaceParams,
  type Timeline,
} from '@amdgpu-mir/shared';
import type { CancellationToken } from 'vscode-languageserver';
import { assumptionsOf } from '../../ide/assumptions.ts';
import { timelineAt } from '../../ide/timeline.ts';
import { graphOf } from '../../ide/views.ts';
import type { Feature } from '../feature.ts';
import { readInSteps } from '../map-functions.ts';

export const views: Feature = {
  register(session) {
    const { connection, documents } = session;
    connection.onRequest<Timeline | null, void>(
      GET_TIMELINE,
      async ({ uri, line }: PlaceParams, token: CancellationToken) => {
        const document = await documents.get({ uri });
        return document ? readInSteps(session, document, token, (mir) => timelineAt(mir, line)) : null;
      },
    );
    for (const [method, answer] of [
      [GET_ASSUMPTIONS, assumptionsOf],
      [GET_GRAPH, graphOf],
    ] as const) {
      connection.onRequest<Assumptions | Graph | null, void>(
        method,
        async ({ uri, line }: PlaceParams, token: CancellationToken) => {
          const document = await documents.get({ uri });
          if (!document) return null;
          return readInSteps(session, document, token, function* (mir) {
            const placed = mir.functionFrom(line);
            if (placed) yield* mir.contextInSteps(placed);
            return placed ? answer(mir, placed, document.settingSources) : null;
          });
        },
      );
    }
  },
};
