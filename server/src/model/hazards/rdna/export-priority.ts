// gfx11.5 can hang unless a wave runs at raised priority and drops it while its exports drain.
import { buildMI, immediateOperand } from '../../../mir/build-mi.ts';
import { callingConventionOf } from '../../../mir/calling-convention.ts';
import type { ParsedInstr } from '../../../mir/parsed-instr.ts';
import { oneOf } from '../../../target/names.ts';
import { isEndpgm } from '../../../target/opcode-lists.ts';
import type { Opcode } from '../../../target/opcode.ts';
import { hazardRule, type HazardContext } from '../hazard.ts';
import { withFeature } from '../predicates.ts';
import type { Step } from '../timeline.ts';
import { scalarNop } from '../fixes.ts';
import type { MachineInstr } from '../../../mir/machine-function.ts';

const NORMAL_PRIORITY = 2;
const NEVER_EXPORTS = new Set(['amdgpu_kernel', 'amdgpu_cs', 'amdgpu_cs_chain', 'amdgpu_cs_chain_preserve']);
const RAISED_BY_CALLER = new Set(['amdgpu_gfx', 'amdgpu_gfx_whole_wave']);

const isSetprio = oneOf('S_SETPRIO');
const endsShader = (opcode: Opcode): boolean => isEndpgm(opcode) || opcode.name === 'SI_RETURN_TO_EPILOG';
const mayExport = ({ ir }: HazardContext): boolean => !NEVER_EXPORTS.has(callingConventionOf(ir));
const common = { recognizer: 'fixRequiredExportPriority', gpus: withFeature('required-export-priority') };

const setprio = ({ target }: HazardContext, priority: number): ParsedInstr => buildMI(target, 'S_SETPRIO', [priority]);

function priorityOf(step: Step | undefined): number | undefined {
  return step && isSetprio(step.opcode) ? step.operation.immediate(0) : undefined;
}

hazardRule({
  ...common,
  name: 'export-priority-entry',
  needsWholeFunction: true,
  explanation:
    'A shader that exports, or whose frame info says that it has calls, must begin with an S_SETPRIO of 2 or more.',
  isConsumer: (opcode) => opcode.isEXP || endsShader(opcode),
  find({ opcode }, context) {
    const { fn, ir, timeline } = context;
    const isTrigger = opcode.isEXP ? !RAISED_BY_CALLER.has(callingConventionOf(ir)) : fn.info.hasCalls;
    if (!isTrigger || !mayExport(context)) return undefined;
    const first = timeline.first(fn.blocks[0]!);
    if (first?.operation.isBroken || (priorityOf(first) ?? 0) >= NORMAL_PRIORITY) return undefined;
    const raise = `S_SETPRIO ${NORMAL_PRIORITY}`;
    return {
      missing: 1,
      fix: { title: `Insert ${raise} at the function's start`, atEntry: [setprio(context, NORMAL_PRIORITY)] },
      message: (gpus) => `A shader that ${opcode.isEXP ? 'exports' : 'has calls'} must begin with ${raise} on ${gpus}`,
    };
  },
});

/** The NOPs that `export-priority-drop` inserts are there for the pause, not for a distance. */
export function isInExportPause({ block, index }: MachineInstr): boolean {
  return [2, 3, 4].some(
    (back) => block.at(index - back)?.opcode.isEXP && isSetprio(block.at(index - back + 1)!.opcode),
  );
}

hazardRule({
  ...common,
  name: 'export-priority-drop',
  needsWholeFunction: true,
  explanation:
    'The last of a run of exports must be followed by S_SETPRIO 0 and two S_NOPs. Unless the shader ends there, it ' +
    'must also wait for the exports and go back to priority 2.',
  isConsumer: (opcode) => opcode.isEXP,
  find({ next }, context) {
    if (!mayExport(context) || next?.opcode.isEXP || next?.operation.isBroken || priorityOf(next) === 0)
      return undefined;
    const { target } = context;
    const pause = [scalarNop(target), scalarNop(target)];
    const rest =
      next?.opcode.name === 'S_ENDPGM'
        ? pause
        : [
            buildMI(target, 'S_WAITCNT_EXPCNT', [target.isa.special.null, 0]),
            ...pause,
            setprio(context, NORMAL_PRIORITY),
          ];
    return {
      missing: 1,
      fix: { title: 'Drop the priority after the export', after: [setprio(context, 0), ...rest] },
      message: (gpus) => `The last of a run of exports must be followed by S_SETPRIO 0 and a pause on ${gpus}`,
    };
  },
});

hazardRule({
  ...common,
  name: 'export-priority-floor',
  explanation:
    'Outside compute code, priorities 0 and 1 are kept for the pause after an export. The fix raises them by 2.',
  isConsumer: isSetprio,
  find(step, context) {
    const priority = priorityOf(step) ?? NORMAL_PRIORITY;
    const { previous } = step;
    const isPause = priority === 0 && (previous?.opcode.isEXP || previous?.operation.isBroken);
    if (priority >= NORMAL_PRIORITY || priority < 0 || isPause || !mayExport(context)) return undefined;
    const raised = priority + NORMAL_PRIORITY;
    return {
      operand: step.operation.explicit[0],
      missing: 1,
      fix: {
        title: `Raise the priority to ${raised}`,
        changes: [{ step, index: 0, operand: immediateOperand(raised) }],
      },
      message: (gpus) =>
        `The priority may be below ${NORMAL_PRIORITY} on ${gpus} only directly after an export; it is ${priority}`,
    };
  },
});
