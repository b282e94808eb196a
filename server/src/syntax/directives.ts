// Comments that speak to a tool: lit's `RUN:` lines, and our own that silence diagnostics.

/** One `RUN:` comment. */
export interface RunComment {
  readonly kind: 'run';
  readonly line: number;
  /** The column at which `command` starts. */
  readonly column: number;
  readonly command: string;
}

export interface Silencer {
  readonly kind: 'silence';
  readonly line: number;
  readonly scope: 'line' | 'function' | 'file';
  /** Groups and codes. */
  readonly names: readonly string[];
}

export type Directive = RunComment | Silencer;

const DIRECTIVE = /^\s*[#;]+\s*(?:RUN:|amdgpu-mir:)/;
const SILENCER = /[#;]\s*amdgpu-mir:\s*ignore(?:-(function|file))?\s+([\w/-]+(?:\s*,\s*[\w/-]+)*)/;

/** Those that have a line to themselves. */
export function findDirectives(lines: readonly string[]): Directive[] {
  const directives: Directive[] = [];
  for (let line = 0; line < lines.length; line++) {
    const text = lines[line]!;
    const prefix = DIRECTIVE.exec(text)?.[0];
    if (prefix === undefined) continue;
    const directive: Directive | undefined = prefix.endsWith('RUN:')
      ? { kind: 'run', line, column: prefix.length, command: text.slice(prefix.length) }
      : silencerOn(text, line);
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
