import { CodeActionKind } from 'vscode-languageserver';
import { checkActions } from '../../ide/check-actions.ts';
import type { Action, Feature } from '../feature.ts';
import { isOfKind } from './code-actions.ts';

export const checkLines: Feature = {
  codeActions({ document, range, only, isAutomatic }, { client }) {
    const kind = CodeActionKind.RefactorRewrite;
    // They are possible on every line of a test, so they get no light bulb.
    if (isAutomatic || !isOfKind(kind, only)) return [];
    const showsReason = client.capabilities.textDocument?.codeAction?.disabledSupport;
    return checkActions(document.mir, range.start.line).flatMap((action): Action[] => {
      if ('edits' in action)
        return [{ ...action, kind, edits: () => document.mir.source.placeEdits(action.edits(), 0) }];
      return showsReason ? [{ title: action.title, kind, disabled: { reason: action.whyNot } }] : [];
    });
  },
};
