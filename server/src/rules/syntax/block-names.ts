// The IR names in `bb.1.name` and `%bb.1.name`, and a label's attributes.
import type { Fix } from '../../fixes/fix.ts';
import { replaceSpan } from '../../frontend/mir/lines.ts';
import type { MachineBasicBlock } from '../../mir/machine-function.ts';
import { localNamesOf } from '../../ir/module.ts';
import { rangeOn, type Span, type Word } from '../../text/source.ts';
import type { BlockReference } from '../../mir/operand.ts';
import { spanOfReference, type ParsedInstr } from '../../mir/parsed-instr.ts';
import { eachBlock } from '../block-check.ts';
import { didYouMean, nearestNames } from '../nearest.ts';
import type { FunctionContext, FunctionCheck } from '../rule.ts';
import { writing } from './header-rule.ts';
import { LINE_RULES } from './line-errors.ts';
import { undefinedIrName } from './references.ts';
import { asMir } from '../../frontend/mir/mir-function.ts';

const ATTRIBUTES = `machine-block-address-taken ir-block-address-taken landing-pad inlineasm-br-indirect-target
  ehfunclet-entry ehscope-entry align bbsections bb_id call-frame-size`.split(/\s+/);

export const blockNames: FunctionCheck = {
  rules: [undefinedIrName, LINE_RULES['syntax-error']],
  run: eachBlock((context, block) => {
    if (asMir(context.fn).reader.dialect.percentRegisters) return;
    checkLabel(context, block);
    for (const { line, item } of block.successorLists)
      for (const entry of item.entries) checkReference(context, line, entry.block);
    for (const { line, operation } of block.terminatorsAndRefs)
      for (const reference of operation.blocks) checkReference(context, line, reference, operation);
  }),
};

function checkLabel(context: FunctionContext, { label, line }: MachineBasicBlock): void {
  const { ir, hasIr } = context;
  const { irName, attributes } = label ?? {};
  // Nearly every label has only its IR block, which the pattern would be slow to find harmless.
  if (attributes && !/^%ir-block\.[\w.$-]+$/.test(attributes.text)) checkAttributes(context, line, attributes);
  if (!irName || (hasIr && !ir) || localNamesOf(ir).blocks.has(irName.text)) return;
  const names = nearestNames(irName.text, localNamesOf(ir).blocks.keys());
  const range = rangeOn(line, irName);
  context.report(undefinedIrName, {
    range,
    message: hasIr
      ? `The IR function has no block '${irName.text}'${didYouMean(names)}`
      : `This file has no IR to define the block '${irName.text}'`,
    fixes: [...names.map((name) => writing(range, name)), droppingName(line, irName)],
  });
}

function checkAttributes(context: FunctionContext, line: number, attributes: Word): void {
  for (const found of attributes.text.matchAll(/(?<=(?:^|,)\s*)[a-z][\w-]*/g)) {
    if (ATTRIBUTES.includes(found[0])) continue;
    const start = attributes.start + found.index;
    const range = rangeOn(line, { start, end: start + found[0].length });
    const names = nearestNames(found[0], ATTRIBUTES);
    const message = `A block has no attribute '${found[0]}'${didYouMean(names)}`;
    context.report(LINE_RULES['syntax-error'], { range, message, fixes: names.map((name) => writing(range, name)) });
  }
}

function checkReference(
  context: FunctionContext,
  line: number,
  { irName, number }: BlockReference,
  operation?: ParsedInstr,
): void {
  const label = irName && context.fn.blockByNumber.get(number)?.label;
  // Such a label takes its name from the IR block that it points to.
  if (!label || label.irName?.text === irName.text || label.attributes?.text.includes('%ir-block')) return;
  if (label.irName && !localNamesOf(context.ir).blocks.has(label.irName.text)) return;
  const span = spanOfReference(irName, operation);
  context.report(undefinedIrName, {
    range: rangeOn(line, span),
    message: `bb.${number} has ${label.irName ? `the name '${label.irName.text}'` : 'no name'}`,
    fixes: [droppingName(line, span)],
  });
}

function droppingName(line: number, { start, end }: Span): Fix {
  return {
    title: 'Remove the name',
    isIndependent: true,
    edits: () => [replaceSpan(line, { start: start - 1, end }, '')],
  };
}
