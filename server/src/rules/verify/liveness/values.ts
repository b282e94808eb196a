// Virtual registers in which more than one definition starts a value.
import { discardsOf } from '../../../analysis/lane-flow.ts';
import { connectedComponentsOf, redefinedIntervalOf } from '../../../analysis/live-interval.ts';
import { perRegister } from '../../../analysis/register-cache.ts';
import type { Occurrence, VirtualRegister } from '../../../analysis/virtual-registers.ts';
import { buildFix, type FixBuilder } from '../../../fixes/fix.ts';
import { dropFlag } from '../../../fixes/flags.ts';
import { unusedRegisterNumber } from '../../../fixes/phis.ts';
import { virtualOperand } from '../../../mir/build-mi.ts';
import type { MachineFunction } from '../../../mir/machine-function.ts';
import type { LlcCommand } from '../../../mir/llc-command.ts';
import { defineRule } from '../../define.ts';
import type { FunctionContext } from '../../rule.ts';

export const discardedLanes = defineRule({
  code: 'verify/discarded-lanes',
  severity: 'warning',
  explanation:
    '`undef` on a write of a part of a virtual register discards all its other lanes, and one that held a value is read ' +
    'afterwards. llc accepts that, and may delete the earlier write. Only the first of the writes takes the flag; the ' +
    'fix drops it from this one. Where another path brings the lanes to the read, this is only an info: the read ' +
    'may be meant for that path alone.',
  source: 'MachineOperand::isUndef',
  certainty: 'documented',
  checkFunction({ fn }, report) {
    for (const { write, undefWrite, read, isCertain } of [...discardsOf(fn).values()].flat()) {
      const { instruction, operand } = undefWrite;
      const part = `%${operand.name}.${operand.subregister!.text}`;
      const lanes = write.operand.subregister?.text ?? 'the other lanes';
      const where = isCertain ? 'above discarded' : `discarded on the path through ${instruction.block.name}`;
      report({
        range: read.instruction.range(read.operand.nameSpan),
        identity: `${read.instruction.operation.spanOf(read.operand).start} ${instruction.line}`,
        severity: isCertain ? undefined : 'info',
        message: `This reads ${lanes} of %${operand.name}, which the 'undef' write of ${part} ${where}`,
        related: [
          { range: instruction.range(operand), message: 'This discards the other lanes' },
          { range: write.instruction.range(write.operand), message: 'The lanes are written here' },
        ],
        fixes: [
          {
            title: `Drop 'undef' from the write of ${part}`,
            isIndependent: true,
            edits: () => [dropFlag(undefWrite, 'undef')],
          },
        ],
      });
    }
  },
});

const unconnectedComponentsOf = perRegister((fn, register) => {
  const interval = redefinedIntervalOf(fn, register);
  const found = interval && connectedComponentsOf(interval);
  // A dead value makes LiveIntervals split the register by itself.
  return found && !found.hasDeadValue && found.components.length > 1 ? found.components : undefined;
});

export const unconnectedValues = defineRule({
  code: 'verify/multiple-connected-components',
  severity: 'warning',
  explanation:
    'A virtual register holds two values that no instruction or path connects. Once a pass has computed live intervals, ' +
    "llc's verifier aborts on that. It is not reported where the RUN lines run no such pass. The fix gives the later " +
    'value a new register.',
  source: 'MachineVerifier::verifyLiveInterval',
  needs: ['virtual-registers', 'verifier'],
  checkFunction(context, report) {
    const { fn } = context;
    if (!getsLiveIntervals(context)) return;
    // A second definition in SSA form has its own rule.
    if (fn.info.isSSA === true) return;
    for (const [register, components] of unconnectedComponentsOf(fn)) {
      if (discardsOf(fn).has(register)) continue;
      for (const component of components.slice(1)) {
        const [first, own] = [firstDef(components[0]!), firstDef(component)];
        report({
          range: own.instruction.range(own.operand.nameSpan),
          message:
            `%${register.name} gets a value here that is not connected with its earlier one; ` +
            `llc's verifier aborts with "Multiple connected components in live interval"`,
          related: [{ range: first.instruction.range(first.operand.nameSpan), message: 'The earlier value' }],
          fixes: [
            buildFix(`Give this value of %${register.name} a new register`, (fix) =>
              rename(fix, fn, register, component),
            ),
          ],
        });
      }
    }
  },
});

function firstDef(component: readonly Occurrence[]): Occurrence {
  return component.find(({ operand }) => operand.isDef)!;
}

/** Those that require LiveIntervals, by their names in both pass managers. */
const INTERVAL_PASSES = new Set([
  'liveintervals',
  'live-intervals',
  'register-coalescer',
  'rename-independent-subregs',
  'machine-scheduler',
  'si-wqm',
  'si-optimize-exec-masking-pre-ra',
  'si-form-memory-clauses',
  'amdgpu-pre-ra-optimizations',
  'si-pre-allocate-wwm-regs',
  'greedy',
  'regallocbasic',
]);

/** With no RUN line, as in a Triton dump, the file is there to be compiled. */
function getsLiveIntervals({ subtargets, fn }: FunctionContext): boolean {
  const commands = subtargets.flatMap((subtarget) => subtarget.commands);
  const computes = ({ passes, startBefore, startAfter }: LlcCommand): boolean =>
    [...passes, startBefore, startAfter].some((pass) => pass !== undefined && INTERVAL_PASSES.has(pass));
  return !fn.info.banner && (commands.length === 0 || commands.some(computes));
}

function rename(
  fix: FixBuilder,
  fn: MachineFunction,
  register: VirtualRegister,
  component: readonly Occurrence[],
): void {
  const name = String(unusedRegisterNumber(fn));
  const renamed = new Set(component);
  const rest = [...register.defs, ...register.uses].filter((each) => !renamed.has(each));
  // The class may have been written only on the operands of one of the two.
  const annotated = (register.declaration ? [component] : [component, rest])
    .filter((part) => !part.some(({ operand }) => operand.registerClass))
    .map(firstDef);
  for (const each of new Set([...component, ...annotated])) {
    const { instruction, operand } = each;
    const own = renamed.has(each) ? name : operand.name;
    if (annotated.includes(each)) {
      const [subregister, type] = [operand.subregister?.text, operand.type?.text];
      const suffixes = { subregister, type, registerClass: register.className ?? '_' };
      fix.at(instruction).setOperand(operand, virtualOperand(own, operand.flags, suffixes));
    } else fix.at(instruction).setReg(operand, own);
  }
}
