import { type Disposable, languages, Range, type TextDocument } from 'vscode';
import {
  ASSEMBLY_LANGUAGE_ID,
  LANGUAGE_ID,
  SIGNATURE_LENGTH,
  startsLikeAmdgpuAssembly,
  startsLikeAmdgpuMir,
} from '@amdgpu-mir/shared';
import { LANGUAGES, onEachDocument } from './documents.ts';

const GENERIC_LANGUAGES = new Set(['plaintext', 'log']);
const ASSEMBLY_FILE = /\.(?:s|asm|inc)$/i;

/**
 * Claims dumps named .txt or .log: VS Code lets a file's extension beat the manifest's `firstLine`. Every target names
 * its assembly .s, so that too is claimed by its text.
 */
export function registerDumpDetection(): Disposable {
  // A change of language reopens the same object, so the user can switch a file back.
  const seen = new WeakSet<TextDocument>();
  return onEachDocument((document) => {
    if (seen.has(document)) return;
    seen.add(document);
    // The Output panel's channels are documents in the log language.
    const { languageId, uri } = document;
    const isNamedAssembly = ASSEMBLY_FILE.test(uri.path) && !LANGUAGES.includes(languageId);
    if (!(isNamedAssembly || GENERIC_LANGUAGES.has(languageId)) || uri.scheme === 'output') return;
    const head = document.getText(new Range(document.positionAt(0), document.positionAt(SIGNATURE_LENGTH)));
    if (startsLikeAmdgpuMir(head)) void languages.setTextDocumentLanguage(document, LANGUAGE_ID);
    else if (startsLikeAmdgpuAssembly(head, !isNamedAssembly))
      void languages.setTextDocumentLanguage(document, ASSEMBLY_LANGUAGE_ID);
  });
}
