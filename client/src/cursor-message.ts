import { CodeAction, CodeActionKind, commands, type Disposable, languages } from 'vscode';
import { LANGUAGES } from './documents.ts';

const KIND = CodeActionKind.Empty.append('amdgpuMir.message');

/** Shows a message at the cursor. VS Code has no call for that, but does it for a code action that is disabled. */
export class CursorMessage implements Disposable {
  private reason = '';
  private readonly provider = languages.registerCodeActionsProvider(
    LANGUAGES,
    {
      provideCodeActions: (_document, _range, { only }) =>
        only?.value === KIND.value
          ? [Object.assign(new CodeAction(this.reason, KIND), { disabled: { reason: this.reason } })]
          : [],
    },
    { providedCodeActionKinds: [KIND] },
  );

  show(message: string): void {
    this.reason = message;
    void commands.executeCommand('editor.action.codeAction', { kind: KIND.value, apply: 'first' });
  }

  dispose(): void {
    this.provider.dispose();
  }
}
