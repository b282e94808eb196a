import { type Disposable, type TextDocument, workspace } from 'vscode';
import { ASSEMBLY_LANGUAGE_ID, LANGUAGE_ID } from '@amdgpu-mir/shared';

/** Those that the server reads. */
export const LANGUAGES = [LANGUAGE_ID, ASSEMBLY_LANGUAGE_ID];
/** Of the view that shows MIR as assembly. */
export const LISTING_SCHEME = 'amdgpu-mir-assembly';

/** A user's own MIR or assembly. */
export function isAmdgpuDocument({ languageId, uri }: TextDocument): boolean {
  return LANGUAGES.includes(languageId) && uri.scheme !== LISTING_SCHEME;
}

/** Of both sides of a pass's diff. */
export const PASS_SCHEME = 'amdgpu-mir-pass';

/** Calls the listener for each document that is open now, opens later or changes its language. */
export function onEachDocument(listener: (document: TextDocument) => void): Disposable {
  for (const document of workspace.textDocuments) listener(document);
  return workspace.onDidOpenTextDocument(listener);
}
