import { perFunction, type MachineFunction } from '../mir/machine-function.ts';
import { breaksSsa, virtualRegistersOf, type Occurrence } from './virtual-registers.ts';

function hasSsaDefinitions(fn: MachineFunction): boolean {
  return !fn.hasVirtualRegisters || virtualRegistersOf(fn).nonSsaCount === 0;
}

/** A second definition of a virtual register, or a definition of a part of one. */
export function ssaViolationOf(fn: MachineFunction): Occurrence | undefined {
  if (hasSsaDefinitions(fn)) return undefined;
  const { defs } = virtualRegistersOf(fn).values().find(breaksSsa)!;
  return defs[0]!.operand.subregister ? defs[0] : defs[1];
}

/** As llc sees it: the header decides, and the definitions where it is silent. */
export const isSsa = perFunction((fn) => fn.info.isSSA ?? hasSsaDefinitions(fn));
