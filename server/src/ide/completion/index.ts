import { WAIT_PASSES } from '../../mir/stage.ts';
import { ALL_RULES } from '../../rules/index.ts';
import { GROUPS } from '../../rules/rule.ts';
import type { Position } from '../../text/source.ts';
import type { MirDocument } from '../../workspace/document.ts';
import { gfxNames } from '../../workspace/settings.ts';
import { cursorAt } from '../cursor.ts';
import { moduleOf } from '../mentions.ts';
import { typingAt } from '../typing.ts';
import { completeInBody } from './body.ts';
import { completeInHeader } from './header.ts';
import { SNIPPETS } from './snippets.ts';
import { suggestAll, type Suggestions } from './suggestion.ts';
import { asMir } from '../../frontend/mir/mir-function.ts';

/** Values in comments and strings, by the text before them. */
const VALUES: readonly (readonly [before: RegExp, values: (document: MirDocument) => readonly string[]])[] = [
  [/RUN:.*-mcpu[= ]$|"target-cpu"="$/, ({ isa }) => gfxNames(isa)],
  [/RUN:.*-mattr[= ](?:\S+,)?[+-]$/, ({ isa }) => isa.featureNames()],
  [/RUN:.*-(?:run-pass|passes)[= ](?:\S+,)?$/, () => [...Object.values(WAIT_PASSES), 'none']],
  [/amdgpu-mir: *ignore[\w-]* (?:.*, *)?$/, () => [...GROUPS, ...ALL_RULES.map(({ code }) => code)]],
];

export function complete(document: MirDocument, position: Position): Suggestions | undefined {
  const text = document.source.list.at(position.line) ?? '';
  const column = Math.min(position.character, text.length);
  const tail = text.slice(Math.max(0, column - 500), column);
  const typed = /(?:\w[\w/-]*)?$/.exec(tail)![0];
  const span = { start: column - typed.length, end: column + /^[\w-]*/.exec(text.slice(column))![0].length };
  const values = VALUES.find(([before]) => before.test(tail.slice(0, tail.length - typed.length)))?.[1];
  if (values) return { span, items: suggestAll('value', values(document)) };

  const cursor = cursorAt(document, { line: position.line, character: column });
  const module = moduleOf(document, position.line);
  const isInIr = module !== undefined && module.start <= position.line && position.line < module.end;
  const snippets = span.start === 0 && span.end === text.length && !isInIr ? SNIPPETS : [];
  if (!cursor) return { span, items: snippets };
  const { context, line } = cursor;
  const { body, info } = asMir(context.fn);
  if (info.banner || /^\s*#/.test(text)) return undefined;
  if (body.start <= line && line < body.end && snippets.length === 0) {
    const typing = typingAt(text, column);
    return typing && completeInBody(cursor, typing);
  }
  return { span, items: [...snippets, ...completeInHeader(context, line, text.slice(0, span.start))] };
}
