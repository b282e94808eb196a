import { scalarAt } from '../../frontend/mir/header.ts';
import { rangeOn, type Position, type Range, type Span } from '../../text/source.ts';
import type { MirDocument } from '../../workspace/document.ts';
import { cursorAt, opcodeOf, spanAt, type Cursor } from '../cursor.ts';
import { code, paragraphs, sections } from '../markdown.ts';
import { declarationOf, moduleWith, namesAt, type Named } from '../mentions.ts';
import { definitionsOfName } from '../navigation.ts';
import { physicalAt } from '../physical-register.ts';
import { describeBlock } from './block.ts';
import { hoverInCheckLine } from './check-line.ts';
import { describeImmediate } from './immediate.ts';
import { describeOpcode } from './opcode.ts';
import { describePhysical, describeSlot, describeVirtual } from './register.ts';
import { describeProtection } from './wait.ts';
import { asMir } from '../../frontend/mir/mir-function.ts';

export interface Hover {
  readonly range: Range;
  readonly markdown: string;
}

export function hover(document: MirDocument, position: Position): Hover | undefined {
  const cursor = cursorAt(document, position);
  const at = (span: Span, markdown: string | undefined): Hover | undefined =>
    markdown ? { range: rangeOn(position.line, span), markdown } : undefined;
  const inCheck = hoverInCheckLine(document, position);
  if (inCheck) return at(inCheck.span, inCheck.markdown);
  const use = cursor && physicalAt(cursor);
  if (use) return at(use.span, describePhysical(cursor, use));
  const [named] = namesAt(document, position);
  if (named) return at(named.mention, describeName(document, cursor, named));
  if (!cursor?.instruction) return undefined;

  const { instruction, operand, context } = cursor;
  const { operation } = instruction;
  if (operand?.kind === 'immediate' || operand?.kind === 'mnemonic') {
    const meaning = describeImmediate(document, cursor, operation, operand);
    return at(operation.spanOf(operand), paragraphs(meaning, describeProtection(cursor, instruction)));
  }
  // On its flags, subregister or class.
  if (operand?.kind === 'virtual') return at(operation.spanOf(operand), describeVirtual(cursor, operand.name));
  if (operand) return at(operation.spanOf(operand), describeSlot(cursor));
  const opcode = opcodeOf(operation);
  if (!opcode || !spanAt([operation.opcodeWord], cursor.column)) return undefined;
  const parts = [describeProtection(cursor, instruction), describeOpcode(opcode, operation, context)];
  return at(operation.opcodeWord, sections(...parts));
}

function describeName(document: MirDocument, cursor: Cursor | undefined, named: Named): string | undefined {
  const { kind, text, line } = named.mention;
  if (kind === 'ir' || kind === 'global') {
    const module = moduleWith(document, named.mention);
    const definition = module && definitionsOfName(document, named, module).find((each) => each.line !== line);
    return definition && `Line ${definition.line + 1}: ${code(module.lines[definition.line - module.start]!)}`;
  }
  if (!cursor) return undefined;
  const { fn } = cursor.context;
  if (kind === 'virtual') return describeVirtual(cursor, text);
  if (kind === 'block') {
    const block = cursor.statement?.kind === 'label' ? cursor.block : fn.blockByNumber.get(Number(text));
    return block && describeBlock(fn, block);
  }
  const row = declarationOf(asMir(fn), kind, text);
  const facts = ['name', 'type', 'size', 'offset', 'alignment', 'stack-id', 'value'].flatMap((key) => {
    const value = scalarAt(row, key)?.value;
    return value && value !== 'default' ? [`${key} ${code(value)}`] : [];
  });
  return row && [`**${code(`%${kind}.${text}`)}**`, facts.join(', ')].filter(Boolean).join(' · ');
}
