const STRING_OR_COMMENT = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)'|;.*|\/\/.*|\/\*.*?(?:\*\/|$)/gs;

/** Replaces comments by blanks, line after line, so that every column stays. */
export class CommentBlanker {
  /** A block comment goes on past the last line. */
  isInComment = false;

  /** Trailing blanks are dropped. A `#` starts a comment only as the first token of a line. */
  blank(line: string): string {
    let text = line;
    if (this.isInComment) {
      const end = line.indexOf('*/');
      if (end < 0) return '';
      this.isInComment = false;
      text = ' '.repeat(end + 2) + line.slice(end + 2);
    }
    if (!/[;/#]/.test(text)) return text.trimEnd();
    if (/^\s*#/.test(text)) return '';
    const blanked = text.replace(STRING_OR_COMMENT, (token) => {
      if (token.startsWith('"') || token.startsWith("'")) return token;
      this.isInComment = token.startsWith('/*') && (token.length < 4 || !token.endsWith('*/'));
      return ' '.repeat(token.length);
    });
    return blanked.trimEnd();
  }
}
