// Names that the compiler checks against the shipped tables, so that a rename in LLVM cannot turn a rule off unseen.
import type { FeatureName, OpcodeName } from '../../tables/names.d.ts';

export type { FeatureName, OpcodeName };

/** A table that can be asked with any `opcode.name`. */
export type ByOpcode<Value> = { readonly [Name in OpcodeName | '']?: Value };

/** Any string that is computed, but a literal only if it is an opcode's name. */
export type CheckedOpcodeName<Name extends string> = {} extends Record<Name, true> ? Name : OpcodeName;

/** The union of the words of a text. */
export type Words<Text, Found = never> = Text extends `${infer Line}\n${infer Rest}`
  ? Words<Rest, Found | Words<Line>>
  : Text extends `${infer Word} ${infer Rest}`
    ? Words<Rest, Found | Word>
    : Exclude<Found | Text, ''>;

type CheckedWords<Text> = [Words<Text>] extends [OpcodeName]
  ? Text
  : { unknownOpcode: Exclude<Words<Text>, OpcodeName> };

/** Opcodes' names, in an array or with white space between them. The compiler's message shows an unknown one. */
export type OpcodeList<Text extends string> = readonly OpcodeName[] | (Text & NoInfer<CheckedWords<Text>>);

export function opcodeSet<Text extends string>(names: OpcodeList<Text>): ReadonlySet<OpcodeName | ''> {
  return new Set(typeof names === 'string' ? (names.trim().split(/\s+/) as OpcodeName[]) : names);
}

/** For text that is not parsed: the source of a pattern that finds any of these opcodes as a word. */
export function opcodePattern<Text extends string>(names: OpcodeList<Text>): string {
  return String.raw`\b(?:${[...opcodeSet<Text>(names)].join('|')})\b`;
}

/** For opcodes that no flag of the tables sets apart. */
export function oneOf<Text extends string>(
  names: OpcodeList<Text>,
): (opcode: { readonly name: OpcodeName | '' }) => boolean {
  const set = opcodeSet<Text>(names);
  return ({ name }) => set.has(name);
}
