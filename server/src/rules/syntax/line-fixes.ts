// The fixes for what reading a function found.
import { type Fix, buildFix } from '../../fixes/fix.ts';
import { unusedBlockNumber } from '../../fixes/split-edge.ts';
import { deleteStatement, indentOf, insertLinesAbove, deleteLine, replaceSpan } from '../../frontend/mir/lines.ts';
import { firstFrom, type MachineBasicBlock, type Located, type MachineFunction } from '../../mir/machine-function.ts';
import { isRegisterOperand } from '../../mir/operand.ts';
import type { Target } from '../../target/target.ts';
import type { LineError } from '../../mir/statements.ts';
import { didYouMean } from '../nearest.ts';
import { opcodeSuggestions, reasonForNoRegister, registerSuggestions } from './suggestions.ts';
import { asMir } from '../../frontend/mir/mir-function.ts';

export interface Advice {
  /** Continues the error's message. */
  readonly addition: string;
  readonly fixes: readonly Fix[];
  readonly isLikelyTypo?: boolean;
}

export function adviceOn(error: Located<LineError>, fn: MachineFunction, target: Target): Advice {
  const { line, item } = error;
  const written = fn.lines[line]!.slice(item.start, item.end);
  const choosing = (texts: readonly string[], reason = ''): Advice => ({
    addition: reason + didYouMean(texts),
    isLikelyTypo: texts.length > 0,
    fixes: texts.map((text) => replacing(error, text)),
  });
  if (item.code === 'unknown-opcode') return choosing(opcodeSuggestions(written, explicitCountOn(line, fn), target));
  if (item.code === 'unknown-register') {
    const name = written.slice(1);
    return choosing(
      registerSuggestions(name, target.isa).map((each) => `$${each}`),
      reasonForNoRegister(name),
    );
  }
  return {
    addition: '',
    fixes: item.replacement === undefined ? layoutFixes(error, fn) : [replacing(error, item.replacement)],
  };
}

function replacing({ line, item }: Located<LineError>, text: string): Fix {
  const title = text === '' ? 'Remove it' : `${item.start === item.end ? 'Insert' : 'Write'} '${text.trim()}'`;
  return { title, isIndependent: true, edits: () => [replaceSpan(line, item, text)] };
}

function explicitCountOn(line: number, fn: MachineFunction): number {
  const operation = asMir(fn).bodyLines[line - asMir(fn).body.start]!.statements.find(
    (statement) => statement.kind === 'operation',
  );
  return (
    operation?.partial?.operands.filter((operand) => !isRegisterOperand(operand) || !operand.isImplicit).length ?? 0
  );
}

function layoutFixes({ line, item }: Located<LineError>, fn: MachineFunction): Fix[] {
  const block = blockAt(fn, line);
  const statement = asMir(fn).bodyLines[line - asMir(fn).body.start]!.statements.find(
    ({ start }) => start === item.start,
  );
  if (!block) return [];
  if (item.code === 'undefined-block')
    return [creatingBlock(fn, parseInt(fn.lines[line]!.slice(item.start + '%bb.'.length)))];
  if (item.code === 'duplicate-block') return [renumbering(fn, block)];
  if (statement?.kind === 'bundle-end')
    return [{ title: "Remove the '}'", edits: () => [deleteStatement(fn, line, item)] }];
  if (item.code !== 'syntax-error' || statement?.end !== item.end) return [];
  if (!block.label) {
    const edits: Fix['edits'] = () => [insertLinesAbove(line, [`${smallestIndent(fn)}bb.${unusedBlockNumber(fn)}:`])];
    return [{ title: 'Add a label', edits }];
  }
  const first = block.instructions[0]?.line ?? line;
  if ((statement.kind !== 'liveins' && statement.kind !== 'successors') || first === block.line || first >= line)
    return [];
  const edits: Fix['edits'] = () => [insertLinesAbove(first, [fn.lines[line]!]), deleteLine(fn, line)];
  return [{ title: 'Move it above the first instruction', edits }];
}

function blockAt({ blocks }: MachineFunction, line: number): MachineBasicBlock | undefined {
  return blocks[firstFrom(blocks, line + 1) - 1] ?? blocks[0];
}

function creatingBlock(fn: MachineFunction, number: number): Fix {
  return buildFix(`Add an empty bb.${number} at the end`, (fix) =>
    fix.inBlock(fn, fn.blocks.at(-1)!).addBlock({ number }),
  );
}

function renumbering(fn: MachineFunction, { label, line }: MachineBasicBlock): Fix {
  const span = { start: label!.start, end: label!.irName ? label!.irName.start - 1 : label!.end };
  return { title: 'Give it an unused number', edits: () => [replaceSpan(line, span, `bb.${unusedBlockNumber(fn)}`)] };
}

/** The first line of a YAML block sets the indentation that no later one may fall below. */
function smallestIndent(fn: MachineFunction): string {
  return fn.blocks.map(({ line }) => indentOf(fn, line)).reduce((a, b) => (b.length < a.length ? b : a));
}
