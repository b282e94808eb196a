import { labelIndentation } from '../../ide/indentation.ts';
import type { Feature } from '../feature.ts';
import { documentAt } from '../map-functions.ts';

export const onType: Feature = {
  register(session) {
    const { connection } = session;
    connection.onDocumentOnTypeFormatting(async ({ textDocument, position }, token) => {
      const document = await documentAt(session, textDocument, position.line, token);
      return document ? labelIndentation(document.mir, position.line) : [];
    });
    return { documentOnTypeFormattingProvider: { firstTriggerCharacter: ':' } };
  },
};
