import { bitsOfRegister, lanesOfOperand } from '../../../analysis/lanes.ts';
import { perRegister } from '../../../analysis/register-cache.ts';
import { virtualFlowOf, type StaleKill } from '../../../analysis/virtual-flow.ts';
import type { Occurrence, VirtualRegister } from '../../../analysis/virtual-registers.ts';
import { buildFix, type Fix } from '../../../fixes/fix.ts';
import { addFlag, dropFlag } from '../../../fixes/flags.ts';
import { buildMI, virtualOperand } from '../../../mir/build-mi.ts';
import { isPassTest } from '../../../mir/pass-test.ts';
import { isVerified, tracksLiveness } from '../../../mir/properties.ts';
import { ALL_LANES, laneMaskOf, type LaneBitmask } from '../../../target/lane-bitmask.ts';
import { defineRule } from '../../define.ts';
import type { FunctionContext, Finding, FunctionCheck } from '../../rule.ts';

const undefinedVirtualRegister = defineRule({
  code: 'verify/undefined-virtual-register',
  explanation:
    'With `tracksRegLiveness: true`, a virtual register that is read needs a definition. The fix marks its reads ' +
    '`undef`, or defines it with `IMPLICIT_DEF`.',
  source: 'MachineVerifier::checkLiveness',
  needs: ['whole-function'],
});

const useAfterKill = defineRule({
  code: 'verify/use-after-kill',
  explanation:
    'A virtual register is read after an operand of the same block marked it `killed`. Killing a part kills the ' +
    'whole register. The fix drops the flag.',
  source: 'MachineVerifier::checkLiveness',
});

const killedLiveOut = defineRule({
  code: 'verify/killed-live-out',
  explanation:
    'A virtual register is marked `killed`, but a later block or the next iteration of a loop reads it. The fix drops ' +
    'the flag.',
  source: 'MachineVerifier::visitMachineFunctionAfter',
});

export const virtualLiveness: FunctionCheck = {
  rules: [undefinedVirtualRegister, useAfterKill, killedLiveOut],
  run(context) {
    const { fn } = context;
    const isChecked = tracksLiveness(fn) && isVerified(fn);
    if (!fn.hasVirtualRegisters || (!isChecked && isPassTest(context))) return;
    const severity = isChecked ? 'error' : 'warning';
    for (const [register, flow] of virtualFlowOf(fn)) {
      const reads = flow.neverDefined;
      // One with no class at all is most likely misspelt, and is reported as that.
      if (reads.length > 0 && (register.className !== undefined || register.type !== undefined)) {
        context.report(undefinedVirtualRegister, { ...describeUndefined(context, register, reads), severity });
      }
      for (const stale of flow.readsAfterKill)
        context.report(useAfterKill, { ...describeReadAfterKill(stale), severity });
      for (const stale of flow.killedLiveOut) context.report(killedLiveOut, { ...describeEarlyKill(stale), severity });
    }
  },
};

function describeUndefined(
  { fn, target }: FunctionContext,
  register: VirtualRegister,
  reads: readonly Occurrence[],
): Finding {
  const { instruction, operand } = reads[0]!;
  const { name, className = '_', type } = register;
  const result = virtualOperand(name, 0, { registerClass: className, type });
  const definition = buildMI(target, type ? 'G_IMPLICIT_DEF' : 'IMPLICIT_DEF', [result]);
  const top = fn.blocks[0]!.instructions.find(({ opcode }) => !opcode.isPhi);
  const define: Fix[] = top
    ? [buildFix(`Define it: ${top.origin.print(definition)}`, (fix) => fix.at(top).insertBefore(definition))]
    : [];
  const mark: Fix = {
    title: `Mark the reads of %${name} 'undef'`,
    edits: () => reads.map((read) => addFlag(read, 'undef')),
  };
  return {
    range: instruction.range(operand.nameSpan),
    message: `%${name} is read, but nothing defines it`,
    fixes: type ? define : [mark, ...define],
  };
}

function dropKill(kill: Occurrence): Fix[] {
  return [
    {
      title: `Drop 'killed' from %${kill.operand.name}`,
      isSafe: true,
      isIndependent: true,
      edits: () => [dropFlag(kill, 'killed')],
    },
  ];
}

function describeReadAfterKill({ kill, read }: StaleKill): Finding {
  const part = kill.operand.subregister ? `; killing ${kill.operand.subregister.text} kills all of it` : '';
  return {
    range: read.instruction.range(read.operand.nameSpan),
    message: `%${kill.operand.name} is read here, but an earlier ${kill.instruction.opcode.name} marks it killed${part}`,
    related: [{ range: kill.instruction.range(kill.operand), message: 'Marked killed here' }],
    fixes: dropKill(kill),
  };
}

function describeEarlyKill({ kill, read }: StaleKill): Finding {
  const { block } = read.instruction;
  const reader = block === kill.instruction.block ? 'the next iteration of the loop' : block.name;
  return {
    range: kill.instruction.range(kill.operand),
    message: `%${kill.operand.name} is marked killed here, but ${reader} reads it`,
    related: [{ range: read.instruction.range(read.operand.nameSpan), message: 'Read here' }],
    fixes: dropKill(kill),
  };
}

/** The first read of a part that no definition writes. */
const unwrittenReadOf = perRegister(({ isa }, register): Occurrence | undefined => {
  if (register.isUncertain || !register.isDefined || register.partialDefCount < register.defCount) return undefined;
  const lanesOf = ({ operand }: Occurrence): LaneBitmask => lanesOfOperand(isa, operand, ALL_LANES);
  const written = register.defs.reduce((lanes, def) => lanes | lanesOf(def), 0n);
  const unwritten = laneMaskOf({ bits: bitsOfRegister(isa, register) ?? 32 }) & ~written;
  if (!unwritten) return undefined;
  const read = register.uses.find(
    (use) =>
      !(lanesOf(use) & written) && !use.operand.isUndef && !use.instruction.opcode.isDebug && lanesOf(use) & unwritten,
  );
  return read?.operand.subregister && read;
});

export const undefinedLanes = defineRule({
  code: 'verify/undefined-lanes',
  severity: 'warning',
  explanation:
    'The part of a virtual register that is read here is never written: only other parts are. llc accepts that, and ' +
    'the value is whatever the allocator leaves there. If that is meant, the fix marks the read `undef`.',
  source: 'LiveIntervalCalc.cpp',
  certainty: 'documented',
  needs: ['whole-function', 'whole-program', 'virtual-registers'],
  checkFunction({ fn }, report) {
    for (const [{ name, defs }, read] of unwrittenReadOf(fn)) {
      const part = read.operand.subregister!;
      report({
        range: read.instruction.range(read.operand.valueSpan),
        message: `Nothing writes ${part.text} of %${name}`,
        related: [{ range: defs[0]!.instruction.range(defs[0]!.operand), message: 'Only other parts are written' }],
        fixes: [{ title: `Mark this read of %${name}.${part.text} 'undef'`, edits: () => [addFlag(read, 'undef')] }],
      });
    }
  },
});
