import * as Lsp from 'vscode-languageserver';
import { withoutMarkup } from '../ide/markdown.ts';
import type { Severity } from '../rules/rule.ts';
import type { TextEdit } from '../text/source.ts';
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
  const pages = session.host.rulePages;
  const { publishDiagnostics, diagnostic } = session.client.capabilities.textDocument ?? {};
  // Before LSP 3.18, a client that pulls declares these as for pushes.
  const takes = { ...publishDiagnostics, ...diagnostic };
  const takesTag = takes.tagSupport?.valueSet.includes(Lsp.DiagnosticTag.Unnecessary);
  return diagnostics.map(({ range, severity, code, message, related, isUnnecessary }) => ({
    range,
    severity: SEVERITIES[severity],
    code,
    codeDescription: takes.codeDescriptionSupport ? { href: `${pages}/${code}.md` } : undefined,
    source: DIAGNOSTIC_SOURCE,
    message,
    tags: isUnnecessary && takesTag ? [Lsp.DiagnosticTag.Unnecessary] : undefined,
    relatedInformation:
      related.length > 0 && takes.relatedInformation
        ? related.map((note) => ({ location: { uri, range: note.range }, message: note.message }))
        : undefined,
  }));
}

/** `formats` are those that the client declares for this place, its favourite first. */
export function toMarkup(markdown: string, formats: readonly Lsp.MarkupKind[] | undefined): Lsp.MarkupContent {
  return formats?.[0] === Lsp.MarkupKind.Markdown
    ? { kind: Lsp.MarkupKind.Markdown, value: markdown }
    : { kind: Lsp.MarkupKind.PlainText, value: withoutMarkup(markdown) };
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
