// While a file is pinned, its diagnostics include those of `diff` against the pinned text.
import { REORDER_ACTIONS, REORDER_COMMANDS } from '@amdgpu-mir/shared';
import { Baseline } from '../../workspace/baseline.ts';
import { worstOf } from '../../workspace/limits.ts';
import { toLspDiagnostics } from '../convert.ts';
import type { Action, Feature } from '../feature.ts';
import type { OpenDocument } from '../open-document.ts';

const MAX_SHOWN = 500;

const baselines = new WeakMap<OpenDocument, Baseline>();

export const baseline: Feature = {
  commands: {
    [REORDER_COMMANDS.pin](document, { documents }) {
      baselines.set(document, new Baseline(document.mir.source, document.mir.isa));
      documents.refresh();
    },
    [REORDER_COMMANDS.unpin](document, { documents }) {
      if (baselines.delete(document)) documents.refresh();
    },
  },

  codeActions({ document, isAutomatic }) {
    if (isAutomatic) return [];
    const action = (title: string, name: 'pin' | 'unpin'): Action => ({
      title,
      kind: REORDER_ACTIONS[name],
      command: { title, command: REORDER_COMMANDS[name], arguments: [document.uri] },
    });
    return [action('Pin as baseline', 'pin'), ...(baselines.has(document) ? [action('Unpin', 'unpin')] : [])];
  },

  diagnostics(document, session) {
    const found = baselines.get(document)?.compare(document.mir) ?? [];
    return toLspDiagnostics(worstOf(found, MAX_SHOWN), document.uri, session);
  },
};
