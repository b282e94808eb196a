import { InlayHintKind, type InlayHint } from 'vscode-languageserver';
import { inlayHints as hintsIn } from '../../ide/inlay-hints.ts';
import type { Feature } from '../feature.ts';
import { mapFunctions } from '../map-functions.ts';

export const inlayHints: Feature = {
  register(session) {
    const { connection, documents, client } = session;
    connection.languages.inlayHint.on(async ({ textDocument, range }, token): Promise<InlayHint[]> => {
      const document = await documents.get(textDocument);
      if (!document) return [];
      const lines = { start: range.start.line, end: range.end.line + 1 };
      const hints = await mapFunctions(
        session,
        document,
        token,
        (placed) => hintsIn(document.mir, placed, lines, document.editor.inlayHints),
        lines,
      );
      return hints.map(({ position, label, role, tooltip }) =>
        role === 'name'
          ? { position, label, kind: InlayHintKind.Parameter, paddingRight: true }
          : { position, label, tooltip, kind: InlayHintKind.Type, paddingLeft: true },
      );
    });
    if (client.capabilities.workspace?.inlayHint?.refreshSupport) {
      documents.onDidRefresh(() => void connection.languages.inlayHint.refresh().catch(() => undefined));
    }
    return { inlayHintProvider: true };
  },
};
