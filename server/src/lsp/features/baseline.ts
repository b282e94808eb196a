// While a file is pinned, its diagnostics include those of `diff` against the pinned text.
import { REORDER_ACTIONS, REORDER_COMMANDS, SET_BASELINE, type SetBaselineParams } from '@amdgpu-mir/shared';
import { CancellationToken, ResponseError } from 'vscode-languageserver';
import { SourceText } from '../../text/source.ts';
import { Baseline } from '../../workspace/baseline.ts';
import type { MirDocument } from '../../workspace/document.ts';
import { worstOf } from '../../workspace/limits.ts';
import { toLspDiagnostics } from '../convert.ts';
import type { Action, Feature, Session } from '../feature.ts';
import type { OpenDocument } from '../open-document.ts';
import { afterAnalysis, runStepwise } from '../stepwise.ts';

const MAX_SHOWN = 500;

/** By URI. */
const pins = new Map<string, Baseline>();

export function pinnedVersionOf({ uri, mir }: OpenDocument): MirDocument | undefined {
  return pins.get(uri)?.readLike(mir);
}

/** The pin holds at once. The promise settles when it is prepared, or gone. */
async function pin(uri: string, source: SourceText, session: Session): Promise<void> {
  const pinned = new Baseline(source);
  pins.set(uri, pinned);
  session.documents.refresh();
  const document = await session.documents.get({ uri });
  if (!document) return;
  await runStepwise(session, {
    title: `Pinning ${document.name}`,
    steps: afterAnalysis(document, () => pinned.prepare(document.mir)),
    token: CancellationToken.None,
    isStale: () => pins.get(uri) !== pinned,
  }).catch((error: unknown) => {
    if (!(error instanceof ResponseError)) throw error;
  });
}

export const baseline: Feature = {
  register(session) {
    const { connection, documents } = session;
    connection.onNotification(SET_BASELINE, async ({ uri, text }: SetBaselineParams) => {
      if (text !== null) return pin(uri, SourceText.of(text), session);
      pins.delete(uri);
      documents.refresh();
    });
    documents.onDidClose(({ uri }) => pins.delete(uri));
  },

  commands: {
    [REORDER_COMMANDS.pin]: ({ uri, mir }, session) => pin(uri, mir.source, session).then(() => null),
    [REORDER_COMMANDS.unpin](document, { documents }) {
      if (pins.delete(document.uri)) documents.refresh();
    },
  },

  codeActions({ document, isAutomatic }) {
    if (isAutomatic) return [];
    const action = (title: string, name: 'pin' | 'unpin'): Action => ({
      title,
      kind: REORDER_ACTIONS[name],
      command: { title, command: REORDER_COMMANDS[name], arguments: [document.uri] },
    });
    return [action('Pin as baseline', 'pin'), ...(pins.has(document.uri) ? [action('Unpin', 'unpin')] : [])];
  },

  *diagnostics(document, session) {
    const pinned = pins.get(document.uri);
    const found = pinned ? yield* pinned.compareInSteps(document.mir) : [];
    return toLspDiagnostics(worstOf(found, MAX_SHOWN), document.uri, session);
  },
};
