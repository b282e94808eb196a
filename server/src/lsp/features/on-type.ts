import { labelIndentation } from '../../ide/indentation.ts';
import type { Feature } from '../feature.ts';

export const onType: Feature = {
  register({ connection, documents }) {
    connection.onDocumentOnTypeFormatting(async ({ textDocument, position }) => {
      const document = await documents.get(textDocument);
      return document ? labelIndentation(document.mir, position.line) : [];
    });
    return { documentOnTypeFormattingProvider: { firstTriggerCharacter: ':' } };
  },
};
