import type { SelectionRange } from 'vscode-languageserver';
import { selectionRanges } from '../../ide/selection.ts';
import type { Feature } from '../feature.ts';
import { documentAt } from '../map-functions.ts';

export const selection: Feature = {
  register(session) {
    const { connection } = session;
    connection.onSelectionRanges(async ({ textDocument, positions }, token) => {
      const document = await documentAt(session, textDocument, positions[0]?.line, token);
      if (!document) return null;
      return positions.map((position) =>
        selectionRanges(document.mir, position).reduceRight<SelectionRange | undefined>(
          (parent, range) => ({ range, parent }),
          undefined,
        )!,
      );
    });
    return { selectionRangeProvider: true };
  },
};
