import { hoverInAssembly, hoverInString } from '../../ide/assembly/hover.ts';
import { assemblyOf } from '../../ide/cursor.ts';
import { hover as hoverAt } from '../../ide/hover/index.ts';
import { toMarkup } from '../convert.ts';
import type { Feature } from '../feature.ts';
import { documentAt } from '../map-functions.ts';

export const hover: Feature = {
  register(session) {
    const { connection, client } = session;
    const formats = client.capabilities.textDocument?.hover?.contentFormat;
    connection.onHover(async ({ textDocument, position }, token) => {
      const document = await documentAt(session, textDocument, position.line, token);
      if (!document) return null;
      const { mir } = document;
      const found = assemblyOf(mir)
        ? hoverInAssembly(mir, position)
        : (hoverInString(mir, position) ?? hoverAt(mir, position));
      return found ? { range: found.range, contents: toMarkup(found.markdown, formats) } : null;
    });
    return { hoverProvider: true };
  },
};
