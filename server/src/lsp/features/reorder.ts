import {
  GET_MOVE,
  REORDER_ACTIONS,
  REORDER_COMMANDS,
  type MoveAnswer,
  type MoveParams,
  type Reach,
} from '@amdgpu-mir/shared';
import { MessageType, ShowMessageNotification, type CancellationToken } from 'vscode-languageserver';
import { clusterExports } from '../../ide/cluster-exports.ts';
import { movableAt, moveInstruction, reachOf, type Move } from '../../ide/move.ts';
import { bestMoveAt } from '../../ide/stall-move.ts';
import { counted } from '../../support/wording.ts';
import { comparePositions, lastLineOf, shiftRange, type Position } from '../../text/source.ts';
import type { Action, Feature, Session } from '../feature.ts';
import { documentAt, readInSteps } from '../map-functions.ts';
import type { OpenDocument } from '../open-document.ts';
import { isOfKind } from './code-actions.ts';

export const reorder: Feature = {
  register(session) {
    const { connection } = session;
    connection.onRequest<MoveAnswer | null, void>(GET_MOVE, async (params: MoveParams, token: CancellationToken) => {
      const document = await documentAt(session, params, params.selection.start.line, token);
      return document ? answerMove(document, params) : null;
    });
  },

  commands: {
    [REORDER_COMMANDS.reach]: reachAt,
    async [REORDER_COMMANDS.showReach](document, session, token, line) {
      const reach = await reachAt(document, session, token, line);
      const message = reach ? describe(reach) : 'This line holds no instruction';
      void session.connection.sendNotification(ShowMessageNotification.type, { type: MessageType.Info, message });
      return reach;
    },
  },

  async codeActions({ document, range, only, isAutomatic, token }, session) {
    const [{ mir, uri }, { client }] = [document, session];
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
    // Nearly every instruction can move, so this gets no light bulb.
    if (isAutomatic) return cluster;
    const title = 'Show how far this instruction can move';
    const command = { title, command: REORDER_COMMANDS.showReach, arguments: [uri, line] };
    const lastLine = lastLineOf(range);
    const moves = (['up', 'down'] as const).flatMap((direction) =>
      offer(`Move ${lastLine > line ? 'selection' : 'instruction'} ${direction}`, REORDER_ACTIONS[direction], () =>
        moveInstruction(mir, line, direction, lastLine),
      ),
    );
    const kind = REORDER_ACTIONS.shortenStall;
    const reach = movableAt(mir, line) ? [{ title, kind: REORDER_ACTIONS.reach, command }] : [];
    const best =
      isOfKind(kind, only) &&
      (await readInSteps(session, document, token, (now) => bestMoveAt(now, line, only !== undefined)));
    const shortening = best ? [{ title: best.title, kind, edits: () => best.edits }] : [];
    return [...shortening, ...moves, ...cluster, ...reach];
  },
};

async function reachAt(
  document: OpenDocument,
  session: Session,
  token: CancellationToken,
  line: unknown,
): Promise<Reach | undefined> {
  await documentAt(session, document, Number(line), token);
  return reachOf(document.mir, Number(line));
}

function answerMove({ mir, version }: OpenDocument, { selection, direction }: MoveParams): MoveAnswer {
  const move = moveInstruction(mir, selection.start.line, direction, lastLineOf(selection));
  if (!move) return { version, refusal: 'There is no instruction here' };
  if ('refusal' in move) return { version, ...move };
  // Selected lines that stay behind are let go, or the next move would take the neighbour along.
  const top = { line: move.lines.first, character: 0 };
  const bottom = { line: move.lines.last + 1, character: 0 };
  const clamp = (position: Position): Position => [top, position, bottom].sort(comparePositions)[1]!;
  const kept = { start: clamp(selection.start), end: clamp(selection.end) };
  return { version, edits: move.edits(), selection: shiftRange(kept, move.distance) };
}

function describe(reach: Reach): string {
  const sentence = (direction: keyof Reach): string => {
    const { steps, line, reason } = reach[direction];
    return steps === 0
      ? `It cannot move ${direction}: ${reason}.`
      : `It can move ${direction} past ${counted(steps, 'instruction')}, to line ${line + 1}; then ${reason}.`;
  };
  return `${sentence('up')} ${sentence('down')}`;
}
