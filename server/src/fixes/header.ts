// Edits of the keys at the top level of a function's header.
import type { MachineFunction } from '../mir/machine-function.ts';
import type { YamlEntry } from '../frontend/mir/header.ts';
import type { TextEdit } from '../text/source.ts';
import { deleteStatement, insertLinesAbove, replaceSpan } from '../frontend/mir/lines.ts';
import { asMir } from '../frontend/mir/mir-function.ts';

export function entryOf(fn: MachineFunction, name: string): YamlEntry | undefined {
  return asMir(fn).header.entries.find(({ key }) => key.value === name);
}

/** For a key with a plain value on its line. A comment stays. */
export function deleteKey(fn: MachineFunction, { key }: YamlEntry): TextEdit {
  const { line, character } = key.range.start;
  return deleteStatement(fn, line, { start: character, end: fn.lines[line]!.search(/\s+#|\s*$/) });
}

export function setKey(fn: MachineFunction, name: string, value: string): TextEdit {
  const { key } = entryOf(fn, name) ?? {};
  if (!key) return insertLinesAbove(asMir(fn).body.key, [`${name}: ${value}`]);
  const { line, character } = key.range.start;
  return replaceSpan(line, { start: character, end: fn.lines[line]!.search(/\s+#|\s*$/) }, `${name}: ${value}`);
}
