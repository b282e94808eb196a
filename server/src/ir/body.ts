// The values of an IR function.
import { isGroup, parseFields, type Field, type Term } from './terms.ts';
import type { NameSet } from './names.ts';

/** An instruction or a constant expression. */
export interface Operator {
  readonly opcode: string;
  /** Such as `inbounds`, `nsw` and `disjoint`. */
  readonly flags: readonly Term[];
  /** A cast's one field ends before `to`. */
  readonly fields: readonly Field[];
}

/** A name such as `%p` or `@g`, a literal, or a constant expression. */
export type Value = string | Operator;

const FLAGS = new Set<Term>(['inbounds', 'nusw', 'nuw', 'nsw', 'nneg', 'disjoint', 'exact']);
const CONSTANT_OPCODES = new Set<Term>(['getelementptr', 'bitcast', 'addrspacecast', 'inttoptr', 'ptrtoint']);

/** `%` leads a name here, except in the sets of names and for `addressSpaceOf`. */
export interface FunctionBody {
  /** Without the numbered ones. */
  readonly blocks: NameSet;
  /** Named arguments, instructions and blocks that are branched to; also the named types that the function mentions. */
  readonly values: NameSet;
  readonly hasUnreachable: boolean;
  /** A `fence` that stands neither directly above nor directly below a call of a barrier. */
  readonly hasFenceApartFromBarriers: boolean;
  /** By the type that stands before the pointer where it is used. */
  addressSpaceOf(name: string): number | undefined;
  /** With its type and attributes. */
  parameterOf(name: string): Field | undefined;
  /** Undefined for an argument, a global, a literal and a name that is not defined just once. */
  operatorOf(value: Value): Operator | undefined;
  firstValueInBlockOf(name: string): string | undefined;
  /** It may stand for another value in each iteration of a loop. */
  isInCycle(name: string): boolean;
}

/** The value with which a field ends, after its type and attributes. */
export function valueIn(field: Field | undefined): Value {
  const last = field?.at(-1);
  if (typeof last === 'string') return last;
  const at = field?.findIndex((term) => CONSTANT_OPCODES.has(term)) ?? -1;
  return last && at >= 0 ? operatorWith(field![at] as string, field!.slice(at + 1, -1), last.fields) : 'poison';
}

export function readInstruction(text: string): Operator {
  const [first, ...rest] = parseFields(text.replace(/^\s*(?:must|no)?tail\b/, ''));
  const [opcode, ...terms] = first!;
  const flags = terms.filter((term) => FLAGS.has(term));
  const operands = rest.filter(([head]) => typeof head !== 'string' || !head.startsWith('!') || head === '!range');
  return operatorWith(typeof opcode === 'string' ? opcode : '', flags, [terms.slice(flags.length), ...operands]);
}

function operatorWith(opcode: string, flags: Field, fields: readonly Field[]): Operator {
  const first = fields[0]!;
  const to = first.indexOf('to');
  return { opcode, flags, fields: to < 0 ? fields : [first.slice(0, to)] };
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
