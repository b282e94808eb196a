import { isSsa } from '../../../analysis/ssa.ts';
import { depthFirstOrder } from '../../../analysis/traversal.ts';
import type { MachineBasicBlock, MachineInstr } from '../../../mir/machine-function.ts';
import { defineRule } from '../../define.ts';
import type { Finding } from '../../rule.ts';

const [OPEN, CLOSE] = ['ADJCALLSTACKUP', 'ADJCALLSTACKDOWN'] as const;

export const callFrameSequence = defineRule({
  code: 'verify/call-frame-sequence',
  explanation:
    'On every path `ADJCALLSTACKUP` and `ADJCALLSTACKDOWN` must alternate with equal sizes, and no return may lie ' +
    'between them. Outside SSA the function also needs `adjustsStack: true` under `frameInfo`.',
  source: 'MachineVerifier::verifyStackFrame',
  needs: ['whole-function', 'verifier'],
  checkFunction({ fn, target }, report) {
    const [open, close] = [target.isa.opcode(OPEN), target.isa.opcode(CLOSE)];
    const isMarker = ({ opcode }: MachineInstr): boolean => opcode === open || opcode === close;
    if (!fn.opcodes.some((opcode) => opcode === open || opcode === close) || fn.blocks.some(({ isBroken }) => isBroken))
      return;
    const { preorder, parents } = depthFirstOrder(fn);
    /** The `ADJCALLSTACKUP` in force. */
    const [entries, exits] = [
      new Map<MachineBasicBlock, MachineInstr | undefined>(),
      new Map<MachineBasicBlock, MachineInstr | undefined>(),
    ];
    let first: MachineInstr | undefined;
    for (const block of preorder) {
      const parent = parents[block.index];
      let frame = parent && exits.get(parent);
      entries.set(block, frame);
      // After the first fault the pairs are out of step, and all else would follow from it.
      const declared = Number(/call-frame-size +(\d+)/.exec(block.label?.attributes?.text ?? '')?.[1] ?? 0);
      if (declared !== sizeOf(frame)) {
        const message = `${block.name} is entered with a call frame of ${sizeOf(frame)} bytes, but its call-frame-size is ${declared}`;
        return report(faultAt(block.range, message, frame));
      }
      for (const marker of block.instructions.filter(isMarker)) {
        const fault = faultOf(marker, frame);
        if (fault) return report(faultAt(marker.range(), fault, frame));
        frame = marker.opcode === open ? marker : undefined;
        first ??= marker;
      }
      exits.set(block, frame);
      const last = block.instructions.at(-1);
      if (frame && last?.opcode.isReturn) {
        return report(
          faultAt(last.range(), `${last.opcode.name} leaves the function before the call frame's ${CLOSE}`, frame),
        );
      }
    }
    for (const [block, frame] of entries) {
      const differs = (other: MachineBasicBlock): boolean =>
        exits.has(other) && (!exits.get(other) !== !frame || sizeOf(exits.get(other)) !== sizeOf(frame));
      const other = block.predecessors.find(differs);
      if (!other) continue;
      const message = `The paths into ${block.name} disagree on the open call frame; one comes from ${other.name}`;
      return report(faultAt(block.range, message, frame ?? exits.get(other)));
    }
    if (first && !isSsa(fn) && !fn.info.adjustsStack && !fn.info.isBroken && !fn.info.banner) {
      report({
        range: first.range(),
        message: `Outside SSA, a function with ${OPEN} needs 'adjustsStack: true' under 'frameInfo'`,
      });
    }
  },
});

function sizeOf(frame: MachineInstr | undefined): number {
  return (frame?.operation.immediate(0) ?? 0) + (frame?.operation.immediate(1) ?? 0);
}

function faultOf({ opcode, operation }: MachineInstr, frame: MachineInstr | undefined): string | undefined {
  if (opcode.name === OPEN) return frame && `The ${OPEN} before this one has had no ${CLOSE}`;
  if (!frame) return `No ${OPEN} comes before this ${CLOSE}`;
  const size = operation.immediate(0) ?? sizeOf(frame);
  return size === Math.abs(sizeOf(frame))
    ? undefined
    : `This releases ${size} bytes, but its ${OPEN} took ${sizeOf(frame)}`;
}

function faultAt(range: Finding['range'], message: string, frame: MachineInstr | undefined): Finding {
  return { range, message, related: frame && [{ range: frame.range(), message: 'The call frame opens here' }] };
}
