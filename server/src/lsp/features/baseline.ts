// While a file is pinned, its diagnostics include those of `diff` against the pinned text.
import { REORDER_ACTIONS, REORDER_COMMANDS, SET_BASELINE, type SetBaselineParams } from '@amdgpu-mir/shared';
import { SourceText } from '../../text/source.ts';
import { Baseline } from '../../workspace/baseline.ts';
import type { MirDocument } from '../../workspace/document.ts';
import { worstOf } from '../../workspace/limits.ts';
import { toLspDiagnostics } from '../convert.ts';
import type { Action, Feature } from '../feature.ts';
import type { OpenDocument } from '../open-document.ts';

const MAX_SHOWN = 500;

/** By URI. */
const pins = new Map<string, Baseline>();

export function pinnedVersionOf({ uri, mir }: OpenDocument): MirDocument | undefined {
  return pins.get(uri)?.readLike(mir);
}

export const baseline: Feature = {
  register({ connection, documents }) {
    connection.onNotification(SET_BASELINE, ({ uri, text }: SetBaselineParams) => {
      if (text === null) pins.delete(uri);
      else pins.set(uri, new Baseline(SourceText.of(text)));
      documents.refresh();
    });
    documents.onDidClose(({ uri }) => pins.delete(uri));
  },

  commands: {
    [REORDER_COMMANDS.pin](document, { documents }) {
      pins.set(document.uri, new Baseline(document.mir.source));
      documents.refresh();
    },
    [REORDER_COMMANDS.unpin](document, { documents }) {
      if (pins.delete(document.uri)) documents.refresh();
    },
  },

  codeActions({ document, isAutomatic }) {
    if (isAutomatic) return [];
    const action = (title: string, name: 'pin' | 'unpin'): Action => ({
      title,
      kind: REORDER_ACTIONS[name],
      command: { title, command: REORDER_COMMANDS[name], arguments: [document.uri] },
    });
    return [action('Pin as baseline', 'pin'), ...(pins.has(document.uri) ? [action('Unpin', 'unpin')] : [])];
  },

  diagnostics(document, session) {
    const found = pins.get(document.uri)?.compare(document.mir) ?? [];
    return toLspDiagnostics(worstOf(found, MAX_SHOWN), document.uri, session);
  },
};
