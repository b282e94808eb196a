import { MarkupKind } from 'vscode-languageserver';
import { hover as hoverAt } from '../../ide/hover/index.ts';
import type { Feature } from '../feature.ts';

export const hover: Feature = {
  register({ connection, documents }) {
    connection.onHover(async ({ textDocument, position }) => {
      const document = await documents.get(textDocument);
      const found = document && hoverAt(document.mir, position);
      return found ? { range: found.range, contents: { kind: MarkupKind.Markdown, value: found.markdown } } : null;
    });
    return { hoverProvider: true };
  },
};
