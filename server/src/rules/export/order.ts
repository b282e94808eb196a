import { DependenceGraph } from '../../analysis/dependence/graph.ts';
import { exportsOf, isPositionExport } from '../../analysis/exports.ts';
import { exportsByRegion, gatherAfter } from '../../fixes/gather-exports.ts';
import { defineRule } from '../define.ts';
import { counted } from '../../support/wording.ts';

export const exportOrder = defineRule({
  code: 'export/export-order',
  severity: 'hint',
  explanation:
    'Rasterisation can start only when the positions are exported, so they are best exported first. The fix sinks the ' +
    'other exports below the last position and moves nothing else; the hint appears only where that is legal.',
  source: 'AMDGPUExportClustering.cpp',
  checkFunction(context, report) {
    const { fn } = context;
    const positions = exportsOf(fn).filter(({ operation }) => isPositionExport(operation));
    for (const block of new Set(positions.map((each) => each.block))) {
      const graph = new DependenceGraph(block, context);
      for (const exports of exportsByRegion(fn, graph)) {
        const own = exports.filter(({ operation }) => isPositionExport(operation));
        const last = own.at(-1);
        const early = exports.filter((each) => last && each.index < last.index && !own.includes(each));
        if (!last || early.length === 0) continue;
        if (early.some((each) => graph.blocker(each, 'down', last.index, ({ opcode }) => opcode.isEXP))) continue;
        const late = own.find(({ index }) => index > early[0]!.index)!;
        const passed = early.filter(({ index }) => index < late.index);
        report({
          range: late.range(),
          message: `This position export waits behind ${counted(passed.length, 'other export')}; positions are best exported first`,
          related: [{ range: early[0]!.range(), message: 'The first export that can wait' }],
          fixes: [{ title: 'Export the positions first', edits: () => gatherAfter(fn, early, last) }],
        });
      }
    }
  },
});
