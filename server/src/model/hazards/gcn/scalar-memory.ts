// Scalar stores and invalidates, which llc hardly ever writes. A group is a run of scalar memory instructions.
import type { ParsedInstr } from '../../../mir/parsed-instr.ts';
import { buildWaits, waitcntOf } from '../../../mir/waits.ts';
import { LATEST } from '../../../release/lifetime.ts';
import { oneOf } from '../../../target/names.ts';
import type { Opcode } from '../../../target/opcode.ts';
import { distanceRule } from '../distance-rule.ts';
import { fixedBy } from '../fixes.ts';
import { ACO, ACO_NOTES, ONLY_IN_MESA } from '../phrases.ts';
import { isGfx8Or9 } from '../predicates.ts';

const isInvalidate = oneOf('S_DCACHE_INV S_GL1_INV');
const isStore = (opcode: Opcode): boolean => opcode.isSMEM && opcode.mayStore && opcode.operandIndex('sbase') >= 0;

distanceRule({
  name: 'smem-store-in-group',
  explanation:
    'A scalar store or atomic needs 1 wait state between itself and any other scalar memory instruction, even ' +
    'without XNACK, since the two may use one address.',
  source: ACO,
  since: LATEST,
  unconfirmed: ONLY_IN_MESA,
  gpus: isGfx8Or9,
  onlyWith: isStore,
  isConsumer: (opcode) => opcode.isSMEM,
  producer: 'a scalar memory instruction, as one of the two stores',
  isProducer: ({ opcode }, { consumer }) => opcode.isSMEM && (isStore(opcode) || isStore(consumer.opcode)),
  needs: 1,
});

distanceRule({
  name: 'smem-invalidate-in-group',
  explanation:
    'An invalidate of the scalar cache needs 1 wait state between itself and any other scalar memory instruction.',
  source: 'The ISA manuals of RDNA1 to RDNA4 and CDNA5, "Group restrictions"',
  since: LATEST,
  gpus: ({ generation }) => generation >= 10 && generation <= 12,
  onlyWith: isInvalidate,
  isConsumer: (opcode) => opcode.isSMEM,
  producer: 'a scalar memory instruction, as one of the two invalidates the cache',
  isProducer: ({ opcode }, { consumer }) => opcode.isSMEM && (isInvalidate(opcode) || isInvalidate(consumer.opcode)),
  needs: 1,
});

distanceRule({
  name: 'smem-load-after-store',
  explanation:
    'A scalar load needs a wait for lgkmcnt(0) after a scalar store to its address, or it may read the old value. ' +
    'Only accesses with the same base and offset operands are compared.',
  source: ACO_NOTES,
  since: LATEST,
  unconfirmed: { why: "The only source is Mesa's report" },
  gpus: (target) => target.generation === 10 && target.has('scalar-stores'),
  onlyWith: (opcode) => opcode.isScalarStore,
  isConsumer: (opcode) => opcode.isSMEM && opcode.mayLoad && opcode.operandIndex('sbase') >= 0,
  producer: 'a scalar store to the same address',
  isProducer: (operation, { consumer }) => operation.opcode.isScalarStore && hasSameAddress(operation, consumer),
  isExpired: (operation, { context }) => waitcntOf(operation, context.target).ds === 0,
  ...fixedBy('a wait for lgkmcnt(0)', (target) => buildWaits(target, { ds: 0 })[0]!),
});

function hasSameAddress(store: ParsedInstr, load: ParsedInstr): boolean {
  const isSameRegister = (name: string): boolean => store.physical(name)?.register === load.physical(name)?.register;
  return isSameRegister('sbase') && isSameRegister('soffset') && store.immediate('offset') === load.immediate('offset');
}
