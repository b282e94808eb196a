// The YAML keys of a machine function, as a tree with positions.
import type { Range } from '../../text/source.ts';

export interface YamlScalar {
  readonly kind: 'scalar';
  /** Empty for a missing value and for an alias, which MIR has no use for. */
  readonly value: string;
  /** Within the quotes, if there are any. */
  readonly range: Range;
}

export interface YamlEntry {
  readonly key: YamlScalar;
  readonly value: YamlNode;
}

export interface YamlMapping {
  readonly kind: 'mapping';
  readonly entries: readonly YamlEntry[];
  /** Shared by those that differ only in place, `id` and `offset`, and far cheaper to read. Its ranges mean nothing. */
  readonly template?: YamlMapping;
  /** Where the template has 0 in their place. */
  readonly id?: string | undefined;
  readonly offset?: string | undefined;
}

export interface YamlSequence {
  readonly kind: 'sequence';
  readonly items: readonly YamlNode[];
}

export type YamlNode = YamlScalar | YamlMapping | YamlSequence;

export interface HeaderError {
  readonly range: Range;
  readonly message: string;
}

export interface Header extends YamlMapping {
  /** A key or row that has an error is left out, so its absence proves nothing. */
  readonly errors: readonly HeaderError[];
}

export function nodeAt(node: YamlNode | undefined, ...path: readonly string[]): YamlNode | undefined {
  let found = node;
  for (const name of path) {
    found = found?.kind === 'mapping' ? found.entries.find(({ key }) => key.value === name)?.value : undefined;
  }
  return found;
}

export function scalarAt(node: YamlNode | undefined, ...path: readonly string[]): YamlScalar | undefined {
  const found = nodeAt(node, ...path);
  return found?.kind === 'scalar' ? found : undefined;
}

export function itemsAt(node: YamlNode | undefined, ...path: readonly string[]): readonly YamlNode[] {
  const found = nodeAt(node, ...path);
  return found?.kind === 'sequence' ? found.items : [];
}

/** For a reader that needs no ranges, and neither `id` nor `offset`. */
export function templateOf(row: YamlNode): YamlNode {
  return (row.kind === 'mapping' && row.template) || row;
}

export function offsetOf(row: YamlNode): string | undefined {
  return (row.kind === 'mapping' && row.offset) || scalarAt(templateOf(row), 'offset')?.value;
}

export function idOf(row: YamlNode): string | undefined {
  return (row.kind === 'mapping' && row.id) || scalarAt(templateOf(row), 'id')?.value;
}

/** Undefined when the key is missing or holds no boolean. */
export function booleanAt(node: YamlNode | undefined, ...path: readonly string[]): boolean | undefined {
  const value = scalarAt(node, ...path)?.value ?? '';
  if (/^(?:true|y|yes|on)$/i.test(value)) return true;
  return /^(?:false|n|no|off)$/i.test(value) ? false : undefined;
}
