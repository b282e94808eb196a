import { blockEndOf, wrongEdgesOf, targetOf } from '../../../analysis/block-end.ts';
import { setSuccessors, writeSuccessors } from '../../../fixes/block-lists.ts';
import type { Fix } from '../../../fixes/fix.ts';
import type { MachineBasicBlock } from '../../../mir/machine-function.ts';
import { spanOfReference } from '../../../mir/parsed-instr.ts';
import { rangeOn, type Range } from '../../../text/source.ts';
import { eachBlock } from '../../block-check.ts';
import { defineRule } from '../../define.ts';
import type { FunctionContext, FunctionCheck } from '../../rule.ts';
import { listOf } from '../../../support/wording.ts';
import { nonTerminatorsOf } from './terminators.ts';

const SOURCE = 'MachineVerifier::visitMachineBasicBlockBefore';

const missingSuccessor = defineRule({
  code: 'verify/missing-successor',
  explanation:
    'A `successors:` line must list every branch target, and the next block after a lone conditional branch. Where ' +
    'llc does not understand the terminators, as with `SI_IF`, `SI_LOOP` and `G_BR`, it is a warning. The fix adds them.',
  source: SOURCE,
  needs: ['whole-function', 'verifier'],
});

const extraSuccessor = defineRule({
  code: 'verify/extra-successor',
  explanation:
    'A block lists a successor that it neither branches nor falls to. The fix removes it, with its PHI inputs.',
  source: SOURCE,
  needs: ['whole-function', 'verifier'],
});

const duplicateSuccessor = defineRule({
  code: 'verify/duplicate-successor',
  explanation: 'A block lists one successor twice. The fix keeps the first.',
  source: SOURCE,
  needs: ['verifier'],
});

const checkBlocks = eachBlock((context, block) => {
  const { fn } = context;
  const end = blockEndOf(fn, block);
  if (block.successors.length === 0 && !end.tail.some(({ operation }) => operation.blocks.length > 0)) return;
  if (block.isBroken || block.hasUnknownEdges || end.dead.length > 0 || nonTerminatorsOf(end).length > 0) return;
  if (end.tail.every(({ operation }) => operation.blocks.every(({ number }) => fn.blockByNumber.has(number)))) {
    checkDuplicates(context, block);
    checkAgainstBranches(context, block);
  }
});

export const successorLists: FunctionCheck = {
  rules: [missingSuccessor, extraSuccessor, duplicateSuccessor],
  run(context) {
    const { fn } = context;
    if (!fn.hasUnknownEdges || fn.blocks.every(({ number }) => number >= 0)) checkBlocks(context);
  },
};

function checkDuplicates(context: FunctionContext, block: MachineBasicBlock): void {
  const listed = new Set<number>();
  for (const { line, item } of block.successorLists) {
    for (const entry of item.entries) {
      if (listed.size < listed.add(entry.block.number).size) continue;
      return context.report(duplicateSuccessor, {
        range: rangeOn(line, entry),
        message: `bb.${entry.block.number} is listed twice as a successor of ${block.name}`,
        fixes: [{ title: 'Remove the repeat', edits: () => setSuccessors(context.fn, block, block.successors) }],
      });
    }
  }
}

function checkAgainstBranches(context: FunctionContext, block: MachineBasicBlock): void {
  const { fn } = context;
  const { missing, extra } = wrongEdgesOf(fn, block);
  if (missing.length + extra.length === 0) return;
  const { branches, tail } = blockEndOf(fn, block);
  // A branch with no block to go to is a fault of its operand.
  if ([branches?.conditional, branches?.unconditional].some((branch) => branch && !targetOf(fn, branch))) return;
  const names = (blocks: readonly MachineBasicBlock[]): string => listOf(blocks.map(({ name }) => name));
  const [list] = block.successorLists;
  const wanted = [...block.successors.filter((other) => !extra.includes(other)), ...missing];
  const fixes = (title: string): Fix[] => [{ title, edits: () => writeSuccessors(fn, block, wanted) }];

  if (missing.length > 0 && list) {
    const branch = tail.find((each) => targetOf(fn, each) === missing[0]);
    const instead = extra.length > 0 ? `; they name ${names(extra)} instead` : '';
    context.report(missingSuccessor, {
      range: rangeOn(list.line, list.item),
      severity: branches ? 'error' : 'warning',
      message: `${block.name} can continue to ${names(missing)}, but its successors do not say so${instead}`,
      related: [
        { range: (branch ?? tail.at(-1)!).range(), message: branch ? 'It branches here' : 'It falls through here' },
      ],
      fixes: fixes(
        extra.length > 0 ? `Replace ${names(extra)} with ${names(missing)}` : `Add ${names(missing)} to the successors`,
      ),
    });
  } else if (extra.length > 0) {
    const cause = list ? 'is listed as a successor' : 'is named here, which makes it an inferred successor';
    context.report(extraSuccessor, {
      range: mentionOf(block, extra[0]!),
      message: `${extra[0]!.name} ${cause}, but ${block.name} neither branches nor falls to it`,
      fixes: fixes(list ? `Remove ${names(extra)} from the successors` : 'Write the successors out'),
    });
  }
}

function mentionOf(block: MachineBasicBlock, successor: MachineBasicBlock): Range {
  const mentions = [
    ...block.successorLists.flatMap(({ line, item }) =>
      item.entries.map((entry) => ({ line, reference: entry.block, operation: undefined })),
    ),
    ...block.instructions
      .filter(({ operation }) => operation.blocks.length > 0)
      .flatMap(({ line, operation }) => operation.blocks.map((reference) => ({ line, reference, operation }))),
  ];
  const found = mentions.find(({ reference }) => reference.number === successor.number);
  return found ? rangeOn(found.line, spanOfReference(found.reference, found.operation)) : block.range;
}
