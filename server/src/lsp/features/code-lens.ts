import { CodeLensRefreshRequest, Range, type CodeLens } from 'vscode-languageserver';
import { costOf } from '../../ide/cost.ts';
import { shiftRange } from '../../text/source.ts';
import type { Feature } from '../feature.ts';

/** The server's own command, so that the lens works in any editor. Its arguments are a file's URI and a range. */
const REVEAL_COMMAND = 'amdgpuMir.reveal';

export const codeLens: Feature = {
  commands: {
    [REVEAL_COMMAND]: ({ uri }, { connection, client }, selection) =>
      client.capabilities.window?.showDocument?.support &&
      connection.window.showDocument({ uri, selection: Range.is(selection) ? selection : undefined, takeFocus: true }),
  },
  register({ connection, documents, client }) {
    const canReveal = client.capabilities.window?.showDocument?.support;
    // Only a lens on the screen is resolved, and only that costs an analysis.
    connection.onCodeLens(async ({ textDocument }): Promise<CodeLens[]> => {
      const document = await documents.get(textDocument);
      if (!document?.editor.codeLens) return [];
      return document.mir.outline.functions
        .filter(({ unit }) => unit.text.body.start < unit.text.body.end)
        .map(({ start, unit }) => ({ range: shiftRange(unit.nameRange, start), data: { uri: document.uri } }));
    });
    connection.onCodeLensResolve(async (lens) => {
      const { uri } = lens.data as { uri: string };
      const document = await documents.get({ uri });
      const placed = document?.mir.functionAt(lens.range.start.line);
      if (!document || !placed) return { ...lens, command: { title: '', command: '' } };
      const { summary: title, peak } = costOf(document.mir, placed);
      return {
        ...lens,
        command:
          peak && canReveal ? { title, command: REVEAL_COMMAND, arguments: [uri, peak] } : { title, command: '' },
      };
    });
    if (client.capabilities.workspace?.codeLens?.refreshSupport) {
      documents.onDidRefresh(() => void connection.sendRequest(CodeLensRefreshRequest.type).catch(() => undefined));
    }
    return { codeLensProvider: { resolveProvider: true } };
  },
};
