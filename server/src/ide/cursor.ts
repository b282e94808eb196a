import { AsmFunction } from '../frontend/asm/build.ts';
import type { ExpandedFile } from '../frontend/asm/expander.ts';
import type { Statement } from '../frontend/mir/line-reader.ts';
import { firstFrom, type MachineBasicBlock, type MachineInstr, type MachineFunction } from '../mir/machine-function.ts';
import { isRegisterOperand, type MachineOperand, type OperandSpan } from '../mir/operand.ts';
import type { ParsedInstr } from '../mir/parsed-instr.ts';
import type { Opcode } from '../target/opcode.ts';
import type { FunctionContext } from '../rules/rule.ts';
import type { Position, Range, Span } from '../text/source.ts';
import type { MirDocument, PlacedFunction } from '../workspace/document.ts';
import { asMir } from '../frontend/mir/mir-function.ts';

/** A position within a function, and what stands there. */
export interface Cursor {
  readonly placed: PlacedFunction;
  readonly context: FunctionContext;
  /** Within the function. */
  readonly line: number;
  readonly column: number;
  readonly block: MachineBasicBlock | undefined;
  readonly statement: Statement | undefined;
  readonly instruction: MachineInstr | undefined;
  readonly operand: MachineOperand | undefined;
}

/** Undefined for MIR. */
export function assemblyOf(document: MirDocument): ExpandedFile | undefined {
  return document.outline.surroundings.assembly;
}

export function cursorAt(document: MirDocument, position: Position): Cursor | undefined {
  const placed = document.functionAt(position.line);
  if (!placed) return undefined;
  const context = document.contextOf(placed);
  const { fn } = context;
  const [line, column] = [position.line - placed.start, position.character];
  const block = blockAt(fn, line);
  if (fn instanceof AsmFunction) {
    const instruction = instructionOfAssembly(fn, line);
    const isVerbatim = instruction && instruction.operation.text === fn.asmOrigin.statementOf(instruction).source.text;
    const operand = isVerbatim ? operandAt(instruction, column) : undefined;
    return { placed, context, line, column, block, statement: instruction?.operation, instruction, operand };
  }
  const statement = spanAt(statementsOn(fn, line), column);
  const instruction = instructionsBetween(fn, line, line + 1).find(({ operation }) => operation === statement);
  const operand = instruction && partAt(instruction.operation, operandsOf(instruction.operation), column);
  return { placed, context, line, column, block, statement, instruction, operand };
}

/** One that is shown on its own line: of a repeat the first round, and none of a macro. */
function instructionOfAssembly(fn: AsmFunction, line: number): MachineInstr | undefined {
  const { instructions, asmOrigin } = fn;
  const site = instructions[firstFrom(instructions, line + 1) - 1]?.line ?? line;
  return instructionsBetween(fn, site, site + 1).find((each) => {
    const { source } = asmOrigin.statementOf(each);
    const isOwn = source.file === undefined && source.line === asmOrigin.start + line;
    return isOwn && !each.opcode.isBundle && each.range().start.line === line;
  });
}

/** Of an instruction of assembly. What is not written spans the mnemonic, and a source comes after its modifiers. */
export function operandAt(instruction: MachineInstr, column: number): MachineOperand | undefined {
  const { explicit, opcodeWord } = instruction.operation;
  const here = explicit.filter(
    (each) => instruction.operation.spanOf(each).start !== opcodeWord.start && covers(instruction.range(each), column),
  );
  return here.find(isRegisterOperand) ?? here.at(-1);
}

export function covers({ start, end }: Range, column: number): boolean {
  return start.character <= column && column <= end.character;
}

export function blockAt(fn: MachineFunction, line: number): MachineBasicBlock | undefined {
  const index = firstFrom(fn.blocks, line + 1) - 1;
  // The entry block may be named for a label below the function's own.
  if (fn.info.isAssembly) return fn.blocks[Math.max(0, index)];
  return line < asMir(fn).body.end ? fn.blocks[index] : undefined;
}

/** A cursor just after a span still counts as on it, unless another starts there. */
export function spanAt<T extends Span>(spans: readonly T[], column: number): T | undefined {
  return spans.find(({ start, end }) => start <= column && column < end) ?? spans.find(({ end }) => end === column);
}

/** The same for an instruction's operands or memory operands. */
export function partAt<T extends OperandSpan>(
  operation: ParsedInstr,
  parts: readonly T[],
  column: number,
): T | undefined {
  return spanAt(
    parts.map((part) => ({ ...operation.spanOf(part), part })),
    column,
  )?.part;
}

export function statementsOn(fn: MachineFunction, line: number): readonly Statement[] {
  return fn.info.isAssembly || line < asMir(fn).body.start
    ? []
    : (asMir(fn).bodyLines[line - asMir(fn).body.start]?.statements ?? []);
}

/** Those on the lines from `first` up to, but without, `end`. */
export function instructionsBetween(fn: MachineFunction, first: number, end: number): readonly MachineInstr[] {
  return fn.instructions.slice(firstFrom(fn.instructions, first), firstFrom(fn.instructions, end));
}

/** Of a half-typed instruction too. */
export function operandsOf(operation: ParsedInstr): readonly MachineOperand[] {
  return (operation.partial ?? operation).operands;
}

/** Of a half-typed instruction too. */
export function opcodeOf(operation: ParsedInstr): Opcode | undefined {
  return (operation.partial ?? operation).opcode;
}

/** The explicit operands with their positions in the opcode's description, as far as those are certain. */
export function numberedOperands(operation: ParsedInstr): [position: number, operand: MachineOperand][] {
  const defCount = opcodeOf(operation)?.defCount ?? 0;
  const numbered: [number, MachineOperand][] = [];
  let [position, end] = [0, operation.opcodeWord.end];
  for (const operand of operandsOf(operation)) {
    const span = operation.spanOf(operand);
    if (span.start > operation.opcodeWord.start) {
      // An operand that could not be read is missing from the list.
      if (operation.isBroken && !/^\s*,?\s*$/.test(withoutComments(operation.text.slice(end, span.start)))) break;
      end = span.end;
      // People type the results last.
      if (!isRegisterOperand(operand) || !operand.isDef) position = Math.max(position, defCount);
    }
    if (!isRegisterOperand(operand) || !operand.isImplicit) numbered.push([position++, operand]);
  }
  return numbered;
}

/** At most `count` of the items, which are in the order of their lines, around one line. */
export function nearest<T>(
  items: readonly T[],
  lineOf: (item: T) => number,
  line: number,
  count: number,
): readonly T[] {
  if (items.length <= count) return items;
  const here = items.findLastIndex((item) => lineOf(item) < line) + 1;
  const first = Math.max(0, Math.min(here - (count >> 1), items.length - count));
  return items.slice(first, first + count);
}

function withoutComments(text: string): string {
  return text.replaceAll(/\/\*.*?\*\//g, '');
}
