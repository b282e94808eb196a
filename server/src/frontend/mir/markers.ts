// The lines that frame a file's YAML documents, and its parts for `split-file`.

export const PART_MARKER = /^(?:#|;|\/\/)--- +([\w./+-]*\w)\s*$/;

/** The line with a marker of a document or a part, or a byte-order mark, blanked, so that columns stay. */
export function withoutMarker(line: string): string {
  if (PART_MARKER.test(line)) return '';
  return line.replace(/^\uFEFF?(?:---(?=\s|$)|\.\.\.(?=\s|$))|^\uFEFF(?=#|\s*$)/, (marker) =>
    ' '.repeat(marker.length),
  );
}

export function isBlankOrComment(line: string): boolean {
  return /^\s*(?:#|$)/.test(line);
}

export function isMarker(line: string, marker: string): boolean {
  return line.startsWith(marker) && (line.length === 3 || line[3] === ' ' || line[3] === '\t');
}
