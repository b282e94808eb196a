// Cuts a file's statements into functions.
import { partitionPoint } from '../../support/partition-point.ts';
import type { Opcode } from '../../target/opcode.ts';
import { namesIn, type Descriptor } from './declarations.ts';
import type { ExpandedFile } from './expander.ts';
import type { Statement } from './statement.ts';
import { isFiller } from '../../target/padding.ts';

export interface FunctionCut {
  /** Empty for code above the first label. */
  readonly name: string;
  /** It starts with the function's label, if it has one, and holds at least one instruction. */
  readonly statements: readonly Statement[];
  readonly descriptor: Descriptor | undefined;
}

/** Any opcode of the mnemonic, for the flags that all of them share. */
export type OpcodeLookup = (mnemonic: string) => Opcode | undefined;

export const INSTRUCTION_WORD = 4;

/** The label that a statement means by a name. `1f` and `1b` are the nearest `1:` below and above it. */
export function labelOf({ labels }: ExpandedFile, name: string, user: Statement): Statement | undefined {
  const isLocal = /^\d+[bf]$/.test(name);
  const all = labels.get(isLocal ? name.slice(0, -1) : name.replace(/^"|"$/g, '')) ?? [];
  const below = partitionPoint(all, ({ index }) => index < user.index);
  return isLocal ? all[name.endsWith('f') ? below : below - 1] : (all[below] ?? all.at(-1));
}

/**
 * A function starts at a label that a directive calls one. It also starts where the code above does not run into a
 * label that is global, in a listing, or named by nothing. Functions that branch into each other are one.
 */
export function cutFunctions(file: ExpandedFile, opcodeOf: OpcodeLookup): FunctionCut[] {
  const { functions, globals, kernels } = file.declarations;
  const sections = new Set<string>();
  for (const { kind, section } of file.statements) if (kind === 'instruction') sections.add(section);
  const code = file.statements.filter(({ section }) => sections.has(section));
  const spans = branchSpansOf(file, code, opcodeOf);
  let named: ReadonlySet<string> | undefined;
  const isNamed = (label: string): boolean =>
    (named ??= new Set(
      code.flatMap(({ kind, text, start }) => (kind === 'label' ? [] : namesIn(text.slice(start)))),
    )).has(label) || file.declarations.namesInData.has(label);
  const cuts: Statement[][] = [[]];
  let [fallsThrough, hasCode, reach, span] = [false, false, -1, 0];
  for (const statement of code) {
    const { kind, name, index } = statement;
    for (; span < spans.length && spans[span]![0] < index; span++) reach = Math.max(reach, spans[span]![1]);
    const isEntry = (): boolean => file.isListing || globals.has(name) || (!/^\d|^\.L/.test(name) && !isNamed(name));
    const isFirst = !hasCode && functions.has(cuts.at(-1)![0]?.name ?? '');
    if (kind === 'label' && reach < index && !isFirst && (functions.has(name) || (!fallsThrough && isEntry()))) {
      cuts.push([]);
      fallsThrough = hasCode = false;
    }
    cuts.at(-1)!.push(statement);
    if (kind !== 'instruction') continue;
    const opcode = opcodeOf(name);
    hasCode = true;
    if (!isFiller(opcode)) fallsThrough = !opcode?.isBarrier;
  }
  return cuts
    .filter((statements) => statements.some(({ kind }) => kind === 'instruction'))
    .map((statements) => {
      const name = statements[0]!.kind === 'label' ? statements[0]!.name : '';
      return { name, statements: withoutPadding(statements, opcodeOf), descriptor: kernels.get(name) };
    });
}

/** A listing shows what aligns the next function. */
function withoutPadding(statements: readonly Statement[], opcodeOf: OpcodeLookup): readonly Statement[] {
  const last = statements.findLastIndex(({ kind, name }) => kind !== 'instruction' || !isFiller(opcodeOf(name)));
  const { kind, name = '' } = statements[last] ?? {};
  return kind === 'instruction' && opcodeOf(name)?.isBarrier ? statements.slice(0, last + 1) : statements;
}

/** For each direct branch, the indices of it and its target, the lower first; sorted. */
function branchSpansOf(file: ExpandedFile, code: readonly Statement[], opcodeOf: OpcodeLookup): [number, number][] {
  const addressed = new Map(file.isListing ? code.map((each) => [each.source.address, each]) : []);
  const spans: [number, number][] = [];
  for (const statement of code) {
    if (statement.kind !== 'instruction' || !opcodeOf(statement.name)?.isBranch) continue;
    const operand = statement.text.split(/[\s,]/).at(-1)!;
    const { address } = statement.source;
    const target =
      labelOf(file, operand, statement) ??
      (address === undefined ? undefined : addressed.get(address + branchDistanceOf(Number(operand))));
    if (target) spans.push([Math.min(statement.index, target.index), Math.max(statement.index, target.index)]);
  }
  return spans.sort((a, b) => a[0] - b[0]);
}

/** In bytes from the branch itself. The operand counts words from the next instruction, in 16 bits. */
export function branchDistanceOf(operand: number): number {
  return (1 + ((operand << 16) >> 16)) * INSTRUCTION_WORD;
}
