import { SHOW_TIMELINE_COMMAND, type InitializationOptions } from '@amdgpu-mir/shared';
import { CodeLensRefreshRequest, type CodeLens } from 'vscode-languageserver';
import { functionLens, lensPlacesOf, loopLens, peakOf } from '../../ide/cost.ts';
import type { Feature } from '../feature.ts';
import { documentAt, mapFunctions, readInSteps } from '../map-functions.ts';
import type { OpenDocument } from '../open-document.ts';
import type { Steps } from '../../support/in-steps.ts';

/** The server's own command, so that the lens works in any editor. Its arguments are a file's URI and a line. */
const REVEAL_COMMAND = 'amdgpuMir.reveal';

export const codeLens: Feature = {
  commands: {
    async [REVEAL_COMMAND](document, session, token, line) {
      const { connection, client } = session;
      const { uri, mir } = (await documentAt(session, document, Number(line), token)) ?? document;
      const placed = client.capabilities.window?.showDocument?.support ? mir.functionAt(Number(line)) : undefined;
      return placed && connection.window.showDocument({ uri, selection: peakOf(mir, placed), takeFocus: true });
    },
  },
  register(session) {
    const { connection, documents, client } = session;
    const options = client.initializationOptions as InitializationOptions | null | undefined;
    const ofFunction = client.capabilities.window?.showDocument?.support ? REVEAL_COMMAND : '';
    const ofLoop = options?.commands?.includes(SHOW_TIMELINE_COMMAND) ? SHOW_TIMELINE_COMMAND : '';
    // Only a lens on the screen is resolved, and only that runs the model.
    connection.onCodeLens(async ({ textDocument }, token): Promise<CodeLens[]> => {
      const document = await documents.get(textDocument);
      if (!document?.editor.codeLens) return [];
      const places = await mapFunctions(session, document, token, (placed) => lensPlacesOf(document.mir, placed));
      return places.map(({ range, header }) => ({ range, data: { uri: document.uri, header } }));
    });
    connection.onCodeLensResolve(async (lens, token) => {
      const { uri, header } = lens.data as { uri: string; header?: number };
      const { line } = lens.range.start;
      const document = await documents.get({ uri });
      const title = document && (await readInSteps(session, document, token, () => titleOf(document, line, header)));
      if (title === undefined) return { ...lens, command: { title: '', command: '' } };
      const command = header === undefined ? ofFunction : ofLoop;
      return { ...lens, command: { title, command, ...(command && { arguments: [uri, line] }) } };
    });
    if (client.capabilities.workspace?.codeLens?.refreshSupport) {
      documents.onDidRefresh(() => void connection.sendRequest(CodeLensRefreshRequest.type).catch(() => undefined));
    }
    return { codeLensProvider: { resolveProvider: true } };
  },
};

function* titleOf(
  { mir, baseline }: OpenDocument,
  line: number,
  header: number | undefined,
): Steps<string | undefined> {
  // It may read the file again, as from another release.
  const pinned = baseline?.readLike(mir);
  const placed = mir.functionAt(line);
  if (!placed) return undefined;
  return yield* header === undefined ? functionLens(mir, placed, pinned) : loopLens(mir, placed, header, pinned);
}
