// Makes a MachineFunction of one function's statements, for one GPU.
import { FunctionBuilder } from '../../mir/function-builder.ts';
import {
  MachineFunction,
  type FunctionCode,
  type FunctionSource,
  type MachineBasicBlock,
  type MachineInstr,
} from '../../mir/machine-function.ts';
import type { BlockReference } from '../../mir/operand.ts';
import { ParsedInstr } from '../../mir/parsed-instr.ts';
import type { Opcode } from '../../target/opcode.ts';
import type { Assembler } from './assembler.ts';
import { ControlFlow, type Node } from './control-flow.ts';
import type { ExpandedFile } from './expander.ts';
import type { SymbolLookup } from './expression.ts';
import type { FunctionCut } from './functions.ts';
import { AsmOrigin, type OriginFacts } from './origin.ts';
import { AsmError } from './scanner.ts';
import { lineOf, type AsmProblem, type Statement } from './statement.ts';
import { vgprMsbModesOf } from './vgpr-msb-flow.ts';
import { isFiller } from '../../target/padding.ts';
import { mayPause } from '../../support/resumable.ts';

export class AsmFunction extends MachineFunction {
  /** What the assembler refuses, and what could not be evaluated. */
  readonly problems: readonly AsmProblem[];
  readonly asmOrigin: AsmOrigin;

  constructor(source: FunctionSource, code: FunctionCode, origin: AsmOrigin, problems: readonly AsmProblem[]) {
    super(source, origin.assembler.target.isa, code);
    this.problems = problems;
    this.asmOrigin = origin;
  }
}

export interface AsmFunctionSource extends FunctionSource, Pick<OriginFacts, 'fileLines' | 'start'> {
  readonly file: ExpandedFile;
  readonly cut: FunctionCut;
  /** The virtual registers of inline assembly. */
  readonly operands?: SymbolLookup;
}

const NONE: readonly never[] = [];

export function buildAsmFunction(source: AsmFunctionSource, assembler: Assembler): AsmFunction {
  const { file, cut, start } = source;
  const problems: AsmProblem[] = [];
  const nodes = readNodes(source, assembler, problems);
  const flow = new ControlFlow(file, cut, nodes, assembler.target);
  const modes = vgprMsbModesOf(nodes, flow.transfers, problems);
  const { pcRelative } = flow;
  const origin = new AsmOrigin(assembler, {
    ...source,
    pcRelative,
    isListing: file.isListing,
    hasFixedDistances: flow.hasFixedDistances,
  });
  const builder = new FunctionBuilder(origin);

  const blockOfNode = numberBlocks(nodes, flow);
  const lineAt = (statement: Statement): number => lineOf(statement) - start;
  const addBlock = (at: number, label: Statement | undefined, first: Statement): MachineBasicBlock => {
    const named = label ?? first;
    const isWritten = label !== undefined && label.expansion === undefined;
    const name = label?.name ?? `line ${lineOf(first) + 1}`;
    const span = isWritten ? { start: label.start, end: label.end } : { start: 0, end: 0 };
    const number = blockOfNode.get(at)!;
    return builder.addBlock(
      { kind: 'label', name, number, irName: undefined, attributes: undefined, ...span },
      lineAt(named),
    );
  };
  let block!: MachineBasicBlock;
  let clause: { header: MachineInstr; last: number } | undefined;
  nodes.forEach((node, at) => {
    const { statement, inst } = node;
    if (blockOfNode.has(at)) block = addBlock(at, labelFor(node, at, flow), statement);
    const transfer = flow.transfers.get(at);
    const add = (operation: ParsedInstr, bundle?: MachineInstr): MachineInstr =>
      origin.record(builder.addInstruction(operation, lineAt(statement), origin.of(statement), bundle), statement);
    const options = {
      block: blockOfNode.get(transfer?.targets[0] ?? -1),
      opcode: transfer?.opcode,
      vgprMsb: modes?.[at],
    };
    const operation = inst ? assembler.raise(inst, options) : opaque(node, assembler);

    // As in MIR, a hard clause is a bundle, whose waits go above it.
    const last = operation.opcode.name === 'S_CLAUSE' && !clause ? at + 1 + (operation.immediate(0)! & 63) : -1;
    if (last > 0 && isStraight(at, last, nodes.length, blockOfNode, flow))
      clause = { header: add(bundleHeader(operation, assembler.target.isa.opcode('BUNDLE')!)), last };
    add(operation, clause?.header);
    if (clause?.last === at) {
      builder.bundleEnds.set(clause.header, lineAt(statement));
      clause = undefined;
    }

    const endsBlock = at === nodes.length - 1 || blockOfNode.has(at + 1);
    if (!endsBlock) return;
    // The second of two branches has the first one's targets too.
    const own =
      block.instructions.slice(-2).length === 2 && !blockOfNode.has(at)
        ? [flow.transfers.get(at - 1), transfer]
        : [transfer];
    const targets = [
      ...own.flatMap((each) => each?.targets ?? []),
      ...((transfer?.fallsThrough ?? true) ? [at + 1] : []),
    ];
    const entries = targets
      .flatMap((to) => blockOfNode.get(to) ?? [])
      .map((number) => ({ start: 0, end: 0, weight: undefined, block: referenceTo(number) }));
    const item = { kind: 'successors', start: 0, end: 0, entries, isBroken: own.some((each) => each?.isOpen) } as const;
    block.successorLists.push({ line: block.line, item });
  });
  const lastLabel = cut.statements.findLast(({ kind }) => kind === 'label');
  if (blockOfNode.has(nodes.length)) addBlock(nodes.length, lastLabel, cut.statements.at(-1)!);
  return new AsmFunction(source, builder.finish(), origin, [...problems, ...flow.problems]);
}

function readNodes({ file, cut, operands }: AsmFunctionSource, assembler: Assembler, problems: AsmProblem[]): Node[] {
  const nodes: Node[] = [];
  let labels: readonly Statement[] = NONE;
  const lastCode = cut.statements.findLast(({ kind }) => kind === 'instruction')!;
  // Inline assembly is read in the midst of other work.
  const onNew = operands ? undefined : mayPause;
  for (const statement of cut.statements) {
    const { kind, text, start, index, name } = statement;
    if (kind === 'label') {
      labels = [...labels, statement];
      continue;
    }
    const own = file.symbols.at(index);
    const symbols: SymbolLookup = operands ? (word) => operands(word) ?? own(word) : own;
    const result = kind === 'instruction' ? assembler.match(text, start, symbols, onNew) : undefined;
    if (result instanceof AsmError) {
      const { message, span } = result;
      problems.push({ kind: file.isIncomplete ? 'unevaluated' : result.kind, message, span, place: statement });
    } else if (kind === 'data') {
      const above = nodes.findLast(({ opcode }) => !isFiller(opcode));
      // Data behind the end of the code is a table or padding.
      if (above?.opcode?.isBarrier && (labels.length === 0 || index > lastCode.index)) continue;
      const message = 'Code that is written as data is not decoded, so it is not checked, nor is anything across it';
      if (above?.statement.kind !== 'data')
        problems.push({ kind: 'unevaluated', message, span: statement, place: statement });
    }
    const inst = result instanceof AsmError ? undefined : result;
    const opcode = inst ? assembler.pseudoOf(inst.form) : kind === 'instruction' ? assembler.opcodeOf(name) : undefined;
    nodes.push({ statement, labels, inst, opcode });
    labels = NONE;
  }
  return nodes;
}

/** The block that starts at each node. As in MIR, a branch and the one below it share a block. */
function numberBlocks(nodes: readonly Node[], { transfers }: ControlFlow): Map<number, number> {
  const starts = new Set([0]);
  for (const [at, { targets, fallsThrough }] of transfers) {
    for (const to of targets) starts.add(to);
    const hasPartner =
      fallsThrough && transfers.get(at + 1)?.fallsThrough === false && nodes[at + 1]!.opcode?.name === 'S_BRANCH';
    if (!hasPartner && at + 1 < nodes.length) starts.add(at + 1);
  }
  return new Map([...starts].sort((a, b) => a - b).map((at, number) => [at, number]));
}

/** Of several labels, one that a branch names. */
function labelFor({ labels }: Node, at: number, { namedLabels }: ControlFlow): Statement | undefined {
  return labels.find((label) => namedLabels.has(label)) ?? (at === 0 ? labels[0] : undefined);
}

function isStraight(
  first: number,
  last: number,
  count: number,
  blockOfNode: ReadonlyMap<number, number>,
  flow: ControlFlow,
): boolean {
  for (let at = first + 1; at <= last; at++)
    if (at >= count || blockOfNode.has(at) || flow.transfers.has(at)) return false;
  return true;
}

function referenceTo(number: number): BlockReference {
  return { kind: 'block', from: 0, to: 0, number, irName: undefined };
}

function opaque({ statement, opcode }: Node, { target }: Assembler): ParsedInstr {
  const { text, start, end, name } = statement;
  const word = { text: name, start, end: name === '' ? end : start + name.length };
  const parts = { start, end, opcode: word, flags: NONE, operandsEnd: end, memory: NONE, opensBundle: false };
  const partial = { opcode, operands: NONE, virtualNames: NONE, mayBranch: false };
  return new ParsedInstr(text, parts, target.isa.unknownOpcode, NONE, partial);
}

function bundleHeader({ text, start, end, opcodeWord }: ParsedInstr, opcode: Opcode): ParsedInstr {
  const parts = { start, end, opcode: opcodeWord, flags: NONE, operandsEnd: end, memory: NONE, opensBundle: true };
  return new ParsedInstr(text, parts, opcode, NONE);
}
