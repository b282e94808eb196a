import { DocumentHighlightKind } from 'vscode-languageserver';
import { findDefinitions, findHighlights, findReferences } from '../../ide/navigation.ts';
import type { Feature } from '../feature.ts';
import { documentAt } from '../map-functions.ts';

const KINDS = {
  read: DocumentHighlightKind.Read,
  write: DocumentHighlightKind.Write,
  other: DocumentHighlightKind.Text,
};

export const navigation: Feature = {
  register(session) {
    const { connection } = session;
    connection.onDefinition(async ({ textDocument, position }, token) => {
      const document = await documentAt(session, textDocument, position.line, token);
      return document ? findDefinitions(document.mir, position).map((range) => ({ uri: document.uri, range })) : [];
    });
    connection.onReferences(async ({ textDocument, position, context }, token) => {
      const document = await documentAt(session, textDocument, position.line, token);
      return (document ? findReferences(document.mir, position) : [])
        .filter(({ isDefinition }) => context.includeDeclaration || !isDefinition)
        .map(({ range }) => ({ uri: textDocument.uri, range }));
    });
    connection.onDocumentHighlight(async ({ textDocument, position }, token) => {
      const document = await documentAt(session, textDocument, position.line, token);
      return (document ? findHighlights(document.mir, position) : []).map(({ range, access }) => ({
        range,
        kind: KINDS[access],
      }));
    });
    return { definitionProvider: true, referencesProvider: true, documentHighlightProvider: true };
  },
};
