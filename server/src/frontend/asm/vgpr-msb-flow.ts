// The mode of S_SET_VGPR_MSB at each instruction of a function. It is 0 on entry.
import { decodeHwreg } from '../../target/immediates/hwreg.ts';
import { Hwreg } from '../../target/si-defines.ts';
import type { Node, Transfer } from './control-flow.ts';
import type { AsmProblem } from './statement.ts';

const FIRST_MSB_BIT = 12;

/** Undefined where it is 0 throughout. */
export function vgprMsbModesOf(
  nodes: readonly Node[],
  transfers: ReadonlyMap<number, Transfer>,
  problems: AsmProblem[],
): (number | undefined)[] | undefined {
  if (!nodes.some(({ opcode }) => opcode?.name === 'S_SET_VGPR_MSB')) return undefined;
  const modes: (number | undefined)[] = nodes.map(() => undefined);
  const conflicts = new Set<number>();
  const pending: [at: number, mode: number][] = [];
  for (let entry = 0; entry < nodes.length; entry++) {
    if (modes[entry] === undefined) pending.push([entry, 0]);
    for (let next; (next = pending.pop());) {
      const [at, mode] = next;
      if (at >= nodes.length) continue;
      if (modes[at] !== undefined) {
        if (modes[at] !== mode && !isSetBeforeUse(nodes, at)) conflicts.add(at);
        continue;
      }
      modes[at] = mode;
      const after = modeSetBy(nodes[at]!) ?? mode;
      const { targets = [], fallsThrough = true } = transfers.get(at) ?? {};
      for (const to of fallsThrough ? [...targets, at + 1] : targets) pending.push([to, after]);
    }
  }
  for (const at of conflicts) {
    const { statement } = nodes[at]!;
    const message =
      'Paths meet here with different modes of s_set_vgpr_msb, so the VGPRs below are checked for only one';
    problems.push({ kind: 'unevaluated', message, place: statement, span: statement });
  }
  return modes;
}

function modeSetBy({ opcode, inst }: Node): number | undefined {
  const valueOf = (name: string): number => Number(inst?.operands[inst.form.opcode.operandIndex(name)]?.value);
  if (inst && opcode!.name === 'S_SET_VGPR_MSB') return valueOf('simm16') & 0xff;
  if (opcode?.name !== 'S_SETREG_IMM32_B32' || decodeHwreg(valueOf('simm16')).id !== Hwreg.mode) return undefined;
  // Whatever its field, the write takes the mode from these bits, with that of the result first.
  const bits = (valueOf('imm') >> FIRST_MSB_BIT) & 0xff;
  return (bits >> 2) | ((bits & 3) << 6);
}

function isSetBeforeUse(nodes: readonly Node[], from: number): boolean {
  for (let at = from; at < nodes.length; at++) {
    const { opcode } = nodes[at]!;
    if (opcode?.name === 'S_ENDPGM' || modeSetBy(nodes[at]!) !== undefined) return true;
    if (!opcode || opcode.isTerminator || !(opcode.isSALU || opcode.isSMEM)) return false;
  }
  return true;
}
