// Reads of an IR function only what is asked for, and after an edit only the lines that changed.
import { getOrCreate } from '../support/get-or-create.ts';
import { commonEnds } from '../text/line-list.ts';
import { readInstruction, type FunctionBody, type Operator, type Value } from './body.ts';
import { unescape, type NameSet } from './names.ts';
import { isGroup, parseFields, type Field } from './terms.ts';

const NAME = String.raw`(?:"([^"\n]*)"|([\w.$-]+))`;
const RESULT = new RegExp(String.raw`^\s*%${NAME}\s*=`);
const LABEL = new RegExp(String.raw`^\s*${NAME}:`);
const SUCCESSOR = new RegExp(String.raw`\blabel %${NAME}`, 'g');
const OPENING = /\{\s*(?:;.*)?$/;
const FENCE = /^\s*fence\b/;

const nameOf = (match: RegExpMatchArray): string => match[2] ?? unescape(match[1]!);

/** Finds names, each with something that is said of it there. No match spans lines. */
interface Search {
  readonly pattern: RegExp;
  name(match: RegExpMatchArray): string;
  value?(match: RegExpMatchArray): string;
}

const BLOCKS: Search = { pattern: /[\n{][ \t]*(?:"([^"\n]*)"|([a-zA-Z_.$-][\w.$-]*)):/g, name: nameOf };
const VALUES: Search = { pattern: /%(?:"([^"\n]*)"|([a-zA-Z_.$-][\w.$-]*))/g, name: nameOf };
const UNREACHABLE: Search = { pattern: /\bunreachable\b/g, name: ([word]) => word };
const POINTERS: Search = {
  pattern: /addrspace\((\d+)\)\*?(?: [a-z]+)* %([\w.$-]+)/g,
  name: ([, , name]) => name!,
  value: ([, space]) => space!,
};

/** One value for each match, in no particular order. */
type Matches = Map<string, string[]>;

function count(matches: Matches, search: Search, lines: readonly string[], isAdded: boolean): Matches {
  const text = `\n${lines.join('\n')}`;
  for (let match = search.pattern.exec(text); match; match = search.pattern.exec(text)) {
    const name = search.name(match);
    const value = search.value?.(match) ?? '';
    const values = matches.get(name);
    if (!values) matches.set(name, [value]);
    else if (isAdded) values.push(value);
    else if (values.length > 1) values.splice(values.lastIndexOf(value), 1);
    else matches.delete(name);
  }
  return matches;
}

type Results = Map<string, string | readonly string[]>;

/** Nearly every line is a match here, so this keeps no more than the line itself. */
function define(results: Results, lines: readonly string[], isAdded: boolean): Results {
  for (const line of lines) {
    const match = RESULT.exec(line);
    if (!match) continue;
    const name = nameOf(match);
    const known = results.get(name);
    if (known === undefined) results.set(name, line);
    else {
      const all = [known].flat();
      const left = isAdded ? [...all, line] : all.toSpliced(all.indexOf(line), 1);
      if (left.length === 0) results.delete(name);
      else results.set(name, left.length === 1 ? left[0]! : left);
    }
  }
  return results;
}

interface BasicBlock {
  readonly successors: string[];
  firstValue?: string;
  isInCycle?: boolean;
}

interface ControlFlow {
  readonly byLabel: ReadonlyMap<string, BasicBlock>;
  readonly byValue: ReadonlyMap<string, BasicBlock>;
}

export class BodyReader implements FunctionBody {
  private readonly lines: readonly string[];
  private matches: Map<Search, Matches> | undefined;
  /** By name, the line that defines it, or all of them where there are several. */
  private results: Results | undefined;
  private lists: Map<Search, readonly string[]> | undefined;
  private operators: Map<string, Operator> | undefined;
  private parameters: ReadonlyMap<string, Field> | undefined;
  private hasFence: boolean | undefined;
  private flow: ControlFlow | undefined;

  constructor(lines: readonly string[]) {
    this.lines = lines;
  }

  /** Takes what an earlier version has read, which reads it again if it is asked. */
  takeOver(old: BodyReader): void {
    if (old === this || this.matches || this.results || this.flow) return;
    const { prefix, suffix } = commonEnds(old.lines, this.lines);
    const [removed, added] = [old, this].map(({ lines }) => lines.slice(prefix, lines.length - suffix));
    for (const [search, matches] of old.matches ?? [])
      count(count(matches, search, removed!, false), search, added!, true);
    if (old.flow && removed!.map(flowOf).join('') === added!.map(flowOf).join('')) this.flow = old.flow;
    if (old.results) this.results = define(define(old.results, removed!, false), added!, true);
    [this.matches, this.operators] = [old.matches, old.operators];
    old.matches = old.results = old.operators = undefined;
  }

  get blocks(): NameSet {
    return this.namesOf(BLOCKS);
  }

  get values(): NameSet {
    return this.namesOf(VALUES);
  }

  get hasUnreachable(): boolean {
    return this.find(UNREACHABLE).size > 0;
  }

  get hasFenceApartFromBarriers(): boolean {
    const { lines } = this;
    const isAtBarrier = (at: number): boolean =>
      [lines[at - 1], lines[at + 1]].some((line) => line?.includes('.barrier'));
    return (this.hasFence ??= lines.some((line, at) => FENCE.test(line) && !isAtBarrier(at)));
  }

  addressSpaceOf(name: string): number | undefined {
    const spaces = this.find(POINTERS).get(name);
    return spaces?.every((space) => space === spaces[0]) ? Number(spaces[0]) : undefined;
  }

  parameterOf(name: string): Field | undefined {
    return (this.parameters ??= readParameters(this.lines)).get(name);
  }

  operatorOf(value: Value): Operator | undefined {
    if (typeof value !== 'string') return value;
    const line = value.startsWith('%') && (this.results ??= define(new Map(), this.lines, true)).get(value.slice(1));
    if (typeof line !== 'string') return undefined;
    return getOrCreate((this.operators ??= new Map()), line, () => readInstruction(line.replace(RESULT, '')));
  }

  firstValueInBlockOf(name: string): string | undefined {
    return (this.flow ??= readControlFlow(this.lines)).byValue.get(name)?.firstValue;
  }

  isInCycle(name: string): boolean {
    const { byLabel, byValue } = (this.flow ??= readControlFlow(this.lines));
    const block = byValue.get(name);
    if (block && block.isInCycle === undefined) {
      const reached = new Set(block.successors);
      for (const label of reached) for (const next of byLabel.get(label)?.successors ?? []) reached.add(next);
      block.isInCycle = [...reached].some((label) => byLabel.get(label) === block);
    }
    return block?.isInCycle ?? false;
  }

  /** Listed in the order of the text, whatever edits led to it. */
  private namesOf(search: Search): NameSet {
    const list = (): string[] => [...count(new Map(), search, this.lines, true).keys()];
    return {
      has: (name) => this.find(search).has(name),
      keys: () => getOrCreate((this.lists ??= new Map()), search, list),
    };
  }

  private find(search: Search): Matches {
    const known = (this.matches ??= new Map());
    return known.get(search) ?? getOrCreate(known, search, () => count(new Map(), search, this.lines, true));
  }
}

/** All that `readControlFlow` takes from a line. */
function flowOf(line: string): string {
  const words = [OPENING.exec(line), LABEL.exec(line), RESULT.exec(line), ...line.matchAll(SUCCESSOR)];
  return words.some(Boolean) ? `${words.map((match) => match?.[0]).join()}\n` : '';
}

function readControlFlow(lines: readonly string[]): ControlFlow {
  const [byLabel, byValue] = [new Map<string, BasicBlock>(), new Map<string, BasicBlock>()];
  let block: BasicBlock = { successors: [] };
  for (const line of lines.slice(lines.findIndex((each) => OPENING.test(each)) + 1)) {
    const result = RESULT.exec(line);
    if (result) {
      const name = `%${nameOf(result)}`;
      byValue.set(name, block);
      block.firstValue ??= name;
      continue;
    }
    const label = LABEL.exec(line);
    if (label) byLabel.set(nameOf(label), (block = { successors: [] }));
    if (line.includes('label'))
      for (const successor of line.matchAll(SUCCESSOR)) block.successors.push(nameOf(successor));
  }
  return { byLabel, byValue };
}

function readParameters(lines: readonly string[]): Map<string, Field> {
  const opening = lines.findIndex((line) => OPENING.test(line));
  const terms = parseFields(lines.slice(0, Math.max(opening, 0) + 1).join('\n'))[0]!;
  const list = terms[terms.findIndex((term) => typeof term === 'string' && term.startsWith('@')) + 1];
  const parameters = new Map<string, Field>();
  let unnamed = 0;
  for (const field of isGroup(list) ? list.fields : []) {
    const last = field.at(-1);
    const name = field.length > 1 && typeof last === 'string' && last.startsWith('%') ? last : `%${unnamed}`;
    if (/^%\d+$/.test(name)) unnamed = Number(name.slice(1)) + 1;
    if (last) parameters.set(name, field);
  }
  return parameters;
}
