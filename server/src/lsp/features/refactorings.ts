import { CodeActionKind } from 'vscode-languageserver';
import { silence } from '../../fixes/silence.ts';
import { cursorAt, type Cursor } from '../../ide/cursor.ts';
import { edgeSplits, encodings, functionRewrites, type Refactoring } from '../../ide/refactorings.ts';
import type { MirDocument } from '../../workspace/document.ts';
import type { Action, Feature } from '../feature.ts';
import { isOfKind } from './code-actions.ts';
import { asMir } from '../../frontend/mir/mir-function.ts';

const SILENCE_KIND = 'refactor.silence';
const SCOPES = { line: 'on this line', function: 'in this function', file: 'in this file' } as const;

export const refactorings: Feature = {
  codeActions({ document: { mir }, range, only, isAutomatic }) {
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
        edits: () => source.placeEdits(edits(), cursor.placed.start),
      }));
    const encoded = actions(CodeActionKind.QuickFix, () => encodings(cursor));
    // The others are possible nearly everywhere, so they get no light bulb.
    if (isAutomatic) return encoded;
    return [
      ...encoded,
      ...actions(CodeActionKind.RefactorRewrite, () => [...edgeSplits(cursor), ...functionRewrites(mir, cursor)]),
      ...(isOfKind(CodeActionKind.RefactorRewrite, only) ? upgrades(mir) : []),
      ...silencers(),
    ];
  },
};

function upgrades(mir: MirDocument): Action[] {
  return mir.releases
    .filter(({ previous }) => previous === mir.release)
    .map((release) => ({
      title: `Upgrade the file to LLVM ${release.major}`,
      kind: CodeActionKind.RefactorRewrite,
      edits: () => mir.editsOfUpgrade(release),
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
