// gfx11.5 can hang unless a wave runs at raised priority and drops it while its exports drain.
import { callingConventionOf } from '../../../mir/calling-convention.ts';
import { hazardRule, type Scene } from '../engine/hazard.ts';
import type { Step } from '../engine/timeline.ts';
import { oneOf, withFeature } from '../facts.ts';

const NORMAL_PRIORITY = 2;
const NEVER_EXPORTS = new Set(['amdgpu_kernel', 'amdgpu_cs', 'amdgpu_cs_chain', 'amdgpu_cs_chain_preserve']);
const RAISED_BY_CALLER = new Set(['amdgpu_gfx', 'amdgpu_gfx_whole_wave']);

const isSetprio = oneOf('S_SETPRIO');
const endsShader = oneOf('S_ENDPGM S_ENDPGM_SAVED S_ENDPGM_ORDERED_PS_DONE SI_RETURN_TO_EPILOG');
const mayExport = ({ ir }: Scene): boolean => !NEVER_EXPORTS.has(callingConventionOf(ir));
const common = { source: 'fixRequiredExportPriority', gpus: withFeature('required-export-priority') };

function priorityOf(step: Step | undefined): number | undefined {
  return step && isSetprio(step.opcode) ? step.operation.immediate(0) : undefined;
}

export const exportPriorityEntry = hazardRule({
  ...common,
  name: 'export-priority-entry',
  needsOfFunction: ['whole-function'],
  explanation:
    'A shader that exports, or whose frame info says that it has calls, must begin with an S_SETPRIO of 2 or more.',
  consumes: (opcode) => opcode.isEXP || endsShader(opcode),
  find({ opcode }, scene) {
    const { fn, ir, timeline } = scene;
    const isTrigger = opcode.isEXP ? !RAISED_BY_CALLER.has(callingConventionOf(ir)) : fn.info.hasCalls;
    if (!isTrigger || !mayExport(scene)) return undefined;
    const first = timeline.first(fn.blocks[0]!);
    if (first?.operation.isBroken || (priorityOf(first) ?? 0) >= NORMAL_PRIORITY) return undefined;
    const raise = `S_SETPRIO ${NORMAL_PRIORITY}`;
    return {
      lack: 1,
      remedy: { title: `Insert ${raise} at the function's start`, atEntry: [raise] },
      message: (gpus) => `A shader that ${opcode.isEXP ? 'exports' : 'has calls'} must begin with ${raise} on ${gpus}`,
    };
  },
});

export const exportPriorityDrop = hazardRule({
  ...common,
  name: 'export-priority-drop',
  needsOfFunction: ['whole-function'],
  explanation:
    'The last of a run of exports must be followed by S_SETPRIO 0 and two S_NOPs. Unless the shader ends there, it ' +
    'must also wait for the exports and go back to priority 2.',
  consumes: (opcode) => opcode.isEXP,
  find({ next }, scene) {
    if (!mayExport(scene) || next?.opcode.isEXP || next?.operation.isBroken || priorityOf(next) === 0) return undefined;
    const pause = ['S_NOP 0', 'S_NOP 0'];
    const rest =
      next?.opcode.name === 'S_ENDPGM'
        ? pause
        : ['S_WAITCNT_EXPCNT $sgpr_null, 0', ...pause, `S_SETPRIO ${NORMAL_PRIORITY}`];
    return {
      lack: 1,
      remedy: { title: 'Drop the priority after the export', after: ['S_SETPRIO 0', ...rest] },
      message: (gpus) => `The last of a run of exports must be followed by S_SETPRIO 0 and a pause on ${gpus}`,
    };
  },
});

export const exportPriorityFloor = hazardRule({
  ...common,
  name: 'export-priority-floor',
  explanation:
    'Outside compute code, priorities 0 and 1 are kept for the pause after an export. The fix raises them by 2.',
  consumes: isSetprio,
  find(setprio, scene) {
    const priority = priorityOf(setprio) ?? NORMAL_PRIORITY;
    const { previous } = setprio;
    const isPause = priority === 0 && (previous?.opcode.isEXP || previous?.operation.isBroken);
    if (priority >= NORMAL_PRIORITY || priority < 0 || isPause || !mayExport(scene)) return undefined;
    const text = `${priority + NORMAL_PRIORITY}`;
    return {
      span: setprio.operation.explicit[0],
      lack: 1,
      remedy: { title: `Raise the priority to ${text}`, rewrites: [{ step: setprio, operand: 0, text }] },
      message: (gpus) =>
        `The priority may be below ${NORMAL_PRIORITY} on ${gpus} only directly after an export; it is ${priority}`,
    };
  },
});
