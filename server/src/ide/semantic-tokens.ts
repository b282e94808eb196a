// Colours a body by what its words are, which a grammar cannot know: a register's file, an opcode's unit.
import type { Statement } from '../frontend/mir/line-reader.ts';
import { spanFrom, type MachineOperand, type OperandSpan } from '../mir/operand.ts';
import type { ParsedInstr } from '../mir/parsed-instr.ts';
import { isMatrix } from '../model/cost/issue-cost.ts';
import type { Opcode } from '../target/opcode.ts';
import type { Register } from '../target/register.ts';
import { isCounterWait } from '../target/waitcnt.ts';
import type { FunctionContext } from '../rules/rule.ts';
import { isAluDelay } from '../target/padding.ts';
import type { LineRange, Span } from '../text/source.ts';
import type { MirDocument, PlacedFunction } from '../workspace/document.ts';
import { opcodeOf, operandsOf, statementsOn } from './cursor.ts';

export const TOKEN_TYPES = [
  'function',
  'variable',
  'type',
  'property',
  'namespace',
  'modifier',
  'number',
  'enumMember',
  'string',
] as const;
export const TOKEN_MODIFIERS = [
  'declaration',
  'modification',
  'deprecated',
  'vgpr',
  'agpr',
  'sgpr',
  'virtual',
  'valu',
  'salu',
  'matrix',
  'memory',
  'wait',
  'control',
] as const;

type TokenType = (typeof TOKEN_TYPES)[number];
type TokenModifier = (typeof TOKEN_MODIFIERS)[number];

export interface Token {
  /** Within the file. */
  readonly line: number;
  readonly span: Span;
  readonly type: TokenType;
  readonly modifiers: readonly TokenModifier[];
}

type Emit = (span: Span | undefined, type: TokenType, ...modifiers: (TokenModifier | false | undefined)[]) => void;

const PLAIN_TYPES: Partial<Record<MachineOperand['kind'], TokenType>> = {
  immediate: 'number',
  'integer-constant': 'number',
  'float-constant': 'number',
  mnemonic: 'enumMember',
  mask: 'enumMember',
  block: 'namespace',
  subreg: 'property',
  symbol: 'string',
};

/** In the order of the text. `lines` counts within the file. */
export function semanticTokens(document: MirDocument, placed: PlacedFunction, lines: LineRange): Token[] {
  const context = document.contextOf(placed);
  const tokens: Token[] = [];
  for (let line = Math.max(lines.start, placed.start); line < Math.min(lines.end, placed.end); line++) {
    const emit: Emit = (span, type, ...modifiers) => {
      if (!span || span.start >= span.end) return;
      tokens.push({ line, span, type, modifiers: modifiers.filter((modifier) => typeof modifier === 'string') });
    };
    for (const statement of statementsOn(context.fn, line - placed.start)) emitStatement(statement, context, emit);
  }
  return tokens.sort((a, b) => a.line - b.line || a.span.start - b.span.start);
}

function emitStatement(statement: Statement, context: FunctionContext, emit: Emit): void {
  if (statement.kind === 'operation') emitOperation(statement, context, emit);
  else if (statement.kind === 'label') emit(statement, 'namespace', 'declaration');
  else if (statement.kind === 'successors')
    for (const { block } of statement.entries) emit(spanFrom(0, block), 'namespace');
  else if (statement.kind === 'liveins')
    for (const entry of statement.entries) emit(entry, 'variable', fileOf(entry.register));
}

function emitOperation(operation: ParsedInstr, { hasGpu, subtargets }: FunctionContext, emit: Emit): void {
  const opcode = opcodeOf(operation);
  for (const flag of operation.flags) emit(flag, 'modifier');
  if (opcode) {
    const isMissing = hasGpu && subtargets.every(({ target }) => !target.supports(opcode));
    emit(operation.opcodeWord, 'function', unitOf(opcode), isMissing && 'deprecated');
  }
  for (const operand of operandsOf(operation)) {
    const span = operation.spanOf(operand);
    const within = (part: OperandSpan | undefined): Span | undefined =>
      part && spanFrom(span.start - operand.from, part);
    if (operand.kind === 'physical' || operand.kind === 'virtual' || operand.kind === 'no-register') {
      for (const { index, 0: flag } of operation.textOf(within(operand.flagsSpan)!).matchAll(/[a-z-]+/g)) {
        emit({ start: span.start + index, end: span.start + index + flag.length }, 'modifier');
      }
      const file = operand.kind === 'physical' ? fileOf(operand.register) : operand.kind === 'virtual' && 'virtual';
      emit(within(operand.nameSpan), 'variable', file, operand.isDef && 'modification');
    }
    if (operand.kind === 'virtual') {
      emit(within(operand.subregister), 'property');
      emit(within(operand.registerClass), 'type');
      emit(within(operand.type), 'type');
    }
    const type = PLAIN_TYPES[operand.kind];
    if (type && !('targetFlags' in operand)) emit(span, type);
  }
}

function fileOf({ file }: Register): TokenModifier | undefined {
  return file === 'other' ? undefined : file === 'scalar' ? 'sgpr' : file;
}

function unitOf(opcode: Opcode): TokenModifier | undefined {
  if (isCounterWait(opcode) || isAluDelay(opcode)) return 'wait';
  if (opcode.isBranch || opcode.isCall || opcode.isReturn) return 'control';
  if (isMatrix(opcode)) return 'matrix';
  if (opcode.isVMEM || opcode.isSMEM || opcode.isDS || opcode.isLDSDIR || opcode.isEXP || opcode.isSpill)
    return 'memory';
  return opcode.isVALU ? 'valu' : opcode.isSALU ? 'salu' : undefined;
}
