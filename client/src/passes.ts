import { commands, Disposable, Selection, type TextEditor, TextEditorRevealType, Uri, window, workspace } from 'vscode';
import {
  type ExtractedTest,
  LANGUAGE_ID,
  PASS_REQUESTS,
  type PassDiff,
  type PassPlace,
  type PassRefusal,
  type PlaceParams,
} from '@amdgpu-mir/shared';
import { PASS_SCHEME } from './documents.ts';
import type { Server } from './server.ts';

/** The commands on a log. */
export function registerPasses(server: Server): Disposable {
  const texts = new Map<string, string>();
  let count = 0;
  // With this extension the sides are coloured as MIR.
  const uriOf = (name: string, text: string): Uri => {
    const uri = Uri.from({ scheme: PASS_SCHEME, path: `/${count++}/${name}.mir` });
    texts.set(uri.toString(), text);
    return uri;
  };
  const register = <Answer extends object>(
    command: string,
    method: string,
    show: (answer: Answer, editor: TextEditor) => unknown,
  ): Disposable =>
    commands.registerCommand(command, async () => {
      const editor = window.activeTextEditor;
      if (!editor) return;
      const place: PlaceParams = { uri: editor.document.uri.toString(), line: editor.selection.active.line };
      const answer = await server.client.sendRequest<Answer | PassRefusal>(method, place);
      if ('refusal' in answer) tell(answer.refusal);
      else await show(answer, editor);
    });
  return Disposable.from(
    workspace.registerTextDocumentContentProvider(PASS_SCHEME, {
      provideTextDocumentContent: (uri) => texts.get(uri.toString()),
    }),
    workspace.onDidCloseTextDocument(({ uri }) => texts.delete(uri.toString())),
    register<PassDiff>('amdgpuMir.showPassChanges', PASS_REQUESTS.diff, ({ title, before, after }) =>
      commands.executeCommand('vscode.diff', uriOf('before', before), uriOf('after', after), title),
    ),
    register('amdgpuMir.goToIntroducingPass', PASS_REQUESTS.introduced, goTo),
    register('amdgpuMir.goToRemovingPass', PASS_REQUESTS.removed, goTo),
    register<ExtractedTest>('amdgpuMir.extractDump', PASS_REQUESTS.extract, async ({ text }) =>
      window.showTextDocument(await workspace.openTextDocument({ language: LANGUAGE_ID, content: text })),
    ),
  );
}

function goTo({ line, message }: PassPlace, editor: TextEditor): void {
  const column = editor.document.lineAt(line).firstNonWhitespaceCharacterIndex;
  editor.selection = new Selection(line, column, line, column);
  editor.revealRange(editor.selection, TextEditorRevealType.InCenter);
  tell(message);
}

/** A notification reads `[text](target)` as a link, and names come from the log. */
function tell(message: string): void {
  void window.showInformationMessage(message.replaceAll('](', '] ('));
}
