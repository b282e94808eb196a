// What a module defines outside its functions. Nothing is read until somebody asks.
import { unescape } from './names.ts';

/** Debug locations are most of a module's metadata, and say nothing of memory. */
const DEFINITION = /^\s*(?:(![0-9]+)(?=\s*=\s*(?:distinct\s+)?!\{)|([@%])(?:"([^"]*)"|([\w.$-]+))(?=\s*=))\s*=\s*(.*)/;

export class ModuleDefinitions {
  private readonly lines: readonly string[];
  private table: ReadonlyMap<string, string> | undefined;
  /** Each function of a module asks the same after an edit. */
  private readonly verdicts = new WeakMap<ModuleDefinitions, boolean>();

  constructor(lines: readonly string[]) {
    this.lines = lines;
  }

  /** The text after the `=` of a variable `@g`, a named type `%t` or a metadata tuple `!3`. Names are unquoted. */
  get(name: string): string | undefined {
    return this.all.get(name);
  }

  equals(other: ModuleDefinitions): boolean {
    let isEqual = this.verdicts.get(other);
    isEqual ??= this.all.size === other.all.size && [...this.all].every(([name, text]) => other.get(name) === text);
    this.verdicts.set(other, isEqual);
    return isEqual;
  }

  private get all(): ReadonlyMap<string, string> {
    return (this.table ??= new Map(this.lines.flatMap(readDefinition)));
  }
}

function readDefinition(line: string): [string, string][] {
  const [, node, sigil, quoted, plain, text] = DEFINITION.exec(line) ?? [];
  if (text === undefined || (sigil === '%' && !/^type\b/.test(text))) return [];
  return [[node ?? sigil! + (plain ?? unescape(quoted!)), text]];
}
