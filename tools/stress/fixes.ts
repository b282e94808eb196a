// Applies every offered fix on its own: its finding must go, no new error may appear, and comments must survive.
// usage: npm run check:fixes -- [--most-per-file N] FOLDER...
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { mirFilesIn } from '../../test/reliability/inputs.ts';
import { open } from '../../test/support/analyse.ts';

const { values, positionals } = parseArgs({ allowPositionals: true, options: { 'most-per-file': { type: 'string' } } });
const mostPerFile = Number(values['most-per-file'] ?? Infinity);
// Without the marker, since a fix may turn `#` into `;`. `#0` is a group of IR attributes.
const commentsOf = (lines: readonly string[]) =>
  lines.flatMap((line) => /^[^"]*?(?:;|#(?!\d))(.*\S)/.exec(line)?.[1] ?? []);
let [applied, faults] = [0, 0];

for (const path of positionals.flatMap(mirFilesIn)) {
  const document = open(readFileSync(path, 'utf8'), { stage: 'final' });
  const original = document.source;
  // A fix reads its version of the function, which the next edit takes over.
  const all = open(original.toString(), { stage: 'final' })
    .diagnostics()
    .filter(({ fixes }) => fixes.length > 0);
  const stride = Math.max(1, Math.ceil(all.length / mostPerFile));
  for (const diagnostic of all.filter((_, index) => index % stride === 0)) {
    const { code, range, sectionStart } = diagnostic;
    const look = () => {
      const placed = document.functionAt(sectionStart);
      if (diagnostic.function === undefined || !placed)
        return { found: document.diagnostics(), lines: document.source.lines };
      return { found: document.diagnosticsOf(placed), lines: document.source.lines.slice(placed.start, placed.end) };
    };
    document.source = original;
    const before = look();
    for (const fix of diagnostic.fixes) {
      const edits = fix.edits();
      document.source = original.applyEdits(edits);
      const after = look();
      // A fix may uncover a like finding elsewhere, so this looks where the marked line has gone.
      const above = edits.filter(
        (edit) =>
          edit.range.end.line < range.start.line ||
          (edit.range.end.character === 0 && edit.range.end.line === range.start.line),
      );
      const shift = original.applyEdits(above).lines.length - original.lines.length;
      const count = ({ found }) => found.filter((each) => each.code === code).length;
      const stays = after.found.some(
        (each) => each.message === diagnostic.message && each.range.start.line === range.start.line + shift,
      );
      const error = after.found.find(
        (each) => each.severity === 'error' && !before.found.some((old) => old.code === each.code),
      );
      const kept = new Set(commentsOf(after.lines));
      const lost = commentsOf(before.lines).find((comment) => !kept.has(comment));
      const fault =
        (stays && count(after) >= count(before) && 'its finding stays') ||
        (error && `new error: ${error.message}`) ||
        (lost && `lost ${lost}`);
      applied++;
      if (fault && ++faults <= 50) console.log(`${path}:${range.start.line + 1}: ${code}: ${fix.title}: ${fault}`);
    }
  }
}
console.log(`fixes: ${applied} applied, ${faults} at fault`);
process.exitCode = faults > 0 || applied === 0 ? 1 : 0;
