import type { MachineInstr } from '../../mir/machine-function.ts';
import { isWaitcnt } from '../../target/waitcnt.ts';
import type { Dependence } from './graph.ts';

/** Why `earlier` must stay above `later`, as a clause. `name` says how to refer to each. */
export function explainDependence({ earlier, later, reason }: Dependence, name: (of: MachineInstr) => string): string {
  const [first, second] = [name(earlier), name(later)];
  switch (reason.kind) {
    case 'true':
      return `${second} reads ${reason.register}, which ${first} writes`;
    case 'anti':
      return `${second} overwrites ${reason.register}, which ${first} reads`;
    case 'output':
      return `${second} overwrites ${reason.register}, which ${first} also writes`;
    case 'undef':
      return `${first} is marked 'undef', and would discard the part of ${reason.register} that ${second} writes`;
    case 'wait':
      return reason.wait === earlier
        ? `${second} uses a result of inline assembly that ${first} waits for`
        : `${name(reason.wait)} counts ${reason.wait === later ? first : `${second} as coming after ${first}`}, and would no longer cover what it covers`;
    case 'pc-relative':
      return `the offsets below ${name(reason.barrier)} count the bytes from it`;
    case 'mode':
      return `${name(reason.barrier)} ${modeOf(reason.barrier)}`;
    case 'memory': {
      const verb = ({ opcode }: MachineInstr): string => (opcode.mayStore ? 'writes' : 'reads');
      return reason.overlap === 'certain'
        ? `${second} ${verb(later)} the ${reason.memory} that ${first} ${verb(earlier)}`
        : `the ${reason.memory} that ${second} ${verb(later)} may alias what ${first} ${verb(earlier)}`;
    }
    case 'export':
      return `${first} and ${second} are exports of one kind, which keep their order`;
    case 'side-effect':
      return `${name(reason.barrier)} ${sideEffectOf(reason.barrier)}`;
    case 'boundary':
      return `${name(reason.barrier)} ${reason.barrier.operation.isBroken ? 'cannot be read, and may do anything' : 'may use registers that its operands do not name'}`;
    case 'fixed':
      if (reason.barrier.opcode.isPhi) return `${name(reason.barrier)} must stay at the top of the block`;
      return `${name(reason.barrier)} ${reason.barrier.opcode.isTerminator ? 'is a terminator' : 'marks a fixed place'}`;
  }
}

function modeOf({ opcode }: MachineInstr): string {
  if (opcode.isVALU) return 'runs in GPR index mode, where M0 chooses its VGPRs';
  if (opcode.name === 'S_SETVSKIP') return 'decides whether the vector instructions below it run';
  return 'changes which VGPRs the instructions below it name';
}

function sideEffectOf({ opcode }: MachineInstr): string {
  if (opcode.isCall) return 'is a call, which may touch any memory and clobbers registers';
  if (isWaitcnt(opcode)) return 'is a wait, which orders the accesses around it';
  const isAccess = !opcode.hasSideEffects && (opcode.mayLoad || opcode.mayStore);
  return isAccess ? 'is a volatile or atomic access' : 'has side effects';
}
