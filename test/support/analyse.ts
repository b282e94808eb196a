import assert from 'node:assert/strict';
import { DEFAULT_SETTINGS, type Settings } from '@amdgpu-mir/shared';
import { MirDocument } from '../../server/src/workspace/document.ts';
import { finish } from '../../server/src/workspace/steps.ts';
import { applyFixes, safeFixes } from '../../server/src/workspace/fix-all.ts';
import { releases } from './isa.ts';

export { mir } from './mir-file.ts';

export const open = (text: string, settings: Partial<Settings> = {}) =>
  new MirDocument(text, releases, { ...DEFAULT_SETTINGS, ...settings });

export const diagnose = (text: string, settings?: Partial<Settings>) => open(text, settings).diagnostics();

/** The first function with its target and stage. */
export function contextOf(text: string, settings?: Partial<Settings>) {
  const document = open(text, settings);
  return document.contextOf(document.outline.functions[0]!);
}

/** What `amdgpu-mir fix` makes of the text. */
export function fixed(text: string, settings: Partial<Settings> = {}) {
  const document = open(text, settings);
  finish(applyFixes(document, settings.only?.length ? () => true : safeFixes));
  return document.source.toString();
}

const CARETS = /^\s*[;#] *(\^+) (\w+ \S+?)(?:: (.*))?$/;

/**
 * Compares all diagnostics with the comments that point at them. The words after the code are optional, and
 * need only be part of the message:
 *
 *     $vgpr0 = V_MOV_B32_dpp $vgpr0, $vgpr1, ...
 *     ;                              ^^^^^^ warning hazard/dpp-after-vgpr-write: needs 2 wait states
 *
 * A range that starts left of the comment's `;` is written `; <- ^^^ error ...`, with one caret for each character.
 */
export function check(text: string, settings?: Partial<Settings>) {
  const actual = diagnose(text, settings).map(({ range, severity, code, message }) => ({
    place: `${range.start.line + 1}:${range.start.character}-${range.end.character} ${severity} ${code}`,
    message,
  }));
  let target = 0;
  const lines = text.split(/\r?\n/);
  const expected = lines.flatMap((line, index) => {
    const found = CARETS.exec(line.replace('<-', '  '));
    if (!found) target = index;
    if (!found) return [];
    const start = line.includes('<- ^') ? line.search(/[;#]/) : line.indexOf('^');
    const place = `${target + 1}:${start}-${start + found[1]!.length} ${found[2]}`;
    const whole = actual.find((each) => each.place === place && each.message.includes(found[3] ?? ''));
    return [whole ?? { place, message: found[3] ?? '' }];
  });
  const show = (list: typeof actual) => list.map(({ place, message }) => `${place}: ${message}`).sort();
  assert.deepEqual(show(actual), show(expected));
}
