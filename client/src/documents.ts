import { type Disposable, type TextDocument, workspace } from 'vscode';

/** Calls the listener for each document that is open now, opens later or changes its language. */
export function onEachDocument(listener: (document: TextDocument) => void): Disposable {
  for (const document of workspace.textDocuments) listener(document);
  return workspace.onDidOpenTextDocument(listener);
}
