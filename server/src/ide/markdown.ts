// Whatever comes from a file goes through `code` or `plain`, so that it cannot become a link, an image or HTML.

const LONGEST_CODE = 160;

export function code(text: string): string {
  const line = text.trim().replaceAll(/\s+/g, ' ');
  const shown = line.length > LONGEST_CODE ? `${line.slice(0, LONGEST_CODE).replace(/[\uD800-\uDBFF]$/, '')}…` : line;
  if (shown === '') return '';
  if (!shown.includes('`')) return `\`${shown}\``;
  const fence = '`'.repeat(Math.max(...shown.match(/`+/g)!.map((run) => run.length)) + 1);
  return `${fence} ${shown} ${fence}`;
}

export function plain(text: string): string {
  return text.replaceAll(/\s+/g, ' ').replaceAll(/[\\`*[\]<>&~|#!$]|(?<![A-Za-z\d])_|:(?=\/\/)/g, '\\$&');
}

/** For a client that shows no Markdown. It undoes only the markup that hovers use. */
export function withoutMarkup(markdown: string): string {
  return markdown
    .replaceAll(/^\|[-|]+\|\n|^---\n\n/gm, '')
    .replaceAll(/^\| (.*?)[ |]*\|$/gm, '  $1')
    .replaceAll(/\\(.)|(`+) ?(.*?) ?\2(?!`)|\*\*/g, '$1$3');
}

/** Leaves out the parts that are missing or empty. */
export function paragraphs(...parts: readonly (string | false | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}

/** The same, with a rule between them. */
export function sections(...parts: readonly (string | false | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n---\n\n');
}

/** Shows the first few items under a title. Empty without items. */
export function bulleted<T>(title: string, items: readonly T[], show: (item: T) => string, most = 8): string {
  if (items.length === 0) return '';
  const rest = items.length > most ? [`and ${items.length - most} more`] : [];
  return [title, ...[...items.slice(0, most).map(show), ...rest].map((item) => `- ${item}`)].join('\n');
}

/** "`a`, `b` and 3 more" */
export function codeList(items: readonly string[], most = 24): string {
  return items.slice(0, most).map(code).join(', ') + (items.length > most ? ` and ${items.length - most} more` : '');
}
