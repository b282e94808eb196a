// While a file is pinned, its diagnostics include those of `diff` against the pinned text.
import { REORDER_ACTIONS, REORDER_COMMANDS, SET_BASELINE, type SetBaselineParams } from '@amdgpu-mir/shared';
import type { Isa } from '../../target/isa.ts';
import { SourceText } from '../../text/source.ts';
import { Baseline } from '../../workspace/baseline.ts';
import { worstOf } from '../../workspace/limits.ts';
import { toLspDiagnostics } from '../convert.ts';
import type { Action, Feature } from '../feature.ts';
import type { OpenDocument } from '../open-document.ts';

const MAX_SHOWN = 500;

/** By URI. A baseline is read with its file's tables, which are known only once the file is open, and can change. */
const pins = new Map<string, { readonly source: SourceText; read?: { isa: Isa; baseline: Baseline } }>();

export const baseline: Feature = {
  register({ connection, documents }) {
    connection.onNotification(SET_BASELINE, ({ uri, text }: SetBaselineParams) => {
      if (text === null) pins.delete(uri);
      else pins.set(uri, { source: SourceText.of(text) });
      documents.refresh();
    });
    documents.onDidClose(({ uri }) => pins.delete(uri));
  },

  commands: {
    [REORDER_COMMANDS.pin](document, { documents }) {
      pins.set(document.uri, { source: document.mir.source });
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
    const found = baselineOf(document)?.compare(document.mir) ?? [];
    return toLspDiagnostics(worstOf(found, MAX_SHOWN), document.uri, session);
  },
};

function baselineOf({ uri, mir: { isa } }: OpenDocument): Baseline | undefined {
  const pin = pins.get(uri);
  if (pin && pin.read?.isa !== isa) pin.read = { isa, baseline: new Baseline(pin.source, isa) };
  return pin?.read?.baseline;
}
