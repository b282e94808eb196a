// Positions and pixels each have a done bit, which the last export of the group must carry on every path.
import { exportsOf, exportTargetOf, type ExportKind } from '../../analysis/exports.ts';
import { groupBy } from '../../analysis/group-by.ts';
import { closure } from '../../analysis/traversal.ts';
import { replaceSpan } from '../../edits/lines.ts';
import { isEntryFunction } from '../../ir/calling-convention.ts';
import type { Block, Instruction } from '../../ir/machine-function.ts';
import type { TextEdit } from '../../syntax/source.ts';
import type { Finding, FunctionCheck, FunctionContext, Rule } from '../rule.ts';

const SOURCE = "AMD's RDNA 3.5 instruction set manual, on exports";

const afterDone: Rule = {
  code: 'export/export-after-done',
  severity: 'warning',
  explanation:
    'On some path an export follows the done export of its group: the positions, or the colours and depth. ' +
    "Within a block, the fix moves done to the group's last export.",
  source: SOURCE,
  certainty: 'documented',
  example: {
    mcpu: 'gfx900',
    body: `
      EXP_DONE 0, $vgpr0, $vgpr1, $vgpr2, $vgpr3, 1, 0, 15, implicit $exec
      EXP 8, $vgpr4, $vgpr4, $vgpr4, $vgpr4, 1, 0, 1, implicit $exec
      S_ENDPGM 0`,
  },
};

const missingDone: Rule = {
  code: 'export/export-missing-done',
  severity: 'warning',
  explanation:
    'A path to S_ENDPGM exports positions, or colours and depth, and marks none of them done, so the GPU keeps ' +
    'waiting for more. The fix makes the last one EXP_DONE.',
  source: SOURCE,
  certainty: 'documented',
  example: {
    mcpu: 'gfx900',
    body: `
      EXP 0, $vgpr0, $vgpr1, $vgpr2, $vgpr3, 1, 0, 15, implicit $exec
      S_ENDPGM 0`,
  },
};

/** One group's exports, by block. */
type Exports = ReadonlyMap<Block, readonly Instruction[]>;
/** Whether paths are followed through a block. */
type Passage = (block: Block) => boolean;

export const doneCheck: FunctionCheck = {
  rules: [afterDone, missingDone],
  run(context) {
    for (const kind of ['position', 'pixel'] as const) {
      // A row export is done once for each row.
      const own = exportsOf(context.fn).filter(({ operation }) => exportTargetOf(operation)?.kind === kind);
      if (own.length === 0 || own.some(({ opcode }) => opcode.name.includes('ROW'))) continue;
      const exports = groupBy(own, ({ block }) => block);
      reportOnPaths(context, afterDone, (passes) => findAfterDone(exports, kind, passes));
      if (!isFragment(context))
        reportOnPaths(context, missingDone, (passes) => findMissingDone(context, exports, kind, passes));
    }
  },
};

/** A finding that needs a path through a flow block is only likely, since that path may never run. */
function reportOnPaths(
  context: FunctionContext,
  rule: Rule,
  find: (passes: Passage) => Map<Instruction, Finding>,
): void {
  const all = find(() => true);
  const certain = all.size > 0 ? find((block) => !isFlowBlock(block)) : all;
  for (const [instruction, finding] of all) {
    const message = `${String(finding.message)}, unless the branch conditions rule that path out`;
    context.report(rule, certain.get(instruction) ?? { ...finding, message, severity: 'info', fixes: [] });
  }
}

/** llc turns an if-else into two ifs, joined by a block that branches on which way was taken. */
function isFlowBlock({ predecessors, successors }: Block): boolean {
  const isBypass = (from: Block): boolean => from.successors.length > 1;
  return predecessors.length > 1 && successors.length > 1 && predecessors.some(isBypass);
}

/** The test of a pass, with no shader around it, uses an export only to keep values alive. */
function isFragment({ ir, compilations }: FunctionContext): boolean {
  const runsPass = compilations.some(({ commands }) =>
    commands.some(({ passes, startAfter }) => startAfter !== undefined || passes.some((pass) => pass !== 'none')),
  );
  return runsPass && !isEntryFunction(ir);
}

function findAfterDone(exports: Exports, kind: ExportKind, passes: Passage): Map<Instruction, Finding> {
  const doneAbove = new Map<Block, Instruction>();
  const spread = (from: Block, done: Instruction | undefined): void => {
    for (const next of from.successors) if (done && !doneAbove.has(next)) doneAbove.set(next, done);
  };
  for (const [block, own] of exports) spread(block, own.findLast(isDone));
  for (const [block, done] of doneAbove) if (passes(block)) spread(block, done);

  const findings = new Map<Instruction, Finding>();
  for (const [block, own] of exports) {
    let done = doneAbove.get(block);
    const moveDone = (): TextEdit[] => own.flatMap((each) => setDone(each, each === own.at(-1)));
    const fixes = done ? [] : [{ title: `Move done to the last ${kind} export`, edits: moveDone }];
    for (const instruction of own) {
      if (done) {
        const where =
          fixes.length > 0 || (done.block === block && done.index < instruction.index)
            ? ''
            : ` on a path from ${done.block.name}`;
        findings.set(instruction, {
          range: instruction.range(),
          message: `This ${kind} export follows the one marked done${where}`,
          related: [{ range: done.range(), message: `The ${kind} exports are done here` }],
          fixes,
        });
      }
      if (isDone(instruction)) done = instruction;
    }
  }
  return findings;
}

function findMissingDone(
  { fn }: FunctionContext,
  exports: Exports,
  kind: ExportKind,
  passes: Passage,
): Map<Instruction, Finding> {
  const mayBeDone = (block: Block): boolean => exports.get(block)?.some(isDone) || block.instructions.some(mayExport);
  const open = closure(fn.blocks.slice(0, 1), (block) => (passes(block) && !mayBeDone(block) ? block.successors : []));
  const ends = fn.blocks.filter(({ instructions }) => instructions.some(({ opcode }) => opcode.name === 'S_ENDPGM'));
  const isQuiet = (block: Block): boolean => !exports.has(block) && !mayBeDone(block) && passes(block);
  const ending = closure(ends, (block) => (isQuiet(block) ? block.predecessors : []));
  const exportsAgain = closure(
    [...exports.keys()].flatMap(({ predecessors }) => predecessors),
    (block) => block.predecessors,
  );

  const findings = new Map<Instruction, Finding>();
  for (const [block, own] of exports) {
    if (!open.has(block) || !ending.has(block) || mayBeDone(block)) continue;
    const last = own.at(-1)!;
    findings.set(last, {
      range: last.range(),
      message: `This is the last ${kind} export on a path to S_ENDPGM, and none is marked done`,
      fixes: exportsAgain.has(block) ? [] : [{ title: 'Mark it done', edits: () => setDone(last, true) }],
    });
  }
  return findings;
}

function mayExport({ opcode, operation }: Instruction): boolean {
  return operation.isBroken || opcode.isCall || (opcode.isInlineAsm && /\bexp(?:ort)?\s/i.test(operation.text));
}

function isDone({ opcode }: Instruction): boolean {
  return opcode.name === 'EXP_DONE';
}

function setDone(instruction: Instruction, done: boolean): TextEdit[] {
  if (isDone(instruction) === done) return [];
  return [replaceSpan(instruction.line, instruction.operation.opcodeWord, done ? 'EXP_DONE' : 'EXP')];
}
