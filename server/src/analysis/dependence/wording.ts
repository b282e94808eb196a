import type { Instruction } from '../../ir/machine-function.ts';
import type { Dependence } from './graph.ts';

/** Why `earlier` must stay above `later`, as a clause. `name` says how to refer to each. */
export function explainDependence({ earlier, later, reason }: Dependence, name: (of: Instruction) => string): string {
  const [first, second] = [name(earlier), name(later)];
  switch (reason.kind) {
    case 'true':
      return `${second} reads ${reason.register}, which ${first} writes`;
    case 'anti':
      return `${second} overwrites ${reason.register}, which ${first} reads`;
    case 'output':
      return `${second} overwrites ${reason.register}, which ${first} also writes`;
    case 'memory': {
      const verb = ({ opcode }: Instruction): string => (opcode.mayStore ? 'writes' : 'reads');
      return reason.overlap === 'certain'
        ? `${second} ${verb(later)} the ${reason.memory} that ${first} ${verb(earlier)}`
        : `the ${reason.memory} that ${second} ${verb(later)} may alias what ${first} ${verb(earlier)}`;
    }
    case 'export':
      return `${first} and ${second} are exports of one kind, which keep their order`;
    case 'side-effect':
      return `${name(reason.barrier)} ${sideEffectOf(reason.barrier)}`;
    case 'boundary':
      return `${name(reason.barrier)} ${reason.barrier.operation.isBroken ? 'cannot be read, and may do anything' : 'ends the scheduling region'}`;
    case 'fixed':
      if (reason.barrier.opcode.isPhi) return `${name(reason.barrier)} must stay at the top of the block`;
      return `${name(reason.barrier)} ${reason.barrier.opcode.isTerminator ? 'is a terminator' : 'marks a fixed place'}`;
  }
}

function sideEffectOf({ opcode }: Instruction): string {
  if (opcode.isCall) return 'is a call, which may touch any memory and clobbers registers';
  const isAccess = !opcode.hasSideEffects && (opcode.mayLoad || opcode.mayStore);
  return isAccess ? 'is a volatile or atomic access' : 'has side effects';
}
