// The rules' fixes as code actions: one by one, and for the whole file.
import { CHOOSE_GPU_COMMAND, type InitializationOptions } from '@amdgpu-mir/shared';
import { CodeActionKind, MessageType, ShowMessageNotification } from 'vscode-languageserver';
import { fixMenu } from '../../ide/fix-menu.ts';
import { noGpu } from '../../rules/verify/target.ts';
import { comparePositions, lastLineOf, type Range } from '../../text/source.ts';
import type { FixChoice } from '../../workspace/api-document.ts';
import type { Diagnostic } from '../../workspace/diagnostic.ts';
import { safeFixes } from '../../workspace/fix-all.ts';
import { toLspDiagnostics } from '../convert.ts';
import type { Action, Feature, Session } from '../feature.ts';
import type { OpenDocument } from '../open-document.ts';
import { runStepwise } from '../stepwise.ts';
import { isOfKind } from './code-actions.ts';

/** A selection can cover thousands of findings; a menu cannot. */
const MAX_FINDINGS = 30;
/** In characters. */
const SMALL_FILE = 100_000;
const FIX_ALL_TITLE = 'Fix all that is safe to fix in this file';

export const fixes: Feature = {
  codeActions({ document, range, only }, session) {
    const found = isOfKind(CodeActionKind.QuickFix, only) ? diagnosticsNear(range, document) : [];
    const actions = [...quickFixes(found, document, session), ...fixAllActions(found, document, session)];
    if (only?.length && isOfKind(CodeActionKind.SourceFixAll, only)) actions.push(...sourceFixAll(document, session));
    return actions;
  },
};

/** Those on the range's lines; the ones that it touches come first. */
function diagnosticsNear({ start, end }: Range, { mir, wasChecked, size }: OpenDocument): Diagnostic[] {
  const lastLine = lastLineOf({ start, end });
  const isNear = ({ range }: Diagnostic): boolean => range.start.line <= lastLine && start.line <= range.end.line;
  const isTouched = ({ range }: Diagnostic): boolean =>
    comparePositions(range.start, end) <= 0 && comparePositions(start, range.end) <= 0;
  const { functions } = mir.outline;
  // Only the range's first function is worth waiting for. Asking about the others, or the file, reads their headers.
  const isRead = wasChecked || size < SMALL_FILE;
  const ready = functions
    .filter((placed) => placed.start <= lastLine && start.line < placed.end)
    .filter(({ unit, part }, index) => index === 0 || (isRead && unit.cachedDiagnostics(part.surroundings)));
  return [...(isRead ? mir.fileDiagnostics() : []), ...ready.flatMap((placed) => mir.diagnosticsOf(placed))]
    .filter((diagnostic) => isNear(diagnostic) && (diagnostic.fixes.length > 0 || diagnostic.rule === noGpu))
    .sort((a, b) => Number(isTouched(b)) - Number(isTouched(a)))
    .slice(0, MAX_FINDINGS);
}

function quickFixes(found: readonly Diagnostic[], { uri, mir }: OpenDocument, session: Session): Action[] {
  const kind = CodeActionKind.QuickFix;
  const actions = fixMenu(found, mir.source).map(({ title, fix, isPreferred, diagnostics }): Action => ({
    title,
    kind,
    isPreferred,
    diagnostics: toLspDiagnostics(diagnostics, uri, session),
    edits: fix.edits,
  }));
  const options = session.client.initializationOptions as InitializationOptions | null | undefined;
  const withoutGpu = found.filter(({ rule }) => rule === noGpu);
  if (withoutGpu.length === 0 || !options?.commands?.includes(CHOOSE_GPU_COMMAND)) return actions;
  const title = 'Choose a GPU for this file';
  const command = { title, command: CHOOSE_GPU_COMMAND, arguments: [uri] };
  return [...actions, { title, kind, command, diagnostics: toLspDiagnostics(withoutGpu, uri, session) }];
}

/** The files of which the user has been told that fix-all leaves them alone. */
const told = new WeakSet<OpenDocument>();

/** What an editor runs on save. */
function sourceFixAll(document: OpenDocument, session: Session): Action[] {
  const kind = CodeActionKind.SourceFixAll;
  const { mir, name, wasChecked, size, leftAlone } = document;
  if (!leftAlone) return [{ ...fixAll('safe', document, session), kind }];
  const message = `${name} is left alone: ${leftAlone}. Quick-fixes still apply.`;
  // On save an editor silently skips a disabled action.
  const isWithheld = ({ fixes: own, severity }: Diagnostic): boolean => own.length > 0 && severity !== 'hint';
  if (!told.has(document) && (wasChecked || size < SMALL_FILE) && mir.diagnostics().some(isWithheld)) {
    told.add(document);
    void session.connection.sendNotification(ShowMessageNotification.type, { type: MessageType.Info, message });
  }
  const showsReason = session.client.capabilities.textDocument?.codeAction?.disabledSupport;
  return showsReason ? [{ title: FIX_ALL_TITLE, kind, disabled: { reason: message } }] : [];
}

/** What `fix` does, or `fix --only=CODE` for a finding that a plain `fix` leaves. */
function fixAllActions(found: readonly Diagnostic[], document: OpenDocument, session: Session): Action[] {
  const choices = found.flatMap((diagnostic): FixChoice[] =>
    diagnostic.fixes.slice(0, 1).map((fix) => (safeFixes(diagnostic, fix) ? 'safe' : diagnostic.code)),
  );
  return Array.from(new Set(choices), (choice) => fixAll(choice, document, session));
}

function fixAll(choice: FixChoice, document: OpenDocument, session: Session): Action {
  const { revision } = document;
  return {
    title: choice === 'safe' ? FIX_ALL_TITLE : `Fix all ${choice} in this file`,
    kind: CodeActionKind.QuickFix,
    isSlow: true,
    edits: (token) =>
      runStepwise(session, {
        title: `Fixing ${document.name}`,
        steps: document.fixInSteps(choice),
        token,
        isStale: () => document.revision !== revision,
      }),
  };
}
