// Hovers on assembly: in a file of its own, and in the string of an INLINEASM.
import type { InstrPart } from '../../mir/operand.ts';
import { AsmFunction } from '../../frontend/asm/build.ts';
import type { ExpandedFile } from '../../frontend/asm/expander.ts';
import { lineOf } from '../../frontend/asm/statement.ts';
import { inAssemblyTerms } from '../../frontend/asm/style.ts';
import { ExpandedFunction } from '../../mir/expanded-function.ts';
import { expandedContext } from '../../rules/inline-asm.ts';
import { counted } from '../../support/wording.ts';
import { hex } from '../../target/immediates/named-numbers.ts';
import { rangeOn, shiftRange, type Position } from '../../text/source.ts';
import type { MirDocument } from '../../workspace/document.ts';
import { assemblyOf, covers, cursorAt, instructionsBetween, opcodeOf, operandAt, type Cursor } from '../cursor.ts';
import { describeBlock } from '../hover/block.ts';
import { describeImmediate } from '../hover/immediate.ts';
import type { Hover } from '../hover/index.ts';
import { describeOpcode } from '../hover/opcode.ts';
import { describePhysical, describeVirtual } from '../hover/register.ts';
import { describeProtection } from '../hover/wait.ts';
import { meaningsOf } from '../immediates.ts';
import { bulleted, code, paragraphs, sections } from '../markdown.ts';
import { physicalAt } from '../physical-register.ts';
import { nameAt, type AsmName } from './names.ts';

export function hoverInAssembly(document: MirDocument, position: Position): Hover | undefined {
  const cursor = cursorAt(document, position);
  const name = nameAt(document, position);
  const own = cursor && hoverOnInstruction(document, cursor, cursor);
  if (!name) return own;
  // In `v[name]` the register is of interest too.
  const register = cursor?.operand?.kind === 'physical' ? own?.markdown : undefined;
  const parts = [describeName(assemblyOf(document)!, name, cursor, position.line), register];
  return { range: rangeOn(position.line, name.word), markdown: sections(...parts) };
}

/** Undefined outside the instructions of an INLINEASM's string. */
export function hoverInString(document: MirDocument, position: Position): Hover | undefined {
  const outer = cursorAt(document, position);
  if (!outer?.instruction?.opcode.isInlineAsm || outer.operand?.kind !== 'symbol') return undefined;
  const context = expandedContext(outer.context);
  const { fn } = context;
  const { line, column } = outer;
  if (!(fn instanceof ExpandedFunction)) return undefined;
  const instruction = instructionsBetween(fn, line, line + 1).find(
    (each) => fn.isInString(each) && !each.opcode.isBundle && covers(each.range(each.operation), column),
  );
  if (!instruction) return undefined;
  const cursor = { ...outer, context, block: instruction.block, instruction, operand: operandAt(instruction, column) };
  return hoverOnInstruction(document, cursor, outer);
}

/** `written` is the cursor in the function as the file has it. */
function hoverOnInstruction(document: MirDocument, cursor: Cursor, written: Cursor): Hover | undefined {
  const { instruction, operand, context, placed } = cursor;
  const opcode = instruction && opcodeOf(instruction.operation);
  if (!instruction || !opcode) return undefined;
  const { operation } = instruction;
  const { fn } = context;
  const spelt = (markdown: string): string =>
    fn instanceof AsmFunction ? inAssemblyTerms(markdown, fn.asmOrigin.assembler) : markdown;
  const at = (part: InstrPart, markdown: string): Hover | undefined =>
    markdown ? { range: shiftRange(instruction.range(part), placed.start), markdown } : undefined;
  const use = physicalAt(cursor);
  if (use) return at(use.span, spelt(describePhysical(cursor, use)));
  if (operand?.kind === 'virtual') return at(operand, describeVirtual(written, operand.name));
  const protection = spelt(describeProtection(cursor, instruction));
  if (operand?.kind === 'immediate')
    return at(operand, paragraphs(spelt(describeImmediate(document, cursor, operation, operand)), protection));
  if (!covers(instruction.range(), cursor.column)) return undefined;
  const [meaning] = protection ? meaningsOf(document, context, operation).values() : [];
  const wait = paragraphs(meaning && `**${code(meaning.text)}**`, protection);
  return at(operation.opcodeWord, sections(wait, describeOpcode(opcode, operation, context)));
}

function describeName(file: ExpandedFile, name: AsmName, cursor: Cursor | undefined, line: number): string {
  const { kind, word, definition, index } = name;
  const { source } = definition;
  const where = `${source.file === undefined ? 'Line' : `${code(source.file.split(/[/\\]/).at(-1)!)}, line`} ${source.line + 1}`;
  const defined = `${where}: ${code(source.text)}`;
  if (kind === 'symbol') {
    const value = file.symbols.at(index)(word.text);
    const shown = value === undefined ? 'no known value' : `${value} (${code(hex(BigInt.asUintN(64, BigInt(value))))})`;
    return paragraphs(`**${code(word.text)}** · ${shown}`, defined);
  }
  if (kind === 'macro') {
    const made = file.statements.filter(
      (each) => each.kind === 'instruction' && each.expansion && lineOf(each) === line,
    );
    const title = `Here it gives ${counted(made.length, 'instruction')}:`;
    return paragraphs(
      `**${code(word.text)}** · macro`,
      defined,
      bulleted(title, made, ({ text }) => code(text), 16),
    );
  }
  const fn = cursor?.context.fn;
  const block = fn?.blocks.find((each) => cursor!.placed.start + each.line === lineOf(definition));
  return block ? describeBlock(fn!, block) : paragraphs(`**${code(word.text)}** · label`, defined);
}
