// A feature is one module in features/ and one line in features/index.ts.
import type {
  CancellationToken,
  CodeAction,
  Connection,
  InitializeParams,
  ServerCapabilities,
} from 'vscode-languageserver';
import type { Releases } from '../release/release.ts';
import type { Range, TextEdit } from '../text/source.ts';
import type { Documents } from './documents.ts';
import type { Host } from './host.ts';
import type { OpenDocument } from './open-document.ts';

export interface Feature {
  /** Adds handlers to the connection, and gives the capabilities that they stand for. */
  register?(session: Session): ServerCapabilities | void;
  /** Runs whenever the cursor moves, so leave the work to `Action.edits`. */
  codeActions?(request: ActionRequest, session: Session): readonly Action[] | Promise<readonly Action[]>;
  /** For `workspace/executeCommand`, by name. The first argument of each is a file's URI; it gets the others. */
  readonly commands?: Readonly<
    Record<string, (document: OpenDocument, session: Session, token: CancellationToken, ...rest: unknown[]) => unknown>
  >;
}

export interface Session {
  readonly connection: Connection;
  readonly client: InitializeParams;
  readonly releases: Releases;
  readonly documents: Documents;
  readonly features: readonly Feature[];
  readonly host: Host;
}

export interface ActionRequest {
  readonly document: OpenDocument;
  readonly range: Range;
  /** The kinds that the client asks for; undefined for any. Actions of other kinds are dropped. */
  readonly only: readonly string[] | undefined;
  /** The cursor moved; the user did not ask. Any action then lights the editor's bulb. */
  readonly isAutomatic: boolean;
  readonly token: CancellationToken;
}

export interface Action extends Pick<CodeAction, 'title' | 'diagnostics' | 'isPreferred' | 'command' | 'disabled'> {
  readonly kind: string;
  /** With the file's lines and line ends; see `SourceText.placeEdits`. */
  readonly edits?: (token: CancellationToken) => readonly TextEdit[] | Promise<readonly TextEdit[]>;
  /** Its edits take long. A client that cannot fetch them later gets the action only when the user asks. */
  readonly isSlow?: boolean;
}
