// The keys and values of a function's header, by the schema.
import type { FunctionContext } from '../../rules/rule.ts';
import { type MappingSchema, type Schema } from '../../release/function-schema.ts';
import { nodeAt } from '../../frontend/mir/header.ts';
import { suggestClasses } from './body.ts';
import { suggestAll, type Suggestion } from './suggestion.ts';
import { asMir } from '../../frontend/mir/mir-function.ts';

const KEY = /^([\s-]*)([\w-]+)\s*:/;

/** `line` counts within the function, and `before` is its text up to the word under the cursor. */
export function completeInHeader(context: FunctionContext, line: number, before: string): Suggestion[] {
  const { lines, header } = asMir(context.fn);
  const path = [...keysAbove(lines, line, /^[\s-]*/.exec(before)![0].length), ...openKeys(before)];
  const schema = path.reduce<Schema | undefined>(
    (outer, key) => mappingOf(outer)?.keys.get(key),
    context.release.schema,
  );
  if (/:\s*['"]?$/.test(before)) return schema ? valuesOf(schema, context) : [];
  const present = nodeAt(header, ...path);
  return [...(mappingOf(schema)?.keys ?? [])]
    .filter(([key]) => !nodeAt(present, key) && !(key === 'body' && asMir(context.fn).body.key < lines.length))
    .map(([key, inner]) => ({
      label: key,
      kind: 'key',
      detail: inner.kind,
      template: [key === 'body' ? 'body: |\n  bb.0:\n    ' : `${key}: `],
    }));
}

function mappingOf(schema: Schema | undefined): MappingSchema | undefined {
  const inner = schema?.kind === 'sequence' ? schema.item : schema;
  return inner?.kind === 'mapping' ? inner : undefined;
}

/** The keys that a line at this depth stands under, outermost first. */
function keysAbove(lines: readonly string[], line: number, depth: number): string[] {
  const keys: string[] = [];
  for (let above = line - 1; above >= 0 && depth > 0; above--) {
    const [, indent, key] = KEY.exec(lines[above]!) ?? [];
    if (indent === undefined || indent.length >= depth || !/:\s*(?:#.*)?$/.test(lines[above]!)) continue;
    keys.unshift(key!);
    depth = indent.length;
  }
  return keys;
}

/** The keys on the line itself whose value the cursor is in, as in `mode: { ieee: `. */
function openKeys(before: string): string[] {
  const open: (string | undefined)[] = [undefined];
  for (const [token, key] of before.matchAll(/([\w-]+)\s*:|[{},]/g)) {
    if (token === '{') open.push(undefined);
    else if (token === '}') open.pop();
    else open[Math.max(0, open.length - 1)] = key;
  }
  return open.filter((key) => key !== undefined);
}

function valuesOf(schema: Schema, context: FunctionContext): Suggestion[] {
  if (schema.kind === 'boolean') return suggestAll('value', ['true', 'false']);
  if (schema.kind === 'choice') return suggestAll('value', schema.choices);
  return schema.kind === 'register-class' ? suggestClasses(context) : [];
}
