import { type Disposable, Selection, type TextEditor, TextEditorSelectionChangeKind, window } from 'vscode';
import { GET_MOVE, type MoveAnswer, type MoveParams } from '@amdgpu-mir/shared';
import { CursorMessage } from './cursor-message.ts';
import type { Server } from './server.ts';

/** Presses that come faster than they are served. All move what the first one moved, wherever the cursor goes. */
interface Burst {
  readonly editor: TextEditor;
  waiting: number;
  /** What the next press moves, and the version of the text in which it stands there. */
  subject?: { readonly selection: Selection; readonly version: number };
}

/** Moves instructions one press at a time, each on the text that the press before it left. */
export class Mover implements Disposable {
  private readonly server: Server;
  private readonly message = new CursorMessage();
  private queue = Promise.resolve();
  /** The burst that the cursor is still with. */
  private current: Burst | undefined;
  private readonly subscription = window.onDidChangeTextEditorSelection(({ kind }) => {
    if (kind === TextEditorSelectionChangeKind.Keyboard || kind === TextEditorSelectionChangeKind.Mouse)
      this.current = undefined;
  });

  constructor(server: Server) {
    this.server = server;
  }

  move(direction: MoveParams['direction']): Promise<void> {
    const editor = window.activeTextEditor;
    if (!editor) return Promise.resolve();
    if (this.current?.editor !== editor || this.current.waiting === 0) this.current = { editor, waiting: 0 };
    const burst = this.current;
    burst.waiting++;
    const done = this.queue.then(() => this.step(burst, direction)).finally(() => burst.waiting--);
    this.queue = done.catch(() => undefined);
    return done;
  }

  dispose(): void {
    this.subscription.dispose();
    this.message.dispose();
  }

  private async step(burst: Burst, direction: MoveParams['direction']): Promise<void> {
    const { editor } = burst;
    const { document } = editor;
    const { client } = this.server;
    const { selection, version } = (burst.subject ??= { selection: editor.selection, version: document.version });
    const answer = await client.sendRequest<MoveAnswer | null>(GET_MOVE, {
      uri: document.uri.toString(),
      selection: client.code2ProtocolConverter.asRange(selection),
      direction,
    } satisfies MoveParams);
    if (!answer) return;
    if (answer.version !== version || document.version !== version) return this.giveUp(burst);
    if ('refusal' in answer) return burst === this.current ? this.message.show(answer.refusal) : undefined;

    const converter = client.protocol2CodeConverter;
    // The editor refuses this if its text is no longer of `version`.
    const isApplied = await editor.edit((builder) => {
      for (const { range, newText } of answer.edits) builder.replace(converter.asRange(range), newText);
    });
    if (!isApplied) return this.giveUp(burst);
    const { start, end } = converter.asRange(answer.selection);
    const moved = selection.isReversed ? new Selection(end, start) : new Selection(start, end);
    burst.subject = { selection: moved, version: version + 1 };
    if (burst !== this.current || document.version !== version + 1) return;
    editor.selection = moved;
    editor.revealRange(moved);
  }

  private giveUp(burst: Burst): void {
    if (burst === this.current) this.current = undefined;
    this.message.show('Not moved: the text has changed');
  }
}
