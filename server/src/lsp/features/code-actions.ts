// Gathers the actions of all features, and ties their edits to the text that they were offered for.
import { CodeActionKind, CodeActionTriggerKind, type CancellationToken, type CodeAction } from 'vscode-languageserver';
import { toWorkspaceEdit } from '../convert.ts';
import type { Action, Feature, Session } from '../feature.ts';
import type { OpenDocument } from '../open-document.ts';
import { staleError } from '../stepwise.ts';

/** A client may still show the answer to an earlier request. */
const REMEMBERED_ANSWERS = 32;

interface Answer {
  readonly document: OpenDocument;
  readonly revision: number;
  readonly actions: readonly Action[];
}

export const codeActions: Feature = {
  register(session) {
    const { connection, documents, features, client } = session;
    const canResolve = client.capabilities.textDocument?.codeAction?.resolveSupport?.properties.includes('edit');
    const answers = new Map<number, Answer>();
    let lastId = 0;
    // An action holds on to its version of the function.
    const forget = (document: OpenDocument): void => {
      for (const [id, answer] of answers) if (answer.document === document) answers.delete(id);
    };
    documents.onDidEdit(forget);
    documents.onDidClose(forget);

    connection.onCodeAction(async ({ textDocument, range, context: { only, triggerKind } }, token) => {
      const document = await documents.get(textDocument);
      if (!document) return [];
      const isAutomatic = only === undefined && triggerKind === CodeActionTriggerKind.Automatic;
      const hasTime = canResolve || !isAutomatic;
      const actions = features
        .flatMap((feature) => feature.codeActions?.({ document, range, only, isAutomatic }, session) ?? [])
        .filter(({ kind, isSlow }) => isOfKind(kind, only) && (hasTime || !isSlow));
      const answer = { document, revision: document.revision, actions };
      if (!canResolve) return Promise.all(actions.map((action) => withEdit(action, answer, session, token)));
      const id = ++lastId;
      answers.set(id, answer).delete(id - REMEMBERED_ANSWERS);
      return actions.map((action, index) => ({ ...withoutEdit(action), data: { id, index } }));
    });

    connection.onCodeActionResolve(async (offered, token) => {
      const { id, index } = (offered.data ?? {}) as { id: number; index: number };
      const answer = answers.get(id);
      const action = answer?.actions[index];
      if (!action) throw staleError();
      return { ...offered, ...(await withEdit(action, answer, session, token)) };
    });

    const codeActionKinds = [CodeActionKind.QuickFix, CodeActionKind.Refactor, CodeActionKind.SourceFixAll];
    return { codeActionProvider: { codeActionKinds, resolveProvider: true } };
  },
};

export function isOfKind(kind: string, only: readonly string[] | undefined): boolean {
  return !only?.length || only.some((wanted) => wanted === '' || `${kind}.`.startsWith(`${wanted}.`));
}

function withoutEdit({ title, kind, diagnostics, isPreferred, command, disabled }: Action): CodeAction {
  return { title, kind, diagnostics, isPreferred, command, disabled };
}

async function withEdit(
  action: Action,
  answer: Answer,
  session: Session,
  token: CancellationToken,
): Promise<CodeAction> {
  const { document, revision } = answer;
  if (document.revision !== revision) throw staleError();
  const edits = await action.edits?.(token);
  if (document.revision !== revision) throw staleError();
  return { ...withoutEdit(action), edit: edits && toWorkspaceEdit(edits, document, session) };
}
