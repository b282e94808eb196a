import type { SelectionRange } from 'vscode-languageserver';
import { selectionRanges } from '../../ide/selection.ts';
import type { Feature } from '../feature.ts';

export const selection: Feature = {
  register({ connection, documents }) {
    connection.onSelectionRanges(async ({ textDocument, positions }) => {
      const document = await documents.get(textDocument);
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
