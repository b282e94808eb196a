import { TabInputText, TabInputTextDiff, Uri, window, workspace } from 'vscode';
import { type DiagnosticProviderMiddleware, vsdiag } from 'vscode-languageclient';
import { LISTING_SCHEME, PASS_SCHEME } from './documents.ts';

/** The old side of Compare with Saved or of a git diff keeps its hovers, but nobody can fix its problems. */
export const provideDiagnostics: DiagnosticProviderMiddleware['provideDiagnostics'] = (
  document,
  previousResultId,
  token,
  next,
) =>
  isOldVersion(document instanceof Uri ? document : document.uri)
    ? { kind: vsdiag.DocumentDiagnosticReportKind.full, items: [] }
    : next(document, previousResultId, token);

/** It cannot be edited, and no tab shows it as its subject. */
function isOldVersion(uri: Uri): boolean {
  // The log itself has their findings.
  if (uri.scheme === PASS_SCHEME) return true;
  // Its problems are shown in the MIR that it is made from.
  if (uri.scheme === LISTING_SCHEME) return true;
  if (uri.scheme === 'untitled' || workspace.fs.isWritableFileSystem(uri.scheme)) return false;
  const subjects = window.tabGroups.all.flatMap(({ tabs }) => tabs).flatMap(({ input }) => subjectsOf(input));
  return !subjects.some((subject) => subject.toString() === uri.toString());
}

function subjectsOf(input: unknown): Uri[] {
  if (input instanceof TabInputText) return [input.uri];
  if (input instanceof TabInputTextDiff) return [input.modified];
  // The tab that shows all changes of a pull request or a commit. VS Code's types do not have it yet.
  return (input as { textDiffs?: unknown[] } | undefined)?.textDiffs?.flatMap(subjectsOf) ?? [];
}
