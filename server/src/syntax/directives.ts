// Comments that speak to a tool: lit's `RUN:` lines, and our own that silence diagnostics.
import { runCommentOn, type RunComment } from './lit.ts';

export type { RunComment };

export interface Silencer {
  readonly kind: 'silence';
  readonly line: number;
  readonly scope: 'line' | 'function' | 'file';
  /** Groups and codes. */
  readonly names: readonly string[];
}

export type Directive = RunComment | Silencer;

const COMMENT_LINE = /^\s*[#;]/;
const OWN_COMMENT = /^\s*[#;]+\s*amdgpu-mir:/;
const SILENCER = /[#;]\s*amdgpu-mir:\s*ignore(?:-(function|file))?\s+([\w/-]+(?:\s*,\s*[\w/-]+)*)/;

/** Those that have a line to themselves. */
export function findDirectives(lines: readonly string[]): Directive[] {
  const directives: Directive[] = [];
  for (let line = 0; line < lines.length; line++) {
    const text = lines[line]!;
    if (!isCommentLine(text)) continue;
    const directive = runCommentOn(text, line) ?? (OWN_COMMENT.test(text) ? silencerOn(text, line) : undefined);
    if (directive) directives.push(directive);
  }
  return directives;
}

/** Anywhere on the line. */
export function silencerOn(text: string, line: number): Silencer | undefined {
  const found = text.includes('amdgpu-mir:') ? SILENCER.exec(text) : null;
  if (!found) return undefined;
  return { kind: 'silence', line, scope: (found[1] ?? 'line') as Silencer['scope'], names: found[2]!.split(/\s*,\s*/) };
}

export function silencingComment(scope: Silencer['scope'], code: string): string {
  return `amdgpu-mir: ignore${scope === 'line' ? '' : `-${scope}`} ${code}`;
}

export function isCommentLine(text: string | undefined): boolean {
  return text !== undefined && COMMENT_LINE.test(text);
}
