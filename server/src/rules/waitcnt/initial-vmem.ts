import { buildFix } from '../../fixes/fix.ts';
import { buildMI } from '../../mir/build-mi.ts';
import { vectorNop } from '../../model/hazards/fixes.ts';
import { hasInitialVmem } from '../../model/waitcnt/initial-vmem.ts';
import { noFixBecause, whyUnavailable } from '../availability.ts';
import { defineRule } from '../define.ts';

export const initialVmem = defineRule({
  code: 'waitcnt/initial-unclaused-vmem',
  explanation:
    'A kernel must begin with a vector memory instruction outside any clause, for which llc uses GLOBAL_WB and a ' +
    'V_NOP. Only MIR that llc printed is checked, since a hand-written test leaves this out.',
  source: 'SIInsertWaitcnts.cpp; LLVM pull requests 208467 and 210874',
  since: 23,
  appliesTo: (target) => target.has('requires-initial-unclause-vmem'),
  appliesToAssembly: false,
  needs: ['whole-function'],
  checkFunction(context, report) {
    const { fn, target } = context;
    const [entry] = fn.blocks;
    if (!entry || !fn.info.isEntryFunction || !fn.info.isPrintedByLlc || hasInitialVmem(entry)) return;
    const added = [buildMI(target, 'GLOBAL_WB', [0]), vectorNop(target)];
    const reason = whyUnavailable(context, added);
    const fix = buildFix('Insert GLOBAL_WB and V_NOP', (builder) => builder.insertInto(fn, entry, 0, ...added), {
      isSafe: true,
      isIndependent: true,
    });
    report({
      range: entry.instructions.find(({ opcode }) => !opcode.isMeta)?.range() ?? entry.range,
      message: (gpus) => `A kernel must begin with GLOBAL_WB and V_NOP on ${gpus}${noFixBecause(reason)}`,
      fixes: reason === undefined ? [fix] : [],
    });
  },
});
