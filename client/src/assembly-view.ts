import {
  commands,
  Disposable,
  EventEmitter,
  languages,
  Range,
  type TextEditor,
  TextEditorRevealType,
  ThemeColor,
  Uri,
  ViewColumn,
  window,
  workspace,
} from 'vscode';
import { ASSEMBLY_LANGUAGE_ID, type AssemblyListing, GET_ASSEMBLY } from '@amdgpu-mir/shared';
import { CursorFollower } from './cursor-follower.ts';
import { LISTING_SCHEME } from './documents.ts';
import type { Server } from './server.ts';

const URI = Uri.from({ scheme: LISTING_SCHEME, path: '/Assembly.amdgcn' });

/** One read-only document beside the text, which shows the function under the cursor and marks the cursor's line. */
export function registerAssemblyView(server: Server): Disposable {
  const changes = new EventEmitter<Uri>();
  const mark = window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new ThemeColor('editor.rangeHighlightBackground'),
  });
  let follower: CursorFollower<AssemblyListing> | undefined;
  let text = '; Put the cursor in a function of MIR.\n';
  let marked: Range[] = [];
  const views = (): TextEditor[] =>
    window.visibleTextEditors.filter(({ document }) => document.uri.scheme === LISTING_SCHEME);
  const showMark = (): void => {
    for (const view of views()) {
      view.setDecorations(mark, marked);
      if (marked[0]) view.revealRange(marked[0], TextEditorRevealType.InCenterIfOutsideViewport);
    }
  };
  const show = (listing: AssemblyListing | null, editor: TextEditor | undefined): void => {
    // A click into the view must leave it as it is.
    if (!listing || !editor) return;
    marked = listing.rows.flatMap(({ line }, row) =>
      line === editor.selection.active.line ? new Range(row, 0, row, 0) : [],
    );
    const old = text;
    text = listing.rows.map((row) => `${row.text}\n`).join('');
    if (text === old) showMark();
    else changes.fire(URI);
  };
  // Nothing is asked of the server while the view is hidden.
  const follow = (): void => {
    if (views().length > 0) return void (follower ??= new CursorFollower(server, GET_ASSEMBLY, show));
    follower?.dispose();
    follower = undefined;
  };
  follow();
  return Disposable.from(
    changes,
    mark,
    new Disposable(() => follower?.dispose()),
    window.onDidChangeVisibleTextEditors(follow),
    workspace.onDidChangeTextDocument(({ document }) => document.uri.scheme === LISTING_SCHEME && showMark()),
    workspace.registerTextDocumentContentProvider(LISTING_SCHEME, {
      onDidChange: changes.event,
      provideTextDocumentContent: () => text,
    }),
    commands.registerCommand('amdgpuMir.showAssembly', async () => {
      const document = await languages.setTextDocumentLanguage(
        await workspace.openTextDocument(URI),
        ASSEMBLY_LANGUAGE_ID,
      );
      await window.showTextDocument(document, { viewColumn: ViewColumn.Beside, preserveFocus: true, preview: false });
    }),
  );
}
