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
import { documentAt, mapFunctions, readInSteps } from '../map-functions.ts';
import { resumable } from '../../support/resumable.ts';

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
      const document = await documentAt(session, textDocument, undefined, token);
      if (!document) return [];
      const irPasses = await readInSteps(session, document, token, irPassSymbols);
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
    connection.onWorkspaceSymbol(async ({ query }, token) => {
      const found = documents.all().map(async (document) => {
        const own = await readInSteps(session, document, token, (mir) => resumable(() => matchingSymbols(mir, query)));
        return own.map((symbol) => toInformation(document.uri, { ...symbol, range: symbol.nameRange }));
      });
      return (await Promise.all(found)).flat();
    });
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
