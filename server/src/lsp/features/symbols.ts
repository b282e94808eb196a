import { SymbolKind, type DocumentSymbol, type SymbolInformation } from 'vscode-languageserver';
import { definitionSymbols } from '../../ide/assembly/structure.ts';
import { assemblyOf } from '../../ide/cursor.ts';
import {
  functionWithBlocks,
  irPassSymbols,
  matchingSymbols,
  moduleSymbol,
  type OutlineSymbol,
} from '../../ide/symbols.ts';
import type { Feature } from '../feature.ts';
import { mapFunctions } from '../map-functions.ts';

const KINDS: Record<OutlineSymbol['kind'], SymbolKind> = {
  module: SymbolKind.Module,
  function: SymbolKind.Function,
  block: SymbolKind.Namespace,
  'ir-function': SymbolKind.Function,
  variable: SymbolKind.Variable,
};

export const symbols: Feature = {
  register(session) {
    const { connection, documents, client } = session;
    const isNested = client.capabilities.textDocument?.documentSymbol?.hierarchicalDocumentSymbolSupport;
    connection.onDocumentSymbol(async ({ textDocument }, token) => {
      const document = await documents.get(textDocument);
      if (!document) return [];
      const irPasses = irPassSymbols(document.mir);
      const module = irPasses.length > 0 ? undefined : moduleSymbol(document.mir);
      const functions = await mapFunctions(session, document, token, (placed) => [
        functionWithBlocks(document.mir, placed),
      ]);
      const all = [
        ...(assemblyOf(document.mir) ? definitionSymbols(document.mir) : module ? [module] : []),
        ...[...irPasses, ...functions].sort((a, b) => a.range.start.line - b.range.start.line),
      ];
      if (isNested) return all.map(toDocumentSymbol);
      return all.flatMap((symbol) => [
        toInformation(document.uri, symbol),
        ...symbol.children.map((child) => toInformation(document.uri, child, symbol.name)),
      ]);
    });
    connection.onWorkspaceSymbol(({ query }) =>
      documents
        .all()
        .flatMap(({ uri, mir }) =>
          matchingSymbols(mir, query).map((symbol) => toInformation(uri, { ...symbol, range: symbol.nameRange })),
        ),
    );
    return { documentSymbolProvider: true, workspaceSymbolProvider: true };
  },
};

function toDocumentSymbol({ kind, name, detail, range, nameRange, children }: OutlineSymbol): DocumentSymbol {
  return {
    kind: KINDS[kind],
    name,
    detail,
    range,
    selectionRange: nameRange,
    children: children.map(toDocumentSymbol),
  };
}

function toInformation(uri: string, { kind, name, range }: OutlineSymbol, containerName?: string): SymbolInformation {
  return { kind: KINDS[kind], name, location: { uri, range }, containerName };
}
