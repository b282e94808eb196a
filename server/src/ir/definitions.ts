// What a module defines outside its functions. Nothing is read until somebody asks.
import { unescape } from './names.ts';

/** Debug locations are most of a module's metadata, and say nothing of memory. */
const DEFINITION = /^\s*(?:(![0-9]+)(?=\s*=\s*(?:distinct\s+)?!\{)|([@%])(?:"([^"]*)"|([\w.$-]+))(?=\s*=))\s*=\s*(.*)/;

/** Most lines are instructions. */
const MAY_DEFINE = /^\s*(?:[!@]|%(?:"[^"]*"|[\w.$-]+)\s*=\s*type\b)/;

export interface Definitions {
  /** The text after the `=` of a variable `@g`, a named type `%t` or a metadata tuple `!3`. Names are unquoted. */
  get(name: string): string | undefined;
}

export class ModuleDefinitions implements Definitions {
  private readonly lines: readonly string[];
  private table: ReadonlyMap<string, string> | undefined;

  constructor(lines: readonly string[]) {
    this.lines = lines;
  }

  get(name: string): string | undefined {
    this.table ??= new Map(this.lines.filter((line) => MAY_DEFINE.test(line)).flatMap(readDefinition));
    return this.table.get(name);
  }
}

function readDefinition(line: string): [string, string][] {
  const [, node, sigil, quoted, plain, text] = DEFINITION.exec(line) ?? [];
  if (text === undefined) return [];
  return [[node ?? sigil! + (plain ?? unescape(quoted!)), text]];
}
