import { type Disposable, languages, Range, type TextDocument } from 'vscode';
import { LANGUAGE_ID, SIGNATURE_LENGTH, startsLikeAmdgpuMir } from '@amdgpu-mir/shared';
import { onEachDocument } from './documents.ts';

const GENERIC_LANGUAGES = new Set(['plaintext', 'log']);

/** Claims dumps named .txt or .log: VS Code lets a file's extension beat the manifest's `firstLine`. */
export function registerDumpDetection(): Disposable {
  // A change of language reopens the same object, so the user can switch a file back.
  const seen = new WeakSet<TextDocument>();
  return onEachDocument((document) => {
    if (seen.has(document)) return;
    seen.add(document);
    // The Output panel's channels are documents in the log language.
    if (!GENERIC_LANGUAGES.has(document.languageId) || document.uri.scheme === 'output') return;
    const head = document.getText(new Range(document.positionAt(0), document.positionAt(SIGNATURE_LENGTH)));
    if (startsLikeAmdgpuMir(head)) void languages.setTextDocumentLanguage(document, LANGUAGE_ID);
  });
}
