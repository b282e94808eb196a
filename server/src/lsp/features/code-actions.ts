// Gathers the actions of all features, and ties their edits to the text that they were offered for.
import {
  type CancellationToken,
  CodeActionKind,
  CodeActionTriggerKind,
  MessageType,
  ResponseError,
  ShowMessageNotification,
  type CodeAction,
  type Command,
} from 'vscode-languageserver';
import { toWorkspaceEdit } from '../convert.ts';
import type { Action, Feature, Session } from '../feature.ts';
import type { OpenDocument } from '../open-document.ts';
import { staleError } from '../stepwise.ts';
import { FixFailed } from '../../fixes/refusal.ts';
import { readFunctionAt, readInSteps } from '../map-functions.ts';

export const SILENCE_KIND = 'refactor.silence';
/** A client may still show the answer to an earlier request. */
const REMEMBERED_ANSWERS = 32;
/** Stands for an action's edit where the client takes only commands. Its arguments are a URI, an answer and a place in it. */
const APPLY_COMMAND = 'amdgpuMir.applyAction';

interface Answer {
  readonly document: OpenDocument;
  readonly revision: number;
  readonly actions: readonly Action[];
  /** Its edits are worked out without the user having asked, as the cursor moves. */
  readonly isAutomatic: boolean;
}

const answers = new Map<number, Answer>();

export const codeActions: Feature = {
  commands: {
    async [APPLY_COMMAND](_, session, token, id, index) {
      const { title, edit } = await resolve(Number(id), Number(index), session, token);
      return edit && session.connection.workspace.applyEdit({ label: title, edit });
    },
  },

  register(session) {
    const { connection, documents, features, client } = session;
    const { codeActionLiteralSupport, dataSupport, resolveSupport, disabledSupport } =
      client.capabilities.textDocument?.codeAction ?? {};
    const editsLater = !codeActionLiteralSupport || (dataSupport && resolveSupport?.properties.includes('edit'));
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
      const needsFindings = isOfKind(CodeActionKind.QuickFix, only) || isOfKind(SILENCE_KIND, only);
      await readInSteps(session, document, token, (mir) => readFunctionAt(mir, range.start.line, needsFindings));
      const isAutomatic = only === undefined && triggerKind === CodeActionTriggerKind.Automatic;
      const hasTime = editsLater || !isAutomatic;
      const [{ revision }, request] = [document, { document, range, only, isAutomatic, token }];
      const offers = await Promise.all(features.map(async (feature) => feature.codeActions?.(request, session) ?? []));
      const actions = offers
        .flat()
        .filter(({ kind, isSlow }) => isOfKind(kind, only) && (hasTime || !isSlow))
        .filter(({ disabled }) => !disabled || disabledSupport);
      const answer = { document, revision, actions, isAutomatic: !hasTime };
      if (!editsLater) return Promise.all(actions.map((action) => withEdit(action, answer, session, token)));
      const id = ++lastId;
      answers.set(id, answer).delete(id - REMEMBERED_ANSWERS);
      if (!codeActionLiteralSupport) return commandsOf(answer, id, session);
      return actions.map((action, index) => ({ ...withoutEdit(action, session), data: { id, index } }));
    });

    connection.onCodeActionResolve(async (offered, token) => {
      const { id, index } = (offered.data ?? {}) as { id: number; index: number };
      return { ...offered, ...(await resolve(id, index, session, token)) };
    });

    const codeActionKinds = [CodeActionKind.QuickFix, CodeActionKind.Refactor, CodeActionKind.SourceFixAll];
    return { codeActionProvider: codeActionLiteralSupport ? { codeActionKinds, resolveProvider: true } : true };
  },
};

export function isOfKind(kind: string, only: readonly string[] | undefined): boolean {
  return !only?.length || only.some((wanted) => wanted === '' || `${kind}.`.startsWith(`${wanted}.`));
}

function commandsOf({ actions, document }: Answer, id: number, { client }: Session): Command[] {
  return actions.flatMap(({ title, edits, command, disabled }, index) => {
    if (disabled) return [];
    if (!edits) return command ? { ...command, title } : [];
    const canApply = client.capabilities.workspace?.applyEdit;
    return canApply ? { title, command: APPLY_COMMAND, arguments: [document.uri, id, index] } : [];
  });
}

function resolve(id: number, index: number, session: Session, token: CancellationToken): Promise<CodeAction> {
  const answer = answers.get(id);
  const action = answer?.actions[index];
  if (!action) throw staleError();
  return withEdit(action, answer, session, token);
}

function withoutEdit(
  { title, kind, diagnostics, isPreferred, command, disabled }: Action,
  { client }: Session,
): CodeAction {
  const takesPreferred = client.capabilities.textDocument?.codeAction?.isPreferredSupport;
  return { title, kind, diagnostics, isPreferred: takesPreferred ? isPreferred : undefined, command, disabled };
}

async function withEdit(
  action: Action,
  answer: Answer,
  session: Session,
  token: CancellationToken,
): Promise<CodeAction> {
  const { document, revision } = answer;
  if (document.revision !== revision) throw staleError();
  try {
    const edits = await action.edits?.(token);
    if (document.revision !== revision) throw staleError();
    return { ...withoutEdit(action, session), edit: edits && toWorkspaceEdit(edits, document, session) };
  } catch (error) {
    if (error instanceof ResponseError) throw error;
    // A failed request would take the menu's other actions with it, and few editors show its message.
    const { message } = FixFailed.of(`"${action.title}"`, error);
    if (!answer.isAutomatic)
      void session.connection.sendNotification(ShowMessageNotification.type, { type: MessageType.Error, message });
    return withoutEdit({ ...action, disabled: { reason: message } }, session);
  }
}
