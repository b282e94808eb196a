import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const proseOf = (path: string) => readFileSync(path, 'utf8').replace(/^```[^]*?^```/gm, '');

/** As GitHub makes them. */
const anchorsOf = (path: string) =>
  Array.from(proseOf(path).matchAll(/^#+ (.*)/gm), ([, title]) =>
    title
      .trim()
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

/** The relative links of the Markdown files below a folder, and the pages that their text names, as in `docs/cost.md`. */
export function linksIn(folder: string) {
  const pages = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.md'));
  return pages.flatMap((page) => {
    const path = join(folder, page);
    const prose = proseOf(path);
    const linked = Array.from(prose.replace(/`[^`\n]*`/g, '').matchAll(/\]\((?!\w+:)([^)\s]+)\)/g), ([, link]) => {
      const [file, anchor] = link.split('#');
      const target = file ? join(dirname(path), file) : path;
      return {
        page,
        link,
        isDead: !existsSync(target) || (anchor !== undefined && !anchorsOf(target).includes(anchor)),
      };
    });
    const named = Array.from(prose.matchAll(/`(docs\/[a-z/-]+\.md)`/g), ([, link]) => ({
      page,
      link,
      isDead: !existsSync(join(folder, link)),
    }));
    return [...linked, ...named];
  });
}
