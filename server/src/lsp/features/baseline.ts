// While a file is pinned, its diagnostics include those of `diff` against the pinned text.
import { REORDER_ACTIONS, REORDER_COMMANDS, SET_BASELINE, type SetBaselineParams } from '@amdgpu-mir/shared';
import { CancellationToken, ResponseError } from 'vscode-languageserver';
import { SourceText } from '../../text/source.ts';
import type { Action, Feature, Session } from '../feature.ts';
import type { OpenDocument } from '../open-document.ts';
import { runStepwise } from '../stepwise.ts';

/** The pin holds at once. The promise settles when it is prepared, cancelled or gone. Undefined unpins. */
async function pin(
  document: OpenDocument,
  source: SourceText | undefined,
  session: Session,
  token = CancellationToken.None,
): Promise<null> {
  if (!source && !document.baseline) return null;
  document.pin(source);
  session.documents.refresh();
  const pinned = document.baseline;
  await session.documents.get(document);
  await runStepwise(session, {
    title: `Pinning ${document.name}`,
    steps: document.prepareInSteps(),
    token,
    isStale: () => !pinned || document.baseline !== pinned || document.isClosed,
  }).catch((error: unknown) => {
    if (!(error instanceof ResponseError)) session.connection.console.error(`${document.uri}: ${String(error)}`);
  });
  return null;
}

export const baseline: Feature = {
  register(session) {
    const { connection, documents } = session;
    // A client that restarts the server sends its pins before it opens its files.
    const sent = new Map<string, SourceText | undefined>();
    const takePin = (document: OpenDocument): void => {
      const source = sent.get(document.uri);
      if (sent.delete(document.uri)) void pin(document, source, session);
    };
    connection.onNotification(SET_BASELINE, ({ uri, text }: SetBaselineParams) => {
      sent.set(uri, text === null ? undefined : SourceText.of(text));
      documents.all().forEach(takePin);
    });
    documents.onDidEdit(takePin);
  },

  commands: {
    [REORDER_COMMANDS.pin]: (document, session, token) => pin(document, document.mir.source, session, token),
    [REORDER_COMMANDS.unpin]: (document, session) => pin(document, undefined, session),
  },

  codeActions({ document, isAutomatic }) {
    if (isAutomatic) return [];
    const action = (title: string, name: 'pin' | 'unpin'): Action => ({
      title,
      kind: REORDER_ACTIONS[name],
      command: { title, command: REORDER_COMMANDS[name], arguments: [document.uri] },
    });
    return [action('Pin as baseline', 'pin'), ...(document.baseline ? [action('Unpin', 'unpin')] : [])];
  },
};
