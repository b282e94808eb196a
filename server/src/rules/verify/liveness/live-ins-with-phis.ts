import { isEnteredWithoutBranch } from '../../../analysis/block-end.ts';
import { firstPhiOf, hasPhis } from '../../../analysis/phis.ts';
import { buildFix, type Fix } from '../../../fixes/fix.ts';
import { deleteKey, entryOf } from '../../../fixes/header.ts';
import { unusedRegisterNumber } from '../../../fixes/phis.ts';
import { buildMI, virtualOperand } from '../../../mir/build-mi.ts';
import { perFunction, type MachineFunction } from '../../../mir/machine-function.ts';
import { RegUnitSet } from '../../../target/reg-units.ts';
import type { Register } from '../../../target/register.ts';
import { rangeOn } from '../../../text/source.ts';
import { defineRule } from '../../define.ts';
import type { FunctionContext } from '../../rule.ts';
import { liveInsOf, reservedRegistersOf } from './physical-scan.ts';

export const liveInWithPhis = defineRule({
  code: 'verify/livein-with-phis',
  explanation:
    'While a function has PHIs, only its entry block may have allocatable live-ins. The fix copies the register to ' +
    'a virtual one in the entry block and reads that instead.',
  source: 'MachineVerifier::visitMachineBasicBlockBefore',
  needs: ['whole-function', 'verifier', 'liveness'],
  checkFunction(context, report) {
    const { fn } = context;
    if (!hasPhis(fn)) return;
    const phi = firstPhiOf(fn);
    const said = new Set<Register>();
    for (const block of fn.blocks) {
      if (block.index === 0 || isEnteredWithoutBranch(block)) continue;
      for (const { line, item } of block.liveInLists) {
        for (const entry of item.entries) {
          const { register } = entry;
          if (said.has(register) || !/^(?:[sva]gpr|vcc)$/.test(register.family)) continue;
          if (reservedRegistersOf(context).mayInclude(register)) continue;
          said.add(register);
          const cause = phi ? 'a function with PHIs' : "a function that says 'noPhis: false'";
          report({
            range: rangeOn(line, entry),
            message: `${register.toString()} is live into ${block.name}, but in ${cause} only the entry block may have allocatable live-ins`,
            related: phi && [{ range: phi.range(), message: 'A PHI' }],
            fixes: phi
              ? copyFix(context, register)
              : [{ title: "Remove 'noPhis'", edits: () => [deleteKey(fn, entryOf(fn, 'noPhis')!)] }],
          });
          if (!phi) return;
        }
      }
    }
  },
});

/** Where the function writes a register, or needs that very register, no copy can stand for it. */
const pinnedUnits = perFunction((fn: MachineFunction) => {
  const units = RegUnitSet.empty(fn.isa.unitCount);
  for (const { operation, block } of fn.instructions) {
    for (const { register } of operation.writes) units.add(register);
    for (const { register, isImplicit } of operation.reads) if (isImplicit && block.index > 0) units.add(register);
  }
  return units;
});

function copyFix({ fn, target }: FunctionContext, register: Register): Fix[] {
  const [entry, ...rest] = fn.blocks;
  const { family, bits } = register;
  const aligned = target.has('vgpr-align2') || target.has('gfx90a-insts') ? '_align2' : '';
  const name = family === 'sgpr' || bits === 32 ? `${family}_${bits}` : `${family[0]}reg_${bits}${aligned}`;
  const [first] = entry!.instructions;
  const isArgument = liveInsOf(entry!).some((listed) => listed.contains(register));
  if (!first || !isArgument || !target.isa.registerClass(name) || pinnedUnits(fn).overlaps(register)) return [];
  const reads = rest
    .flatMap(({ instructions }) => instructions)
    .flatMap((instruction) => instruction.operation.reads.map((operand) => ({ instruction, operand })))
    .filter(({ operand }) => operand.register.overlaps(register));
  if (reads.some(({ operand }) => operand.register !== register)) return [];
  const title =
    reads.length > 0
      ? `Copy ${register.toString()} in the entry block`
      : `Drop ${register.toString()} from these liveins`;
  return [
    buildFix(title, (fix) => {
      const copy = String(unusedRegisterNumber(fn));
      const result = virtualOperand(copy, 0, { registerClass: name });
      if (reads.length > 0) fix.at(first).insertBefore(buildMI(target, 'COPY', [result, register]));
      for (const { instruction, operand } of reads) fix.at(instruction).setOperand(operand, virtualOperand(copy));
      for (const block of rest) fix.inBlock(fn, block).editLiveIns((entry) => entry.register !== register);
    }),
  ];
}
