// Instructions that go wrong wherever they stand, so that no wait helps.
import { LATEST } from '../../release/lifetime.ts';
import { oneOf } from '../../target/names.ts';
import { SrcMods } from '../../target/si-defines.ts';
import { hazardRule } from './hazard.ts';
import { ACO_NOTES } from './phrases.ts';
import { withFeature } from './predicates.ts';

/** In a source's modifiers: the low result takes its high half. */
hazardRule({
  name: 'packed-f32-op-sel',
  explanation:
    'V_PK_FMA_F32 with `op_sel:[0,1,0]` sometimes leaves the product out of its low result. Swap the two factors, ' +
    'or compile with `-mattr=-packed-fp32-ops`.',
  source: 'ROCm/rocMLIR pull request 2459',
  since: LATEST,
  unconfirmed: { why: 'This rests on one report' },
  gpus: withFeature('gfx950-insts'),
  isConsumer: oneOf('V_PK_FMA_F32'),
  find({ operation }) {
    const selects = (source: string): boolean =>
      ((operation.immediate(`${source}_modifiers`) ?? 0) & SrcMods.opSel) !== 0;
    if (selects('src0') || !selects('src1') || selects('src2')) return undefined;
    return {
      operand: operation.named('src1'),
      missing: 1,
      message: (gpus) =>
        `V_PK_FMA_F32 with op_sel:[0,1,0] can lose the product of its low half on ${gpus}; swap src0 and src1`,
    };
  },
});

hazardRule({
  name: 'inst-prefetch-hangs',
  explanation: 'S_INST_PREFETCH can hang the GPU. llc writes none there, but accepts one.',
  source: `LLVM's feature inst-fwd-prefetch-bug; ${ACO_NOTES}`,
  gpus: withFeature('inst-fwd-prefetch-bug'),
  isConsumer: oneOf('S_INST_PREFETCH'),
  find: () => ({ missing: 1, message: (gpus) => `S_INST_PREFETCH can hang ${gpus}` }),
});

hazardRule({
  name: 'flat-segment-offset',
  explanation:
    'A FLAT access of global memory ignores its offset. GLOBAL and SCRATCH instructions do not. llc writes no such ' +
    'offset, but accepts one. Add it to the address.',
  source: `LLVM's feature flat-segment-offset-bug; ${ACO_NOTES}`,
  gpus: withFeature('flat-segment-offset-bug'),
  isConsumer: (opcode) => opcode.isFLAT && !opcode.isFlatGlobal && !opcode.isFlatScratch,
  find: ({ operation }) =>
    operation.immediate('offset')
      ? { missing: 1, message: (gpus) => `The offset of a FLAT access must be 0 on ${gpus}` }
      : undefined,
});
