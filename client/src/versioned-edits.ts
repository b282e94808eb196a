// VS Code applies a code action's edit to whatever the text is by then: the version that the server names is lost on
// the way. So the edit travels as a command, which checks the version.
import { commands, type Disposable, window, workspace } from 'vscode';
import {
  type BaseLanguageClient,
  type CodeAction,
  CodeActionResolveRequest,
  type Command,
  type Middleware,
  type WorkspaceEdit,
} from 'vscode-languageclient';

const APPLY_COMMAND = 'amdgpuMir.applyEdit';

/** The server gives this client an action's edit only when the action is resolved. */
export const sendRequest: NonNullable<Middleware['sendRequest']> = async (type, params, token, next) => {
  const answer = await next(type, params, token);
  if ((typeof type === 'string' ? type : type.method) !== CodeActionResolveRequest.method) return answer;
  const { edit, ...action } = answer as CodeAction;
  if (!edit) return answer;
  const command = { title: action.title, command: APPLY_COMMAND, arguments: [edit, action.command] };
  return { ...action, command } as typeof answer;
};

export function registerVersionedEdits(client: BaseLanguageClient): Disposable {
  return commands.registerCommand(APPLY_COMMAND, async (edit: WorkspaceEdit, after?: Command) => {
    const converted = await client.protocol2CodeConverter.asWorkspaceEdit(edit);
    // `applyEdit` itself refuses a text that changes after the call, so nothing may be awaited between the two.
    const isApplied = client.validateWorkspaceEdit(edit) && (await workspace.applyEdit(converted));
    if (!isApplied) void window.showWarningMessage('The edit was not applied, because the text has changed.');
    else if (after) await commands.executeCommand(after.command, ...((after.arguments ?? []) as unknown[]));
  });
}
