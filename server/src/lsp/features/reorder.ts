import { REORDER_ACTIONS, REORDER_COMMANDS, type Reach } from '@amdgpu-mir/shared';
import { MessageType, ShowMessageNotification } from 'vscode-languageserver';
import { clusterExports } from '../../ide/cluster-exports.ts';
import { cursorAt, moveInstruction, reachOf, type Move } from '../../ide/move.ts';
import { counted } from '../../rules/wording.ts';
import type { Action, Feature } from '../feature.ts';
import { isOfKind } from './code-actions.ts';

export const reorder: Feature = {
  commands: {
    [REORDER_COMMANDS.reach]: ({ mir }, _, line) => reachOf(mir, Number(line)),
    [REORDER_COMMANDS.showReach]({ mir }, { connection }, line) {
      const reach = reachOf(mir, Number(line));
      const message = reach ? describe(reach) : 'This line holds no instruction';
      void connection.sendNotification(ShowMessageNotification.type, { type: MessageType.Info, message });
      return reach;
    },
  },

  codeActions({ document: { mir, uri }, range, only, isAutomatic }, { client }) {
    const { line } = range.start;
    const showsRefusals = !isAutomatic && client.capabilities.textDocument?.codeAction?.disabledSupport;
    const offer = (title: string, kind: string, find: () => Move | undefined): Action[] => {
      const move = isOfKind(kind, only) ? find() : undefined;
      if (move && 'edits' in move) return [{ title, kind, edits: move.edits }];
      return move && showsRefusals ? [{ title, kind, disabled: { reason: move.refusal } }] : [];
    };
    const cluster = offer('Cluster exports, positions first', REORDER_ACTIONS.clusterExports, () =>
      clusterExports(mir, line),
    );
    // Nearly every instruction can move, which is no reason for a light bulb.
    if (isAutomatic) return cluster;
    const title = 'Show how far this instruction can move';
    const command = { title, command: REORDER_COMMANDS.showReach, arguments: [uri, line] };
    return [
      ...offer('Move instruction up', REORDER_ACTIONS.up, () => moveInstruction(mir, line, 'up')),
      ...offer('Move instruction down', REORDER_ACTIONS.down, () => moveInstruction(mir, line, 'down')),
      ...cluster,
      ...(cursorAt(mir, line) ? [{ title, kind: REORDER_ACTIONS.reach, command }] : []),
    ];
  },
};

function describe(reach: Reach): string {
  const sentence = (direction: keyof Reach): string => {
    const { steps, line, reason } = reach[direction];
    return steps === 0
      ? `It cannot move ${direction}: ${reason}.`
      : `It can move ${direction} past ${counted(steps, 'instruction')}, to line ${line + 1}; then ${reason}.`;
  };
  return `${sentence('up')} ${sentence('down')}`;
}
