import { withMembers } from '../../../mir/bundles.ts';
import { perFunction, type MachineInstr } from '../../../mir/machine-function.ts';
import { type MachineOperand, RegisterFlag, valueKeyOf } from '../../../mir/operand.ts';
import { defineRule } from '../../define.ts';
import { listOf } from '../../../support/wording.ts';
import { buildFix } from '../../../fixes/fix.ts';
import { implicitOperand } from '../../../mir/build-mi.ts';

const hasBundles = perFunction((fn) => fn.bundleEnds.size > 0);

export const bundleHeader = defineRule({
  code: 'verify/bundle-header',
  severity: 'warning',
  explanation:
    'Passes that step over a bundle see only the operands of its `BUNDLE` header, so a write that the header omits ' +
    'is invisible to them. The fix lists it. A header with no operands at all is taken as not filled in yet.',
  source: 'llvm::finalizeBundle',
  certainty: 'inferred',
  needs: ['whole-function', 'whole-program'],
  checkBlock({ fn }, block, report) {
    if (!hasBundles(fn)) return;
    for (const header of block.instructions) {
      const { operation, opcode } = header;
      const omitted =
        opcode.isBundle && operation.opensBundle && operation.operands.length > 0 ? omittedBy(header) : [];
      if (omitted.length === 0 || !fn.bundleEnds.has(header)) continue;
      report({
        range: header.range(),
        message: `The bundle writes ${listOf(omitted.map(valueKeyOf))}, which its header does not say`,
        fixes: [buildFix('Add the writes to the header', (fix) => fix.at(header).mir.addOperands(omitted))],
      });
    }
  },
});

function omittedBy(header: MachineInstr): MachineOperand[] {
  const isListed = (write: MachineOperand): boolean =>
    header.operation.operands.some((listed) =>
      listed.kind === 'physical'
        ? write.kind === 'physical' && listed.isDef && listed.register.overlaps(write.register)
        : listed.kind === 'virtual' && write.kind === 'virtual' && listed.isDef && listed.name === write.name,
    );
  const omitted = new Map<string, MachineOperand>();
  for (const { operation } of withMembers(header).slice(1)) {
    for (const each of operation.operands) {
      const isWrite = (each.kind === 'physical' || each.kind === 'virtual') && each.isDef;
      if (isWrite && !isListed(each))
        omitted.set(operation.textOf(each.nameSpan), implicitOperand(each, RegisterFlag.def));
    }
  }
  return [...omitted.values()];
}
