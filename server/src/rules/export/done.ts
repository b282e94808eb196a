// Positions and pixels each have a done bit, which the last export of the group must carry on every path.
import { exportsOf, exportTargetOf } from '../../analysis/exports.ts';
import { oncePerBlock, startAt, walkPaths } from '../../analysis/path-walk.ts';
import { buildFix, type BuildFix, type FixBuilder } from '../../fixes/fix.ts';
import { groupBy } from '../../support/group-by.ts';
import { closure } from '../../analysis/traversal.ts';
import { callingConventionOf } from '../../mir/calling-convention.ts';
import type { MachineBasicBlock, MachineInstr, MachineFunction } from '../../mir/machine-function.ts';
import { isPassTest } from '../../mir/pass-test.ts';
import type { ExportKind } from '../../target/export-targets.ts';
import { oneOf } from '../../target/names.ts';
import { defineRule } from '../define.ts';
import type { FunctionCheck, FunctionContext } from '../rule.ts';

const SOURCE = "AMD's RDNA 3.5 instruction set manual, on exports";

const afterDone = defineRule({
  code: 'export/export-after-done',
  explanation:
    'On some path an export follows the done export of its group: the positions, or the colours and depth. ' +
    "Within a block, the fix moves done to the group's last export.",
  source: SOURCE,
  certainty: 'documented',
});

const missingDone = defineRule({
  code: 'export/export-missing-done',
  explanation:
    'A path to S_ENDPGM exports positions, or colours and depth, and marks none of them done, so the GPU keeps ' +
    'waiting for more. The fix makes the last one EXP_DONE.',
  source: SOURCE,
  certainty: 'documented',
  needs: ['whole-function'],
});

/**
 * llc lays an if-else out as two ifs in a row, so a shader with a done export in each arm has paths through
 * both and through neither, which never run. A finding that such a path could explain is only an info.
 */
const UNLESS = ', unless the branch conditions rule that path out';

/** The exports that share a done bit, and how paths lead around them. */
interface Group {
  readonly kind: ExportKind;
  readonly exports: ReadonlyMap<MachineBasicBlock, readonly MachineInstr[]>;
  /** Blocks that can be entered with no done so far. */
  readonly open: ReadonlySet<MachineBasicBlock>;
  /** Blocks from whose end S_ENDPGM can be reached with no further export. */
  readonly ending: ReadonlySet<MachineBasicBlock>;
  mayBeDone(this: void, block: MachineBasicBlock): boolean;
}

const isRowExport = oneOf('EXP_ROW EXP_ROW_DONE');

export const doneCheck: FunctionCheck = {
  rules: [afterDone, missingDone],
  run(context) {
    for (const kind of ['position', 'pixel'] as const) {
      const own = exportsOf(context.fn).filter(({ operation }) => exportTargetOf(operation)?.kind === kind);
      // A row export is done once for each row.
      if (own.length === 0 || own.some(({ opcode }) => isRowExport(opcode))) continue;
      const group = groupOf(context.fn, kind, own);
      reportAfterDone(context, group);
      reportMissingDone(context, group);
    }
  },
};

function groupOf({ blocks }: MachineFunction, kind: ExportKind, own: readonly MachineInstr[]): Group {
  const exports = groupBy(own, ({ block }) => block);
  const mayBeDone = (block: MachineBasicBlock): boolean =>
    exports.get(block)?.some(isDone) || block.instructions.some(mayExport);
  const open = closure(blocks.slice(0, 1), (block) => (mayBeDone(block) ? [] : block.successors));
  const ends = blocks.filter(({ instructions }) => instructions.some(({ opcode }) => opcode.name === 'S_ENDPGM'));
  const ending = closure(ends, (block) => (exports.has(block) || mayBeDone(block) ? [] : block.predecessors));
  return { kind, exports, open, ending, mayBeDone };
}

function reportAfterDone(context: FunctionContext, { kind, exports, open, ending }: Group): void {
  const doneAbove = new Map<MachineBasicBlock, MachineInstr>();
  const dones = [...exports.values()].flatMap((own) => own.findLast(isDone) ?? []);
  walkPaths(
    dones.map((done) => startAt(done, done)),
    {
      direction: 'forward',
      visited: oncePerBlock(),
      through({ block, state: done, from }) {
        if (from) doneAbove.set(block, done);
        return done;
      },
    },
  );

  for (const [block, own] of exports) {
    let done = own.every(isKillExit) ? undefined : doneAbove.get(block);
    const moveDone: BuildFix = (fix) => own.map((each) => setDone(fix, each, each === own.at(-1)));
    const key = `done ${kind} ${block.index}`;
    const fixes = done ? [] : [buildFix(`Move done to the last ${kind} export`, moveDone, { key })];
    for (const instruction of own) {
      if (done) {
        const isAbove = done.block === block && done.index < instruction.index;
        // Certain when one of the two cannot run without the other.
        const isCertain = done.block === block || !open.has(block) || !ending.has(done.block);
        const path = isAbove ? '' : ` on a path from ${done.block.name}${isCertain ? '' : UNLESS}`;
        context.report(afterDone, {
          range: instruction.range(),
          severity: isCertain ? 'warning' : 'info',
          message: `This ${kind} export follows the one marked done${path}`,
          related: [{ range: done.range(), message: `The ${kind} exports are done here` }],
          fixes,
        });
      }
      if (isDone(instruction)) done = instruction;
    }
  }
}

function reportMissingDone(context: FunctionContext, { kind, exports, open, ending, mayBeDone }: Group): void {
  // The test of one pass often uses an export only to keep values alive.
  const testsPass = isPassTest(context);
  if (testsPass && !/^amdgpu_.s$/.test(callingConventionOf(context.ir))) return;
  const above = [...exports.keys()].flatMap(({ predecessors }) => predecessors);
  const exportsAgain = closure(above, ({ predecessors }) => predecessors);
  const doneCount = [...exports.values()].flat().filter((each) => isDone(each) && !isKillExit(each)).length;

  for (const [block, own] of exports) {
    if (!open.has(block) || !ending.has(block) || mayBeDone(block)) continue;
    const last = own.at(-1)!;
    const isCertain = !exportsAgain.has(block) || doneCount < 2;
    context.report(missingDone, {
      range: last.range(),
      severity: isCertain && !testsPass ? 'warning' : 'info',
      message: `This is the last ${kind} export on a path to S_ENDPGM, and none is marked done${isCertain ? '' : UNLESS}`,
      fixes: exportsAgain.has(block) ? [] : [buildFix('Mark it done', (fix) => setDone(fix, last, true))],
    });
  }
}

/** The empty export with which llc ends a wave whose pixels were all killed, wherever the kill is. */
function isKillExit(instruction: MachineInstr): boolean {
  const { operation, block } = instruction;
  const setsExec = (each: MachineInstr): boolean =>
    each.operation.writes.some(({ register }) => register.family === 'exec');
  return (
    isDone(instruction) &&
    operation.immediate('en') === 0 &&
    block.successors.length === 0 &&
    block.instructions.some(setsExec)
  );
}

function mayExport({ opcode, operation }: MachineInstr): boolean {
  return operation.isBroken || opcode.isCall || (opcode.isInlineAsm && /\bexp(?:ort)?\s/i.test(operation.text));
}

function isDone({ opcode }: MachineInstr): boolean {
  return opcode.name === 'EXP_DONE';
}

function setDone(fix: FixBuilder, instruction: MachineInstr, done: boolean): void {
  if (isDone(instruction) !== done) fix.at(instruction).setOpcode(done ? 'EXP_DONE' : 'EXP');
}
