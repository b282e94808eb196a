import { FoldingRangeKind } from 'vscode-languageserver';
import { foldsOfAssemblyFunction, foldsOfDirectives } from '../../ide/assembly/structure.ts';
import { assemblyOf } from '../../ide/cursor.ts';
import { foldsOfFunction, foldsOutsideFunctions } from '../../ide/folding.ts';
import type { Feature } from '../feature.ts';
import { documentAt, mapFunctions } from '../map-functions.ts';

export const folding: Feature = {
  register(session) {
    const kinds = session.client.capabilities.textDocument?.foldingRange?.foldingRangeKind?.valueSet;
    const commentKind = kinds?.includes(FoldingRangeKind.Comment) === false ? undefined : FoldingRangeKind.Comment;
    session.connection.onFoldingRanges(async ({ textDocument }, token) => {
      const document = await documentAt(session, textDocument, undefined, token);
      if (!document) return [];
      const [foldsOutside, foldsOf] = assemblyOf(document.mir)
        ? [foldsOfDirectives, foldsOfAssemblyFunction]
        : [foldsOutsideFunctions, foldsOfFunction];
      const outside = foldsOutside(document.mir);
      const inside = await mapFunctions(session, document, token, (placed) => foldsOf(document.mir, placed));
      return outside
        .concat(inside)
        .sort((a, b) => a.first - b.first || b.last - a.last)
        .map(({ first, last, isComment }) => ({
          startLine: first,
          endLine: last,
          kind: isComment ? commentKind : undefined,
        }));
    });
    return { foldingRangeProvider: true };
  },
};
