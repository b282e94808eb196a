import {
  CancellationTokenSource,
  DiagnosticSeverity,
  Range,
  ResponseError,
  type CancellationToken,
  type Diagnostic,
  type DocumentDiagnosticReport,
} from 'vscode-languageserver';
import { worstOf } from '../../workspace/limits.ts';
import { DIAGNOSTIC_SOURCE, toLspDiagnostics } from '../convert.ts';
import type { Feature, Session } from '../feature.ts';
import type { OpenDocument } from '../open-document.ts';
import { runStepwise } from '../stepwise.ts';

const MAX_SHOWN = 1000;
const MAX_REORDERINGS = 500;
const PUSH_DELAY_MS = 100;

/** Checks of one file take turns. Each follows the edits, so side by side they would all do the same work. */
const lastChecks = new WeakMap<OpenDocument, Promise<unknown>>();

export const diagnostics: Feature = {
  register(session) {
    answerPulls(session);
    if (!session.client.capabilities.textDocument?.diagnostic) pushAfterEdits(session);
    return { diagnosticProvider: { interFileDependencies: false, workspaceDiagnostics: false } };
  },
};

function answerPulls(session: Session): void {
  const { connection, documents, client } = session;
  connection.languages.diagnostics.on(async (params, token): Promise<DocumentDiagnosticReport> => {
    const document = await documents.get(params.textDocument);
    if (!document) return { kind: 'full', items: [] };
    const resultId = resultIdOf(document);
    if (params.previousResultId === resultId) return { kind: 'unchanged', resultId };
    const items = await diagnose(document, session, token);
    return { kind: 'full', items, resultId: resultIdOf(document) };
  });
  if (client.capabilities.workspace?.diagnostics?.refreshSupport) {
    documents.onDidRefresh(() => void connection.languages.diagnostics.refresh().catch(() => undefined));
  }
}

/** A client may keep an id over a restart of the server. */
function resultIdOf({ revision }: OpenDocument): string {
  return `${performance.timeOrigin}:${revision}`;
}

function pushAfterEdits(session: Session): void {
  const { connection, documents } = session;
  const pending = new Map<string, CancellationTokenSource>();
  const publish = async (document: OpenDocument, token: CancellationToken): Promise<void> => {
    await document.configured;
    const items = await diagnose(document, session, token);
    const takesVersion = session.client.capabilities.textDocument?.publishDiagnostics?.versionSupport;
    await connection.sendDiagnostics({
      uri: document.uri,
      version: takesVersion ? document.version : undefined,
      diagnostics: items,
    });
  };
  const schedule = (document: OpenDocument): void => {
    const delay = pending.has(document.uri) ? PUSH_DELAY_MS : 0;
    const source = new CancellationTokenSource();
    pending.get(document.uri)?.cancel();
    pending.set(document.uri, source);
    setTimeout(() => {
      publish(document, source.token).catch((error: unknown) => {
        if (!(error instanceof ResponseError)) connection.console.error(`${document.uri}: ${String(error)}`);
      });
    }, delay);
  };
  documents.onDidEdit(schedule);
  documents.onDidRefresh(() => documents.all().forEach(schedule));
  documents.onDidClose(({ uri }) => {
    pending.get(uri)?.cancel();
    pending.delete(uri);
    void connection.sendDiagnostics({ uri, diagnostics: [] });
  });
}

async function diagnose(document: OpenDocument, session: Session, token: CancellationToken): Promise<Diagnostic[]> {
  const work = {
    title: `Checking ${document.name}`,
    steps: document.checkInSteps(),
    token,
    isStale: () => document.isClosed,
  };
  const check = Promise.allSettled([lastChecks.get(document)]).then(() => runStepwise(session, work));
  lastChecks.set(document, check);
  const [all, reorderings] = await check;
  document.wasChecked = true;
  const shown = [...worstOf(all, MAX_SHOWN), ...worstOf(reorderings, MAX_REORDERINGS)];
  const leftOut = all.length + reorderings.length - shown.length;
  return [
    ...(leftOut > 0 ? [noticeOfRest(shown.length, leftOut)] : []),
    ...toLspDiagnostics(shown, document.uri, session),
  ];
}

function noticeOfRest(shown: number, leftOut: number): Diagnostic {
  return {
    range: Range.create(0, 0, 0, 0),
    severity: DiagnosticSeverity.Information,
    source: DIAGNOSTIC_SOURCE,
    message: `The worst ${shown} findings are shown and ${leftOut} more are left out`,
  };
}
