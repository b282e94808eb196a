import {
  SemanticTokensBuilder,
  type CancellationToken,
  type SemanticTokens,
  type TextDocumentIdentifier,
} from 'vscode-languageserver';
import { semanticTokens as tokensOf, TOKEN_MODIFIERS, TOKEN_TYPES } from '../../ide/semantic-tokens.ts';
import type { LineRange } from '../../text/source.ts';
import type { Feature, Session } from '../feature.ts';
import { functionsOn, readInSteps } from '../map-functions.ts';
import { ITEMS_PER_STEP, type Steps } from '../../support/in-steps.ts';
import type { MirDocument } from '../../workspace/document.ts';

export const semanticTokens: Feature = {
  register(session) {
    const { connection, documents, client } = session;
    const { semanticTokens: requests } = connection.languages;
    requests.on(({ textDocument }, token) => tokensIn(session, textDocument, { start: 0, end: Infinity }, token));
    requests.onRange(({ textDocument, range }, token) =>
      tokensIn(session, textDocument, { start: range.start.line, end: range.end.line + 1 }, token),
    );
    if (client.capabilities.workspace?.semanticTokens?.refreshSupport) {
      documents.onDidRefresh(() => void Promise.resolve(requests.refresh()).catch(() => undefined));
    }
    // Offered both, an editor asks for the whole file after every edit, which can be a million tokens.
    const full = !client.capabilities.textDocument?.semanticTokens?.requests.range;
    const legend = { tokenTypes: [...TOKEN_TYPES], tokenModifiers: [...TOKEN_MODIFIERS] };
    return { semanticTokensProvider: { legend, range: true, full } };
  },
};

async function tokensIn(
  session: Session,
  file: TextDocumentIdentifier,
  lines: LineRange,
  token: CancellationToken,
): Promise<SemanticTokens> {
  const document = await session.documents.get(file);
  if (!document) return { data: [] };
  return readInSteps(session, document, token, (mir) => buildTokens(mir, lines));
}

function* buildTokens(mir: MirDocument, lines: LineRange): Steps<SemanticTokens> {
  const builder = new SemanticTokensBuilder();
  for (const placed of functionsOn(mir, lines)) {
    yield* mir.contextInSteps(placed);
    const last = Math.min(lines.end, placed.end);
    for (let start = Math.max(lines.start, placed.start); start < last; start += ITEMS_PER_STEP) {
      const end = Math.min(last, start + ITEMS_PER_STEP);
      for (const { line, span, type, modifiers } of tokensOf(mir, placed, { start, end })) {
        const bits = modifiers.reduce((all, modifier) => all | (1 << TOKEN_MODIFIERS.indexOf(modifier)), 0);
        builder.push(line, span.start, span.end - span.start, TOKEN_TYPES.indexOf(type), bits);
      }
      yield;
    }
  }
  return { data: builder.build().data };
}
