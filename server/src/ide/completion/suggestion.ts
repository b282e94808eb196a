import type { Span } from '../../text/source.ts';

/** Placeholders with the same number are typed together. */
export interface Placeholder {
  readonly number: number;
  readonly text: string;
}

export type Template = readonly (string | Placeholder)[];

export interface Suggestion {
  readonly label: string;
  readonly kind: 'opcode' | 'register' | 'class' | 'block' | 'name' | 'keyword' | 'key' | 'value' | 'snippet';
  /** Short: editors cut the label to make room for it. */
  readonly detail?: string | undefined;
  readonly documentation?: string;
  /** What is inserted, if not the label. */
  readonly template?: Template | undefined;
  /** Instructions that the template needs before it. */
  readonly linesAbove?: readonly string[];
}

/** The best first. */
export interface Suggestions {
  /** What they replace. */
  readonly span: Span;
  readonly items: readonly Suggestion[];
  /** Typing on may bring others. */
  readonly isIncomplete?: boolean;
}

export function plainText(template: Template): string {
  return template.map((part) => (typeof part === 'string' ? part : part.text)).join('');
}

export function suggestAll(kind: Suggestion['kind'], labels: Iterable<string>): Suggestion[] {
  return Array.from(labels, (label) => ({ label, kind }));
}

/** The first `most` that pass, without looking at the rest. */
export function firstFew<T>(items: Iterable<T>, most: number, passes: (item: T) => boolean): T[] {
  const few: T[] = [];
  for (const item of items) if (passes(item) && few.push(item) === most) break;
  return few;
}
