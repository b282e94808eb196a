import { perFunction } from '../mir/machine-function.ts';
import { virtualRegistersOf, type Occurrence } from './virtual-registers.ts';

/** A second definition of a virtual register, or a definition of a part of one. */
export const ssaViolationOf = perFunction((fn): Occurrence | undefined => {
  for (const { defs } of fn.hasVirtualRegisters ? virtualRegistersOf(fn).values() : []) {
    const breach = defs[0]?.operand.subregister ? defs[0] : defs[1];
    if (breach) return breach;
  }
  return undefined;
});

/** As llc sees it: the header decides, and the definitions where it is silent. */
export const isSsa = perFunction((fn) => fn.info.isSSA ?? ssaViolationOf(fn) === undefined);
