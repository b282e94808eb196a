import { silencingComment, type Scope } from '../frontend/mir/directives.ts';
import type { LineRange, TextEdit } from '../text/source.ts';
import { indentOf, insertLinesAbove } from '../frontend/mir/lines.ts';
import { withoutMarker } from '../frontend/mir/markers.ts';

/** Lines count within the file. `body` and `nameLine` are those of the function that holds the finding. */
export function silence(
  lines: readonly string[],
  scope: Scope,
  code: string,
  { line, body, nameLine }: { line: number; body: LineRange; nameLine: number },
): TextEdit {
  const comment = silencingComment(scope, code);
  // RUN lines stay at the top.
  const top = Math.max(
    0,
    lines.findIndex((text) => !withoutMarker(text).trimStart().startsWith('#')),
  );
  const place = { line, function: nameLine, file: top }[scope];
  const isInBody = body.start <= place && place < body.end;
  return insertLinesAbove(place, [`${indentOf({ lines }, place)}${isInBody ? ';' : '#'} ${comment}`]);
}
