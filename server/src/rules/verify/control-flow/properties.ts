import { firstPhiOf } from '../../../analysis/phis.ts';
import { ssaViolationOf } from '../../../analysis/ssa.ts';
import { virtualRegistersOf } from '../../../analysis/virtual-registers.ts';
import { deleteKey, entryOf } from '../../../fixes/header.ts';
import type { MachineFunction } from '../../../mir/machine-function.ts';
import { defineRule } from '../../define.ts';
import type { Related } from '../../rule.ts';
import type { Property } from '../../../mir/function-info.ts';

interface Evidence {
  readonly message: string;
  readonly range: Related['range'] | undefined;
}

const EVIDENCE_AGAINST: Readonly<Record<string, (fn: MachineFunction) => Evidence | undefined>> = {
  isSSA(fn) {
    const def = ssaViolationOf(fn);
    const fault = def?.operand.subregister ? 'is defined through a subregister' : 'is defined twice';
    return def && { message: `%${def.operand.name} ${fault}`, range: def.instruction.range(def.operand) };
  },
  noPhis(fn) {
    const phi = firstPhiOf(fn);
    return phi && { message: `${phi.block.name} has a ${phi.opcode.name}`, range: phi.range() };
  },
  noVRegs(fn) {
    if (!fn.hasVirtualRegisters && fn.info.virtualRegisters.length === 0) return undefined;
    const register = [...virtualRegistersOf(fn).values()].find(({ isUncertain }) => !isUncertain);
    const place = register && (register.defs[0] ?? register.uses[0]);
    return (
      register && { message: `the function has %${register.name}`, range: place?.instruction.range(place.operand) }
    );
  },
};

export const propertyConflict = defineRule({
  code: 'verify/property-conflict',
  explanation:
    'The header claims `isSSA`, `noPhis` or `noVRegs`, and the body shows otherwise. llc works these out when they ' +
    'are left out, so the fix removes the key.',
  source: 'MIRParserImpl::computeFunctionProperties',
  checkFunction({ fn }, report) {
    for (const [name, findEvidence] of Object.entries(EVIDENCE_AGAINST)) {
      const evidence = fn.info[name as Property] ? findEvidence(fn) : undefined;
      if (!evidence) continue;
      const entry = entryOf(fn, name)!;
      report({
        range: entry.key.range,
        message: `'${name}' is true, but ${evidence.message}`,
        related: evidence.range && [{ range: evidence.range, message: 'Here' }],
        fixes: [{ title: `Remove '${name}'`, edits: () => [deleteKey(fn, entry)] }],
      });
    }
  },
});
