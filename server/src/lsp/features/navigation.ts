import { DocumentHighlightKind } from 'vscode-languageserver';
import { findDefinitions, findHighlights, findReferences } from '../../ide/navigation.ts';
import type { Feature } from '../feature.ts';

const KINDS = {
  read: DocumentHighlightKind.Read,
  write: DocumentHighlightKind.Write,
  other: DocumentHighlightKind.Text,
};

export const navigation: Feature = {
  register({ connection, documents }) {
    connection.onDefinition(async ({ textDocument, position }) => {
      const document = await documents.get(textDocument);
      return document ? findDefinitions(document.mir, position).map((range) => ({ uri: document.uri, range })) : [];
    });
    connection.onReferences(async ({ textDocument, position, context }) => {
      const document = await documents.get(textDocument);
      return (document ? findReferences(document.mir, position) : [])
        .filter(({ isDefinition }) => context.includeDeclaration || !isDefinition)
        .map(({ range }) => ({ uri: textDocument.uri, range }));
    });
    connection.onDocumentHighlight(async ({ textDocument, position }) => {
      const document = await documents.get(textDocument);
      return (document ? findHighlights(document.mir, position) : []).map(({ range, access }) => ({
        range,
        kind: KINDS[access],
      }));
    });
    return { definitionProvider: true, referencesProvider: true, documentHighlightProvider: true };
  },
};
