// The values of an IR function. A line is parsed when its value is first asked for.
import type { IrFunction } from './module.ts';
import { isGroup, parseFields, type Field, type Term } from './terms.ts';
import { unescape } from './names.ts';

/** An instruction or a constant expression. */
export interface Operator {
  readonly opcode: string;
  /** Such as `inbounds`, `nsw` and `disjoint`. */
  readonly flags: readonly Term[];
  /** A cast's one field ends before `to`. */
  readonly fields: readonly Field[];
  /** The type after a cast's `to`. */
  readonly castType: Field;
}

/** A name such as `%p` or `@g`, a literal, or a constant expression. */
export type Value = string | Operator;

const NAME = String.raw`(?:"([^"]*)"|([\w.$-]+))`;
const RESULT = new RegExp(String.raw`^\s*%${NAME}\s*=(.*)`);
const LABEL = new RegExp(String.raw`^\s*${NAME}:`);
const SUCCESSOR = new RegExp(String.raw`\blabel %${NAME}`, 'g');
const FLAGS = new Set<Term>(['inbounds', 'nusw', 'nuw', 'nsw', 'nneg', 'disjoint', 'exact']);
const CONSTANT_OPCODES = new Set<Term>(['getelementptr', 'bitcast', 'addrspacecast', 'inttoptr', 'ptrtoint']);

interface BasicBlock {
  readonly successors: string[];
  firstValue?: string;
  isInCycle?: boolean;
}

export class FunctionBody {
  /** Each with its type and attributes. */
  readonly parameters = new Map<string, Field>();
  private readonly blocks = new Map<string, BasicBlock>();
  private readonly results = new Map<string, { text: string; block: BasicBlock; operator?: Operator }>();

  constructor({ lines }: IrFunction) {
    const opening = lines.findIndex((line) => /\{\s*(?:;.*)?$/.test(line));
    this.readParameters(lines.slice(0, Math.max(opening, 0) + 1).join('\n'));
    let block: BasicBlock = { successors: [] };
    const nameOf = (match: RegExpMatchArray): string => `%${match[2] ?? unescape(match[1]!)}`;
    for (const line of lines.slice(opening + 1)) {
      const label = LABEL.exec(line);
      if (label) this.blocks.set(nameOf(label), (block = { successors: [] }));
      const result = RESULT.exec(line);
      if (result) {
        this.results.set(nameOf(result), { text: result[3]!, block });
        block.firstValue ??= nameOf(result);
      } else for (const successor of line.matchAll(SUCCESSOR)) block.successors.push(nameOf(successor));
    }
  }

  /** Undefined for an argument, a global, a literal and a name that is not defined. */
  operatorOf(value: Value): Operator | undefined {
    if (typeof value !== 'string') return value;
    const result = this.results.get(value);
    return result && (result.operator ??= readInstruction(result.text));
  }

  firstValueInBlockOf(name: string): string | undefined {
    return this.results.get(name)?.block.firstValue;
  }

  /** It may stand for another value in each iteration of a loop. */
  isInCycle(name: string): boolean {
    const block = this.results.get(name)?.block;
    if (block && block.isInCycle === undefined) {
      const reached = new Set(block.successors);
      for (const label of reached) for (const next of this.blocks.get(label)?.successors ?? []) reached.add(next);
      block.isInCycle = [...reached].some((label) => this.blocks.get(label) === block);
    }
    return block?.isInCycle ?? false;
  }

  private readParameters(header: string): void {
    const terms = parseFields(header)[0]!;
    const list = terms[terms.findIndex((term) => typeof term === 'string' && term.startsWith('@')) + 1];
    let unnamed = 0;
    for (const field of isGroup(list) ? list.fields : []) {
      const last = field.at(-1);
      const name = field.length > 1 && typeof last === 'string' && last.startsWith('%') ? last : `%${unnamed}`;
      if (/^%\d+$/.test(name)) unnamed = Number(name.slice(1)) + 1;
      if (last) this.parameters.set(name, field);
    }
  }
}

/** The value with which a field ends, after its type and attributes. */
export function valueIn(field: Field | undefined): Value {
  const last = field?.at(-1);
  if (typeof last === 'string') return last;
  const at = field?.findIndex((term) => CONSTANT_OPCODES.has(term)) ?? -1;
  return last && at >= 0 ? operatorWith(field![at] as string, field!.slice(at + 1, -1), last.fields) : 'poison';
}

function readInstruction(text: string): Operator {
  const [first, ...rest] = parseFields(text.replace(/^\s*(?:must|no)?tail\b/, ''));
  const [opcode, ...terms] = first!;
  const flags = terms.filter((term) => FLAGS.has(term));
  const operands = rest.filter(([head]) => typeof head !== 'string' || !head.startsWith('!') || head === '!range');
  return operatorWith(typeof opcode === 'string' ? opcode : '', flags, [terms.slice(flags.length), ...operands]);
}

function operatorWith(opcode: string, flags: Field, fields: readonly Field[]): Operator {
  const first = fields[0]!;
  const to = first.indexOf('to');
  return to < 0
    ? { opcode, flags, fields, castType: [] }
    : { opcode, flags, fields: [first.slice(0, to)], castType: first.slice(to + 1) };
}

/** The function that a call names, and its arguments. */
export function callOf({ opcode, fields }: Operator): { callee: string; args: readonly Field[] } | undefined {
  const terms = opcode === 'call' ? fields[0]! : [];
  const at = terms.findIndex((term) => typeof term === 'string' && term.startsWith('@'));
  const list = terms[at + 1];
  return at >= 0 && isGroup(list) ? { callee: terms[at] as string, args: list.fields } : undefined;
}

/** The values that a PHI or a select chooses from, by the predecessor or the arm. */
export function choicesOf({ opcode, fields }: Operator): Map<Term | undefined, Value> | undefined {
  if (opcode === 'select') return new Map(['true', 'false'].map((arm, at) => [arm, valueIn(fields[at + 1])]));
  if (opcode !== 'phi') return undefined;
  const pairs = fields.map((field) => field.at(-1)).filter((pair) => isGroup(pair, '['));
  return pairs.length > 0 ? new Map(pairs.map((pair) => [pair.fields[1]?.[0], valueIn(pair.fields[0])])) : undefined;
}
