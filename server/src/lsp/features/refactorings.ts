import { CodeActionKind } from 'vscode-languageserver';
import { silence } from '../../fixes/silence.ts';
import { cursorAt, type Cursor } from '../../ide/cursor.ts';
import { edgeSplits, encodings, functionRewrites, type Refactoring } from '../../ide/refactorings.ts';
import type { MirDocument } from '../../workspace/document.ts';
import type { Action, Feature, Session } from '../feature.ts';
import { isOfKind, SILENCE_KIND } from './code-actions.ts';
import { asMir } from '../../frontend/mir/mir-function.ts';
import { readInSteps } from '../map-functions.ts';
import type { OpenDocument } from '../open-document.ts';
import { forEachInSteps } from '../../support/in-steps.ts';
import type { TextEdit } from '../../text/source.ts';

const SCOPES = { line: 'on this line', function: 'in this function', file: 'in this file' } as const;

export const refactorings: Feature = {
  codeActions({ document, range, only, isAutomatic }, session) {
    const { mir } = document;
    const cursor = cursorAt(mir, range.start);
    // llc never reads a log back.
    if (!cursor || cursor.context.fn.info.banner) return [];
    const silencers = (): Action[] => (!isAutomatic && isOfKind(SILENCE_KIND, only) ? silencings(mir, cursor) : []);
    if (cursor.context.fn.info.isAssembly) return silencers();
    const { source } = mir;
    const actions = (kind: string, find: () => readonly Refactoring[]): Action[] =>
      (isOfKind(kind, only) ? find() : []).map(({ title, edits }) => ({
        title,
        kind,
        edits: (token) =>
          readInSteps(session, document, token, function* () {
            const own = edits();
            const found = 'next' in own ? yield* own : own;
            const placed: TextEdit[] = [];
            yield* forEachInSteps(found, (edit) => placed.push(...source.placeEdits([edit], cursor.placed.start)));
            return placed;
          }),
      }));
    const encoded = actions(CodeActionKind.QuickFix, () => encodings(cursor));
    // The others are possible nearly everywhere, so they get no light bulb.
    if (isAutomatic) return encoded;
    return [
      ...encoded,
      ...actions(CodeActionKind.RefactorRewrite, () => [...edgeSplits(cursor), ...functionRewrites(mir, cursor)]),
      ...(isOfKind(CodeActionKind.RefactorRewrite, only) ? upgrades(document, session) : []),
      ...silencers(),
    ];
  },
};

function upgrades(document: OpenDocument, session: Session): Action[] {
  const { mir } = document;
  return mir.releases
    .filter(({ previous }) => previous === mir.release)
    .map((release) => ({
      title: `Upgrade the file to LLVM ${release.major}`,
      kind: CodeActionKind.RefactorRewrite,
      edits: (token) => readInSteps(session, document, token, () => mir.editsOfUpgrade(release)),
    }));
}

function silencings(mir: MirDocument, { placed, context, line: ownLine }: Cursor): Action[] {
  const { source } = mir;
  const { start, unit } = placed;
  // All of an assembly file takes the comments of a body.
  const body = context.fn.info.isAssembly ? { start: -start, end: Infinity } : asMir(context.fn).body;
  const line = start + ownLine;
  const places = {
    line,
    body: { start: start + body.start, end: start + body.end },
    nameLine: start + unit.nameRange.start.line,
  };
  const here = mir
    .diagnosticsOf(placed)
    .filter(({ range, severity }) => range.start.line === line && severity !== 'error');
  return [...new Set(here.map(({ code }) => code))].flatMap((code) =>
    (Object.keys(SCOPES) as (keyof typeof SCOPES)[]).map((scope) => ({
      title: `Silence ${code} ${SCOPES[scope]}`,
      kind: SILENCE_KIND,
      edits: () => source.placeEdits([silence(source.lines, scope, code, places)], 0),
    })),
  );
}
