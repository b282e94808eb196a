import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, posix, sep } from 'node:path';

/** Writes `GROUP/RULE.md` for each entry of the rule reference. An editor opens a file, but not an anchor in it. */
export function splitRulePages(reference, folder) {
  for (const page of readdirSync(reference)) {
    for (const entry of readFileSync(join(reference, page), 'utf8')
      .split(/^## (?=[\w-]+\/[\w-]+\r?$)/m)
      .slice(1)) {
      const path = join(folder, `${entry.match(/^\S+/)[0]}.md`);
      mkdirSync(dirname(path), { recursive: true });
      const toReference = posix.relative(dirname(path).replaceAll(sep, '/'), reference);
      const moved = entry.replace(/(?<=\]\()\.\.\/[^)]+/g, (link) => posix.join(toReference, link));
      writeFileSync(path, `# ${moved.trimEnd()}\n`);
    }
  }
}
