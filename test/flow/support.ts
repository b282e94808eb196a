import assert from 'node:assert/strict';
import fc from 'fast-check';
import { diagnose, mir, open } from '../support/analyse.ts';

export const TRACKED = { header: 'tracksRegLiveness: true' };

/** A file with `tracksRegLiveness: true`. */
export const tracked = (body: string, rest = {}) => mir(body, { ...TRACKED, ...rest });

const isOurs = ({ code }) => /^(?:flow|verify|syntax)\//.test(code);

/** Each finding about validity or control flow, as "severity rule: the text that it marks". */
export function findings(text: string) {
  const lines = text.split(/\r?\n/);
  return diagnose(text)
    .filter(isOurs)
    .map(({ severity, code, range: { start, end } }) => {
      return `${severity} ${code.split('/')[1]}: ${lines[start.line]!.slice(start.character, end.character)}`;
    });
}

export const fixTitles = (text: string) =>
  diagnose(text)
    .filter(isOurs)
    .flatMap(({ fixes }) => fixes.map(({ title }) => title));

/** Applies the first fix whose title matches. */
export function applyFix(text: string, title = /./) {
  const document = open(text);
  const fixes = document
    .diagnostics()
    .filter(isOurs)
    .flatMap((diagnostic) => diagnostic.fixes);
  const fix = fixes.find((each) => title.test(each.title));
  assert.ok(fix, `no fix matches ${title}`);
  return document.source.applyEdits(fix.edits()).toString();
}

const withoutBlankLines = (text: string) => text.replace(/(\r?\n)(?:\r?\n)+/g, '$1');

/** The fix turns one file into the other, which is clean; also with CRLF, and when the body ends the file. */
export function assertFix(before: string, after: string, title?: RegExp) {
  const forms = [
    (text: string) => text,
    (text: string) => text.replaceAll('\n', '\r\n'),
    (text: string) => text.replace(/\n\.\.\.\n$/, ''),
  ];
  for (const form of forms)
    assert.equal(withoutBlankLines(applyFix(form(before), title)), withoutBlankLines(form(after)));
  assert.deepEqual(findings(after), []);
}

/** Random graphs, many of them irreducible, whose blocks each hold one of `codes`. */
export const randomBodies = (codes: string[]) =>
  fc.integer({ min: 1, max: 12 }).chain((count) => {
    const block = fc.record({
      targets: fc.uniqueArray(fc.nat(count - 1), { maxLength: 2 }),
      goesOn: fc.nat(3),
      code: fc.constantFrom(...codes),
    });
    return fc.array(block, { minLength: count, maxLength: count }).map((blocks) =>
      blocks
        .map(({ targets, goesOn, code }, index) => {
          const successors = new Set(goesOn && index + 1 < count ? [...targets, index + 1] : targets);
          return `bb.${index}:\nsuccessors: ${[...successors].map((to) => `%bb.${to}`).join(', ')}\n${code}`;
        })
        .join('\n'),
    );
  });
