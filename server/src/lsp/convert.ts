import { pathToFileURL } from 'node:url';
import * as Lsp from 'vscode-languageserver';
import type { Severity } from '../rules/rule.ts';
import type { TextEdit } from '../syntax/source.ts';
import type { Diagnostic } from '../workspace/diagnostic.ts';
import type { Session } from './feature.ts';

export const DIAGNOSTIC_SOURCE = 'amdgpu-mir';

const SEVERITIES: Record<Severity, Lsp.DiagnosticSeverity> = {
  error: Lsp.DiagnosticSeverity.Error,
  warning: Lsp.DiagnosticSeverity.Warning,
  info: Lsp.DiagnosticSeverity.Information,
  hint: Lsp.DiagnosticSeverity.Hint,
};

export function toLspDiagnostics(diagnostics: readonly Diagnostic[], uri: string, session: Session): Lsp.Diagnostic[] {
  const pages = pathToFileURL(session.rulePages).href;
  return diagnostics.map(({ range, severity, code, message, related, isUnnecessary }) => ({
    range,
    severity: SEVERITIES[severity],
    code,
    codeDescription: { href: `${pages}/${code}.md` },
    source: DIAGNOSTIC_SOURCE,
    message,
    tags: isUnnecessary ? [Lsp.DiagnosticTag.Unnecessary] : undefined,
    relatedInformation:
      related.length > 0
        ? related.map((note) => ({ location: { uri, range: note.range }, message: note.message }))
        : undefined,
  }));
}

/** Names the version where the client understands that, so that it refuses the edit on any other text. */
export function toWorkspaceEdit(
  edits: readonly TextEdit[],
  { uri, version }: Lsp.VersionedTextDocumentIdentifier,
  { client }: Session,
): Lsp.WorkspaceEdit {
  return client.capabilities.workspace?.workspaceEdit?.documentChanges
    ? { documentChanges: [{ textDocument: { uri, version }, edits: [...edits] }] }
    : { changes: { [uri]: [...edits] } };
}
