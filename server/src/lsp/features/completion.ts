import { CompletionItemKind, InsertTextFormat, InsertTextMode, type CompletionItem } from 'vscode-languageserver';
import { indentOf, insertLinesAbove } from '../../frontend/mir/lines.ts';
import { completeInAssembly } from '../../ide/assembly/completion.ts';
import { complete } from '../../ide/completion/index.ts';
import { plainText, type Suggestion, type Template } from '../../ide/completion/suggestion.ts';
import { assemblyOf } from '../../ide/cursor.ts';
import { withoutMarkup } from '../../ide/markdown.ts';
import { signatureAt } from '../../ide/signature.ts';
import { rangeOn } from '../../text/source.ts';
import { toMarkup } from '../convert.ts';
import type { Feature } from '../feature.ts';
import { documentAt } from '../map-functions.ts';

const KINDS: Record<Suggestion['kind'], CompletionItemKind> = {
  opcode: CompletionItemKind.Function,
  register: CompletionItemKind.Variable,
  class: CompletionItemKind.Class,
  block: CompletionItemKind.Module,
  name: CompletionItemKind.Reference,
  keyword: CompletionItemKind.Keyword,
  key: CompletionItemKind.Property,
  value: CompletionItemKind.Value,
  snippet: CompletionItemKind.Snippet,
};

export const completion: Feature = {
  register(session) {
    const { connection, client } = session;
    const { snippetSupport, insertTextModeSupport } =
      client.capabilities.textDocument?.completion?.completionItem ?? {};
    const insertTextMode = insertTextModeSupport?.valueSet.find((mode) => mode === InsertTextMode.asIs);
    connection.onCompletion(async ({ textDocument, position }, token) => {
      const document = await documentAt(session, textDocument, position.line, token);
      if (!document || position.line >= document.mir.source.list.length) return null;
      const found = (assemblyOf(document.mir) ? completeInAssembly : complete)(document.mir, position);
      if (!found) return null;
      const range = rangeOn(position.line, found.span);
      const { source } = document.mir;
      const indent = indentOf(source, position.line);
      const items = found.items.map(
        ({ label, kind, detail, documentation, template = [label], linesAbove = [] }, index): CompletionItem => {
          const isSnippet = snippetSupport && template.some((part) => typeof part !== 'string');
          const newText = isSnippet ? snippetOf(template) : plainText(template);
          return {
            label,
            kind: KINDS[kind],
            detail,
            documentation,
            sortText: String(index).padStart(4, '0'),
            textEdit: source.placeEdits([{ range, newText }], 0)[0],
            additionalTextEdits:
              linesAbove.length > 0
                ? source.placeEdits(
                    [
                      insertLinesAbove(
                        position.line,
                        linesAbove.map((text) => indent + text),
                      ),
                    ],
                    0,
                  )
                : undefined,
            ...(isSnippet && { insertTextFormat: InsertTextFormat.Snippet, insertTextMode }),
          };
        },
      );
      return { items, isIncomplete: found.isIncomplete ?? false };
    });
    return { completionProvider: { triggerCharacters: ['$', '%', '@', '.', ':', '='] } };
  },
};

export const signatureHelp: Feature = {
  register(session) {
    const { connection, client } = session;
    const takes = client.capabilities.textDocument?.signatureHelp?.signatureInformation;
    connection.onSignatureHelp(async ({ textDocument, position }, token) => {
      const document = await documentAt(session, textDocument, position.line, token);
      const found = document && signatureAt(document.mir, position);
      if (!found) return null;
      const parameters = found.parameters.map(({ start, end, markdown }) => ({
        label: takes?.parameterInformation?.labelOffsetSupport
          ? ([start, end] as [number, number])
          : found.label.slice(start, end),
        documentation: takes?.documentationFormat
          ? toMarkup(markdown, takes.documentationFormat)
          : withoutMarkup(markdown),
      }));
      return { signatures: [{ label: found.label, parameters }], activeSignature: 0, activeParameter: found.active };
    });
    return { signatureHelpProvider: { triggerCharacters: [' ', ','] } };
  },
};

function snippetOf(template: Template): string {
  const escaped = (text: string): string => text.replace(/[$}\\]/g, '\\$&');
  return template
    .map((part) => (typeof part === 'string' ? escaped(part) : `\${${part.number}:${escaped(part.text)}}`))
    .join('');
}
