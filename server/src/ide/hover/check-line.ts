// Hovers on the MIR inside a CHECK line.
import { asMir } from '../../frontend/mir/mir-function.ts';
import type { FunctionContext } from '../../rules/rule.ts';
import type { Position, Span } from '../../text/source.ts';
import type { MirDocument, PlacedFunction } from '../../workspace/document.ts';
import { withOwners } from '../../workspace/lit/owners.ts';
import { opcodeOf, operandsOf, partAt, spanAt, type Cursor } from '../cursor.ts';
import { describeImmediate } from './immediate.ts';
import { describeOpcode } from './opcode.ts';
import { describeRegister } from './register.ts';

const NOT_MIR = /\{\{.*?\}\}|\[\[.*?\]\](?!\])/g;
const LONGEST_LINE = 2000;

export function hoverInCheckLine(
  document: MirDocument,
  position: Position,
): { span: Span; markdown: string } | undefined {
  const { line, character: column } = position;
  const text = document.source.list.at(line) ?? '';
  const { functions, runComments } = document.outline;
  if (runComments.length === 0) return undefined;
  if (!/[#;].*:/.test(text.slice(0, Math.min(column, LONGEST_LINE))) || text.length > LONGEST_LINE) return undefined;
  const check = withOwners(document.lit.checks, functions).find((each) => each.line === line);
  const placed = check?.owner ?? functions[0];
  if (!check || !placed || column < check.directive.column) return undefined;

  const context = contextFor(document, placed, check.directive.prefix);
  // A regex or a variable stands for one operand, or for nothing. Every column stays.
  const pattern = check.directive.pattern.replace(NOT_MIR, (found: string, at: number, all: string) =>
    (/(?:^|[ ,])$/.test(all.slice(0, at)) && !/^\{\{[\^$ ]*\}\}$/.test(found) ? '%0' : '').padEnd(found.length),
  );
  const [operation] = asMir(context.fn).reader.read(' '.repeat(check.directive.column) + pattern).statements;
  if (operation?.kind !== 'operation') return undefined;
  const opcode = opcodeOf(operation);
  if (opcode && spanAt([operation.opcodeWord], column))
    return { span: operation.opcodeWord, markdown: describeOpcode(opcode, operation, context) };
  const operand = partAt(operation, operandsOf(operation), column);
  if (operand?.kind === 'physical')
    return {
      span: operation.spanOf(operand.nameSpan),
      markdown: describeRegister(context.target.isa, operand.register),
    };
  if (operand?.kind !== 'immediate' && operand?.kind !== 'mnemonic') return undefined;
  const nowhere = { block: undefined, instruction: undefined };
  const cursor: Cursor = {
    placed,
    context,
    line: line - placed.start,
    column,
    statement: operation,
    operand,
    ...nowhere,
  };
  return { span: operation.spanOf(operand), markdown: describeImmediate(document, cursor, operation, operand) };
}

/** For the GPUs of the RUN lines that have the prefix. */
function contextFor(document: MirDocument, placed: PlacedFunction, prefix: string): FunctionContext {
  const context = document.contextOf(placed);
  const lines = document.lit.test.fileChecks
    .filter(({ prefixes }) => prefixes.some(({ text }) => text === prefix))
    .flatMap(({ pipe }) => pipe.map(({ words }) => words[0]!.line));
  const subtargets = context.subtargets.filter(({ commands }) => commands.some(({ line }) => lines.includes(line)));
  return subtargets.length > 0 ? { ...context.on(subtargets[0]!), subtargets } : context;
}
